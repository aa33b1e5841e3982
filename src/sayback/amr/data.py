"""Reading what an AMR run learns from, and turning it into ids."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch

from sayback.amr.alignment import WORD, Aligner, Similarity, Spans
from sayback.amr.embeddings import CrossLingual
from sayback.amr.extra import library
from sayback.amr.graphs import Part, concept_words, linearise
from sayback.amr.items import GraphItem, read_graphs
from sayback.amr.model import TargetLanguage
from sayback.amr.settings import AmrConfig
from sayback.amr.tokens import GRAPH, MASK, MOST_COPIED, EncodedGraph, GraphVocabulary, control
from sayback.errors import SaybackError
from sayback.files.reading import Source
from sayback.networks.tokens.tokenizer import Tokenizer, TokenSettings
from sayback.training.dev_split import DEV_SHARE, FEWEST_TO_HOLD_OUT, held_out_keys

_OFFSET_EVERY = 4  # one pair in this many numbers its slots from an offset, so that the later slots are trained too


class Parsed(NamedTuple):
    item: GraphItem
    parts: list[Part]


class GraphExample(NamedTuple):
    source: EncodedGraph
    target: list[int]


class GraphExamples(NamedTuple):
    pairs: list[GraphExample]
    dev: list[GraphExample]
    graphs: list[GraphExample]
    texts: list[GraphExample]
    languages: dict[str, TargetLanguage]


@dataclass(frozen=True)
class GraphData:
    """A run's data: training and development pairs, unpaired graphs and unpaired texts."""

    pairs: list[Parsed]
    dev: list[Parsed]
    graphs: list[Parsed]
    texts: list[GraphItem]

    @property
    def languages(self) -> list[str]:
        return sorted({item.language for item, _ in self.pairs})

    def checksum(self) -> str:
        parts = *([item for item, _ in each] for each in (self.pairs, self.dev, self.graphs)), self.texts
        return hashlib.sha256(ascii([[item[1:] for item in part] for part in parts]).encode()).hexdigest()

    def learn_tokenizer(self, settings: TokenSettings) -> Tokenizer:
        """Learn subwords from the texts, and add a token for each language and each frequent role and concept."""
        parts = [part for each in self.pairs + self.graphs for part in each.parts]
        texts = [item.text for item in (*(item for item, _ in self.pairs), *self.texts)]
        pieces = Tokenizer.learn([], texts, settings).pieces_json
        counts = Counter(f"{kind} {text}" for kind, text, _, _ in parts if kind in ("role", "concept"))
        whole = sorted(name for name, _ in counts.most_common(settings.vocabulary))
        return Tokenizer(pieces, [GRAPH, MASK, *map(control, self.languages), *whole])

    def encode(self, vocabulary: GraphVocabulary, config: AmrConfig, embeddings: CrossLingual | None) -> GraphExamples:
        """Align, delexicalise and encode the data. Without `embeddings`, no concept is aligned by similarity."""

        def example(item: GraphItem, source: EncodedGraph, target: Sequence[int]) -> GraphExample:
            if (length := max(len(source.ids), len(target))) > config.tokens.max_length:
                cause = f"the graph or its text has {length:,} tokens, and the limit is {config.tokens.max_length:,}"
                raise SaybackError(cause, "Shorten it, or raise max_length under [tokens] in the config.", *item.place)
            return GraphExample(source, list(target))

        def paired(item: GraphItem, parts: list[Part], spans: Spans, start: int) -> GraphExample:
            numbers = {at: slot % MOST_COPIED for slot, at in enumerate(sorted(spans)[:MOST_COPIED], start)}
            source = vocabulary.encode_graph(parts, control(item.language), numbers)
            return example(item, source, vocabulary.encode_text(item.text, spans, numbers))

        examples = GraphExamples([], [], [], [], {})
        for language in self.languages:
            pairs, dev = ([p for p in part if p.item.language == language] for part in (self.pairs, self.dev))
            similarity = _similarity(pairs + dev, embeddings) if embeddings else None
            # Development pairs are aligned among the others, so that what is new in them counts as rare.
            aligner, dev_aligner = (
                Aligner([(parts, item.text) for item, parts in among], language, similarity, config.amr.rare)
                for among in (pairs, pairs + dev)
            )
            alignments = [aligner.align(parts, item.text) for item, parts in pairs]
            train = [
                paired(*pair, spans, 0 if number % _OFFSET_EVERY else number // _OFFSET_EVERY)
                for number, (pair, spans) in enumerate(zip(pairs, alignments, strict=True))
            ]
            examples.pairs.extend(train)
            examples.dev.extend(paired(item, parts, dev_aligner.align(parts, item.text), 0) for item, parts in dev)
            nothing = vocabulary.encode_graph([], control(language), {})
            items = [item for item in (*(item for item, _ in pairs), *self.texts) if item.language == language]
            texts = [example(item, nothing, vocabulary.encode_text(item.text, {}, {})) for item in items]
            examples.texts.extend({tuple(text.target): text for text in texts}.values())
            examples.languages[language] = TargetLanguage(
                pieces=sorted({token for each in (*train, *texts) for token in each.target}),
                words=aligner.lexicon(alignments),
                vocabulary=_spellings(items),
                spells_numbers=aligner.spells_numbers(alignments),
                concepts=sorted({part.text for _, parts in pairs for part in parts if part.kind == "concept"}),
            )
        for item, parts in {_shape(each.parts): each for each in self.pairs + self.graphs}.values():
            copied = [at for at, part in enumerate(parts) if part.kind in ("name", "number")]
            source = vocabulary.encode_graph(parts, GRAPH, dict(zip(copied, range(MOST_COPIED), strict=False)))
            examples.graphs.append(example(item, source, source.ids[1:]))
        return examples


def _similarity(parsed: list[Parsed], embeddings: CrossLingual) -> Similarity:
    concepts = sorted({part.text for _, parts in parsed for part in parts if part.kind == "concept"})
    words = sorted({word.casefold() for item, _ in parsed for word in WORD.findall(item.text)})
    rows = {concept: row for row, concept in enumerate(concepts)}
    columns = {word: column for column, word in enumerate(words)}
    of_concepts = embeddings.static(list(map(concept_words, concepts))).numpy()
    forms = torch.stack([embeddings.static(words), embeddings.static([word.capitalize() for word in words])], 1).numpy()
    return lambda concept, word: float((forms[columns[word]] @ of_concepts[rows[concept]]).max())


def _spellings(items: list[GraphItem]) -> list[str]:
    """Each word of the texts, in its commonest letter case."""
    counts = Counter(word for item in items for word in WORD.findall(item.text) if word.isalpha())
    return sorted({word.lower(): word for word, _ in reversed(counts.most_common())}.values())


def read_data(
    pairs: Source,
    graphs: Source | None,
    texts: Source | None,
    dev: Source | None,
    seed: int,
    say: Callable[[str], None],
) -> GraphData:
    """Read and validate the data. The four sources are as for `sayback.amr.train`.

    `seed` chooses the graphs to hold out if there is no `dev`, and `say` reports to the user.
    """
    library("penman")
    paired = read_parsed(pairs, "pairs", "graph", "language", "text")
    if dev is not None:
        dev_pairs = read_parsed(dev, "dev", "graph", "language", "text")
    elif len(shapes := list(dict.fromkeys(_shape(parts) for _, parts in paired))) < FEWEST_TO_HOLD_OUT:
        dev_pairs = paired
        say("There are too few graphs to hold any out, so the development loss is that of the training pairs.")
    else:
        chosen = held_out_keys(shapes, DEV_SHARE, seed)
        kept = {item.language for item, parts in paired if _shape(parts) not in chosen}
        is_dev = [_shape(parts) in chosen and item.language in kept for item, parts in paired]
        dev_pairs, paired = (
            [p for p, out in zip(paired, is_dev, strict=True) if out == side] for side in (True, False)
        )
        say(f"Holding out {len(dev_pairs):,} pairs for the development loss.")
    unpaired = [] if texts is None else _complete(texts, "texts", "language", "text")
    data = GraphData(paired, dev_pairs, [] if graphs is None else read_parsed(graphs, "graphs", "graph"), unpaired)
    languages = data.languages
    for item in (*(item for item, _ in dev_pairs), *unpaired):
        if item.language not in languages:
            remedy = f"Give pairs in it, or keep to {', '.join(languages)}."
            raise SaybackError(f"no pair is in {item.language!r}", remedy, *item.place)
    return data


def read_parsed(source: Source, name: str, *needed: str) -> list[Parsed]:
    """Read a source's items and linearise their graphs.

    `name` is what errors call the source, and `needed` are the attributes that no item may lack.
    """
    parsed, known = [], {}
    for item in _complete(source, name, *needed):
        try:
            if item.graph not in known:
                known[item.graph] = linearise(item.graph)
        except SaybackError as error:
            raise error.at(*item.place) from None
        parsed.append(Parsed(item, known[item.graph]))
    return parsed


def _complete(source: Source, name: str, *needed: str) -> list[GraphItem]:
    if not (items := list(read_graphs(source, name))):
        raise SaybackError(f"there are no {name}", f"Give items that have a {', a '.join(needed)}.")
    for item in items:
        if lacking := [key for key in needed if not getattr(item, key)]:
            remedy = "Give it in a column of that name, or in PENMAN after `# ::language` and `# ::snt`."
            raise SaybackError(f"the item has no {lacking[0]}", remedy, *item.place)
    return items


def _shape(parts: list[Part]) -> tuple[str, ...]:
    """A key that is the same for a graph in every language: its parts without the names, which may be localised."""
    return tuple("" if part.kind == "name" else part.text for part in parts)
