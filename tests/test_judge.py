"""The shipped judge itself: its outputs, the input that it takes, and how one is chosen.

The reference outputs in judge_outputs.jsonl were computed in float32 by the separate code that trained the weights, on
model-written input. For each token they have its place, the probabilities of `opinion`, `unsupported` and `wrong`, and
its likeliest link. Never remake them with this package.
"""

import json
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import huggingface_hub
import pytest
import torch

import sayback
from sayback.checking.judge.linearise import linearise, linearise_triples
from sayback.checking.judge.loading import SHIPPED, open_judge
from sayback.checking.judge.protocol import Question
from sayback.checking.judge.tokens import CLS, MOST_TOKENS, PAD, SEP, JudgeTokenizer
from sayback.checking.tree import RecordTree
from sayback.records.nested import parse_any
from sayback.text.language import ENGLISH, LANGUAGES, UNKNOWN

CPU = torch.device("cpu")
TESTS = Path(__file__).parent
REFERENCES = list(map(json.loads, (TESTS / "judge_outputs.jsonl").read_text(encoding="utf-8").splitlines()))
ENGLISH_BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
BAG = {"name": "Orlo", "colour": "red", "weight": "2 kg"}

each_reference = pytest.mark.parametrize("reference", REFERENCES, ids=lambda reference: reference["name"])


@pytest.fixture(scope="module")
def judge_for(shipped):
    """From a language's code to its judge, which is in float32 if `is_exact`."""

    @cache
    def opened(is_english, is_exact):
        judge = open_judge(shipped, ENGLISH if is_english else UNKNOWN, CPU)
        return replace(judge, is_exact=True) if is_exact else judge

    return lambda code, *, is_exact=False: opened(code == "en", is_exact)


@pytest.fixture
def judge(judge_for):
    return judge_for("en")


@pytest.fixture(scope="module")
def tokenizer(judge_for):
    return JudgeTokenizer(judge_for("en").base)


def question(reference):
    line = linearise_triples(reference["triples"]) if "triples" in reference else linearise(reference["record"])
    return Question(line, reference["text"])


def errors(answer, reference):
    """How far each probability of a class is from the reference's."""
    classes = [[token.opinion, token.unsupported, token.wrong] for token in answer.tokens]
    return (torch.tensor(classes) - torch.tensor(reference["classes"])).abs()


@pytest.mark.slow
@each_reference
def test_in_float32_it_gives_the_reference_outputs(judge_for, reference):
    (answer,) = judge_for(reference["language"], is_exact=True).ask([question(reference)])
    assert [[token.start, token.end] for token in answer.tokens] == reference["places"]
    assert errors(answer, reference).max() < 1e-4
    assert [token.links[0][0] for token in answer.tokens] == reference["links"]
    assert answer.stated == pytest.approx(reference["stated"], abs=1e-4)


@pytest.mark.slow
@each_reference
def test_by_default_it_gives_nearly_the_reference_outputs(judge_for, reference):
    """In 8-bit integers, a token of which the multilingual judge is unsure can move a long way."""
    (answer,) = judge_for(reference["language"]).ask([question(reference)])
    tolerance = 0.05 if reference["language"] == "en" else 0.3
    links = zip(answer.tokens, reference["links"], strict=True)
    assert errors(answer, reference).mean() < 0.01
    assert errors(answer, reference).max() < tolerance
    assert all(token.links[0][0] == path for token, path in links if token.links[0][1] >= 0.9)
    assert answer.stated == pytest.approx(reference["stated"], abs=tolerance)


@pytest.mark.slow
@pytest.mark.parametrize("is_exact", [False, True])
def test_an_answer_does_not_depend_on_its_batch(judge_for, is_exact):
    judge = judge_for("en", is_exact=is_exact)
    questions = [Question(linearise(BAG), f"Orlo is {words}.") for words in ("a red bag with a long strap", "not red")]
    questions.append(Question(linearise({"name": "Orlo"}), "Orlo."))
    assert judge.ask(questions) == [judge.ask([alone])[0] for alone in questions]


