"""The triple reader's training losses."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from sayback.grounded.reading import UNKNOWN
from sayback.grounded.training.triples.counter_examples import Leads
from sayback.grounded.training.triples.labels import LabelledTriples
from sayback.grounded.triples.knowledge import Knowledge
from sayback.grounded.triples.reader import FIRST, FURTHER, OUTSIDE, TripleReader, probabilities
from sayback.networks.interface import Tokens
from sayback.settings import TrainingSettings
from sayback.text.words import MASK
from sayback.training.batches import Batches
from sayback.training.dev_split import hold_out_first
from sayback.training.stage import Loss, Stage, step_stream

READER_TRAINING = TrainingSettings(learning_rate=0.004, average=0.99, validate_every=500, batch_tokens=800)

_DEV_SHARE = 0.05
_MOST_DEV_TEXTS = 300
_MOST_WORDS = 30_000
_HIDDEN_WORDS = 0.05  # the dropout rate of ordinary words
_HIDDEN_KINDS = 0.3  # the dropout rate of entities' words and types
_CORRUPTED = 0.6  # the share of texts that become counter-examples, where they can
_LARGEST_LOGIT = 40


def make_reader(knowledge: Knowledge, labelled: Sequence[LabelledTriples]) -> TripleReader:
    """An untrained reader. Its vocabulary is context words and entity types, so it cannot memorise an entity."""
    counts = Counter(word.key for each in labelled for word in each.masked.words if word.shape != MASK)
    frequent = [key for key, count in counts.most_common(_MOST_WORDS) if count > 1]
    return TripleReader(knowledge, list(dict.fromkeys([*frequent, *sorted(knowledge.kinds)])))


def reader_stage(
    reader: TripleReader, paired: list[LabelledTriples], unpaired: list[LabelledTriples], seed: int
) -> Stage:
    """The stage that trains the reader's tagger and relation scorer.

    The tagger gets only texts whose names are all labelled, if there are any. Others would teach it to overlook names.
    """
    whole = [each for each in unpaired if each.is_whole]
    random.Random(seed).shuffle(whole)
    whole, held_out = hold_out_first(whole, _DEV_SHARE, _MOST_DEV_TEXTS)
    dev = held_out or paired
    tagged = whole + [each for each in paired if each.is_whole] or paired
    related = whole + 2 * paired

    def batches(
        examples: list[LabelledTriples], tokens: int = READER_TRAINING.batch_tokens
    ) -> Batches[LabelledTriples]:
        return Batches(examples, lambda each: (len(each.masked.words),), READER_TRAINING.batch_size, tokens)

    return Stage(
        "reader",
        (
            Loss("entities", 1, partial(_tag_losses, reader), batches(tagged, 300), batches(dev)),
            Loss("relations", 1, partial(_relation_losses, reader, Leads(related)), batches(related), batches(dev)),
        ),
    )


def _tag_losses(reader: TripleReader, batch: list[LabelledTriples]) -> Tensor:
    rows = [[OUTSIDE] * len(each.words) for each in batch]
    for row, each in zip(rows, batch, strict=True):
        for (first, last), _ in each.mentions:
            row[first:last] = [FIRST] + [FURTHER] * (last - first - 1)
    words = reader.tagger_input([each.words for each in batch])
    tags = Tokens.of(rows, words.ids.device).ids
    if reader.tagger.training:
        words = replace(
            words, ids=_hide(words.ids, torch.where(tags == OUTSIDE, _HIDDEN_WORDS, _HIDDEN_KINDS), UNKNOWN)
        )
    return nn.functional.cross_entropy(reader.tagger(words)[words.mask].float(), tags[words.mask], reduction="none")


def _relation_losses(reader: TripleReader, leads: Leads, batch: list[LabelledTriples]) -> Tensor:
    """For each subject and value, -log P(one of their labels), with the scores of all their mentions pooled."""
    is_training = reader.scorer.training
    if is_training:
        stream = step_stream()
        batch = [leads.corrupt(each, stream) if stream.random() < _CORRUPTED else each for each in batch]
    words, pairs = reader.scorer_input([each.masked for each in batch])
    if is_training:
        kinds = _hide(words.features["kind"], _HIDDEN_KINDS, 0)
        ids = torch.where(words.features["turn"] > 0, words.ids, _hide(words.ids, _HIDDEN_WORDS, UNKNOWN))
        words = replace(words, ids=ids, features={**words.features, "kind": kinds})
    links: dict[tuple[int, str | None, str], int] = {}
    numbers = [
        links.setdefault((row, batch[row].masked.entities[subject], batch[row].masked.entities[value]), len(links))
        for row, subject, value, _ in pairs
    ]
    labels = {name: number for number, name in enumerate(reader.labels)}
    allowed = torch.zeros(len(links), len(labels) + 1, dtype=torch.bool)
    allowed[:, -1] = True
    for row, each in enumerate(batch):
        for fact in each.facts:
            if (link := links.get((row, fact.subject, fact.value))) is not None:
                allowed[link, labels[fact.field]], allowed[link, -1] = True, fact in each.doubtful
    for (row, subject, value), link in links.items():
        if (denied := batch[row].denied) and denied.value in (subject, value):
            allowed[link] = True
            allowed[link, labels[denied.field]] = False
    scores = reader.scorer(words, words.ids.new_tensor(pairs)).clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT).exp()
    pooled = scores.new_zeros(len(links), len(labels)).index_add(0, words.ids.new_tensor(numbers), scores).log()
    return -(probabilities(pooled) * allowed.to(pooled.device)).sum(dim=-1).clamp(min=1e-30).log()


def _hide(ids: Tensor, chance: float | Tensor, instead: int) -> Tensor:
    return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < chance, instead)
