"""`train`: the mapping learns to fetch, and then a pretrained T5 learns to reply from what is fetched."""

import hashlib
import math
from dataclasses import asdict
from typing import Unpack

from sayback.dialog.conversations import Exchange, read_conversations
from sayback.dialog.encoder import FrozenEncoder
from sayback.dialog.examples import DialogLosses, TurnExample, make_examples
from sayback.dialog.fetching import context_of
from sayback.dialog.mapping import plain_query, views_of
from sayback.dialog.model import UTTERANCE, DialogModel
from sayback.dialog.settings import read_dialog_config
from sayback.dialog.store import Item, Store, gather_knowledge, index
from sayback.files.reading import Source
from sayback.model_config import ConfigSource
from sayback.networks.origin import Origin
from sayback.networks.search.targets import HEADROOM
from sayback.networks.t5 import t5_settings
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.settings import FLAN, MINI_LM, TrainingSettings
from sayback.t5_writer import init_weights
from sayback.training.batches import Batches
from sayback.training.budget import Budget
from sayback.training.checkpoint import CHECKPOINT
from sayback.training.dev_split import with_dev
from sayback.training.options import RunOptions
from sayback.training.run import Run, start_run
from sayback.training.stage import Loss, Stage

_MAPPING = TrainingSettings(batch_size=128, learning_rate=0.01, average=0.9, validate_every=100)
_MAPPING_STEPS = 100


def train(
    conversations: Source,
    knowledge: Source | None = None,
    dev: Source | None = None,
    *,
    network: str = FLAN,
    encoder: str = MINI_LM,
    config: ConfigSource = None,
    **options: Unpack[RunOptions],
) -> DialogModel:
    """Train a dialog model on conversations.

    `out`, `minutes`, `steps`, `seed`, `device`, `resume`, `overwrite` and `quiet` are as for `sayback.train`. With
    neither `minutes` nor `steps`, the run takes the `steps` under `[dialog]` in the config.

    Args:
        conversations: A file or a list of `{"turns": [...]}`, in which the user speaks first. A turn is a string, or
            `{"text": ..., "knowledge": ...}` with the gold sentence that it draws on.
        knowledge: What to fetch from besides the gold sentences, as for `DialogModel.index`.
        dev: Conversations for early stopping. By default, a tenth are held out, if there are at least 20.
        network: The hub name or folder of the T5 to start from.
        encoder: The hub name or folder of the frozen sentence encoder.
        config: A TOML file or a dict, with `[training]`, `[search]` and `[dialog]`. docs/dialog.md lists the settings.
    """
    settings = read_dialog_config(config)
    with start_run(**options) as run:
        given = read_conversations(conversations, "conversations")
        parts = with_dev(given, None if dev is None else read_conversations(dev, "dev"), len(given), run.seed, run.say)
        train_part, dev_part = ([exchange for each in part for exchange in each] for part in parts)
        sentences = gather_knowledge(knowledge, train_part + dev_part, needed=bool(settings.dialog.knowledge))
        origin, frozen = Origin.fetch(network), FrozenEncoder.fetch(encoder)
        sizes, tokenizer = t5_settings(origin.model), PretrainedTokenizer(origin.pieces_json, ())
        frozen.model.to(run.device)
        store = index(sentences, frozen)
        views = [views_of([e.history for e in part], frozen) for part in (train_part, dev_part)]
        data = _checksum(train_part + dev_part, sentences)
        run.begin({"data": data, "network": network, "encoder": encoder, "config": asdict(settings)})
        run.say(f"Training on {run.device}: {len(train_part):,} replies, and {len(store):,} sentences of knowledge.")
        longest = max(len(tokenizer.encode_text(exchange.reply.text)) for exchange in train_part)
        model = DialogModel(
            config=settings,
            sizes=sizes,
            tokenizer=tokenizer,
            longest_text=math.ceil(HEADROOM * longest),
            encoder=frozen,
            utterances=Store([Item(e.reply.text, UTTERANCE) for e in train_part], plain_query(views[0])),
        )
        init_weights(origin, tokenizer, model.network.writer)
        model.network.to(run.device)
        examples = [
            make_examples(part, own, store, train_part, are_stored=part is train_part or dev is None)
            for part, own in zip((train_part, dev_part), views, strict=True)
        ]
        teacher = DialogLosses(model, store)
        if settings.dialog.knowledge:
            _train_mapping(run, teacher, examples)
        training = settings.training
        examples[1] = examples[1][: training.dev_size]
        batches = (Batches(part, _lengths, training.batch_size, training.batch_tokens) for part in examples)
        stage = Stage("replies", (Loss("reply", 1, teacher.reply_losses, *batches),))
        shown = [exchange.history for exchange in dev_part[:2]]
        loop = run.loop(model.network, [stage], training, run.budget.or_steps(settings.dialog.steps), CHECKPOINT)
        run.finish(model, loop, lambda: model.drafts(shown, store))
        run.end(model)
    return model


def _train_mapping(run: Run, teacher: DialogLosses, examples: list[list[TurnExample]]) -> None:
    """Train the knowledge mapping to fetch the gold sentences. This takes seconds, so it has no checkpoint.

    Without gold sentences it does nothing, and the mapping learns from the reply loss alone.
    """
    train_part, dev_part = ([example for example in part if example.gold is not None] for part in examples)
    if train_part:
        size = _MAPPING.batch_size
        batches = (Batches(part, lambda _: (1,), size, size) for part in (train_part, dev_part or train_part))
        stage = Stage("mapping", (Loss("fetch", 1, teacher.mapping_losses, *batches),))
        mapping = teacher.model.network.mappings["knowledge"]
        if run.loop(mapping, [stage], _MAPPING, Budget(steps=_MAPPING_STEPS), None).run().stopped == "interrupted":
            raise KeyboardInterrupt


def _lengths(example: TurnExample) -> tuple[int]:
    """Estimate the context's length in tokens, for bucketing.

    The reply's length is left out, or each batch would have replies of one length.
    """
    return (1 + len(context_of(example.exchange.history)) // 4,)


def _checksum(exchanges: list[Exchange], sentences: list[Item]) -> str:
    content = [(each.history[-1], *each.reply) for each in exchanges], [each.sentence for each in sentences]
    return hashlib.sha256(ascii(content).encode()).hexdigest()