@pytest.mark.slow
@pytest.mark.parametrize("code", ["en", "de"])
def test_the_names_of_special_tokens_stay_text(judge_for, code):
    words = "[SEP] [PAD][CLS] a[SEP]b"
    ids = JudgeTokenizer(judge_for(code).base).encode(linearise({words: words}), words).ids
    assert [token for token in ids if token in (PAD, CLS, SEP)] == [CLS, SEP, SEP]


@pytest.mark.slow
@pytest.mark.parametrize("marker", ["[SEP]", "[PAD]"])
def test_a_fault_is_found_after_the_name_of_a_special_token(shipped, marker):
    (result,) = sayback.check([(BAG, f"Orlo is red. {marker} Orlo is made in Peru.")], judge=shipped, allow="missing")
    assert any("Peru" in problem.found for problem in result.problems)


@pytest.mark.slow
@pytest.mark.parametrize(("written", "misread"), [("10³", "103"), ("1½", "11⁄2")])
def test_a_raised_digit_or_a_fraction_is_no_further_digit(tokenizer, written, misread):
    line, text = linearise(BAG), f"It lasts {written} days."
    encoded = tokenizer.encode(line, text)
    assert encoded.ids != tokenizer.encode(line, text.replace(written, misread)).ids
    assert "".join(text[start:end] for start, end in encoded.places) == text


@pytest.mark.slow
@pytest.mark.parametrize(("held", "said"), [("103", "10³"), ("10³", "103"), ("10³", "10³")])
def test_a_power_is_only_itself(shipped, held, said):
    (result,) = sayback.check([({"name": "Orlo", "cycles": held}, f"Orlo lasts for {said} cycles.")], judge=shipped)
    assert result.verified == (held == said)


@pytest.mark.slow
@pytest.mark.parametrize("is_exact", [False, True])
def test_an_empty_batch_and_an_empty_text_get_empty_answers(judge_for, is_exact):
    judge = judge_for("en", is_exact=is_exact)
    (answer,) = judge.ask([Question(linearise(BAG), "")])
    assert judge.ask([]) == []
    assert answer.tokens == []
    assert answer.stated.keys() == {"/name", "/colour", "/weight"}


@pytest.mark.slow
def test_a_lone_surrogate_is_read_and_moves_no_place(judge):
    (answer,) = judge.ask([Question(linearise({"name": "Orlo \udc00"}), text := "Orlo \ud800 is red")])
    assert text[answer.tokens[-1].start : answer.tokens[-1].end] == " red"


@pytest.mark.slow
def test_a_question_longer_than_any_in_training_is_refused(judge):
    line = linearise(BAG)
    too_many = MOST_TOKENS - 3 - judge.lengths([line.text])[0] + 1  # three are special
    with pytest.raises(ValueError, match=f"more than {MOST_TOKENS} tokens"):
        judge.ask([Question(line, " ".join(["red"] * too_many))])


@pytest.mark.slow
def test_a_key_with_a_slash_has_a_path_of_its_own(judge):
    (answer,) = judge.ask([Question(linearise({"a/b": "red", "a": {"b": "2 kg"}}), "It is red.")])
    assert answer.stated["/a~1b"] > 0.5
    assert answer.stated["/a/b"] < 0.5


def test_a_table_of_three_columns_is_not_read_as_triples():
    tree = RecordTree(parse_any({"menu": [["Tea", "small", "£2"]]}))
    assert tree.line(tree.shown).text == "menu: [ [ Tea; small; £2 ] ]"
    assert len(linearise([["Tea", "small", "£2"]]).leaves) == 3


def test_triples_are_read_as_triples():
    tree = RecordTree(parse_any([["Ada", "birthPlace", "Pell"]]))
    assert tree.line(tree.shown).text == "Ada, birth place: Pell"


def test_a_value_does_not_get_the_line_of_two_fields():
    assert linearise({"note": "ok; waterproof: yes"}).text != linearise({"note": "ok", "waterproof": True}).text


@pytest.mark.slow
def test_a_model_of_format_1_no_longer_writes_or_passes_what_it_learned_wrongly(shipped, judge):
    model, record = sayback.load(TESTS / "format1" / "grounded", judge=shipped), {"name": "Elm Barn", "door": "90 cm"}
    (written,) = model.generate([record])
    (checked,) = model.check([(record, "Elm Barn is a lovely house. The door is 90 cm wide.")])
    assert written.verified
    assert "lovely" not in written.text
    assert written.checked_by.endswith(f"|judge:{shipped.name}/english@{judge.version}")
    assert "opinion" in [problem.kind for problem in checked.problems]


