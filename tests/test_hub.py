"""Models from outside are taken only if they are whole, and work as their makers meant."""

import json
import shutil
import socket
from pathlib import Path

import huggingface_hub
import pytest
import safetensors.torch
import torch

from sayback import SaybackError, hub
from sayback.amr.settings import AmrSettings
from sayback.dialog.answerability import EXTRACTOR, RANKER, VERIFIER
from sayback.dialog.encoder import FrozenEncoder
from sayback.networks import pretrained
from sayback.networks.origin import Origin
from sayback.settings import FLAN, MINI_LM
from tests.tiny_models import save_encoder


def without_tokenizer(folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()


def with_other_keys(folder):
    weights = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    safetensors.torch.save_file(
        {f"x{name[::-1]}": each for name, each in weights.items()}, folder / "model.safetensors"
    )


def with_a_pointer(folder):
    (folder / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (without_tokenizer, "tokenizer's files are missing"),
        (with_other_keys, "weights lack"),
        (with_a_pointer, "cannot be loaded"),
    ],
)
@pytest.mark.parametrize("kind", ["t5", "bart", "encoder"])
def test_a_model_that_is_not_whole_is_refused_by_name(tiny_model, tmp_path, damage, cause, kind):
    folder = tmp_path / "model"
    save_encoder(folder, ["a red boat"]) if kind == "encoder" else shutil.copytree(tiny_model(kind), folder)
    damage(folder)
    with pytest.raises(SaybackError, match=cause) as raised:
        (FrozenEncoder if kind == "encoder" else Origin).fetch(str(folder))
    assert raised.value.file == str(folder)


@pytest.mark.parametrize("kind", ["mbart", "nllb"])
def test_other_encoder_decoders_are_taken(tiny_model, kind):
    assert Origin.fetch(tiny_model(kind)).settings().own_pad == 2


def test_a_model_whose_outputs_would_change_is_refused(tiny_model, monkeypatch):
    monkeypatch.setattr(pretrained, "_further_on", lambda *_: None)
    with pytest.raises(SaybackError, match="cannot be given another vocabulary"):
        Origin.fetch(tiny_model("nllb"))


@pytest.mark.parametrize(
    "config", [{"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, {"pooling_mode": "cls"}]
)
def test_an_encoder_pools_as_it_was_trained_to(tmp_path, config):
    folder = save_encoder(tmp_path, ["a red boat"])
    mean = FrozenEncoder.fetch(folder)
    Path(folder, "1_Pooling").mkdir()
    Path(folder, "1_Pooling", "config.json").write_text(json.dumps(config))
    first = FrozenEncoder.restore(FrozenEncoder.fetch(folder).files())
    assert torch.cosine_similarity(first(["red boat"]), mean(["red"])) > 0.99
    assert torch.cosine_similarity(mean(["red boat"]), mean(["red"])) < 0.9


@pytest.mark.parametrize("name", [FLAN, MINI_LM, EXTRACTOR, RANKER, VERIFIER, AmrSettings().embeddings])
def test_each_default_model_is_pinned_to_a_commit(name):
    assert len(bytes.fromhex(hub.REVISIONS[name])) == 20


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """A function that gives a commit's folder in an empty cache, and makes it `main`. Nothing can be connected to."""

    def snapshot(name, commit):
        folder = tmp_path / f"models--{name.replace('/', '--')}"
        (folder / "refs").mkdir(parents=True, exist_ok=True)
        (folder / "refs" / "main").write_text(commit)
        return folder / "snapshots" / commit

    def refuse(*_, **__):
        pytest.fail("The hub was asked.")

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    return snapshot


def test_a_cached_model_loads_without_asking_the_hub(cache, tiny_model):
    shutil.copytree(tiny_model("t5"), cache("someone/tiny", "a" * 40))
    assert Origin.fetch("someone/tiny").model.config.model_type == "t5"


def test_a_default_model_stays_at_its_commit_when_main_moves(cache, tiny_model):
    shutil.copytree(tiny_model("t5"), cache(FLAN, hub.REVISIONS[FLAN]))
    shutil.copytree(tiny_model("bart"), cache(FLAN, "a" * 40))
    assert Origin.fetch(FLAN).model.config.model_type == "t5"


def test_a_download_that_was_cut_short_goes_on(cache, tiny_model):
    without_tokenizer(shutil.copytree(tiny_model("t5"), cache("someone/tiny", "a" * 40)))
    with pytest.raises(pytest.fail.Exception, match="The hub was asked"):
        hub.load_tokenizer("someone/tiny")
