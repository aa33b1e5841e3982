"""What a pronoun stands for: the latest subject that agrees with it. In doubt, nothing."""

from dataclasses import dataclass, field
from typing import Any

_KINDS = {"he": "he", "him": "he", "his": "he", "she": "she", "her": "she", "it": "it", "its": "it"}
_KINDS |= dict.fromkeys(("they", "them", "their"), "they")
_REACH = {"he": 8, "she": 8, "it": 1, "they": 1}  # sentences
_NOT_PEOPLE = {"GPE", "LOC", "FAC", "EVENT", "WORK_OF_ART", "PRODUCT", "LAW", "DATE", "NORP"}
_INTRODUCED = {"ccomp", "xcomp", "csubj", "advcl", "acomp"}  # "it is clear that", "it takes time to"


@dataclass
class Antecedents:
    """Of one document, read in order."""

    sentence: int = 0
    _latest: dict[str, tuple[str, int]] = field(default_factory=dict)
    _genders: dict[str, str] = field(default_factory=dict)  # by the last word of a name

    def note(self, subject: Any, name: str) -> None:
        """`subject` is the head of the phrase `name`."""
        if subject.pos_ == "PROPN" and subject.ent_type_ not in _NOT_PEOPLE and _is_bare(subject):
            known = self._genders.get(name.split()[-1])
            kinds = [known] if known else ["he", "she"] + ["it"] * (subject.ent_type_ != "PERSON")
        else:
            kinds = ["they" if subject.tag_ in ("NNS", "NNPS") else "it"]
        for kind in ["they"] if subject.conjuncts else kinds:
            self._latest[kind] = name, self.sentence

    def resolve(self, pronoun: Any) -> str | None:
        kind = _KINDS.get(pronoun.lower_)
        if kind is None or kind not in self._latest or _is_quoted(pronoun):
            return None
        name, seen = self._latest[kind]
        is_dummy = kind == "it" and any(child.dep_ in _INTRODUCED for child in pronoun.head.children)
        if is_dummy or self.sentence - seen > _REACH[kind]:
            return None
        if kind in ("he", "she") and self._genders.setdefault(name.split()[-1], kind) != kind:
            return None
        self._latest[kind] = name, self.sentence
        return name


def _is_bare(name: Any) -> bool:
    """A person's name takes no article."""
    return not any(child.dep_ in ("det", "poss") for child in name.children)


def _is_quoted(word: Any) -> bool:
    """A speaker's pronouns are not the document's."""
    return bool(sum(before.text in '"“”' for before in word.doc[: word.i]) % 2)
