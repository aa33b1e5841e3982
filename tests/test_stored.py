"""What users stored with format 1 still opens. The files in format1/ were written by that release: never remake them.

Their data is model-written, and the study's answers are made up by rule.
"""

import csv
import json
import shutil
from functools import partial
from pathlib import Path

import pytest
import safetensors.torch

import sayback
from sayback.training.checkpoint import CHECKPOINTS
from tests import corpus, houses
from tests.judges import OK, FixedJudge, WordJudge, use_by_default


def lovely(text):
    return text.replace(" is a house.", " is a lovely house.")


LOVELY = [(record, lovely(text)) for record, text in houses.PAIRS], houses.RECORDS, list(map(lovely, houses.TEXTS))
GROUNDED = {"grounded": {"reader_steps": 350}, "network": {"hidden": 48, "embedding": 24}}
JOINT = corpus.TINY | {"network": corpus.TINY["network"] | {"hidden": 8, "embedding": 8}}
JOB_RECORDS = [
    {"name": "Ash Hall", "area": "hills"},
    {"name": "Elm Barn", "door": "90 cm"},
    {"name": "Ivy Court", "area": "riverside", "f7": "no"},
    {"name": "Dun Mills", "area": "old town"},
    {"name": "Lark Croft", "area": "hills", "f7": "yes"},
    {"name": "Cole Lodge", "area": "old town", "founded": "1801"},
]


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "format1", tmp_path / "format1"))


def test_a_grounded_model_writes_parses_and_checks(stored):
    model, text = sayback.load(stored / "grounded"), "Ash Hall is in the hills."
    assert model.generate(JOB_RECORDS[:1])[0].text == text
    assert model.parse([text])[0].record == JOB_RECORDS[0]
    assert [result.verified for result in model.check([(record, text) for record in JOB_RECORDS[:2]])] == [True, False]


def test_a_joint_model_opens_with_its_log(stored):
    model = sayback.load(stored / "joint")
    assert model.training["steps"] == 8
    assert [entry["step"] for entry in model.log] == [4, 8]


def test_a_joint_run_goes_on_from_its_checkpoint(stored):
    data, before = (corpus.PAIRS, corpus.RECORDS, corpus.TEXTS), sayback.load(stored / "joint").log
    model = sayback.train(*data, method="joint", out=stored / "joint", steps=12, config=JOINT, resume=True, quiet=True)
    assert model.training["steps"] == 12
    assert model.log[:2] == before
    again = sayback.train(*data, method="joint", out=stored / "joint", steps=13, config=JOINT, resume=True, quiet=True)
    assert again.config["joint"]["estimator"] == "gumbel"  # the default when the run began


def test_an_unfinished_job_goes_on(stored, cli, write):
    output = stored / "texts.jsonl"
    ran = cli("generate", stored / "grounded", write("records.jsonl", JOB_RECORDS), "-o", output, "--resume")
    assert ran.status == 0
    assert "Going on after 4 of 6 items" in ran.err
    assert [json.loads(line)["record"] for line in output.read_text().splitlines()] == JOB_RECORDS


def test_a_study_keeps_its_ratings(stored, cli):
    assert cli("rate", "export", stored / "study.db", "-o", "ratings.csv").status == 0
    with Path("ratings.csv").open(encoding="utf-8-sig") as file:
        scores = [(row["system"], row["coverage"]) for row in csv.DictReader(file)]
    assert sorted(scores) == sorted(2 * [("joint", "4"), ("plain", "2"), ("reference", "5")])


@pytest.mark.parametrize("judge", ["none", WordJudge()], ids=["unjudged", "judged"])
def test_a_finished_row_that_no_longer_passes_is_written_again(stored, cli, write, monkeypatch, judge):
    use_by_default(monkeypatch, judge)
    output = stored / "texts.jsonl"
    before = [json.loads(line) for line in (stored / "texts.jsonl.unfinished").read_text().splitlines()[1:]]
    cli("generate", stored / "grounded", write("records.jsonl", JOB_RECORDS), "-o", output, "--resume")
    after = [json.loads(line) for line in output.read_text().splitlines()]
    assert [new["text"] == old["text"] for old, new in zip(before, after, strict=False)] == [True, False, True, True]
    assert all(row["verified"] and "lovely" not in row["text"] and row["checked_by"] for row in after)


def test_a_grounded_run_goes_on_from_its_checkpoint(stored):
    before = sayback.load(stored / "grounded").log
    model = sayback.train(*LOVELY, out=stored / "grounded", steps=404, config=GROUNDED, resume=True, quiet=True)
    assert model.training["steps"] == 404
    assert model.log[: len(before)] == before
    assert model.generate(JOB_RECORDS[:1])[0].text == "Ash Hall is in the hills."


def name_the_entailment_judge(checkpoint):
    """Give a checkpoint the identity that release 0.2.0 gave it."""
    with safetensors.safe_open(checkpoint, "pt") as file:
        about = json.loads(file.metadata()["sayback"])
    del about["identity"]["judged_by"]
    about["identity"]["judge"] = "cd68ea67"
    tensors = safetensors.torch.load(checkpoint.read_bytes())
    safetensors.torch.save_file(tensors, checkpoint, {"sayback": json.dumps(about)})


def test_a_grounded_run_goes_on_with_another_judge_only_if_its_own_was_the_entailment_model(tmp_path):
    config = GROUNDED | {"grounded": {"reader_steps": 60}}
    train = partial(sayback.train, LOVELY[0], out=tmp_path / "model", config=config, quiet=True)
    before = train(steps=4, judge=FixedJudge(OK)).log  # it lets "lovely" by, so the next judge has other examples
    with pytest.raises(sayback.SaybackError, match="differs from the saved one"):
        train(steps=8, judge=WordJudge(), resume=True)
    for name in CHECKPOINTS:
        name_the_entailment_judge(tmp_path / "model" / name)
    model = train(steps=8, judge=WordJudge(), resume=True)
    (result,) = model.generate(JOB_RECORDS[1:2])
    assert model.training["steps"] == 8
    assert model.log[: len(before) - 1] == before[:-1]  # a run's closing entry gives way to the next one's
    assert result.verified
    assert "lovely" not in result.text


def test_a_model_saved_again_has_format_2_and_the_same_texts(stored):
    model = sayback.load(stored / "grounded")
    model.save(stored / "again")
    assert json.loads((stored / "again" / "model.json").read_text())["format"] == 2
    assert sayback.load(stored / "again").generate(JOB_RECORDS) == model.generate(JOB_RECORDS)


def reversed_values(name):
    return lambda schema: schema | {name: schema[name] | {"values": schema[name]["values"][::-1]}}


@pytest.mark.parametrize("change", [reversed_values("f7"), reversed_values("area"), lambda _: None])
@pytest.mark.parametrize("version", [1, 2])
def test_a_schema_that_has_been_changed_is_refused_by_name(stored, change, version):
    manifest = stored / "grounded" / "model.json"
    if version == 2:
        sayback.load(manifest.parent).save(manifest.parent)
    about = json.loads(manifest.read_text())
    manifest.write_text(json.dumps(about | {"schema": change(about["schema"])}))
    with pytest.raises(sayback.SaybackError, match=r"model\.json.*'schema'"):
        sayback.load(manifest.parent)
