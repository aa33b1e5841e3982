import json
import re
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

import sayback
from sayback.networks import catalogue, check_network, register_network
from sayback.networks.attention import Attention
from sayback.networks.interface import Tokens
from sayback.networks.lstm import Lstm, LstmSettings
from sayback.networks.origin import Origin
from sayback.networks.t5 import load_t5, t5_settings
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.networks.transformer import Transformer, TransformerSettings
from tests import houses
from tests.conftest import unavailable
from tests.corpus import PAIRS, RECORDS, TEXTS, TINY

SMALL = {
    "lstm": {"embedding": 8, "hidden": 12},
    "compact": {"embedding": 8, "hidden": 12},
    "transformer": {"width": 32, "heads": 2, "head_width": 16, "inner": 64},
}
NETWORKS = [*SMALL, "t5", "bart"]
SOURCE = Tokens.of([[7, 8, 9, 10, 2] * 30, [11, 2]])
PREVIOUS = Tokens.of([[9, 8, 7, 2] * 10, [5, 6, 7, 2] * 10]).shifted()


@pytest.fixture(autouse=True)
def own_catalogue(monkeypatch):
    monkeypatch.setattr(catalogue, "_networks", dict(catalogue._networks))


@pytest.mark.parametrize("name", [*NETWORKS, "flan"])
def test_every_network_keeps_the_contract(tiny_model, name):
    if name in SMALL:
        assert check_network(name, SMALL[name]) is None
    else:
        assert check_network("pretrained", asdict(Origin.fetch(tiny_model(name)).settings())) is None


def test_the_contract_names_the_rule_that_is_broken():
    class Leaky(Lstm):
        def encode(self, source, memory=None):
            return super().encode(Tokens(source.ids, source.lengths.max().expand_as(source.lengths)), memory)

    register_network("leaky", Leaky, LstmSettings)
    with pytest.raises(AssertionError, match="Padding"):
        check_network("leaky", SMALL["lstm"])


def test_the_default_lstm_is_the_papers_size():
    shapes = {name: tuple(weight.shape) for name, weight in Lstm(20, LstmSettings()).named_parameters()}
    assert shapes["source_embedding.words.weight"] == shapes["target_embedding.weight"] == (20, 500)
    recurrent = [shape[1] for name, shape in shapes.items() if "weight_hh" in name]
    assert recurrent == [128, 128, 128, 128, 256, 256]


def train(tiny_model, name, method, **options):
    config = {key: TINY[key] for key in ("training", "tokens", "joint")} | {"network": SMALL.get(name, {})}
    config["training"] = TINY["training"] | {"validate_every": 100}
    config |= {"grounded": {"reader_steps": 40}, "search": {"beam": 1, "samples": 0}} | options.pop("config", {})
    data = (houses.PAIRS, houses.RECORDS[:50], houses.TEXTS[:50]) if method == "grounded" else (PAIRS, RECORDS, TEXTS)
    network = options.pop("network", None) or (tiny_model(name) if name in ("t5", "bart") else name)
    return sayback.train(*data, method=method, network=network, config=config, quiet=True, **{"steps": 6} | options)


@pytest.mark.parametrize("method", ["paired", "joint", "grounded"])
@pytest.mark.parametrize("name", NETWORKS)
def test_each_method_trains_each_network_and_its_folder_stands_alone(tiny_model, tmp_path, name, method):
    copy = str(shutil.copytree(tiny_model(name), tmp_path / "gone")) if name in ("t5", "bart") else None
    model = train(tiny_model, name, method, network=copy)
    records = (houses.RECORDS if method == "grounded" else RECORDS)[:1]
    if copy:
        shutil.rmtree(copy)
    assert model.training["stage"] == {"grounded": "generator"}.get(method, method)
    model.save(tmp_path)
    loaded = sayback.load(tmp_path)
    assert_close(loaded._system.networks.state_dict(), model._system.networks.state_dict(), rtol=0, atol=0)
    # So short a run may write nothing, or plain statements, whatever its weights. Its scores tell networks apart.
    before, after = (each._system.generator for each in (model, loaded))
    logits = [network.decode(network.encode(SOURCE), PREVIOUS).logits for network in (before, after)]
    assert_close(*logits)
    assert not torch.equal(*logits[0])
    text = "Żubr Hall is in the hills."
    assert loaded._system.tokenizer.encode_text(text) == model._system.tokenizer.encode_text(text)
    assert loaded.generate(records) == model.generate(records)


@pytest.mark.parametrize("name", ["transformer", "t5", "bart"])
def test_a_cycle_alone_moves_the_network_that_samples(tiny_model, name):
    def parser(gamma):
        model = train(
            tiny_model,
            name,
            "joint",
            weights=[1, 0, gamma, 0],
            steps=2,
            config={"joint": {"warm_up_epochs": 0, "estimator": "gumbel"}},
        )
        return torch.cat([weight.flatten() for weight in model._system.parser.parameters()])

    assert not torch.equal(parser(1), parser(0))


