"""What users stored with format 2 still opens. The files in format2/ were written by release 0.2.0: never remake them.

Their data is model-written. The grounded models, the edits and the jobs in `judged/` had that release's default judge,
and the jobs in `unjudged/` had none. `edited/` holds only the files that differ from those in `fields/`.
"""

import json
import shutil
from itertools import chain, product
from pathlib import Path

import pytest

import sayback
from sayback.checking.judge.protocol import Answer, Token
from tests import corpus
from tests.judges import OK, UNSUPPORTED, FixedJudge, WordJudge, use_by_default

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


def kinds_of(row, key="problems"):
    return [problem["kind"] for problem in row[key]]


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
    model, records, texts = sayback.load(stored / "joint", judge=WordJudge()), corpus.RECORDS[:4], corpus.TEXTS[:4]
    assert [result.text for result in sayback.load(stored / "joint", judge="none").generate(records)] == texts
    assert [result.record for result in model.parse(texts)] == records
    right, wrong = model.check([(record, texts[0]) for record in records[:2]])
    assert {problem.field for problem in right.problems} <= {None}  # this judge finds "lies" unsupported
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
    assert [row["verified"] for row in rows] == (VERDICTS if judging == "judged" else [False] * 6)
    assert [kinds_of(row) == ["unchecked"] for row in rows] == [judging == "unjudged"] * 6  # none is a plain statement
    assert not (stored / judging / "verdicts.jsonl.unfinished").exists()


def test_an_unfinished_check_job_keeps_what_it_allowed(stored, cli, write, monkeypatch):
    use_by_default(monkeypatch, WordJudge())
    output, spool = stored / "judged" / "verdicts.jsonl", stored / "judged" / "verdicts.jsonl.unfinished"
    identity, *done = rows_of(spool)
    done = [row | {"allowed": []} for row in done]
    done[3] |= {"verified": True, "problems": [], "allowed": done[3]["problems"]}
    shutil.copy(write("spool", [identity | {"options": {"allow": ["missing"]}}, *done]), spool)
    command = "check", write("pairs.jsonl", PAIRS), "-o", output, "--resume"
    assert "differs from the interrupted one in its options" in cli(*command).err
    assert "Going on after 4 of 6 items" in cli(*command, "--allow", "missing").err
    rows = rows_of(output)
    assert [row["verified"] for row in rows] == [True, False, True, True, True, False]
    assert kinds_of(rows[3], "allowed") == ["missing"]
    assert all(row["checked_by"].endswith("judge:words@1") for row in rows)


class Refusing(FixedJudge):
    """Passes every word but one."""

    def __init__(self, word):
        super().__init__(OK)
        self.word, self.version = word, f"without {word}"

    def answer(self, line, text):
        tokens, stated = super().answer(line, text)
        refused = {t: Token(t.start, t.end, *UNSUPPORTED, ()) for t in tokens if text[t.start : t.end] == self.word}
        return Answer([refused.get(token, token) for token in tokens], stated)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty one, so that no phrasebook has been vetted yet."""
    monkeypatch.setenv("SAYBACK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def phrases_of(model):
    """Every sentence that its phrasebook can spell, with `{}` for a copied value."""
    system = model._system
    choices = (runs for entry in system.phrasebook.entries for runs in product(*entry.parts))
    templates = (system.slots.decode_template(list(chain(*runs))) for runs in choices)
    return {
        literals[0]
        + "".join("{}" * isinstance(slot, str) + after for slot, after in zip(slots, literals[1:], strict=True))
        for literals, slots in templates
    }


@pytest.mark.usefixtures("cache")
def test_a_phrasebook_is_vetted_again_only_once_and_its_folder_is_left_alone(stored):
    before, first, second = contents_of(stored / "fields"), FixedJudge(OK), FixedJudge(OK)
    results = sayback.load(stored / "fields", judge=first).generate(RECORDS)
    assert sayback.load(stored / "fields", judge=second).generate(RECORDS) == results
    assert "Arden. It has 26 bedrooms and 54 bathrooms." in [question.text for question in first.asked]
    assert second.asked == []
    assert all(verdicts(results))
    assert contents_of(stored / "fields") == before


@pytest.mark.parametrize("damage", [b"", b"[[", b"null", b"[[[1]]]", b"{}", b"[]"])
def test_a_vetted_phrasebook_whose_file_is_damaged_is_made_again(stored, cache, damage):
    first, second = (sayback.load(stored / "fields", judge=FixedJudge(OK)) for _ in range(2))
    results = first.generate(RECORDS)
    (path,) = cache.rglob("*.json")
    path.write_bytes(damage)
    assert second.generate(RECORDS) == results
    assert phrases_of(second) == phrases_of(first)


@pytest.mark.usefixtures("cache")
def test_a_wording_that_the_judge_refuses_leaves_the_phrasebook(stored):
    model, record = (
        sayback.load(stored / "fields", judge=Refusing("and")),
        {"name": "Ash Hall", "beds": "3", "baths": "2"},
    )
    before = phrases_of(model)
    (result,) = model.generate([record])
    assert before - phrases_of(model) == {"It has {} bedrooms and {} bathrooms."}
    assert result.verified
    assert " and " not in result.text


@pytest.mark.usefixtures("cache")
@pytest.mark.parametrize(("word", "value"), [("hills", "hills"), ("town", "old town")])
def test_a_value_that_the_judge_refuses_leaves_its_wording_and_the_others_stay(stored, word, value):
    config = {"fields": {"area": {"statement": "{name} lies in the {value}."}}}  # so the judge sees no stand-in for it
    model = sayback.load(stored / "fields", judge=Refusing(word), config=config)
    before = phrases_of(model)
    (result,) = model.generate([{"name": "Cole Lodge", "area": value, "founded": "1801"}])
    refused = {f"{{}} is in the {value}.", f"{{}}, founded in {{}}, is in the {value}."}
    assert before - phrases_of(model) == refused
    assert result.verified
    assert f"is in the {value}" not in result.text


def test_a_model_saved_again_keeps_its_vetted_phrasebook(stored, cache, tmp_path):
    model, judge = sayback.load(stored / "fields", judge=Refusing("and")), Refusing("and")
    before, results = phrases_of(model), model.generate(RECORDS)
    model.save(tmp_path / "again")
    shutil.rmtree(cache)
    again = sayback.load(tmp_path / "again", judge=judge)
    assert phrases_of(again) == phrases_of(model) < before
    assert again.generate(RECORDS) == results
    assert judge.asked == []
