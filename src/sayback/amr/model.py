"""What users hold: a model that writes a text for a graph, in the language asked for."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from sayback.amr.graphs import linearise, penman
from sayback.amr.items import GraphItem, language_code, read_graphs
from sayback.amr.settings import AmrConfig, read_amr_config
from sayback.amr.tokens import FEATURES, MOST_COPIED, Encoded, GraphVocabulary, batch, control
from sayback.checking.problems import Problem
from sayback.devices import pick_device
from sayback.errors import SaybackError
from sayback.files.model_folder import opened, read_log, write_folder
from sayback.files.reading import Source
from sayback.networks.search.slot_constraints import SlotConstraints
from sayback.networks.search.strategy import SearchSettings, search
from sayback.networks.search.targets import Bounds
from sayback.networks.storing import dump_weights, load_weights
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.networks.transformer import Transformer
from sayback.results import details

_CHUNK = 2048
_BATCH_TOKENS = 2048


@dataclass(frozen=True, kw_only=True)
class AmrResult:
    """No reader checks these texts, so each is `unchecked`. An item that could not be handled has no text."""

    graph: str
    language: str
    text: str
    problems: list[Problem]
    id: str = ""

    def to_dict(self) -> dict[str, Any]:
        named = {"id": self.id} if self.id else {}
        verdict = {"verified": False, "problems": list(map(details, self.problems))}
        return named | {"graph": self.graph, "language": self.language, "text": self.text} | verdict


class Language(NamedTuple):
    pieces: list[int]  # those that its texts have
    words: dict[str, str]  # for concepts too rare for the network to learn


class _Plan(NamedTuple):
    language: str
    problems: list[Problem]
    source: Encoded | None = None
    copied: Sequence[str] = ()


@dataclass(kw_only=True)
class AmrModel:
    """Made by `sayback.amr.train` or `sayback.amr.load`."""

    config: AmrConfig
    tokenizer: Tokenizer
    known: dict[str, Language]
    concepts: frozenset[str]
    longest_text: int
    training: dict[str, Any] = field(default_factory=dict)
    log: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._vocabulary = GraphVocabulary(self.tokenizer)
        features = FEATURES if self.config.amr.graph_embeddings else {}
        self.network = Transformer(self._vocabulary.vocabulary, self.config.network, features).eval()

    @property
    def languages(self) -> list[str]:
        return sorted(self.known)

    def generate(self, graphs: Source, language: str | None = None, *, beam: int | None = None) -> list[AmrResult]:
        """A text for each graph, in order: in `language`, or else in the one that each item names."""
        return list(self.iter_generate(graphs, language, beam=beam))

    def iter_generate(
        self, graphs: Source, language: str | None = None, *, beam: int | None = None
    ) -> Iterator[AmrResult]:
        penman()
        settings = self.config.search if beam is None else replace(self.config.search, beam=beam)
        items = read_graphs(graphs)
        while chunk := list(islice(items, _CHUNK)):
            yield from self.write([i._replace(language=language_code(language or i.language)) for i in chunk], settings)

    def write(self, items: Sequence[GraphItem], settings: SearchSettings) -> list[AmrResult]:
        """A search that finds no place for a copied concept runs on. It is tried again without them."""
        results = self._write(items, [self._plan(item, copy_concepts=True) for item in items], settings)
        stuck = [at for at, result in enumerate(results) if any(p.kind == "truncated" for p in result.problems)]
        plans = [self._plan(items[at], copy_concepts=False) for at in stuck]
        for at, result in zip(stuck, self._write([items[at] for at in stuck], plans, settings), strict=True):
            results[at] = result
        return results

    def _write(self, items: Sequence[GraphItem], plans: list[_Plan], settings: SearchSettings) -> list[AmrResult]:
        network, texts = SlotConstraints(self.network, self._vocabulary.in_text), [""] * len(items)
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
                for (_, number, _), found in zip(part, search(network, source, bounds, settings), strict=True):
                    texts[number] = self._vocabulary.decode_text(found.ids, plans[number].copied)
                    if found.truncated:
                        plans[number].problems.append(Problem(kind="truncated", limit=self.longest_text))
                    plans[number].problems.append(Problem(kind="unchecked" if texts[number] else "empty"))
        return [
            AmrResult(graph=item.graph, language=item.language, text=text, problems=plan.problems, id=item.id)
            for item, plan, text in zip(items, plans, texts, strict=True)
        ]

    def _plan(self, item: GraphItem, *, copy_concepts: bool) -> _Plan:
        language = item.language if item.language in self.known else item.language.partition("-")[0]
        if language not in self.known:
            cause = f"the model has not learned {item.language!r}" if language else "no language is named"
            message = f"{item.place}: {cause}. Choose from: {', '.join(self.languages)}."
            return _Plan(language, [Problem(kind="unknown-language", value=item.language, message=message)])
        try:
            parts = linearise(item.graph)
        except SaybackError as error:
            return _Plan(language, [Problem(kind="malformed", message=str(error.at(*item.place)))])
        words, copied, problems, rare = self.known[language].words, {}, [], set()
        for at, (kind, text, _, _) in enumerate(parts):
            if kind in ("name", "number"):
                copied[at] = text
            elif kind == "concept" and (text in words or text not in self.concepts) and text not in rare:
                rare.add(text)
                if copy_concepts:
                    copied[at] = words.get(text, text.replace("-", " "))
                if not (copy_concepts and text in words):
                    problems.append(Problem(kind="unknown-value" if copy_concepts else "missing", value=text))
        if len(copied) > MOST_COPIED:
            message = f"{item.place}: the graph has more than {MOST_COPIED} names, numbers and new concepts. Split it."
            return _Plan(language, [Problem(kind="too-long", length=len(copied), limit=MOST_COPIED, message=message)])
        source = self._vocabulary.encode_graph(parts, control(language), {at: mark for mark, at in enumerate(copied)})
        if (length := len(source.ids)) > (limit := self.config.tokens.max_length):
            message = f"{item.place}: the graph has more than {limit:,} tokens. Split it."
            return _Plan(language, [Problem(kind="too-long", length=length, limit=limit, message=message)])
        return _Plan(language, problems, source, list(copied.values()))

    def save(self, folder: str | os.PathLike[str]) -> None:
        about = {"system": "amr", "languages": self.languages, "longest_text": self.longest_text}
        words = {"fields": self.tokenizer.fields, "concepts": sorted(self.concepts), "languages": self.known}
        files = {
            "tokenizer.json": self.tokenizer.pieces_json.encode(),
            "words.json": json.dumps(words).encode(),
            "generator.safetensors": dump_weights(self.network),
        }
        write_folder(Path(folder), about | {"config": asdict(self.config), "training": self.training}, files, self.log)


def load(folder: str | os.PathLike[str], *, device: str | None = None) -> AmrModel:
    where = pick_device(device)
    with opened(Path(folder), "amr") as (about, files):
        words = json.loads(files["words.json"])
        model = AmrModel(
            config=read_amr_config(dict(about["config"])),
            tokenizer=Tokenizer(files["tokenizer.json"].decode(), words["fields"]),
            known={code: Language(*language) for code, language in words["languages"].items()},
            concepts=frozenset(words["concepts"]),
            longest_text=int(about["longest_text"]),
            training=about["training"],
            log=read_log(Path(folder)),
        )
        load_weights(model.network, files["generator.safetensors"])
    model.network.to(where)
    return model
