"""`train`: optional pretraining of the encoder on graphs and of the decoder on texts, and then training on pairs."""

import math
import random
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import Unpack

import torch
from torch import Tensor

from sayback.amr.data import GraphExample, GraphExamples, read_data
from sayback.amr.embeddings import CrossLingual
from sayback.amr.model import AmrModel
from sayback.amr.settings import FORMAT_1, read_amr_config
from sayback.amr.tokens import MASK, GraphVocabulary, batch
from sayback.files.reading import Source
from sayback.model_config import ConfigSource
from sayback.networks.interface import Tokens
from sayback.networks.search.targets import HEADROOM
from sayback.training.batches import Batches
from sayback.training.budget import Budget
from sayback.training.checkpoint import CHECKPOINT
from sayback.training.losses import token_losses
from sayback.training.options import RunOptions
from sayback.training.run import start_run
from sayback.training.stage import Loss, Stage

_MASKED = 0.25  # of a graph's tokens, in denoising
_SHUFFLED = 3  # the most positions that denoising moves a token
_PRETRAINING_DEV = 200


def train(
    pairs: Source,
    graphs: Source | None = None,
    texts: Source | None = None,
    dev: Source | None = None,
    *,
    config: ConfigSource = None,
    **options: Unpack[RunOptions],
) -> AmrModel:
    """Learn from pairs of a graph and a text in some language, and from any unpaired graphs and texts.

    Args:
        pairs: Items with a `graph` in PENMAN, a `language` and a `text`: a file or a list.
        graphs: Graphs without texts, for denoising.
        texts: Texts with their language. Their words are candidates for concepts that no pair has.
        dev: Pairs for early stopping. Without them, a tenth of the graphs is held out.
        config: A TOML file or a dict, with `[amr]` and the sections that docs/amr.md lists.

    The other arguments are those of `sayback.train`.
    """
    with start_run(**options) as run:
        saved = run.saved_settings("amr")
        settings = read_amr_config(config, {"amr": saved and FORMAT_1 | saved})
        budget = run.budget.or_steps(settings.amr.steps)
        data = read_data(pairs, graphs, texts, dev, run.seed, run.say)
        tokenizer = data.learn_tokenizer(settings.tokens)
        embeddings = None if settings.amr.embeddings == "none" else CrossLingual(settings.amr.embeddings)
        vocabulary = GraphVocabulary(tokenizer)
        examples = data.encode(vocabulary, settings, embeddings)
        run.begin({"data": data.checksum(), "config": asdict(settings)})
        run.say(
            f"Training on {run.device}: {len(examples.pairs):,} pairs in {', '.join(data.languages)}; "
            f"{len(data.graphs):,} unpaired graphs and {len(data.texts):,} unpaired texts."
        )
        if data.graphs and not settings.amr.denoising:
            run.say("The unpaired graphs are not learned from unless `denoising` is set under [amr] in the config.")
        model = AmrModel(
            config=settings,
            tokenizer=tokenizer,
            known=examples.languages,
            longest_text=math.ceil(HEADROOM * max(len(example.target) for example in examples.pairs)),
        )
        _init_embeddings(model, vocabulary, embeddings)
        del embeddings  # the largest thing in memory
        stages = list(_stages(model, examples, budget, run.seed))
        shown, greedy = [data.dev[0].item, data.dev[-1].item], replace(settings.search, beam=1)
        loop = run.loop(model.network, stages, settings.training, budget, CHECKPOINT)
        run.finish(
            model,
            loop,
            lambda: [f"{made.language}: {made.text}" for made in model.write(shown, greedy, translates=False)],
        )
        if model.training["stage"] != stages[-1].name:
            run.say("The run ended in its pretraining, before any pair was used. Resume it with more to spend.")
        run.end(model)
    return model


@torch.no_grad()
def _init_embeddings(model: AmrModel, vocabulary: GraphVocabulary, embeddings: CrossLingual | None) -> None:
    """Initialise the token embeddings from the cross-lingual ones, so that a concept starts near its translations.

    Depth and branch embeddings start at 0, since random ones would outweigh the token embeddings.
    """
    tables = model.network.embedding
    for weight in tables.features.parameters():
        weight.zero_()
    if embeddings:
        words = vocabulary.words()
        tables.words.weight[list(words)] = embeddings.reduced(list(words.values()), model.network.width)


def _stages(model: AmrModel, examples: GraphExamples, budget: Budget, seed: int) -> Iterator[Stage]:
    settings, training = model.config.amr, model.config.training

    def loss(
        name: str, train: list[GraphExample], dev: list[GraphExample], size: int, masked: float, shuffled: int
    ) -> Loss[GraphExample]:
        dev = random.Random(seed).sample(dev, min(len(dev), size))
        parts = (Batches(part, _lengths, training.batch_size, training.batch_tokens) for part in (train, dev))
        return Loss(name, 1, partial(_losses, model, masked, shuffled), *parts)

    spent = 0.0
    for name, share, alone, noise in (
        ("denoising", settings.denoising, examples.graphs, (_MASKED, _SHUFFLED)),
        ("language model", settings.language_model, examples.texts, (0, 0)),
    ):
        steps = None if budget.steps is None else int(share * budget.steps)
        if share:
            spent += share
            yield Stage(name, (loss(name, alone, alone, _PRETRAINING_DEV, *noise),), steps, spent)
    yield Stage("pairs", (loss("text", examples.pairs, examples.dev, training.dev_size, settings.graph_dropout, 0),))


def _lengths(example: GraphExample) -> tuple[int, int]:
    return len(example.source.ids), len(example.target)


def _losses(model: AmrModel, masked: float, shuffled: int, examples: list[GraphExample]) -> Tensor:
    network, (sources, targets) = model.network, zip(*examples, strict=True)
    source = batch(sources, network.device, with_features=model.config.amr.graph_embeddings)
    if network.training:
        source = _add_noise(source, model.tokenizer.field_id(MASK), len(model.tokenizer), masked, shuffled)
    return token_losses(network, source, Tokens.of(targets, network.device))


def _add_noise(source: Tokens, mask: int, first_slot: int, masked: float, shuffled: int) -> Tokens:
    """Mask a share `masked` of the tokens, and move each by up to `shuffled` positions, with its features.

    The control token and END stay as they are. Slots, whose ids start at `first_slot`, are never masked.
    """
    places = torch.arange(source.ids.shape[1], device=source.ids.device)
    inner = (places > 0) & (places < source.lengths[:, None] - 1)  # [B, S]
    draws, moves = torch.rand(2, *source.ids.shape, device=places.device)
    ids = source.ids.masked_fill(inner & (source.ids < first_slot) & (draws < masked), mask)
    moved = torch.minimum(places + moves * (shuffled + 1), source.lengths[:, None] - 1.5 + moves / 4)
    order = torch.where(inner, moved, places).argsort(dim=1)
    features = {name: values.gather(1, order) for name, values in source.features.items()}
    return replace(source, ids=ids.gather(1, order), features=features)
