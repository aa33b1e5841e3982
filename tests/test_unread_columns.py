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


def test_a_template_that_reads_no_column_gives_no_text(write):
    (result,) = sayback.generate([BAG], writer=write("t.j2", "{{ a.b }}"))
    assert result.text == ""
    assert not result.verified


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
