"""Change values in the record and the text alike, so that no example can be learned by heart."""

from random import Random

from recipes.judge.draws.labels import Draw, Piece, citing
from recipes.judge.draws.literals import Literal, literal_of
from recipes.judge.draws.substitutes import Substitutes
from recipes.judge.marked import NO_EDIT
from recipes.judge.record import Record


def resample(draw: Draw, substitutes: Substitutes, rng: Random) -> None:
    """Try to change half of the facts that claims rest on. No label changes."""
    facts, line = draw.record.facts(), draw.record.line().text
    paths = sorted({piece.paths[0] for piece in draw.pieces if piece.paths} & facts.keys())
    for path in rng.sample(paths, (len(paths) + rng.randint(0, 1)) // 2):
        literal, claims = literal_of(facts[path]), citing(draw.pieces, path)
        if not literal or len(literal.spans(line)) != 1 or not _can_change(draw.record, path, literal, claims):
            continue
        new = substitutes.draw_altered(literal.value, rng, any_digits=False)
        if new is None or new == "1":  # the noun after it would have to be singular
            continue
        draw.record.put(path, new)
        for piece in claims if literal.is_number else draw.pieces:  # a name is the same name wherever it stands
            piece.words = literal.replaced(piece.words, new)
        for piece in claims:
            piece.edit = NO_EDIT


def _can_change(record: Record, path: str, literal: Literal, claims: list[Piece]) -> bool:
    """True if replacing the value's words keeps each claim as true or as false as it is."""
    is_subject = record.is_triples and any(literal.value == subject for subject, _, _ in record.tree)
    may_be_computed_with = literal.is_number and any(claim.paths != (path,) for claim in claims)
    if literal.value in ("0", "1") or is_subject or may_be_computed_with:
        return False
    return all(literal.is_in(claim.words) for claim in claims)
