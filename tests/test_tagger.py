"""The pretrained tagger, with a tiny encoder in its place, and training only to parse."""

import json
import random
import shutil

import pytest
import torch

import sayback
from sayback.grounded.training.fields import tagger_choice
from sayback.records import Fact
from sayback.records.objects import parse_json
from sayback.settings import MINI_LM
from sayback.tagger import training
from sayback.tagger.labels import label
from sayback.tagger.linear import LinearScorer
from sayback.tagger.linear_training import LinearTraining
from sayback.tagger.network import EncoderNetwork
from sayback.tagger.spans import span_scores
from sayback.tagger.tagging import find_values
from sayback.tagger.words import split_tokens, windows
from tests.tiny_models import save_encoder

MAKERS, KINDS = ["Orlo", "Pell", "Kerr", "Dun"], ["fan", "drive", "cable", "switch"]


def offer(stream):
    record = {"maker": stream.choice(MAKERS), "kind": stream.choice(KINDS), "code": str(stream.randrange(10**5, 10**6))}
    return record, "New {maker} {kind} for sale, part {code}. We ship today.".format(**record)


PAIRS = [offer(stream) for stream in [random.Random(0)] for _ in range(30)]
UNSEEN = {"maker": "Pell", "kind": "cable", "code": "424242"}, "New Pell cable for sale, part 424242."


def train(tagger, *, reader_steps=1, tagger_steps=40, **options):
    """After one step, the reader is sure to fall short."""
    config = {"grounded": {"tagger": tagger, "reader_steps": reader_steps, "tagger_steps": tagger_steps}}
    return sayback.train(PAIRS, config=config, quiet=True, **{"only": "parse"} | options)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoders") / "tiny", [" ".join(MAKERS + KINDS), PAIRS[0][1]])


@pytest.fixture(scope="module")
def folder(encoder, tmp_path_factory):
    """Of a parser whose encoder has since been deleted."""
    base = tmp_path_factory.mktemp("tagged")
    train(str(shutil.copytree(encoder, base / "gone")), out=base / "model")
    shutil.rmtree(base / "gone")
    return base / "model"


@pytest.fixture
def fetched(monkeypatch):
    """The encoders that training asks for, none of which can be had."""
    sources = []

    def fetch(source, *_):
        sources.append(source)
        raise sayback.SaybackError("there is no network", "Connect one.")

    monkeypatch.setattr(EncoderNetwork, "fetch", fetch)
    return sources


def test_the_tagger_is_chosen_and_stored_whole(folder):
    model = sayback.load(folder)
    assert model.training["report"][0].endswith("a tagger from gone parses these fields: maker, kind, code.")
    assert model.parse([UNSEEN[1]])[0].record == UNSEEN[0]
    assert {path.suffix for path in folder.iterdir() if path.is_file()} == {".json", ".safetensors"}
    assert [path for path in folder.glob("*.json") if str(folder.parent) in path.read_text(encoding="utf-8")] == []


def test_words_that_state_no_tagged_value_are_unsupported(folder):
    (result,) = sayback.load(folder).parse(["New Pell cable for sale, part 424242. Made in Peru."])
    assert result.record == UNSEEN[0]
    assert "Made in Peru" in [problem.found for problem in result.problems]
    assert [p.found for p in result.problems if any(value in p.found for value in UNSEEN[0].values())] == []


def test_a_value_at_the_end_of_a_long_text_is_found(folder):
    text = "We ship today. " * 400 + UNSEEN[1]
    (result,) = sayback.load(folder).parse([text])
    assert result.record == UNSEEN[0]
    assert [text[found.start : found.end] for found in result.evidence] == ["Pell", "cable", "424242"]


def test_a_parser_says_why_it_cannot_generate_or_check(folder, cli, write):
    pairs = write("pairs.jsonl", [UNSEEN[0] | {"text": UNSEEN[1]}])
    assert "only to parse, so it cannot generate. Train without --only parse" in cli("generate", folder, pairs).err
    assert "only to parse, so it cannot check" in cli("check", folder, pairs).err
    assert list(folder.glob("generator*")) == []


def test_a_whole_model_keeps_its_tagger_and_still_writes(encoder, tmp_path):
    train(encoder, only=None, steps=1, dev=PAIRS[:10], out=tmp_path)
    model = sayback.load(tmp_path)
    assert model.parse([UNSEEN[1]])[0].record == UNSEEN[0]
    assert "424242" in model.generate([UNSEEN[0]])[0].text


def test_a_reader_that_is_good_enough_needs_no_encoder(fetched):
    model = train("auto", reader_steps=80, dev=PAIRS[:10])
    assert fetched == []
    assert model.training["report"][0].startswith("parse: fit to use.")


def test_the_reader_stays_if_the_encoder_cannot_be_had(fetched):
    assert f"stays, as {MINI_LM} cannot be had: there is no network" in train("auto").training["report"][0]


def test_a_folder_that_holds_no_encoder_is_reported(tmp_path):
    assert "cannot be had" in train(str(tmp_path)).training["report"][0]


@pytest.mark.parametrize(("tagger", "only"), [("none", "parse"), ("auto", None)])
def test_nothing_is_fetched_for_a_user_who_goes_without(fetched, tagger, only):
    report = train(tagger, only=only, steps=1).training["report"]
    assert fetched == []
    assert "To try a pretrained tagger" in " ".join(report)


