"""Open information extraction: each sentence's triples and noun phrases, found by rules over its dependency parse."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sayback.longform.parsing import parse
from sayback.longform.pronouns import Antecedents
from sayback.text.sentences import is_finished

_SUBJECTS = ("nsubj", "nsubjpass")
_OBJECTS = ("dobj", "attr", "acomp", "oprd")
_FINITE = ("VBD", "VBP", "VBZ", "MD")
_APART = {"relcl", "appos", "advcl", "parataxis", "dep", "intj"}  # dependents left out of a phrase
_FACTUAL = {"after", "although", "as", "because", "since", "though", "when", "where", "while"}
_HEDGES = {"allegedly", "almost", "barely", "formerly", "hardly", "longer", "no", "nearly", "possibly", "previously"}
_HEDGES |= {"probably", "rarely", "reportedly", "seldom", "sometimes", "supposedly", "usually", "often", "neither"}
_HEDGES |= {"falsely", "mistakenly", "wrongly"}
_LONGEST = 14  # tokens in a phrase
_CARRIED = 6  # words; an object up to this long joins the predicate, as in ("won a prize in", "1921")


class Triple(NamedTuple):
    subject: str
    predicate: str
    object: str


class ParsedSentence(NamedTuple):
    """A source sentence, with its triples, its noun phrases, and the people and places that it names."""

    text: str
    triples: list[Triple]
    phrases: list[str]
    people: list[str]
    places: list[str]
    lead: str  # the headings and lead-ins that a quote of it needs
    is_source: bool  # whether it is a table's row or a whole sentence of prose
    is_row: bool = False
    is_fragment: bool = False  # whether it is a headline, a caption or an order: it lacks a full stop or a finite verb
    title: str = ""  # of its document

    @property
    def quote(self) -> str:
        return self.lead + self.text


def extract(text: str) -> list[ParsedSentence]:
    """Split one document into sentences, and extract from each in order, resolving pronouns on the way."""
    antecedents, found, parses = Antecedents(), [], list(parse(text))
    has_stops = any(is_finished(sentence.text) for sentence, _ in parses)  # then a line without one is a headline
    for (sentence, lead, is_whole, is_row, is_item, title), parsed in parses:
        if parsed is None:
            phrases = [sentence] if is_row or len(sentence) < 60 else []
            found.append(ParsedSentence(sentence, [], phrases, [], [], lead, is_whole and is_row, is_row, False, title))
            continue
        antecedents.sentence += 1
        triples = list(dict.fromkeys(_Reader(antecedents).triples(parsed)))
        chunks = (chunk for chunk in (*parsed.noun_chunks, *parsed.ents) if chunk.root.pos_ != "PRON")
        phrases = list(dict.fromkeys(chunk.text for chunk in chunks if len(chunk) <= _LONGEST))
        people = [entity.text for entity in parsed.ents if entity.label_ == "PERSON"]
        places = [entity.text for entity in parsed.ents if entity.label_ in ("GPE", "LOC")]
        # The parser often takes the verb for a noun in "The ferry sails", and few captions open with an article.
        has_verb = bool(triples) or parsed[0].tag_ == "DT" or any(word.tag_ in _FINITE for word in parsed)
        is_fragment = not (is_item or (has_verb and (is_finished(sentence) or not has_stops)))
        found.append(
            ParsedSentence(sentence, triples, phrases, people, places, lead, is_whole, False, is_fragment, title)
        )
    return found


class _Reader:
    """Extracts the triples of one sentence."""

    def __init__(self, antecedents: Antecedents) -> None:
        self._antecedents = antecedents
        self._names: dict[int, str | None] = {}

    def triples(self, parsed: Any) -> Iterator[Triple]:
        for word in parsed:
            if word.dep_ in _SUBJECTS:
                name = self._name(word)
                if name and word.pos_ != "PRON" and word.head.dep_ in ("ROOT", "conj"):
                    self._antecedents.note(word, name)
            if word.dep_ == "appos":
                yield from self._apposition(word)
            elif word.pos_ in ("VERB", "AUX") and _is_asserted(word) and (subject := self._subject(word)):
                yield from (Triple(subject, *rest) for rest in self._complements(word, _verb_group(word)))

    def _apposition(self, word: Any) -> Iterator[Triple]:
        """The "is" triple of an apposition such as "Einstein, a physicist"."""
        is_described = any(child.lower_ in ("a", "an") for child in word.lefts) and word.pos_ == "NOUN"
        if word.head.pos_ == "PROPN" and is_described and word.left_edge.i and word.left_edge.nbor(-1).text == ",":
            subject, description = self._name(word.head), self._name(word)
            yield from [Triple(subject, "is", description)] if subject and description else []

    def _subject(self, verb: Any) -> str | None:
        own = _children(verb, *_SUBJECTS)
        if not own:
            is_bare = not _children(verb, "expl", "csubj")
            return self._subject(verb.head) if verb.dep_ == "conj" and is_bare else None
        if verb.dep_ == "relcl":
            return self._name(verb.head) if own[0].lower_ in ("who", "which", "that") else None
        return self._name(own[-1])

    def _complements(self, verb: Any, predicate: str) -> Iterator[tuple[str, str]]:
        """A predicate and an object for the verb's direct object, and for each of its prepositional phrases."""
        objects = [child for child in _children(verb, *_OBJECTS) if child.i > verb.i]
        if _children(verb, "ccomp", "dative") or len(objects) > 1:
            return
        for direct in objects:
            if not (name := self._name(direct)):
                return
            yield predicate, name
            if len(name.split()) > _CARRIED:
                return
            predicate = f"{predicate} {name}"
        for further in _children(verb, "xcomp"):
            if further.pos_ in ("VERB", "AUX") and not objects:
                yield from self._complements(further, f"{predicate} {_verb_group(further)}")
                return
        for preposition in _children(verb, "prep", "agent"):
            for governed in _children(preposition, "pobj")[:1]:
                if preposition.pos_ == "ADP" and (name := self._name(governed)):
                    yield f"{predicate} {preposition.lower_}", name

    def _name(self, head: Any) -> str | None:
        """The node name of the phrase with this head: its words, or a pronoun's antecedent. None if it has neither."""
        if head.i not in self._names:
            self._names[head.i] = self._antecedents.resolve(head) if head.pos_ == "PRON" else self._phrase(head)
        return self._names[head.i]

    def _phrase(self, head: Any) -> str | None:
        """The text of the contiguous phrase around `head`, or None if it is unfit to be a node."""
        own = {word.i for word in _kept(head)}
        first = last = head.i
        while first - 1 in own:
            first -= 1
        while last + 1 in own:
            last += 1
        words = list(head.doc[first : last + 1])
        if head.dep_ == "pobj" and any(map(str.isdigit, head.doc[head.head.i + 1 : first].text)):
            return None  # the parser attached this phrase's number to another word
        while words and (words[-1].is_punct or words[-1].pos_ in ("CCONJ", "ADP")) and words[-1].text != "%":
            words.pop()
        while words and words[0].is_punct and not words[0].like_num:
            words.pop(0)
        if not 0 < len(words) <= _LONGEST or any(word.tag_ in ("WP", "WDT", "WP$", "PRP") for word in words):
            return None
        spelled = [word.text_with_ws for word in words]
        if words[0].tag_ == "PRP$":
            if not (owner := self._antecedents.resolve(words[0])):
                return None
            spelled[0] = f"{owner}'s " if head.dep_ in _SUBJECTS else spelled[0]
        elif words[0].pos_ == "DET" and words[0].i == 0:
            spelled[0] = spelled[0].lower()
        return "".join(spelled).translate(dict.fromkeys(map(ord, '"“”'))).strip() or None


