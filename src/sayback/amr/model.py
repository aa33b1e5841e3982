"""`AmrModel`, which writes a text for a graph in the language asked for, and `load`, which opens one."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from sayback.amr.checking import check
from sayback.amr.embeddings import CrossLingual
from sayback.amr.extra import library
from sayback.amr.graphs import Part, concept_words, linearise
from sayback.amr.items import GraphItem, language_code, read_graphs
from sayback.amr.lexicon import translate
from sayback.amr.numerals import in_words
from sayback.amr.settings import FORMAT_1, AmrConfig, read_amr_config
from sayback.amr.tokens import FEATURES, MOST_COPIED, EncodedGraph, GraphVocabulary, batch, control
from sayback.checking.problems import Problem
from sayback.devices import pick_device
from sayback.errors import SaybackError, excerpt
from sayback.files.model_folder import opened, read_log, write_folder
from sayback.files.reading import Source
from sayback.networks.search.slot_constraints import SlotConstraints
from sayback.networks.search.strategy import SearchSettings, search_all
from sayback.networks.search.targets import Bounds, Hypothesis
from sayback.networks.storing import dump_weights, load_weights
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.networks.transformer import Transformer
from sayback.results import details

_CHUNK = 2048
_BATCH_TOKENS = 2048
_UNCHECKED = "Only the names, numbers and denials have been checked."


@dataclass(frozen=True, kw_only=True)
class AmrResult:
    """The text for one graph. It is empty if the item could not be handled.

    Only names, numbers and denials are checked, so every text has the problem `unchecked`, and none is verified.
    """

    graph: str
    language: str
    text: str
    problems: list[Problem]
    id: str = ""

    def to_dict(self) -> dict[str, Any]:
        """The result as the command writes it in JSON."""
        named = {"id": self.id} if self.id else {}
        verdict = {"verified": False, "problems": list(map(details, self.problems))}
        return named | {"graph": self.graph, "language": self.language, "text": self.text} | verdict


class TargetLanguage(NamedTuple):
    """What training learned about one output language, apart from the weights."""

    pieces: list[int]  # the subword ids in its training texts
    words: dict[str, str]  # the word to copy for each concept that is too rare for the network to learn
    vocabulary: Sequence[str] = ()  # the words of its texts
    spells_numbers: bool = False  # whether its pairs mostly have numbers in words
    concepts: Sequence[str] = ()  # the concepts in its training pairs


class _Plan(NamedTuple):
    """A graph prepared for decoding. It has no `source` until it is encoded, or if it cannot be."""

    language: str
    problems: list[Problem]
    source: EncodedGraph | None = None
    parts: Sequence[Part] = ()
    copied: Mapping[int, str] = {}  # from a part's index to the string that fills its slot


@dataclass(kw_only=True)
class AmrModel:
    """A trained AMR-to-text model. Get one from `sayback.amr.train` or `sayback.amr.load`."""

    config: AmrConfig
    tokenizer: Tokenizer
    known: dict[str, TargetLanguage]
    longest_text: int
    training: dict[str, Any] = field(default_factory=dict)
    log: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._vocabulary = GraphVocabulary(self.tokenizer)
        features = FEATURES if self.config.amr.graph_embeddings else {}
        self.network = Transformer(self._vocabulary.vocabulary, self.config.network, features).eval()
        self._concepts = {code: frozenset(language.concepts) for code, language in self.known.items()}
        self._translations: dict[str, dict[str, str | None]] = {language: {} for language in self.known}

    @property
    def languages(self) -> list[str]:
        """The codes of the languages that it can write in."""
        return sorted(self.known)

    def generate(self, graphs: Source, language: str | None = None, *, beam: int | None = None) -> list[AmrResult]:
        """Write a text for each graph, in order.

        Args:
            graphs: A file, or a list of PENMAN strings or of objects with a `graph` and a `language`.
            language: The code of the language to write in. By default, the one that each item names.
            beam: The beam width; 1 is greedy. By default, as in the model's config.
        """
        return list(self.iter_generate(graphs, language, beam=beam))

    def iter_generate(
        self, graphs: Source, language: str | None = None, *, beam: int | None = None
    ) -> Iterator[AmrResult]:
        """Like `generate`, with the same arguments, but lazy: it reads the graphs a chunk at a time."""
        library("penman")
        settings = self.config.search if beam is None else replace(self.config.search, beam=beam)
        items = read_graphs(graphs)
        while chunk := list(islice(items, _CHUNK)):
            yield from self.write([i._replace(language=language_code(language or i.language)) for i in chunk], settings)

    def write(
        self, items: Sequence[GraphItem], settings: SearchSettings, *, translates: bool = True
    ) -> list[AmrResult]:
        """Decode and check a text for each item, in order.

        Search must emit every slot, so it may reach the length limit without placing a rare concept's. Such an item is
        decoded again with no slots for concepts, and those concepts are reported as `missing`.

        Args:
            items: The graphs, each with its language.
            settings: How to search.
            translates: Whether to look for translations of the concepts that no pair has, which loads the encoder.
        """
        read = list(map(self._read, items))
        if translates:
            self._translate(read)
        plans = [self._plan(item, plan, copy_concepts=True) for item, plan in zip(items, read, strict=True)]
        results = self._write(items, plans, settings)
        truncated = [at for at, result in enumerate(results) if any(p.kind == "truncated" for p in result.problems)]
        plans = [self._plan(items[at], read[at], copy_concepts=False) for at in truncated]
        for at, result in zip(truncated, self._write([items[at] for at in truncated], plans, settings), strict=True):
            results[at] = result
        return results

    def _write(self, items: Sequence[GraphItem], plans: list[_Plan], settings: SearchSettings) -> list[AmrResult]:
        network = SlotConstraints(self.network, self._vocabulary.in_text)
        written: list[tuple[str, list[Problem]]] = [("", [])] * len(items)
        for language in {plan.language for plan in plans if plan.source}:
            bounds = Bounds(self.longest_text, self._vocabulary.banned(self.known[language].pieces))
            waiting = sorted(
                (len(plan.source.ids), number, plan.source)
                for number, plan in enumerate(plans)
                if plan.source and plan.language == language
            )
            while waiting:
                part = [waiting.pop() for _ in range(min(len(waiting), max(1, _BATCH_TOKENS // waiting[-1][0])))]
                source = batch(
                    [ids for *_, ids in part], network.device, with_features=self.config.amr.graph_embeddings
                )
                for (_, number, _), found in zip(part, search_all(network, source, bounds, settings), strict=True):
                    checked = [
                        self._checked(plans[number], each) for each in found if each.truncated == found[0].truncated
                    ]
                    written[number] = min(checked, key=lambda each: (not each[0], len(each[1])))
        return [
            AmrResult(
                graph=item.graph, language=item.language, text=text, problems=plan.problems + problems, id=item.id
            )
            for item, plan, (text, problems) in zip(items, plans, written, strict=True)
        ]

    def _checked(self, plan: _Plan, found: Hypothesis) -> tuple[str, list[Problem]]:
        problems = [Problem(kind="truncated", limit=self.longest_text)] if found.truncated else []
        if not (text := self._vocabulary.decode_text(found.ids, list(plan.copied.values()))):
            return text, [*problems, Problem(kind="empty")]
        concepts = [word for at, word in plan.copied.items() if plan.parts[at].kind == "concept"]
        problems += check(plan.parts, text, plan.language, concepts)
        return text, [*problems, Problem(kind="unchecked", message=_UNCHECKED)]

    def _read(self, item: GraphItem) -> _Plan:
        language = item.language if item.language in self.known else item.language.partition("-")[0]
        if language not in self.known:
            cause = f"the model has not learned {item.language!r}" if language else "no language is named"
            message = f"{item.place}: {cause}. Choose from: {', '.join(self.languages)}."
            return _Plan(language, [Problem(kind="unknown-language", value=item.language, message=message)])
        try:
            return _Plan(language, [], parts=linearise(item.graph))
        except SaybackError as error:
            return _Plan(language, [Problem(kind="malformed", message=str(error.at(*item.place)))])

    @cached_property
    def _embeddings(self) -> CrossLingual:
        return CrossLingual(self.config.amr.embeddings)

    def _translate(self, plans: Sequence[_Plan]) -> None:
        """Find words for the concepts that the pairs lack. The encoder is loaded only if there is one."""
        for language, found in self._translations.items():
            parts = (part for plan in plans if plan.language == language for part in plan.parts)
            new = sorted({part.text for part in parts if part.is_word} - self._concepts[language] - found.keys())
            if language.partition("-")[0] == "en":
                found |= {concept: concept_words(concept) for concept in new}
            elif new and self.config.amr.embeddings != "none":
                found |= dict.fromkeys(new) | translate(
                    new, language, self.known[language].vocabulary, self._embeddings
                )

    def _plan(self, item: GraphItem, read: _Plan, *, copy_concepts: bool) -> _Plan:
        if read.problems:
            return read
        language, parts, known = read.language, read.parts, self.known[read.language]
        copied, problems, rare, learned = {}, [], set(), self._concepts[language]
        for at, part in enumerate(parts):
            kind, text = part[:2]
            if kind == "name":
                copied[at] = text
            elif kind == "number":
                copied[at] = next(iter(in_words(text, language)), text) if known.spells_numbers else text
            elif part.is_word and (text in known.words or text not in learned) and text not in rare:
                rare.add(text)
                if not copy_concepts:
                    problems.append(Problem(kind="missing", value=text, message=f"The text lacks {excerpt(text)}."))
                elif text in known.words:
                    copied[at] = known.words[text]
                else:
                    word = self._translations[language].get(text)
                    copied[at] = word or concept_words(text)
                    problems.append(_new_concept(text, word))
        if len(copied) > MOST_COPIED:
            message = f"{item.place}: the graph has more than {MOST_COPIED} names, numbers and new concepts. Split it."
            return _Plan(language, [Problem(kind="too-long", length=len(copied), limit=MOST_COPIED, message=message)])
        source = self._vocabulary.encode_graph(parts, control(language), {at: slot for slot, at in enumerate(copied)})
        if (length := len(source.ids)) > (limit := self.config.tokens.max_length):
            message = f"{item.place}: the graph has more than {limit:,} tokens. Split it."
            return _Plan(language, [Problem(kind="too-long", length=length, limit=limit, message=message)])
        return _Plan(language, problems, source, parts, copied)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model into `folder`, replacing any model there. A crash leaves the old one intact."""
        about = {"system": "amr", "languages": self.languages, "longest_text": self.longest_text}
        words = {"fields": self.tokenizer.fields, "languages": self.known}
        files = {
            "tokenizer.json": self.tokenizer.pieces_json.encode(),
            "words.json": json.dumps(words).encode(),
            "generator.safetensors": dump_weights(self.network),
        }
        write_folder(Path(folder), about | {"config": asdict(self.config), "training": self.training}, files, self.log)


def _new_concept(concept: str, word: str | None) -> Problem:
    outcome = f"{excerpt(word)} is a guess at its word" if word else "It is left in English"
    return Problem(
        kind="unknown-value", value=concept, found=word, message=f"No pair has {excerpt(concept)}. {outcome}."
    )


def load(folder: str | os.PathLike[str], *, device: str | None = None) -> AmrModel:
    """Open the folder of an AMR model.

    Args:
        folder: What `sayback.amr.train` or `AmrModel.save` wrote.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA where there is one.
    """
    where = pick_device(device)
    with opened(Path(folder), "amr") as (about, files):
        words = json.loads(files["words.json"])
        shared = {"concepts": words["concepts"]} if "concepts" in words else {}  # format 1 has one list for all
        model = AmrModel(
            config=read_amr_config(dict(about["config"]), {"amr": FORMAT_1}),
            tokenizer=Tokenizer(files["tokenizer.json"].decode(), words["fields"]),
            known={code: TargetLanguage(*each)._replace(**shared) for code, each in words["languages"].items()},
            longest_text=int(about["longest_text"]),
            training=about["training"],
            log=read_log(Path(folder)),
        )
        load_weights(model.network, files["generator.safetensors"])
    model.network.to(where)
    return model