@pytest.mark.slow
def test_the_default_goes_by_the_language(shipped, monkeypatch):
    monkeypatch.delenv("SAYBACK_JUDGE")
    names = [open_judge(None, LANGUAGES[code], CPU).name for code in ("en", "cs")]
    assert names == [f"{shipped.name}/english", f"{shipped.name}/multilingual"]


@pytest.fixture
def offline(monkeypatch):
    def refuse(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)


@pytest.fixture
def own_judge(tmp_path):
    """The folder of a judge with the shipped one's files, and a function that edits its judge.toml."""
    folder = tmp_path / "mine"
    folder.mkdir()
    for adapter in SHIPPED.glob("*.safetensors"):
        (folder / adapter.name).symlink_to(adapter)
    manifest = Path(shutil.copy(SHIPPED / "judge.toml", folder))

    def edited(old="", new=""):
        manifest.write_text(manifest.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
        return folder

    return edited


@pytest.mark.slow
def test_once_its_base_is_downloaded_a_judges_folder_needs_no_network(judge, own_judge, offline):
    mine = open_judge(own_judge(), ENGLISH, CPU)
    assert mine.name == "mine/english"
    assert mine.version == judge.version


@pytest.mark.slow
def test_a_judges_folder_gives_its_thresholds_and_they_change_its_version(judge, own_judge):
    mine = open_judge(own_judge(f"fault = {judge.thresholds.fault}", "fault = 0.123"), ENGLISH, CPU)
    assert mine.thresholds.fault == 0.123
    assert mine.version != judge.version


@pytest.mark.slow
def test_a_bases_name_or_a_copy_of_it_gives_its_adapter_in_any_language(judge, offline, tmp_path):
    (tmp_path / "copy").symlink_to(judge.base)
    assert open_judge(ENGLISH_BASE, LANGUAGES["cs"], CPU).version == judge.version
    assert open_judge(tmp_path / "copy", LANGUAGES["cs"], CPU).version == judge.version


def test_a_base_that_cannot_be_had_stops_the_command_with_the_remedy(cli, write, own_judge, offline):
    records, folder = write("r.jsonl", [{"name": "Ash Hall"}]), own_judge(ENGLISH_BASE, "nobody/nothing")
    ran = cli("generate", TESTS / "format1" / "grounded", records, "--judge", folder)
    assert (ran.status, ran.out) == (2, "")
    assert "hf download nobody/nothing" in ran.err
    assert "--judge none" in ran.err


@pytest.mark.parametrize("choice", ["nobody/nothing", "classifier"])
def test_any_other_model_is_refused(cli, write, tmp_path, offline, choice):
    (tmp_path / "classifier").mkdir()
    write("classifier/model.safetensors", b"other weights")
    ran = cli("check", write("pairs.jsonl", [{"record": BAG, "text": "Orlo is red."}]), "--judge", choice)
    assert (ran.status, ran.out) == (2, "")
    assert "neither a judge nor the base of one" in ran.err
    assert "judge.toml" in ran.err


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("[english]", "[english", "not TOML"), ("base =", "bass =", "not fully described")]
)
def test_a_faulty_manifest_is_refused(own_judge, offline, old, new, cause):
    with pytest.raises(sayback.SaybackError, match=cause):
        open_judge(own_judge(old, new), ENGLISH, CPU)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tokenizer.json", "model.safetensors", "english.safetensors"])
@pytest.mark.parametrize(("content", "cause"), [(None, "is missing"), (b"{", "cannot be read")])
def test_a_missing_or_damaged_file_is_refused(judge, own_judge, name, content, cause):
    folder = own_judge(ENGLISH_BASE, ".")
    for path in (judge.base / "tokenizer.json", judge.base / "model.safetensors"):
        (folder / path.name).symlink_to(path)
    (folder / name).unlink()
    if content:
        (folder / name).write_bytes(content)
    with pytest.raises(sayback.SaybackError, match=cause):
        sayback.check([(BAG, "Orlo is red.")], judge=folder)
