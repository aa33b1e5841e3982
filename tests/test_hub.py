"""Models from outside are taken only if they are whole, and work as their makers meant."""

import json
import shutil
from pathlib import Path

import pytest
import safetensors.torch
import torch

from sayback import SaybackError
from sayback.dialog.encoder import FrozenEncoder
from sayback.networks import pretrained
from sayback.networks.origin import Origin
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
