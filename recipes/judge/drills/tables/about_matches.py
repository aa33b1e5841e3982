"""Statements about a match between two teams: who hosted it, who won, and what was scored."""

from random import Random

from recipes.judge.drills.tables.columns import sign_of
from recipes.judge.drills.tables.english import Slots
from recipes.judge.drills.tables.statements import (
    Cells,
    Proposal,
    Statement,
    Telling,
    contrast,
    near_numbers,
    number_tag,
)
from recipes.judge.drills.tables.table import Table

_HOME, _AWAY = 0, 1
_TOPICS = ("winner", "winner", "margin", "margin", "score", "score", "score", "one team", "both teams", "host")


def match(table: Table, rng: Random) -> Proposal | None:
    row, topic = rng.choice(table.rows), rng.choice(_TOPICS)
    proposal: Proposal | None
    if topic == "host":
        true, false = (Statement("hosted", _team_slots(table, row, side)) for side in (_HOME, _AWAY))
        proposal = Proposal([true], [false], Cells([row], table.teams))
    elif topic == "one team":
        proposal = _scored_by_one(table, row, rng)
    elif topic == "both teams":
        proposal = _scored_by_both(table, row)
    else:
        proposal = _result(table, row, topic)
    if proposal:
        first_side, _ = rng.sample((_HOME, _AWAY), 2)
        proposal.unsupported = Statement("untold", _team_slots(table, row, first_side))
    return proposal


def _team_slots(table: Table, row: int, first_side: int) -> Slots:
    first, second = table.teams[first_side], table.teams[1 - first_side]
    return table.slots() | {"a": str(first.values[row]), "b": str(second.values[row])}


def _tell_points(table: Table, row: int, form: str, side: int, points: int) -> Telling:
    slots = _team_slots(table, row, side) | table.paired[side].value_slots(points)
    return Telling(points, Statement(form, slots, number_tag(points)))


def _scored_by_one(table: Table, row: int, rng: Random) -> Proposal | None:
    side = rng.randrange(2)
    scores, opposing_scores = table.paired[side], table.paired[1 - side]
    mistakes = [opposing_scores.values[row], *(scores.values[other] for other in table.draw_other_rows(rng, row))]
    if not scores.values[row]:
        return None
    actual = _tell_points(table, row, "scored", side, scores.values[row])
    imagined = [_tell_points(table, row, "scored", side, mistake) for mistake in mistakes if mistake]
    return contrast(actual, imagined, Cells([row], [scores, table.teams[side], table.teams[1 - side]]))


def _scored_by_both(table: Table, row: int) -> Proposal | None:
    points = sum(scores.values[row] for scores in table.paired)
    if not 1 < points < 20:
        return None
    actual = _tell_points(table, row, "aggregate", _HOME, points)
    imagined = [_tell_points(table, row, "aggregate", _HOME, near) for near in near_numbers(points, least=2)]
    return contrast(actual, imagined, Cells([row], [*table.paired, *table.teams]))


def _result(table: Table, row: int, topic: str) -> Proposal:
    """Propose "A beat B", alone, with the margin or with the score."""
    won_form = {"winner": "beat", "margin": "beat_by", "score": "beat_score"}[topic]
    drawn_form = "drew_score" if topic == "score" else "drew"

    def tell(home: int, away: int) -> Telling:
        slots = _team_slots(table, row, _HOME if home >= away else _AWAY)
        slots |= table.paired[_HOME].difference_slots(abs(home - away))
        slots |= {"x": str(max(home, away)), "y": str(min(home, away))}
        meaning = {"winner": sign_of(home - away), "margin": home - away, "score": (home, away)}[topic]
        return Telling(meaning, Statement(drawn_form if home == away else won_form, slots))

    home, away = (scores.values[row] for scores in table.paired)
    near_scores = [(away, home)] * 3 + [(home + 1, away), (home - 1, away), (home, away + 1), (home, away - 1)]
    near_scores += [(home, home), (away, away)]
    imagined = [tell(x, y) for x, y in near_scores if min(x, y) >= 0 and (x != y or table.schema.get("draws"))]
    return contrast(tell(home, away), imagined, Cells([row], [*table.paired, *table.teams]))
