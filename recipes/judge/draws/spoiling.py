"""Make a true claim false by changing the record, and leave the text alone."""

import re
from random import Random
from typing import Any, NamedTuple

from recipes.judge.draws.labels import Draw, Label, Piece
from recipes.judge.draws.literals import PROSE_LENGTH, Literal, is_number, is_spelled_out, literal_of
from recipes.judge.draws.substitutes import Substitutes, field_of
from recipes.judge.marked import NO_EDIT
from recipes.judge.record import Record, is_unknown, path_of, shown, steps_of
from sayback.checking.judge.linearise import OMITTED

_HEDGE = re.compile("about|around|nearly|almost|over|under|roughly")  # with one, a claim may survive a small change
_CONTAINER = "..."  # stands for the value of a whole list or object


class _Change(NamedTuple):
    values: dict[str, object]  # by path
    label: Label  # of the claims that it makes false


def spoil_fact(draw: Draw, substitutes: Substitutes, rng: Random, *, is_marked: bool) -> None:
    """Delete, null, swap or change the main fact of one true claim. Nothing happens if the result would be in doubt."""
    facts = draw.record.facts()
    claims = [
        piece
        for piece in draw.pieces
        if piece.label == Label.OK and piece.paths and not is_unknown(facts.get(piece.paths[0]))
    ]
    if not claims:
        return
    claim = rng.choice(claims)
    change = _draw_change(draw.record, facts, claim, substitutes, rng, is_marked)
    if not change and claim.edit not in (NO_EDIT, None):
        change = _Change({claim.paths[0]: claim.edit}, Label.WRONG)
    if not change:
        return
    for path, value in change.values.items():
        draw.record.put(path, value)
        for index in _relabel(draw.pieces, claim, path, facts[path], change.label):
            if value is OMITTED:
                draw.pieces[index].paths = ()
            if not is_marked:
                _doubt_neighbours(draw.pieces, index)


def _draw_change(
    record: Record, facts: dict[str, Any], claim: Piece, substitutes: Substitutes, rng: Random, is_marked: bool
) -> _Change | None:
    path = claim.paths[0]
    literal = literal_of(facts[path])
    is_unique = not literal or len(literal.spans(record.line().text)) == 1  # no other fact would support the claim
    roll = rng.random()
    if roll < 0.35:
        is_small_number = literal is not None and literal.is_number and len(literal.value) < 3
        is_safe = _needs_fact(claim, facts[path]) and (is_unique or is_small_number)
        return _draw_removal(record, path, rng) if is_safe else None
    if not literal or not literal.is_in(claim.words):
        return None
    if roll < 0.55:
        return _draw_swap(record, facts, claim, literal, rng) if is_unique or literal.is_number else None
    if not is_unique or (claim.edit is not NO_EDIT and roll >= 0.7):
        return None
    new = substitutes.draw_altered(literal.value, rng, any_digits=True) if is_marked or rng.random() < 0.5 else None
    if not new and not is_marked:
        new = substitutes.draw_seen(field_of(record, path), literal.value, rng)
    if not new or literal.is_substring_of(new) or Literal(new).is_substring_of(literal.value):
        return None
    return None if _HEDGE.search(claim.words) else _Change({path: new}, Label.WRONG)


def _needs_fact(claim: Piece, value: object) -> bool:
    """True if the claim surely depends on its main fact: it has an edit, copies the value, or retells only it."""
    is_retold_prose = len(str(value)) > PROSE_LENGTH and len(claim.paths) == 1
    return claim.edit is not NO_EDIT or is_spelled_out(value, claim.words) or is_retold_prose


def _list_of(path: str) -> str | None:
    """The path of the list that a fact is an item of."""
    parent, _, last_step = path.rpartition("/")
    return parent if last_step.isdigit() else None


def _draw_removal(record: Record, path: str, rng: Random) -> _Change:
    if record.is_triples:
        return _Change({path: OMITTED}, Label.UNSUPPORTED)
    if _list_of(path) is not None:  # a list without the item may be read as denying it
        return _Change({path: OMITTED}, Label.FAULT)
    return _Change({path: OMITTED if rng.random() < 0.65 else None}, Label.UNSUPPORTED)


