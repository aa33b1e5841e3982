"""What users stored with format 2 still opens. The files in format2/ were written by release 0.2.0: never remake them.

Their data is model-written. The grounded models, the edits and the jobs in `judged/` had that release's default judge,
and the jobs in `unjudged/` had none. `edited/` holds only the files that differ from those in `fields/`.
"""

import json
import shutil
from pathlib import Path

import pytest

import sayback
from tests import corpus

JOINT = corpus.TINY | {
    "network": corpus.TINY["network"] | {"hidden": 24, "embedding": 16},
    "training": corpus.TINY["training"] | {"validate_every": 100},
    "joint": {"warm_up_epochs": 95},
}
RECORDS = [
    {"name": "Ash Hall", "area": "hills"},
    {"name": "Elm Barn", "door": "90 cm"},
    {"name": "Ivy Court", "area": "riverside", "f7": "no"},
    {"name": "Dun Mills", "material": "stone"},
    {"name": "Lark Croft", "area": "hills", "f7": "yes"},
    {"name": "Cole Lodge", "area": "old town", "founded": "1801"},
]
TRIPLES = [["Ode Marsh", "birthPlace", "Ørsta"], ["Ode Marsh", "spouse", "Ivy Cole"]]
PAIRS = [
    {"record": {"name": "Ash Hall", "town": "Leeds"}, "text": "Ash Hall is in Leeds."},
    {"record": {"name": "Elm Barn", "bedrooms": "3"}, "text": "Elm Barn has 5 bedrooms."},
    {"record": {"name": "Ivy Court", "bedrooms": "4"}, "text": "Ivy Court has 4 bedrooms."},
    {"record": {"name": "Dun Mills", "town": "York", "bedrooms": "2"}, "text": "Dun Mills is in York."},
    {"record": {"name": "Lark Croft", "town": "Bath"}, "text": "Lark Croft is in Bath."},
    {"record": {"name": "Cole Lodge", "bedrooms": "6"}, "text": "Cole Lodge has 2 bedrooms."},
]
VERDICTS = [True, False, True, False, True, False]
STRUCK, ORIGINAL, REWRITE = "It is pet friendly.", "It is built of {material}.", "It is made of {material}."


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "format2", tmp_path / "format2"))


@pytest.fixture
def edited(stored):
    folder = shutil.copytree(stored / "fields", stored / "overlaid")
    return Path(shutil.copytree(stored / "edited", folder, dirs_exist_ok=True))


@pytest.fixture(params=["unjudged", pytest.param("judged", marks=pytest.mark.slow)])
def judging(request, monkeypatch):
    """Runs a test with no judge, and again with the default one. Gives the name of the folder of such jobs."""
    if request.param == "judged":
        monkeypatch.delenv("SAYBACK_JUDGE")
    return request.param


def rows_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def verdicts(results):
    return [result.verified for result in results]


@pytest.mark.usefixtures("judging")
def test_a_model_of_fields_writes_parses_and_checks(stored):
    model, text = sayback.load(stored / "fields"), "Ash Hall is in the hills."
    results = model.generate(RECORDS)
    assert results[0].text == text
    assert all(verdicts(results))
    assert {result.writer for result in results} == {"model"}
    assert [parsed.record for parsed in model.parse([result.text for result in results[:3]])] == RECORDS[:3]
    assert verdicts(model.check([(record, text) for record in RECORDS[:2]])) == [True, False]


@pytest.mark.usefixtures("judging")
def test_a_model_of_triples_writes_parses_and_checks(stored):
    model = sayback.load(stored / "triples")
    (result,) = model.generate([{"record": TRIPLES}])
    assert result.verified
    assert result.writer == "model"
    assert sorted(model.parse([result.text])[0].record) == TRIPLES
    texts = [f"Ode Marsh was born in {town} and married Ivy Cole." for town in ("Ørsta", "Quito")]
    assert verdicts(model.check([{"record": TRIPLES, "text": text} for text in texts])) == [True, False]


def test_a_joint_model_writes_parses_and_checks(stored):
    model, records, texts = sayback.load(stored / "joint"), corpus.RECORDS[:4], corpus.TEXTS[:4]
    assert [result.text for result in model.generate(records)] == texts
    assert [result.record for result in model.parse(texts)] == records
    right, wrong = model.check([(record, texts[0]) for record in records[:2]])
    assert {problem.field for problem in right.problems} <= {None}  # with no judge, "lies" is unsupported
    assert "berth" in {problem.field for problem in wrong.problems}


