"""The real judge. It is downloaded once, and these tests are skipped where it cannot be."""

import json
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import torch
import transformers

import sayback
from sayback.checking import entailment
from sayback.checking.deberta import Deberta
from sayback.checking.entailment import ENGLISH_JUDGE, MULTILINGUAL_JUDGE, open_judge
from sayback.checking.judge import Question
from sayback.text.language import ENGLISH, LANGUAGES
from tests.shops import kinds, verdict

pytestmark = pytest.mark.slow

CPU = torch.device("cpu")
FORMAT_1 = Path(__file__).parent / "format1" / "grounded"


@pytest.fixture(scope="module")
def judge():
    try:
        return open_judge(ENGLISH_JUDGE, ENGLISH, CPU)
    except sayback.SaybackError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize(
    ("facts", "text", "expected"),
    [
        ({"sort": "pub", "families": "yes"}, "Families are welcome at The Mill pub.", set()),
        ({"sort": "pub", "families": "no"}, "Families are welcome at The Mill pub.", {("wrong", "families")}),
        ({"sort": "pub", "range": "cheap"}, "The Mill is a cheap pub that is expensive.", {("unsupported", None)}),
        ({"sort": "pub"}, "The Mill is a pub. Made in Peru.", {("unsupported", None)}),
        ({"power": "46 watt"}, "The Mill has a power of 46 watts.", set()),
        ({"families": "no"}, "The Mill is closed.", {("unsupported", None), ("missing", "families")}),
        (
            {"name": "Marl Jacket", "brand": "Homecore", "sort": "men's jackets", "colour": "Grey"},
            "Homecore presents the Marl Jacket, a men's jacket finished in grey.",
            set(),
        ),
    ],
)
def test_meaning_is_judged(judge, facts, text, expected):
    found = kinds(verdict(judge, facts, text))
    assert found >= expected
    assert bool(found) == bool(expected)


def test_a_model_of_format_1_no_longer_writes_or_passes_what_it_learned_wrongly(judge):
    model, record = sayback.load(FORMAT_1, judge=ENGLISH_JUDGE), {"name": "Elm Barn", "door": "90 cm"}
    (written,) = model.generate([record])
    (checked,) = model.check([(record, "Elm Barn is a lovely house. The door is 90 cm wide.")])
    assert written.verified
    assert "lovely" not in written.text
    assert written.checked_by == f"exact:1|reader:1|judge:{ENGLISH_JUDGE}@{judge.version}"
    assert "opinion" in [problem.kind for problem in checked.problems]


def test_long_input_is_read_to_its_end(judge):
    long, fact = "The rain fell all day on the lane. " * 60, "Orlo is a pub."
    in_premise, in_hypothesis = judge.ask([Question(long + fact, fact), Question(long[:35], long[:1200] + fact)])
    assert in_premise.entailed > 0.5
    assert in_hypothesis.entailed < 0.5


def test_once_downloaded_it_needs_no_network_and_serves_from_a_folder(judge, monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub, "snapshot_download", None)
    folder = entailment._download(ENGLISH_JUDGE)
    (tmp_path / "mine").symlink_to(folder)
    assert open_judge(tmp_path / "mine", ENGLISH, CPU).version == judge.version


