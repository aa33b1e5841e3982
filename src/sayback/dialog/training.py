"""`train`: the mapping learns to fetch, and then a pretrained T5 learns to reply from what is fetched."""

import hashlib
import math
import os
from dataclasses import asdict

from sayback.checking.sources import Citation
from sayback.dialog.conversations import Exchange, read_conversations
from sayback.dialog.encoder import FrozenEncoder
from sayback.dialog.examples import Teacher, TurnExample, make_examples
from sayback.dialog.fetching import context_of
from sayback.dialog.mapping import plain_query, views_of
from sayback.dialog.model import UTTERANCE, DialogModel
from sayback.dialog.settings import read_dialog_config
from sayback.dialog.store import Store, gather_knowledge, index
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
from sayback.training.run import Run, start_run
from sayback.training.stage import Loss, Stage

_MAPPING = TrainingSettings(batch_size=128, learning_rate=0.01, average=0.9, validate_every=100)
_MAPPING_STEPS = 100


def train(
    conversations: Source,
    knowledge: Source | None = None,
    dev: Source | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    network: str = FLAN,
    encoder: str = MINI_LM,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str | None = None,
    config: ConfigSource = None,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
) -> DialogModel:
    """Learn from conversations. They fetch from `knowledge`, and from the sentences that their own turns name."""
    settings = read_dialog_config(config)
    budget = Budget(minutes, settings.dialog.steps if minutes is None and steps is None else steps)
    with start_run(out, budget, seed, device, resume=resume, overwrite=overwrite, quiet=quiet) as run:
        given = read_conversations(conversations, "conversations")
        parts = with_dev(given, None if dev is None else read_conversations(dev, "dev"), len(given), seed, run.say)
        taught, held = ([exchange for each in part for exchange in each] for part in parts)
        sentences = gather_knowledge(knowledge, taught + held, needed=bool(settings.dialog.knowledge))
        origin, frozen = Origin.fetch(network), FrozenEncoder.fetch(encoder)
        sizes, tokenizer = t5_settings(origin.model), PretrainedTokenizer(origin.pieces_json, ())
        frozen.model.to(run.device)
        store, views = (
            index(sentences, frozen),
            [views_of([e.history for e in part], frozen) for part in (taught, held)],
        )
        data = _checksum(taught + held, sentences)
        run.begin({"data": data, "network": network, "encoder": encoder, "config": asdict(settings)})
        run.say(f"Training on {run.device}: {len(taught):,} replies, and {len(store):,} sentences of knowledge.")
        longest = max(len(tokenizer.encode_text(exchange.reply.text)) for exchange in taught)
        model = DialogModel(
            config=settings,
            sizes=sizes,
            tokenizer=tokenizer,
            longest_text=math.ceil(HEADROOM * longest),
            encoder=frozen,
            utterances=Store([Citation(e.reply.text, UTTERANCE) for e in taught], plain_query(views[0])),
        )
        init_weights(origin, tokenizer, model.network.writer)
        model.network.to(run.device)
        examples = [
            make_examples(part, own, store, taught, are_stored=part is taught or dev is None)
            for part, own in zip((taught, held), views, strict=True)
        ]
        teacher = Teacher(model, store)
        if settings.dialog.knowledge:
            _teach_mapping(run, teacher, examples)
        training, examples[1] = settings.training, examples[1][: settings.training.dev_size]
        batches = (Batches(part, _lengths, training.batch_size, training.batch_tokens) for part in examples)
        stage = Stage("replies", (Loss("reply", 1, teacher.reply_losses, *batches),))
        shown = [exchange.history for exchange in held[:2]]
        loop = run.loop(model.network, [stage], training, budget, CHECKPOINT)
        run.finish(model, loop, lambda: model.drafts(shown, store))
        run.end(model)
    return model


def _teach_mapping(run: Run, teacher: Teacher, examples: list[list[TurnExample]]) -> None:
    """It takes seconds, so it has no checkpoint. Without known sentences, the replies' loss alone teaches it."""
    taught, held = ([example for example in part if example.gold is not None] for part in examples)
    if taught:
        batches = (Batches(part, lambda _: (1,), *[_MAPPING.batch_size] * 2) for part in (taught, held or taught))
        stage = Stage("mapping", (Loss("fetch", 1, teacher.mapping_losses, *batches),))
        mapping = teacher.model.network.mappings["knowledge"]
        if run.loop(mapping, [stage], _MAPPING, Budget(steps=_MAPPING_STEPS), None).run().stopped == "interrupted":
            raise KeyboardInterrupt


def _lengths(example: TurnExample) -> tuple[int]:
    """In tokens, roughly. Bucketing by the reply would give each batch replies of one length."""
    return (1 + len(context_of(example.exchange.history)) // 4,)


def _checksum(exchanges: list[Exchange], sentences: list[Citation]) -> str:
    content = [(each.history[-1], *each.reply) for each in exchanges], [each.sentence for each in sentences]
    return hashlib.sha256(ascii(content).encode()).hexdigest()