@pytest.mark.parametrize(
    ("name", "steps"),
    [("fields", [250, 350, 200, 400, 500]), ("triples", [250, 200, 400]), ("joint", [100, 200, 300, 400])],
)
def test_a_model_opens_with_its_whole_log(stored, name, steps):
    model = sayback.load(stored / name)
    assert model.training["steps"] == steps[-1]
    assert [entry["step"] for entry in model.log] == steps
    assert model.log == rows_of(stored / name / "training" / "log.jsonl")


def test_a_joint_run_goes_on_from_its_checkpoint(stored):
    data, before = (corpus.PAIRS, corpus.RECORDS, corpus.TEXTS), sayback.load(stored / "joint").log
    model = sayback.train(*data, method="joint", out=stored / "joint", steps=404, config=JOINT, resume=True, quiet=True)
    assert model.training["steps"] == 404
    assert model.log[:-1] == before[:-1]  # a run's closing entry gives way to the next one's
    assert model.log[-1]["step"] == 404
    assert model.generate(corpus.RECORDS[:1])[0].text == corpus.TEXTS[0]


def test_a_model_keeps_the_counts_of_its_wordings(stored, cli):
    ran = cli("wordings", stored / "fields")
    assert "446  {name} is a house." in ran.out
    assert "of 814 texts" in ran.err


def test_the_edits_are_listed(edited, cli):
    assert cli("wordings", edited, "-o", "sheet.jsonl").status == 0
    lines = rows_of(Path("sheet.jsonl"))
    assert [line["wording"] for line in lines if line["strike"]] == [STRUCK]
    assert [(line["original"], line["wording"]) for line in lines if line["original"]] == [(ORIGINAL, REWRITE)]


@pytest.mark.usefixtures("judging")
def test_a_struck_wording_never_comes_again(stored, edited):
    before, after = (sayback.load(folder).generate(RECORDS) for folder in (stored / "fields", edited))
    assert any(STRUCK in result.text for result in before)
    assert not any(STRUCK in result.text for result in after)
    assert all(verdicts(after))


@pytest.mark.slow
def test_a_rewrite_is_in_the_texts(stored, edited, monkeypatch):
    monkeypatch.delenv("SAYBACK_JUDGE")  # the reader never had its words, so only a judge can pass it
    before, after = (sayback.load(folder).generate(RECORDS)[3] for folder in (stored / "fields", edited))
    assert ORIGINAL.format(material="stone") in before.text
    assert REWRITE.format(material="stone") in after.text
    assert after.verified


@pytest.mark.usefixtures("judging")
def test_an_edited_model_saved_again_has_the_same_texts(edited, tmp_path):
    model = sayback.load(edited)
    model.save(tmp_path / "again")
    assert sayback.load(tmp_path / "again").generate(RECORDS) == model.generate(RECORDS)


def test_an_unfinished_generate_job_goes_on(stored, judging, cli, write):
    output, spool = stored / judging / "texts.jsonl", stored / judging / "texts.jsonl.unfinished"
    before = rows_of(spool)[1:]
    ran = cli("generate", stored / "fields", write("records.jsonl", RECORDS), "-o", output, "--resume")
    assert ran.status == 0, ran.err
    assert "Going on after 4 of 6 items" in ran.err
    rows = rows_of(output)
    assert [row["record"] for row in rows] == RECORDS
    assert [row["text"] for row in rows[:4]] == [row["text"] for row in before]
    assert all(row["verified"] for row in rows)
    assert not spool.exists()


def test_an_unfinished_check_job_with_no_model_goes_on(stored, judging, cli, write):
    output = stored / judging / "verdicts.jsonl"
    ran = cli("check", write("pairs.jsonl", PAIRS), "-o", output, "--resume")
    assert ran.status == 1, ran.err  # as some texts are wrong
    assert "Going on after 4 of 6 items" in ran.err
    rows = rows_of(output)
    assert [{"record": row["record"], "text": row["text"]} for row in rows] == PAIRS
    assert [row["verified"] for row in rows] == VERDICTS
    assert not (stored / judging / "verdicts.jsonl.unfinished").exists()