def test_a_tagger_that_does_no_better_is_dropped(encoder, monkeypatch, tmp_path):
    monkeypatch.setattr(tagger_choice, "_better", lambda *_: [])
    assert train(encoder, tagger_steps=1, out=tmp_path).training["report"][0].endswith("did no better.")
    assert list(tmp_path.glob("tagger*")) == []


def test_an_interrupted_tagger_leaves_the_reader_and_can_be_resumed(encoder, monkeypatch, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(training.TaggerTraining, "stage", interrupt)
        assert train(encoder, out=tmp_path).training["stopped"] == "interrupted"
    assert train(encoder, out=tmp_path, resume=True).parse([UNSEEN[1]])[0].record == UNSEEN[0]


def test_the_command_trains_only_a_parser(cli, write, fetched):
    pairs = write("pairs.jsonl", [record | {"text": text} for record, text in PAIRS])
    assert cli("train", "--pairs", pairs, "--out", "model", "--only", "parse", "--steps", "2").status == 0
    assert len(cli("parse", "model", write("texts.txt", UNSEEN[1])).rows) == 1


@pytest.mark.parametrize(
    ("pairs", "options", "message"),
    [
        (PAIRS, {"only": "generate"}, "Choose from: parse"),
        (PAIRS, {"only": "parse", "method": "joint"}, "only the grounded method"),
        ([([["Orlo", "makes", "fans"]], "Orlo makes fans.")], {"only": "parse"}, "triples"),
    ],
)
def test_what_cannot_be_trained_alone_is_refused(pairs, options, message):
    with pytest.raises(sayback.SaybackError, match=message):
        sayback.train(pairs, quiet=True, **options)


def test_a_value_is_labelled_in_any_spacing_but_not_inside_a_code():
    text = "4 x 36-GB Hard DrivePart G4, -36 gb, 3.4"
    record = parse_json({"count": "4", "size": "36GB", "kind": "hard drive", "part": "Drive"})
    tokens, mentions = label(record, text, record.by_field())
    found = [(text[tokens[first].start : tokens[last - 1].end], fact.field) for (first, last), fact in mentions]
    assert found == [("4", "count"), ("36-GB", "size"), ("Hard Drive", "kind"), ("36 gb", "size")]


@pytest.mark.parametrize(("spelled", "count"), [("10k", 1), ("10,000MM", 1), ("10 m", 1), ("10000 g", 0), ("10000", 0)])
def test_an_amount_is_labelled_in_any_unit_or_notation(spelled, count):
    assert len(label(parse_json({"rating": "10000 mm"}), f"Rated {spelled} by us", ["rating"]).mentions) == count


@pytest.mark.parametrize("count", [0, 1, 30, 1000])
def test_windows_fit_and_tag_each_token_once(count):
    sizes = random.Random(count).choices([1, 2, 4], k=count)
    found = list(windows(sizes, 64))
    assert [at for _, part in found for at in range(*part)] == list(range(count))
    assert [whole for whole, _ in found if sum(sizes[slice(*whole)]) > 64] == []
    assert [part for whole, part in found if part.first < whole.first or part.last > whole.last] == []


def test_a_span_scores_the_sum_of_its_tokens_roles():
    roles = torch.randn(5, 3, 2, generator=torch.Generator().manual_seed(0))
    scores = span_scores(roles, 3)
    torch.testing.assert_close(scores[1, 2], roles[1, 0] + roles[1:4, 1].sum(dim=0) + roles[3, 2])
    assert scores[4, 1:].exp().sum() == 0


def test_a_pairs_own_value_is_not_known_to_it():
    text, own = "A Pell fan", [Fact("maker", "Pell")]
    scorer = LinearScorer([], {"maker": {"Pell": 1}}, 4)
    assert len(scorer.spell(text, split_tokens(text)).known) > 0
    assert len(scorer.spell(text, split_tokens(text), own).known) == 0


def test_a_field_learns_whether_its_values_are_cut_from_longer_words():
    pairs = [(parse_json({"count": str(n), "model": f"G{n}"}), f"A {n}-pack for G{n} only") for n in range(2, 9)]
    count, model = LinearTraining(pairs, ["count", "model"], 0).scorer.cuts.exp().tolist()
    assert count == 1
    assert model < 0.01


def test_a_list_gets_all_its_items_and_another_field_one_value(encoder):
    stream = random.Random(0)
    rows = [{"maker": stream.choice(MAKERS), "kinds": stream.sample(KINDS, 2)} for _ in range(30)]
    pairs = [(row, "New {maker} {kinds[0]} and {kinds[1]} for sale.".format(**row)) for row in rows]
    config = {"grounded": {"tagger": encoder, "reader_steps": 1, "tagger_steps": 60}}
    model = sayback.train(pairs, config=config, quiet=True, only="parse")
    assert model.parse(["New Pell fan and cable for sale."])[0].record == {"maker": "Pell", "kinds": ["fan", "cable"]}


def test_a_tagger_from_before_ranking_is_restored_with_its_tags(encoder):
    old = EncoderNetwork.fetch(encoder, ["maker"], [], 1)
    described = {key: part for key, part in json.loads(old.describe()).items() if key not in ("ranked", "linear")}
    restored = EncoderNetwork.restore(json.dumps(described).encode())
    restored.load_state_dict(old.state_dict() | {"output.bias": torch.tensor([0.0, 9.0, 0.0])})
    assert [found.value for found in find_values(restored, "Pell fan")] == ["Pell", "fan"]