def _kept(head: Any) -> Iterator[Any]:
    """The words of the head's subtree, without subordinate clauses, loose appositions and brackets."""
    waiting = [head]
    while waiting:
        yield (word := waiting.pop())
        for child in word.children:
            is_close = child.dep_ == "appos" and child.left_edge.i == word.i + 1  # "the poet Keats"
            waiting += [child] if (is_close or child.dep_ not in _APART) and child.text not in "()[]|" else []


def _children(word: Any, *relations: str) -> list[Any]:
    return [child for child in word.children if child.dep_ in relations]


def _is_asserted(verb: Any) -> bool:
    """Whether the verb's clause is stated as fact: not a condition, an alternative, or reported speech."""
    while verb.dep_ == "conj":
        if any(word.lower_ in ("or", "nor") for word in _children(verb.head, "cc")):
            return False
        verb = verb.head
    clauses = (verb, *_children(verb, "advcl"))
    marks = {word.lower_ for clause in clauses for word in _children(clause, "mark", "advmod")}
    if marks & {"if", "unless", "whether"} or verb.pos_ not in ("VERB", "AUX"):
        return False
    if verb.dep_ == "advcl":
        return any(word.lower_ in _FACTUAL for word in _children(verb, "mark", "advmod"))
    return verb.dep_ in ("ROOT", "relcl")


def _verb_group(verb: Any) -> str:
    """The verb with its auxiliaries, particles, negation and hedges.

    A conjoined verb inherits auxiliaries: in "was born and raised", the second verb gives "was raised".
    """
    own = _children(verb, "aux", "auxpass", "neg", "prt")
    if verb.dep_ == "conj" and verb.tag_ in ("VB", "VBN", "VBG") and not _children(verb, "aux", "auxpass", *_SUBJECTS):
        is_active = bool(_children(verb, "dobj"))
        own += _children(verb.head, "aux", "neg", *(() if is_active else ("auxpass",)))
    hedges = [word for child in _children(verb, "advmod") if child.lower_ in _HEDGES for word in child.subtree]
    spelled = "".join(f" {word.text}" for word in sorted([verb, *own, *hedges], key=lambda word: word.i))
    return spelled.replace(" n't", "n't").replace(" n’t", "n't").strip()
