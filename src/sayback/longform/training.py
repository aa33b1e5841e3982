"""`train`: fine-tuning a pretrained T5 to write each topic's reference text from its linearised graph."""

import hashlib
import math
from dataclasses import asdict
from functools import partial
from typing import NamedTuple, Unpack

from torch import Tensor

from sayback.errors import SaybackError
from sayback.files.reading import Source
from sayback.longform.model import LongformModel
from sayback.longform.settings import LongformSettings, read_longform_config
from sayback.longform.tokens import Encoded, batch, encode, pieces_of, strings_of
from sayback.longform.topics import Topic, read_topics
from sayback.model_config import ConfigSource
from sayback.networks.interface import Tokens
from sayback.networks.origin import Origin
from sayback.networks.search.targets import HEADROOM
from sayback.networks.t5 import t5_settings
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.networks.transformer import Transformer
from sayback.settings import FLAN
from sayback.t5_writer import init_weights
from sayback.training.batches import Batches
from sayback.training.checkpoint import CHECKPOINT
from sayback.training.dev_split import with_dev
from sayback.training.losses import token_losses
from sayback.training.options import RunOptions
from sayback.training.run import start_run
from sayback.training.stage import Loss, Stage

_LONGEST_TEXT = 2048  # tokens


class _Example(NamedTuple):
    source: Encoded
    target: list[int]


def train(
    topics: Source,
    dev: Source | None = None,
    *,
    network: str = FLAN,
    config: ConfigSource = None,
    **options: Unpack[RunOptions],
) -> LongformModel:
    """Train a long-input model on topics.

    `out`, `minutes`, `steps`, `seed`, `device`, `resume`, `overwrite` and `quiet` are as for `sayback.train`. With
    neither `minutes` nor `steps`, the run takes the `epochs` under `[longform]` in the config.

    Args:
        topics: A file or a list of `{"query": ..., "documents": [...], "text": ...}`, where `text` is the reference.
            A document is a path, relative to the file's folder, or `{"name": ..., "text": ...}`.
        dev: Topics for early stopping. By default, some of `topics` are held out, if there are enough.
        network: The hub name or folder of the T5 to start from.
        config: A TOML file or a dict, with `[training]`, `[search]` and `[longform]`. See docs/longform.md.
    """
    settings = read_longform_config(config)
    with start_run(**options) as run:
        given = read_topics(topics, "topics"), None if dev is None else read_topics(dev, "dev")
        train_topics, dev_topics = with_dev(*given, settings.training.dev_size, run.seed, run.say)
        origin = Origin.fetch(network)
        sizes, tokenizer = t5_settings(origin.model), PretrainedTokenizer(origin.pieces_json, ())
        run.say(
            f"Reading the documents of {len(train_topics):,} topics, "
            f"and of {len(dev_topics):,} for the development loss."
        )
        parts = [
            [_example(topic, tokenizer, settings.longform) for topic in part] for part in (train_topics, dev_topics)
        ]
        run.begin(
            {
                "data": _checksum(train_topics + dev_topics),
                "has_graphs": True,
                "network": network,
                "config": asdict(settings),
            }
        )
        lengths = sorted(len(example.target) for example in parts[0])
        model = LongformModel(
            config=settings,
            sizes=sizes,
            tokenizer=tokenizer,
            longest_text=math.ceil(HEADROOM * lengths[-1]),
            shortest_text=lengths[len(lengths) // 4] - 1,
        )
        init_weights(origin, tokenizer, model.network)
        size, tokens = settings.training.batch_size, settings.training.batch_tokens
        full = settings.longform.budget  # nearly every source fills it, so there is nothing to bucket by
        batches = [Batches(part, lambda _: (full,), size, tokens) for part in parts]
        budget = run.budget.or_steps(math.ceil(settings.longform.epochs * len(batches[0].epoch("count"))))
        stage = Stage("texts", (Loss("text", 1, partial(_losses, model.network), *batches),))
        run.finish(model, run.loop(model.network, [stage], settings.training, budget, CHECKPOINT), list)
        run.end(model)
    return model


def _checksum(topics: list[Topic]) -> str:
    content = [(topic.query, [document.text for document in topic.documents], topic.text) for topic in topics]
    return hashlib.sha256(ascii(content).encode()).hexdigest()


def _example(topic: Topic, tokenizer: PretrainedTokenizer, settings: LongformSettings) -> _Example:
    pieces = pieces_of(topic, tokenizer, settings)
    own = tokenizer.for_item(strings_of(topic, pieces), [topic.text])
    if len(target := own.encode_text(topic.text)) > _LONGEST_TEXT:
        cause = f"the text has {len(target):,} tokens, and the limit is {_LONGEST_TEXT:,}"
        raise SaybackError(cause, "Shorten it.", *topic.place)
    return _Example(encode(topic, pieces, own), target)


def _losses(network: Transformer, examples: list[_Example]) -> Tensor:
    sources, targets = zip(*examples, strict=True)
    return token_losses(network, batch(sources, network.device), Tokens.of(targets, network.device))
