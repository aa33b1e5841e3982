"""The recipe that trains the judge: recipes/judge."""

import itertools
import json
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import pytest
import tokenizers
import torch
import transformers
from safetensors import safe_open

from recipes.judge import check
from recipes.judge import mix as mix_command
from recipes.judge import train as train_command
from recipes.judge.adapter import new_network, resumed_network, save_adapter
from recipes.judge.batches import NO_LABEL, label_tokens, make_batches, on_device
from recipes.judge.draws.derived import aligned, listed
from recipes.judge.draws.drawer import Drawer
from recipes.judge.draws.labels import Draw, Label, Piece
from recipes.judge.drills.generators import GENERATORS
from recipes.judge.loop import Schedule, train
from recipes.judge.losses import loss_terms
from recipes.judge.marked import CORPUS, parse_example, read_examples
from recipes.judge.record import Record
from recipes.judge.sources import marked_source, read_mix
from sayback.checking.judge.loading import SHIPPED, open_judge
from sayback.checking.judge.network import CLASSES, JudgeNetwork, collate, read_weights
from sayback.checking.judge.tokens import MOST_TOKENS, JudgeTokenizer
from sayback.errors import SaybackError
from sayback.text.language import language_of
from tests.conftest import unavailable

CPU = torch.device("cpu")
ENCODINGS = Path(__file__).with_name("judge_encodings.jsonl")  # made by the code that trained the shipped weights
BAG = """=== en
{"name":"Orlo","weight_kg":1.25,"depth_cm":34,"waterproof":false,"colors":["red","olive"],"sku":"OR-X"}
It [[weighs 1.25 kg|weight_kg>2.5|=comes to 1.25 kg|!is under a kilo]]. [[We love it|~]]. \
It comes in [[red|colors/0>"teal"]]. [[It lets rain in|waterproof>true|?It floats]].
"""


@cache
def corpus():
    return [example for path in sorted(CORPUS.glob("*.txt")) for example in read_examples(path)]


@cache
def bag_draws():
    draw, rng = marked_source([parse_example(BAG)], stripped_share=0.1), Random(0)
    return [draw(rng) for _ in range(500)]


