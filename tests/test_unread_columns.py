"""A column that the template never reads is no fact."""

import json

import pytest

import sayback
from tests import houses
from tests.judges import WordJudge, use_by_default

BAG = {"name": "Orlo", "Main colour": "red", "cost": "4.17"}
READING_NO_COST = [
    "{{ name }} is {{ main_colour }}.",
    "{{ name }} is {{ Main_colour }}.{# {{ cost }} #}",
    "{{ record.name }} is {{ record['Main colour'] }}.",
    "{{ name }} is {{ record.get('Main colour') }}.",
    "{% set cost = main_colour %}{{ name }} is {{ cost }}.",
    "{% macro said(row) %}{{ row['Main colour'] }}{% endmacro %}{{ name }} is {{ said(record) }}.",
    "{{ name }} is {% for key in ['Main colour'] %}{{ record[key] }}{% endfor %}.",
    "{{ name }} is {% for key, value in record.items() if key not in ['name', 'cost'] %}{{ value }}{% endfor %}.",
]


@pytest.fixture(autouse=True)
def _judged(monkeypatch):
    use_by_default(monkeypatch, WordJudge())


@pytest.mark.parametrize("source", READING_NO_COST)
def test_it_is_not_required_and_is_kept_beside_the_record(write, caplog, source):
    (result,) = sayback.generate([BAG], writer=write("t.j2", source))
    assert result.text == "Orlo is red."
    assert result.verified
    assert result.record == {"name": "Orlo", "Main colour": "red"}
    assert result.kept == {"cost": "4.17"}
    assert "no facts: cost." in caplog.text


@pytest.mark.parametrize("fault", [" Made in Peru.", " {{ vendor }}"])
@pytest.mark.parametrize("source", READING_NO_COST)
def test_plain_statements_do_not_publish_it(write, source, fault):
    (result,) = sayback.generate([BAG], writer=write("t.j2", source + fault))
    assert result.writer == "plain"
    assert "red" in result.text
    assert "4.17" not in result.text


@pytest.mark.parametrize(
    "source",
    [
        "{% for key in record %}{{ record[key] }} {% endfor %}",
        "{{ record.values()|join(' ') }}",
        "{{ name }} {{ range }}{% if false %}{{ washable }}{% endif %}",
        "{{ name }} {{ range }} {% for key, value in record.items() if value and key[0] == 'w' %}{{ key }}{% endfor %}",
    ],
)
def test_a_column_that_a_loop_or_any_branch_reads_is_a_fact(write, source):
    record = {"name": "Orlo", "range": "Alpine", "washable": "yes"}
    assert sayback.generate([record], writer=write("t.j2", source))[0].record == record


@pytest.mark.parametrize("tag", ["include 'b.j2'", "extends 'b.j2'", "import 'b.j2' as b", "from 'b.j2' import b"])
def test_a_template_that_loads_another_is_refused(write, tag):
    write("b.j2", "{{ cost }}")
    with pytest.raises(sayback.SaybackError, match="line 2: the template fails, as it loads another"):
        sayback.generate([BAG], writer=write("t.j2", "{{ name }}\n{% " + tag + " %}"))


@pytest.mark.parametrize("source", ["{{ nmae }} is {{ color }}.", "{{ nmae.b }}", "{{ record['nmae'] }}"])
def test_a_template_that_reads_no_column_is_refused(write, source):
    with pytest.raises(sayback.SaybackError, match=r"(?s)t.j2.*asks for .*nmae.*main_colour, cost, name"):
        sayback.generate([BAG] * 2, writer=write("t.j2", source))


def test_a_template_need_not_fit_the_first_record(write):
    results = sayback.generate([{"cost": "4.17"}, BAG], writer=write("t.j2", READING_NO_COST[0]))
    assert [result.text for result in results] == ["", "Orlo is red."]


