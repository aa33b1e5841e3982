import importlib.util
import json
import shutil
from pathlib import Path

import pytest

from benchmarks.scorer import differences
from sayback.records.objects import parse_json
from sayback.scoring.rouge import rouge_l
from sayback.scoring.slots import score_records
from tests.corpus import PAIRS

needs_meteor = pytest.mark.needs(
    shutil.which("java") and importlib.util.find_spec("pycocoevalcap"), reason="needs Java and the meteor extra"
)

A, B = {"name": "Wren", "hull": "red"}, {"name": "Skua"}
REFERENCES = [
    A | {"text": "Wren is a small red boat."},
    B | {"text": "There is a boat named Skua."},
    {"hull": "red", "name": "Wren", "text": "The red one over there is Wren."},
    A | {"text": "Wren has a hull of red."},
]
SAID_A, SAID_B = REFERENCES[2]["text"], REFERENCES[1]["text"]


@pytest.mark.parametrize(
    ("name", "outputs"),
    [
        ("out.txt", f"{SAID_A}\n{SAID_B}\n"),
        ("out.txt", f"{SAID_A}\n{SAID_B}\n{SAID_A}\n{SAID_A}\n"),
        ("out.jsonl", [B | {"text": SAID_B}, A | {"text": SAID_A}]),
    ],
)
def test_rows_with_equal_records_are_one_item(cli, write, name, outputs):
    (scores,) = cli("score", write(name, outputs), write("refs.jsonl", REFERENCES), "--json", "--no-meteor").rows
    assert (scores["items"], scores["references"], scores["bleu"], scores["rouge_l"]) == (2, 4, 1, 1)


@pytest.mark.parametrize(
    ("name", "outputs", "message"),
    [
        ("out.txt", SAID_A, "outputs is 1, but the references hold 2 items"),
        ("out.txt", "", "outputs is 0"),
        ("out.jsonl", [A | {"text": SAID_A}], "1 of 2 items have no output"),
        ("out.jsonl", REFERENCES, "line 3: this is a second, different output"),
        ("out.jsonl", [{"name": "Tern", "text": "x"}], "no reference has the record"),
    ],
)
def test_outputs_that_do_not_match_the_items_are_refused(cli, write, name, outputs, message):
    ran = cli("score", write(name, outputs), write("refs.jsonl", REFERENCES))
    assert (ran.status, ran.out, message in ran.err) == (2, "", True)


def test_rouge_l_takes_the_best_precision_and_recall_apart():
    assert rouge_l("a b c d", ["a b", "a b c d e f g h"]) == 1
    assert rouge_l("A b, x.", ["a y b z"]) == pytest.approx(2.44 * (2 / 3) * (1 / 2) / (1 / 2 + 1.44 * 2 / 3))
    assert rouge_l("", ["a"]) == rouge_l("a", ["..."]) == 0


def test_slots_count_only_in_their_roles():
    gold = [["Oslo", "country", "Norway"], ["Oslo", "river", "Akerselva"]]

    def scores(predicted):
        return tuple(score_records([parse_json(predicted)], [parse_json(gold)]).values())

    assert scores([["Norway", "Oslo", "country"]]) == scores([]) == (0, 0, 0)
    assert scores(gold[::-1]) == (1, 1, 1)
    assert scores([gold[0]] * 4) == (1 / 4, 1 / 2, 1 / 3)


def test_parses_are_scored_row_by_row(cli, write):
    parses = write("parses.jsonl", [A, B, A, {"name": "Wren"}])
    (scores,) = cli("score", "--slots", parses, write("refs.jsonl", REFERENCES), "--json").rows
    assert (scores["precision"], scores["recall"]) == (1, 6 / 7)


@pytest.fixture
def awkward_run(cli, trained, monkeypatch):
    """`evaluate` and `score` in a folder with a space, on texts with a line break and METEOR's own separator."""
    Path("my runs").mkdir()
    monkeypatch.chdir("my runs")
    shutil.copytree(trained, "my model")
    pairs = [PAIRS[0] | {"text": PAIRS[0]["text"].replace(" and ", "\nand ||| ")}, *PAIRS[1:]]
    Path("my pairs.json").write_text(json.dumps(pairs))
    return lambda: (
        cli("evaluate", "my model", "my pairs.json", "--json").rows[0],
        cli("score", "my pairs.json", "my pairs.json", "--json").rows[0],
    )


@pytest.mark.slow
def test_without_java_the_other_scores_are_given(awkward_run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    evaluated, scored = awkward_run()
    assert (evaluated["meteor"], scored["meteor"], scored["bleu"], scored["rouge_l"]) == (None, None, 1, 1)
    assert "Java" in evaluated["settings"]["meteor"]
    assert min(evaluated[name] for name in ("bleu", "rouge_l", "precision", "recall", "f_score")) > 0.9
    assert evaluated["verified"] == 0


@needs_meteor
@pytest.mark.slow
def test_with_java_meteor_is_given(awkward_run):
    evaluated, scored = awkward_run()
    assert evaluated["meteor"] > 0.9
    assert scored["meteor"] == 1


def test_bleu_and_rouge_match_the_challenge_on_every_released_system(corpora):
    found = differences(corpora / "e2e-system-outputs", corpora / "e2e/testset_w_refs.csv.gz", with_meteor=False)
    assert len(found) == 21
    assert max(abs(gap) for gaps in found.values() for gap in gaps.values()) < 0.0005


@needs_meteor
def test_the_challenge_scorers_own_example(cli, corpora):
    example = corpora / "e2e-system-outputs/metrics-example"
    (scores,) = cli("score", example / "baseline-output.txt", example / "devel-conc.txt", "--json").rows
    assert [scores["bleu"], scores["rouge_l"], scores["meteor"]] == pytest.approx([0.7203, 0.7910, 0.4801], abs=0.0005)