def pieces_about(path):
    """Each piece that came from the bag's claim about the path, with its draw."""
    pairs = [(draw, piece) for draw in bag_draws() for piece in draw.pieces]
    return [(draw, piece) for draw, piece in pairs if piece.claim and piece.claim.paths == (path,)]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A checkpoint in the form of DeBERTa-v3, with one narrow layer of random weights."""
    folder = tmp_path_factory.mktemp("base")
    pieces = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="[UNK]"))
    pieces.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    special = ["[PAD]", "[CLS]", "[SEP]", "[UNK]"]
    pieces.train_from_iterator([BAG], tokenizers.trainers.WordLevelTrainer(special_tokens=special, show_progress=False))
    pieces.save(str(folder / "tokenizer.json"))
    sizes = {"hidden_size": 64, "intermediate_size": 256, "num_hidden_layers": 1, "num_attention_heads": 1}
    positions = {"relative_attention": True, "position_buckets": 256, "norm_rel_ebd": "layer_norm"}
    config = transformers.DebertaV2Config(vocab_size=pieces.get_vocab_size(), **sizes, **positions)
    torch.manual_seed(0)
    transformers.DebertaV2Model(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def batch(base):
    [only] = make_batches(bag_draws()[:24], JudgeTokenizer(base))
    return on_device(only, CPU)


@pytest.fixture(scope="module")
def taught(base, batch):
    torch.manual_seed(0)
    network = new_network(base, rank=4)
    list(train(network, [batch], Schedule(steps=25, peak_rate=1e-2, warmup_steps=2), CPU))
    return network


@torch.no_grad()
def logits_of(network, batch):
    return network.eval()(batch["ids"], batch["sides"], batch["fact_of"])


def run(command, monkeypatch, *arguments):
    monkeypatch.setattr("sys.argv", ["command", *map(str, arguments)])
    command.main()


def test_the_whole_corpus_parses_and_is_as_large_as_the_model_card_says():
    card = (CORPUS.parent / "MODEL_CARD.md").read_text(encoding="utf-8")
    claims = sum(len(example.claims) for example in corpus())
    assert f"{len(corpus()):,} examples with {claims:,} marked claims" in card


def test_the_example_that_defines_the_format_parses():
    _, example, *_ = (CORPUS.parent / "FORMAT.md").read_text(encoding="utf-8").split("```")
    assert parse_example(example).claims[0].paths == ("/title",)


def test_a_key_with_a_slash_does_not_collide_with_a_nested_key():
    example = parse_example('=== en\n{"a/b":1,"a":{"b":2},"c/d":3}\n[[one|a~1b]] [[two|a/b]] [[three|c/d]]')
    assert [example.record.facts()[claim.paths[0]] for claim in example.claims] == ["1", "2", "3"]


def test_a_table_of_three_columns_is_not_triples():
    rows = [["Ada", "born", "1990"]]
    assert Record.from_json(rows).line().text == "Ada, born: 1990"
    assert Record.from_json({"rows": rows}).line().text == "rows: [ [ Ada; born; 1990 ] ]"
    assert Record(rows).line().text == "[ Ada; born; 1990 ]"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"a":1}', "needs a line"),
        ('{"a":1\nText', "not JSON"),
        ('[["a","b"]]\nText', "not a triple"),
        ('{"a":1}\n[[one|a', "unclosed"),
        ('{"a":1}\n[[one]]', "has no path"),
        ('{"a":1}\n[[one|b]]', "has no 'b'"),
        ('{"a":1}\n[[one|a>two]]', "edit"),
        ('{"a":1}\n[[one|a|two]]', "has no sign"),
        ('{"a/b":{"c":1},"a":{"b/c":2}}\n[[one|a/b/c]]', "ambiguous"),
    ],
)
def test_a_faulty_example_is_reported_with_its_line(tmp_path, body, cause):
    (tmp_path / "new.txt").write_text(f"{BAG}\n=== en\n{body}\n", encoding="utf-8")
    examples, [error] = check.check([tmp_path / "new.txt"])
    assert len(examples) == 1
    assert error.line == 5
    assert cause in error.cause


@pytest.mark.parametrize("name", GENERATORS)
def test_drills_parse_and_have_about_as_many_true_wordings_as_false(name):
    claims = [claim for block in itertools.islice(GENERATORS[name](0), 500) for claim in parse_example(block).claims]
    true = sum(1 + len(claim.rewordings) for claim in claims)
    false = sum(len(claim.wrong) + len(claim.unsupported) for claim in claims)
    assert 0.8 < true / false < 1.25


@pytest.mark.parametrize("name", GENERATORS)
def test_drills_depend_on_their_seed_alone(name):
    first, second, other = GENERATORS[name](1), GENERATORS[name](1), GENERATORS[name](2)
    assert all(next(first) == next(second) != next(other) for _ in range(20))


def test_the_bits_of_a_label_are_the_classes_of_the_network():
    assert [Label(1 << bit).name.lower() for bit in range(len(CLASSES))] == list(CLASSES)


def test_a_number_is_ok_only_if_the_record_has_it():
    pieces = [(draw, piece) for draw, piece in pieces_about("/weight_kg") if piece.label == Label.OK]
    assert all(f" {draw.record.facts()['/weight_kg']} kg" in piece.words for draw, piece in pieces)
    assert len({piece.words for _, piece in pieces}) > 20  # it is resampled


def test_a_claim_is_wrong_if_its_fact_changed_and_unsupported_if_it_is_gone():
    pieces = [(draw, piece) for draw, piece in pieces_about("/waterproof") if piece.words == "It lets rain in"]
    outcomes = {(draw.record.facts().get("/waterproof"), piece.label) for draw, piece in pieces}
    assert outcomes == {(False, Label.OK), (True, Label.WRONG), (None, Label.UNSUPPORTED)}


def test_alternatives_and_opinions_keep_their_labels():
    pieces = [piece for draw in bag_draws() for piece in draw.pieces if piece.label != Label.ANY]
    assert {piece.label for piece in pieces if piece.words == "We love it"} == {Label.OPINION}
    assert {piece.label for piece in pieces if piece.words == "It floats"} == {Label.UNSUPPORTED}
    assert all(piece.label in Label.FAULT for piece in pieces if piece.words == "is under a kilo")


def test_a_fact_is_stated_only_by_a_true_claim():
    assert all(
        draw.stated.get("/waterproof", False) == (p.label == Label.OK) for draw, p in pieces_about("/waterproof")
    )
    assert not any(draw.stated.get("/sku") for draw in bag_draws())


def test_draws_from_the_corpus_are_sound_and_faulty_and_leave_it_unchanged():
    lines = [example.record.line() for example in corpus()]
    source, rng = marked_source(corpus(), stripped_share=0.1, listed_share=0.1), Random(0)
    draws = [source(rng) for _ in range(1000)]
    faulty = [draw for draw in draws if any(piece.label in Label.FAULT for piece in draw.pieces)]
    assert 0.5 < len(faulty) / len(draws) < 0.8
    assert all(draw.stated.keys() <= {leaf.path for leaf in draw.record.line().leaves} for draw in draws)
    assert [example.record.line() for example in corpus()] == lines


def test_a_listed_example_states_its_fields():
    example = listed(parse_example(BAG.replace("false", '"NAME {x}"')), Random(3))
    assert all(example.record.facts()[claim.paths[0]] in claim.words for claim in example.claims)


def test_a_plain_pair_is_marked_where_it_spells_out_a_whole_value():
    example = aligned(Record({"name": "Orlo 20", "size": "20", "sku": "or"}), "The orlo 20 holds 20 or 200.")
    assert [(claim.words, *claim.paths) for claim in example.claims] == [
        ("orlo 20", "/name"),
        ("20", "/size"),
        ("or", "/sku"),
    ]


def test_a_flipped_flag_of_a_complete_pair_is_an_unplaced_fault():
    example = aligned(Record({"name": "Orlo", "size": "20", "lined": "no"}), "Orlo holds 20, and has no lining.")
    drawer, rng = Drawer([example]), Random(0)
    draws = [drawer.draw_aligned(example, rng, is_complete=True) for _ in range(200)]
    outcomes = {(draw.record.facts().get("/lined"), draw.has_unplaced_fault) for draw in draws}
    assert outcomes == {("no", False), ("yes", True), (None, True)}


def test_each_token_gets_the_label_and_the_facts_of_its_piece(base):
    pieces = [Piece("It comes in ", Label.OK), Piece("red olive", Label.WRONG, paths=("/colors",))]
    record = Record({"name": "Orlo", "colors": ["red", "teal"]})
    labelled = label_tokens(Draw(record, pieces, {"/name": False}), JudgeTokenizer(base))
    assert labelled.labels == [Label.OK] * 3 + [Label.WRONG] * 2
    assert labelled.rests_on == [[]] * 3 + [[1, 2]] * 2
    assert labelled.stated == [0, -1, -1]


def test_only_the_tokens_of_the_text_have_labels(batch):
    assert (batch["labels"] != NO_LABEL).sum(1).tolist() == (batch["sides"].sum(1) - 1).tolist()
    assert not batch["labels"][batch["sides"] == 0].any()


def test_empty_and_overlong_texts_make_no_batch(base):
    draws = [Draw(Record({"name": "Orlo"}), [Piece(words, Label.OK)]) for words in ("", "red " * MOST_TOKENS)]
    assert not list(make_batches(draws, JudgeTokenizer(base)))


def test_doubtful_words_cost_nothing(taught, batch):
    doubtful = batch | {"labels": torch.where(batch["labels"] != NO_LABEL, int(Label.ANY), NO_LABEL)}
    terms = loss_terms(logits_of(taught, batch), doubtful)
    assert terms["classes"] + terms["worst"] + terms["unplaced"] == 0


def test_a_few_steps_lower_each_term_of_the_loss(base, taught, batch):
    torch.manual_seed(0)
    before = loss_terms(logits_of(new_network(base, rank=4), batch), batch)
    after = loss_terms(logits_of(taught, batch), batch)
    assert {name for name in before if after[name] < 0.8 * before[name]} == {"classes", "worst", "stated", "links"}


def test_the_product_reads_a_saved_adapter_as_it_was_trained(base, taught, batch, tmp_path):
    save_adapter(taught, tmp_path / "adapter")
    opened = JudgeNetwork(dict(read_weights(base, tmp_path / "adapter")))
    torch.testing.assert_close(logits_of(opened, batch), logits_of(taught, batch), atol=0.02, rtol=0.01)


def test_a_saved_adapter_can_be_trained_further(base, taught, batch, tmp_path):
    save_adapter(taught, tmp_path / "adapter")
    resumed = resumed_network(base, tmp_path / "adapter")
    torch.testing.assert_close(logits_of(resumed, batch), logits_of(taught, batch), atol=0.02, rtol=0.01)


def test_a_saved_adapter_has_the_layout_of_the_shipped_one(taught, tmp_path):
    def layout(path):
        with safe_open(path, "pt") as file:
            types = {name: file.get_slice(name).get_dtype() for name in list(file.keys())}
        return {name: kind for name, kind in types.items() if name.startswith("layers.0.") or "layers" not in name}

    save_adapter(taught, tmp_path / "adapter")
    assert layout(tmp_path / "adapter") == layout(SHIPPED / "english.safetensors")


def test_the_adapter_of_another_base_is_refused(base):
    with pytest.raises(SaybackError, match="do not fit"):
        resumed_network(base, SHIPPED / "english.safetensors")


@pytest.fixture
def mix(tmp_path):
    (tmp_path / "bags.txt").write_text(BAG, encoding="utf-8")
    (tmp_path / "true.jsonl").write_text(json.dumps({"record": {"name": "Orlo"}, "text": "Orlo", "complete": True}))
    (tmp_path / "false.jsonl").write_text(json.dumps({"record": {"a": 1}, "text": "Two", "somewhere": True}))
    (tmp_path / "mix.toml").write_text("""source = [
        { kind = "marked", name = "b*.txt", weight = 3 },
        { kind = "drills", name = "values", weight = 1, count = 5 },
        { kind = "paired", name = "true.jsonl", weight = 2 },
        { kind = "annotated", name = "false.jsonl", weight = 4 },
    ]""")
    return tmp_path / "mix.toml"


def test_a_mix_draws_by_weight(mix):
    texts = Counter(draw.text for draw in read_mix(mix, mix.parent).draws(1000, Random(0)))
    assert texts["Orlo"] == pytest.approx(200, abs=40)
    assert texts["Two"] == pytest.approx(400, abs=40)


def test_public_corpora_are_left_out_unless_their_folder_is_given(mix):
    assert read_mix(mix, None).left_out == ["true.jsonl", "false.jsonl"]


def test_a_faulty_row_of_a_public_corpus_is_reported_with_its_line(mix):
    (mix.parent / "true.jsonl").write_text('\n{"record": {"a": 1}}')
    with pytest.raises(SaybackError, match=r"true\.jsonl, line 2: the row needs"):
        read_mix(mix, mix.parent)


def test_the_commands_make_an_adapter_from_a_mix(base, mix, monkeypatch, capsys):
    monkeypatch.setattr(mix_command, "_DRAWS_AT_ONCE", 20)
    batches, adapter = mix.with_name("batches.pt"), mix.parent / "judge" / "english.safetensors"
    run(mix_command, monkeypatch, base, mix, batches, "--millions", 0.001, "--pairs", mix.parent)
    run(train_command, monkeypatch, base, adapter, batches, "--steps", 2)
    assert "step 2," in capsys.readouterr().out
    assert "word_class.weight" in dict(read_weights(base, adapter))


@cache
def shipped_tokenizer(is_english):
    try:
        return JudgeTokenizer(open_judge(SHIPPED, language_of("en" if is_english else "de"), CPU).base)
    except SaybackError as error:
        unavailable(str(error))


@pytest.mark.slow
@pytest.mark.parametrize(
    "reference",
    [json.loads(line) for line in ENCODINGS.read_text(encoding="utf-8").splitlines()],
    ids=lambda reference: f"{reference['file']}:{reference['example']}",
)
def test_the_product_encodes_input_as_the_shipped_weights_were_trained_on_it(reference):
    example = read_examples(CORPUS / reference["file"])[reference["example"] - 1]
    inputs = collate([shipped_tokenizer(example.language == "en").encode(example.record.line(), example.text)])
    assert inputs["ids"][0].tolist() == reference["ids"]
    assert "".join(map(str, inputs["sides"][0].tolist())) == reference["sides"]
    assert inputs["fact_of"][0].tolist() == reference["fact_of"]