TESTING_COST = [
    "{% if cost|float > 100 %} It is dear.{% endif %}",
    "{{ ' It is dear.' if record['cost']|float > 100 else '' }}",
    "{% set paid = record.cost|float %}{% if paid > 100 %} It is dear.{% endif %}",
    "{% with paid = cost %}{% if not paid %} It is free.{% endif %}{% endwith %}",
    "{% macro tier(paid) %}{% if paid|float > 100 %} It is dear.{% endif %}{% endmacro %}{{ tier(cost) }}",
    "{% for each in cost.items if each == '0' %} It is free.{% endfor %}",
    "{{ {'4.17': ''}[cost] }}",
]


@pytest.mark.parametrize("condition", TESTING_COST)
@pytest.mark.parametrize("source", READING_NO_COST[:4] + READING_NO_COST[5:])
@pytest.mark.parametrize(("fault", "writer"), [("", "template"), (" Made in Peru.", "plain")])
def test_a_value_that_is_only_tested_is_not_published(write, source, condition, fault, writer):
    (result,) = sayback.generate([BAG], writer=write("t.j2", source + condition + fault))
    assert result.writer == writer
    assert result.verified
    assert "red" in result.text
    assert "4.17" not in result.text


def test_a_flag_that_is_only_tested_supports_the_text(write):
    source = READING_NO_COST[0] + TESTING_COST[0] + "{% if waterproof %} It is waterproof.{% endif %}"
    (result,) = sayback.generate([BAG | {"waterproof": "yes"}], writer=write("t.j2", source))
    assert result.text == "Orlo is red. It is waterproof."
    assert result.verified


def test_a_model_does_not_state_a_value_that_is_only_tested(grounded, write):
    record, _ = houses.PAIRS[0]
    *printed, tested = record
    source = "".join("{{ record[" + json.dumps(field) + "] }} " for field in printed)
    source += "{% if record[" + json.dumps(tested) + "] %}Made in Peru.{% endif %}"
    (result,) = sayback.load(grounded, judge="none", writer=write("t.j2", source)).generate([record])
    assert result.text == sayback.load(grounded, judge="none").generate([{f: record[f] for f in printed}])[0].text


def test_training_refuses_a_value_that_is_only_tested(write):
    with pytest.raises(sayback.SaybackError, match="tests 'cost' but never prints it"):
        sayback.train(records=[BAG], writer=write("t.j2", READING_NO_COST[0] + TESTING_COST[0]), quiet=True)


def test_a_model_neither_states_nor_minds_it(grounded, write):
    record, _ = houses.PAIRS[0]
    source = "".join("{{ record[" + json.dumps(field) + "] }} " for field in record) + "Made in Peru."
    (result,) = sayback.load(grounded, judge="none", writer=write("t.j2", source)).generate([record | {"cost": "4.17"}])
    assert result.text == sayback.load(grounded, judge="none").generate([record])[0].text
    assert result.verified


def test_a_run_goes_on_after_the_rows_that_it_has_written(cli, write, monkeypatch):
    command = "generate", write("r.jsonl", [BAG] * 3), "--writer", write("t.j2", READING_NO_COST[0]), "-o", "out.jsonl"
    with monkeypatch.context() as patch:
        patch.setattr("sayback.cli.job.write_rows", lambda *_: 1 / 0)
        cli(*command)
    assert "after 3 of 3" in cli(*command, "--resume").err


def test_training_does_not_learn_it_and_the_model_remembers_so(write, tmp_path):
    colours = ["red", "teal", "olive"]
    records = [{"name": f"Orlo{at}", "Main colour": colours[at % 3], "cost": f"{at}.17"} for at in range(12)]
    config = {"grounded": {"reader_steps": 2, "generator_steps": 2, "tagger": "none"}}
    template = write("t.j2", READING_NO_COST[0])
    sayback.train(records=records, writer=template, config=config, quiet=True, out=tmp_path / "model")
    model = sayback.load(tmp_path / "model")
    (result,) = model.generate(records[:1])
    assert list(model.schema) == ["name", "Main colour"]
    assert ".17" not in result.text
    assert result.verified
    assert model.check([(records[0], result.text)])[0].record == result.record