def test_a_judge_that_cannot_be_had_stops_the_command_with_the_remedy(cli, write, monkeypatch):
    def refuse(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    ran = cli("generate", FORMAT_1, write("r.jsonl", [{"name": "Ash Hall"}]), "--judge", "nobody/nothing")
    assert (ran.status, ran.out) == (2, "")
    assert "hf download nobody/nothing" in ran.err
    assert "--judge none" in ran.err


def test_the_default_goes_by_the_language(monkeypatch):
    monkeypatch.delenv("SAYBACK_JUDGE")
    monkeypatch.setattr(entailment, "_shared", lambda source, *_: source)
    assert [open_judge(None, LANGUAGES[code], CPU) for code in ("en", "cs")] == [ENGLISH_JUDGE, MULTILINGUAL_JUDGE]


@pytest.fixture
def folder(tmp_path):
    """Of a tiny classifier that is no DeBERTa, with random weights."""
    from tests.tiny_models import save_encoder

    folder = Path(save_encoder(tmp_path / "tiny", ["orlo is a pub"]))
    labels = {0: "neutral", 1: "ENTAILMENT"}
    transformers.BertForSequenceClassification.from_pretrained(folder, id2label=labels).save_pretrained(folder)
    return folder


def test_any_classifier_with_the_label_will_do(folder):
    (answer,) = open_judge(folder, ENGLISH, CPU).ask([Question("orlo is a pub", "orlo")])
    assert 0 < answer.entailed < 1
    assert answer.contradicted == 0


@pytest.mark.parametrize("fault", ["tokenizer", "labels", "weights"])
def test_a_folder_that_is_no_judge_is_refused(folder, fault):
    if fault == "tokenizer":
        (folder / "tokenizer.json").unlink()
    elif fault == "labels":
        config = json.loads((folder / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(config | {"id2label": {0: "a", 1: "b"}}))
    else:
        shutil.copy(folder / "config.json", folder / "model.safetensors")
    with pytest.raises(sayback.SaybackError, match="tiny"):
        open_judge(folder, ENGLISH, CPU).ask([Question("orlo", "orlo")])


@torch.no_grad()
def test_the_short_forward_pass_gives_the_librarys_logits():
    sizes = {"vocab_size": 50, "hidden_size": 32, "pooler_hidden_size": 32, "intermediate_size": 16}
    form = {"relative_attention": True, "position_buckets": 16, "pos_att_type": ["p2c", "c2p"], "share_att_key": True}
    config = transformers.DebertaV2Config(
        **sizes, **form, num_hidden_layers=2, num_attention_heads=4, initializer_range=0.4
    )
    torch.manual_seed(0)
    model = transformers.DebertaV2ForSequenceClassification(config).eval()
    ids, mask = torch.randint(1, 50, (2, 40)), (torch.arange(40) < torch.tensor([[40], [9]])).long()
    assert Deberta.fits(config)
    expected = model(ids, mask).logits  # first, since the short pass takes the model over
    torch.testing.assert_close(Deberta(model)(ids, mask).float(), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Orlo Tee by Norvik is made of cotton and linen.", []),
        ("The Orlo Tee is a cotton shirt, and it is not waterproof.", []),
        ("The Orlo Tee is a waterproof cotton shirt.", [("wrong", "waterproof")]),
        ("The Orlo Tee by Tamsin is made of cotton.", [("wrong", "Tamsin")]),
        ("The Orlo Tee is made of organic cotton.", [("unsupported", "organic")]),
        ("The Orlo Tee by Norvik is made in Peru.", [("unsupported", "Peru")]),
        ("Made in Peru.", [("unsupported", "Peru")]),
    ],
)
def test_it_checks_with_no_model(judge, text, expected):
    record = {"title": "Orlo Tee", "brand": "Norvik", "material": ["cotton", "linen"], "waterproof": False}
    (result,) = sayback.check([(record | {"organic": None}, text)], judge=judge, allow="missing")
    assert [(each.kind, each.found) for each in result.problems] == expected


def test_a_place_contradicts_a_place(judge):
    (result,) = sayback.check([({"title": "Orlo", "origin": "Italy"}, "Made in Peru.")], judge=judge, allow="missing")
    assert [(each.kind, each.field) for each in result.problems] == [("wrong", "origin")]


def test_in_integers_it_answers_nearly_as_in_floats_and_alike_in_any_batch(judge):
    colours = "red", "blue", "not red", "heavy", "a red bag with a long strap"
    questions = [Question("Orlo is a red bag that weighs 2 kg.", f"Orlo is {each}.") for each in colours]
    together = judge.fast().ask(questions)
    assert together == [judge.fast().ask([question])[0] for question in questions]
    for fast, exact in zip(together, judge.ask(questions), strict=True):
        assert fast == pytest.approx(exact, abs=0.05)
