"""Rule-based pronoun resolution: the antecedent is the latest subject that agrees. A doubtful case stays unresolved."""

from dataclasses import dataclass, field
from typing import Any

_KINDS = {"he": "he", "him": "he", "his": "he", "she": "she", "her": "she", "it": "it", "its": "it"}
_KINDS |= dict.fromkeys(("they", "them", "their"), "they")
_REACH = {"he": 8, "she": 8, "it": 1, "they": 1}  # how many sentences back an antecedent may be
_NOT_PEOPLE = {"GPE", "LOC", "FAC", "EVENT", "WORK_OF_ART", "PRODUCT", "LAW", "DATE", "NORP"}
_INTRODUCED = {"ccomp", "xcomp", "csubj", "advcl", "acomp"}  # "it is clear that", "it takes time to"


@dataclass
class Antecedents:
    """The candidate antecedents in one document, updated as its sentences are read in order."""

    sentence: int = 0
    _latest: dict[str, tuple[str, int]] = field(default_factory=dict)
    _genders: dict[str, str] = field(default_factory=dict)  # by the last word of a name

    def note(self, subject: Any, name: str) -> None:
        """Record the phrase `name`, whose head is `subject`, as the antecedent of each pronoun that agrees with it."""
        if subject.pos_ == "PROPN" and subject.ent_type_ not in _NOT_PEOPLE and _is_bare(subject):
            known = self._genders.get(name.split()[-1])
            kinds = [known] if known else ["he", "she"] + ["it"] * (subject.ent_type_ != "PERSON")
        else:
            kinds = ["they" if subject.tag_ in ("NNS", "NNPS") else "it"]
        for kind in ["they"] if subject.conjuncts else kinds:
            self._latest[kind] = name, self.sentence

    def resolve(self, pronoun: Any) -> str | None:
        """The pronoun's antecedent, or None if it is a dummy "it", is in quoted speech, or has no recent match."""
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
    """Whether the name has no determiner or possessive, as is usual for a person's."""
    return not any(child.dep_ in ("det", "poss") for child in name.children)


def _is_quoted(word: Any) -> bool:
    """Whether the word is inside quotation marks, where a pronoun belongs to the speaker's context."""
    return bool(sum(before.text in '"“”' for before in word.doc[: word.i]) % 2)
