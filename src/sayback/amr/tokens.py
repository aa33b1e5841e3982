"""Graphs and their texts to ids and back. A copied part is one slot token, the same on both sides."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import torch

from sayback.amr.alignment import Spans
from sayback.amr.graphs import Part, concept_words
from sayback.networks.interface import Tokens
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.networks.tokens.tokenizer import END, SUBJECT, VALUE, Tokenizer
from sayback.records.templates import Template

MOST_COPIED = 32
FEATURES = {"depth": 16, "branch": 16}  # the sizes of their embedding tables; larger values share the last row
GRAPH, MASK = "<graph>", "<mask>"  # denoising's control token, and the mask token
_BRACKETS = {"open": SUBJECT, "close": VALUE}


class EncodedGraph(NamedTuple):
    ids: Sequence[int]
    depths: Sequence[int]
    branches: Sequence[int]


def control(language: str) -> str:
    """The control token that asks for a text in this language."""
    return f"<to {language}>"


class GraphVocabulary(SlotVocabulary):
    """Subwords, numbered slot tokens, and a token for each language, role and frequent concept.

    The tokenizer holds those last three as its fields.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer, {})
        self._add([str(number) for number in range(MOST_COPIED)])

    def encode_graph(self, parts: Sequence[Part], opener: str, slots: Mapping[int, int]) -> EncodedGraph:
        """Encode a linearised graph, with each token's depth and branch.

        Args:
            parts: The linearised graph.
            opener: The control token to put first.
            slots: From the index of each delexicalised part to its slot number.
        """
        rows = [(self._tokenizer.field_id(opener), 0, 0)]
        for at, (kind, text, depth, branch) in enumerate(parts):
            if at in slots:
                ids = [self._ids[str(slots[at])]]
            elif kind in _BRACKETS:
                ids = [_BRACKETS[kind]]
            elif kind in ("role", "concept") and self._tokenizer.knows(whole := f"{kind} {text}"):
                ids = [self._tokenizer.field_id(whole)]
            else:
                ids = self.spell(" " + text)
            rows += [(token, min(depth, FEATURES["depth"] - 1), min(branch, FEATURES["branch"] - 1)) for token in ids]
        return EncodedGraph(*zip(*rows, (END, 0, 0), strict=True))

    def encode_text(self, text: str, spans: Spans, slots: Mapping[int, int]) -> list[int]:
        """Encode a text with a slot token in place of each span in `slots`. That and `spans` are by part index."""
        places = sorted(slots, key=spans.__getitem__)
        edges = [0, *(edge for at in places for edge in spans[at]), len(text)]
        literals = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        return self.encode_template(Template(literals, [str(slots[at]) for at in places]))

    def decode_text(self, ids: Iterable[int], copied: Sequence[str]) -> str:
        """Decode a text, and fill each slot with the string in `copied` at its number."""
        literals, slots = self.decode_template(ids)
        fillings = [*(copied[int(str(slot))] for slot in slots), ""]
        return "".join(literal + filling for literal, filling in zip(literals, fillings, strict=True)).strip()

    def words(self) -> dict[int, str]:
        """The spelling of each concept token and subword that has a letter, by id."""
        tokenizer = self._tokenizer
        concepts = (name for name in tokenizer.fields if name.startswith("concept "))
        spelled = {token: tokenizer.decode_pieces([token]).strip() for token in range(len(tokenizer))}
        spelled |= {tokenizer.field_id(name): concept_words(name.removeprefix("concept ")) for name in concepts}
        return {token: word for token, word in spelled.items() if any(map(str.isalpha, word))}

    def banned(self, used: Collection[int]) -> tuple[int, ...]:
        """The ids that search may not output in a language whose training texts have only the ids `used`."""
        return tuple(sorted({*range(len(self._tokenizer))} - {*used, END} | {*self.never_in_text}))


def batch(sources: Sequence[EncodedGraph], device: torch.device, *, with_features: bool) -> Tokens:
    """Pad graphs into a batch, with their depths and branches if `with_features`."""
    ids, depths, branches = zip(*sources, strict=True)
    return Tokens.of(ids, device, **({"depth": depths, "branch": branches} if with_features else {}))