def _draw_swap(record: Record, facts: dict[str, Any], claim: Piece, literal: Literal, rng: Random) -> _Change | None:
    """Swap the value with a like one, so that the record still has it, but in another role."""
    path = claim.paths[0]
    partners = [
        other_path
        for other_path, value in facts.items()
        if other_path not in claim.paths
        and (other := literal_of(value))
        and not other.is_substring_of(claim.words)
        and not literal.is_substring_of(other.value)
        and _are_swappable(record, path, literal.value, other_path, other.value)
    ]
    if not partners:
        return None
    partner = rng.choice(partners)
    return _Change({path: facts[partner], partner: literal.value}, Label.FAULT if record.is_triples else Label.WRONG)


def _are_swappable(record: Record, path: str, value: str, other_path: str, other_value: str) -> bool:
    """True if two values look alike, and swapping them changes what the record means."""
    if _list_of(path) == other_path.rpartition("/")[0]:
        return False
    if is_number(value) and is_number(other_value) and float(value) == float(other_value):
        return False
    if field_of(record, path) == field_of(record, other_path):
        return not record.is_triples
    return _shape(value) == _shape(other_value)


def _shape(value: str) -> str:
    """A value with each number as "9" and each name as "A"."""
    return "9" if is_number(value) else re.sub(r"[A-Z][a-z]+( [A-Z][a-z]+)*", "A", re.sub(r"\d+", "9", value))


def _relabel(pieces: list[Piece], claim: Piece, path: str, old_value: object, label: Label) -> list[int]:
    """Label the pieces that a changed fact surely makes false, and return their indexes. Doubt others that touch it."""
    indexes = []
    for index, piece in enumerate(pieces):
        has_old_value = is_spelled_out(old_value, piece.words)
        is_falsified = piece.paths[:1] == (path,) if piece is claim else piece.paths == (path,) and has_old_value
        if is_falsified and piece.label == Label.OK:
            piece.label = label
            indexes.append(index)
        elif piece.cites(path) or (has_old_value and piece.label in (Label.OK, Label.FINE)):
            piece.label = Label.ANY
    return indexes


def _doubt_neighbours(pieces: list[Piece], index: int) -> None:
    """In a plain pair only the values are marked, so the words around a spoiled one may be at fault too."""
    for piece in pieces[max(index - 1, 0) : index + 2]:
        if not piece.claim:
            piece.label = Label.ANY


def strip_record(draw: Draw, rng: Random) -> None:
    """Delete most fields, as when a shop's page says far more than its row. Their claims are unsupported, not wrong."""
    facts = draw.record.facts()
    deleted = [key for key in list(draw.record.tree)[rng.randint(1, 5) :] if rng.random() < 0.8]
    for key in deleted:
        draw.record.put(path_of(key), OMITTED)
    line = draw.record.line().text.lower()
    for piece in draw.pieces:
        if lost := [path for path in piece.paths if steps_of(path)[0] in deleted]:
            lost_value = facts.get(lost[0], _CONTAINER)
            is_sure = len(lost) == len(piece.paths) and not _may_still_hold(piece, lost_value, line)
            piece.label = Label.UNSUPPORTED if is_sure and piece.label != Label.ANY else Label.ANY
            piece.paths = ()


def _may_still_hold(claim: Piece, lost_value: object, line: str) -> bool:
    """True if what is left of the record, as a line in lower case, might support a claim that lost its fact."""
    if claim.words.lower() in line or is_unknown(lost_value):
        return True
    if (literal := literal_of(lost_value)) and len(literal.value) > 2:
        return literal.is_substring_of(line)
    return claim.edit is NO_EDIT and len(str(lost_value)) < PROSE_LENGTH


def spoil_unplaced_flag(draw: Draw, path: str, rng: Random) -> None:
    """If the fact is a flag, flip or delete it. The text is known to state it, but not in which words."""
    is_flipped = rng.random() < 0.6
    if opposite := {"yes": "no", "no": "yes"}.get(shown(draw.record.facts()[path])):
        draw.record.put(path, opposite if is_flipped else OMITTED)
        draw.has_unplaced_fault = True
        for piece in draw.pieces:
            if not piece.claim:
                piece.label = Label.ANY