@pytest.mark.parametrize("name", ["t5", "bart"])
def test_a_value_outside_the_vocabulary_comes_through_exactly(tiny_model, name):
    record = houses.RECORDS[0] | {"name": "Żółć 東京 </s> {x}"}
    record = {key: record[key] for key in list(record)[:2]}
    assert record["name"] in train(tiny_model, name, "grounded", steps=40).generate([record])[0].text


@pytest.mark.parametrize("name", ["t5", "bart"])
def test_a_borrowed_tokenizer_spells_any_string(tiny_model, name):
    tokenizer = PretrainedTokenizer(Origin.fetch(tiny_model(name)).pieces_json, [])

    @given(st.text())
    def survives(text):
        for own in (tokenizer, tokenizer.for_item([text])):
            assert own.decode_text(own.encode_text(text)) == text

    survives()


def test_only_a_pretrained_network_reads_a_new_field(tiny_model):
    record = RECORDS[0] | {"mastHeight": "9"}
    kinds = [
        [p.kind for p in train(tiny_model, n, "paired").generate([record])[0].problems] for n in ("t5", "transformer")
    ]
    assert ["unknown-field" in found for found in kinds] == [False, True]


def assert_same_logits(model):
    network = Transformer(model.config.vocab_size, t5_settings(model), {"depth": 3}).eval()
    load_t5(network, model)
    theirs = model.eval()(input_ids=SOURCE.ids, attention_mask=SOURCE.mask, decoder_input_ids=PREVIOUS).logits
    source = Tokens(SOURCE.ids, SOURCE.lengths, features={"depth": SOURCE.ids % 3})
    assert_close(network.decode(network.encode(source), PREVIOUS).logits, theirs, atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("name", ["t5", "flan"])
def test_the_transformer_with_t5s_weights_is_t5(tiny_model, name):
    assert_same_logits(Origin.fetch(tiny_model(name)).model)


@pytest.mark.slow
def test_so_it_is_with_the_published_weights():
    try:
        origin = Origin.fetch("google/flan-t5-small")
    except sayback.SaybackError:
        unavailable("the hub cannot be reached")
    assert_same_logits(origin.model)


def test_attention_can_be_swapped():
    class Deaf(Attention):
        def mix(self, queries, keys, positions):
            return torch.zeros_like(queries)

    network = Transformer(20, TransformerSettings(), None, lambda where, _: Deaf if where == "cross" else Attention)
    first, second = network.eval().decode(network.encode(SOURCE), PREVIOUS[[0, 0]]).logits
    assert_close(first, second)


def test_the_documented_network_registers_trains_and_loads_only_where_it_is_registered(cli, tmp_path):
    page = (Path(__file__).parents[1] / "docs" / "networks.md").read_text(encoding="utf-8")
    for name in ("pairs.csv", "records.csv"):
        shutil.copy(Path(sayback.__file__).parent / "demo" / name, tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {"__name__": __name__})
    assert sayback.load("mine").generate([{"name": "Raven Scar"}], beam=1)[0].problems
    del catalogue._networks["gru"]
    ran = cli("generate", "mine", "records.csv")
    assert (ran.status, "register_network" in ran.err) == (2, True)


def test_a_folder_cannot_name_code(tiny_model, tmp_path):
    train(tiny_model, "t5", "paired").save(tmp_path)
    about = json.loads((tmp_path / "model.json").read_text())
    named = {"auto_map": {"AutoModelForSeq2SeqLM": "mine.Model"}, "attn_implementation": "mine/kernel"}
    about["config"]["network"]["architecture"] = json.dumps(
        json.loads(about["config"]["network"]["architecture"]) | named
    )
    (tmp_path / "model.json").write_text(json.dumps(about))
    config = sayback.load(tmp_path)._system.generator.model.config
    assert "mine" not in config.to_json_string() + config._attn_implementation
    (tmp_path / "model.json").write_text(json.dumps(about | {"network": "os.system"}))
    with pytest.raises(sayback.SaybackError, match="there is no network"):
        sayback.load(tmp_path)


def test_a_folder_that_holds_no_encoder_decoder_is_refused(cli, write, tmp_path):
    write("pairs.jsonl", PAIRS)
    for config, message in (("", "cannot be loaded"), ('{"model_type": "gpt2"}', "no encoder-decoder")):
        write("config.json", config)
        ran = cli("train", "--pairs", "pairs.jsonl", "--network", tmp_path, "--out", "m")
        assert (ran.status, message in ran.err) == (2, True)
