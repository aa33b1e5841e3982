"""Clauses about flags: what a place or a product has, what it lacks, and what its record leaves unknown.

A frame is a clause with lists of flags in it, as in "~ offers <yes and>, but not <no or>". Each list gives the state
of its flags and the conjunction that joins them.
"""

import re
from dataclasses import dataclass, replace
from random import Random

from recipes.judge.drills.values.english import joined
from recipes.judge.drills.values.marks import SUBJECT, Marker, Statement, Style, Truth
from recipes.judge.drills.values.record import DraftRecord
from recipes.judge.drills.values.words import vocabulary

_Stored = tuple[object, object]  # how a record writes yes and no

_STATES = ("yes", "no", "unknown")
_STORED: list[_Stored] = [*[(True, False)] * 6, ("yes", "no"), ("Yes", "No"), (1, 0)]
_PRICE_PHRASINGS = {"": ("{}",), "free": ("free {}", "complimentary {}"), "paid": ("paid {}", "{} for a fee")}
_LIST = re.compile(r"<(?P<state>\w+) (?P<conjunction>\w+)(?P<bare> bare)?>")


@dataclass(frozen=True)
class _Flag:
    wordings: tuple[str, ...]
    can_be_priced: bool  # it makes sense to call it free or paid
    state: str  # yes, no, unknown (a null), or absent from the record
    price: str = ""  # free or paid, if the record says so
    path: str = ""
    edit: object = None  # a value that would give it another state


@dataclass
class _Plan:
    """What one clause tells: lists of flags by their state, in a frame. With no frame, it tells one flag."""

    frame: str | None
    lists: dict[str, list[_Flag]]


def flag_clauses(record: DraftRecord, wanted: int, marker: Marker) -> list[str]:
    """Store flags in the record, and write up to `wanted` clauses about them."""
    rng, domain = marker.rng, record.domain
    stored = rng.choice(_STORED)
    has_prices = rng.random() < 0.55
    prefix = "has " if rng.random() < 0.15 else ""
    group = rng.choice(vocabulary()["flags"]["groups"] + ["amenities"] * 3 * ("place" in domain))
    nested_share = rng.choice((0, 0, 0.6, 1, 1))
    verbs = rng.sample(domain["verbs"], rng.choice((0, 0, 1, 2)))
    states = ["yes", "no", *rng.choices(_STATES, (38, 32, 30), k=rng.randint(4, 14) - len(verbs) - 2)]
    rng.shuffle(states)

    flags, absent = [], []
    for index, entry in enumerate(rng.sample(domain["flags"], len(domain["flags"]))):
        key, _, wordings = entry.removeprefix("$").partition(": ")
        flag = _Flag(tuple((wordings or key).split(", ")), entry.startswith("$"), "absent")
        if index >= len(states):
            absent.append(flag)
            continue
        state = states[index]
        price = rng.choice(("free", "paid")) if flag.can_be_priced and has_prices else ""
        yes, no = (price, "no") if price else stored
        value, edit = {"yes": (yes, no), "no": (no, yes), "unknown": (None, yes)}[state]
        parents = [group] if rng.random() < nested_share else []
        path = record.put(*parents, key if price else prefix + key, value=value)
        flags.append(replace(flag, state=state, price=price if state == "yes" else "", path=path, edit=edit))

    # All that the text tells is settled first, so that the false alternatives can be about the other flags.
    plans, untold = _draw_plans(flags, max(1, wanted - bool(verbs)), rng)
    clauses = [_write_plan(plan, flags, untold, absent, marker) for plan in plans]
    return clauses + _verb_clauses(record, verbs, stored, len(clauses) < wanted, marker)


def _truth_of_flag(state: str, told_state: str, price: str = "", told_price: str = "") -> Truth:
    if state in ("unknown", "absent"):
        return Truth.TRUE if told_state == "unknown" else Truth.UNSUPPORTED
    if state != told_state:
        return Truth.WRONG
    if told_price in ("", price):
        return Truth.TRUE
    return Truth.WRONG if price else Truth.UNSUPPORTED


def _statements(flag: _Flag, told_state: str, phrasings: list[str]) -> list[Statement]:
    """The flag told as being in a state: plainly and, where that makes sense, as free and as paid."""

    def says(told_price: str) -> Statement:
        def slots(style: Style) -> dict[str, str]:
            wording = style.choose("flag", flag.wordings)
            words = style.choose("price", _PRICE_PHRASINGS[told_price]).format(wording)
            return {"it": words, "bare": re.sub(r"^an? ", "", words)}

        label = _truth_of_flag(flag.state, told_state, flag.price, told_price)
        is_whole_clause = len(phrasings) > 1
        return Statement(label, ((told_state, told_price, is_whole_clause),), phrasings, slots)

    return [says(price) for price in (_PRICE_PHRASINGS if flag.can_be_priced and told_state == "yes" else [""])]


def _draw_plans(flags: list[_Flag], count: int, rng: Random) -> tuple[list[_Plan], list[_Flag]]:
    """Up to `count` plans, and the flags that none of them tells."""
    untold = rng.sample(flags, len(flags))
    plans: list[_Plan] = []
    for _ in range(count):
        listed_states = {state for plan in plans for state in plan.lists}
        plan = _draw_framed_plan(untold, listed_states, len(flags) // 3, rng) or _Plan(None, {"one": untold[:1]})
        if all(plan.lists.values()):
            plans.append(plan)
            untold = [flag for flag in untold if not any(flag in told for told in plan.lists.values())]
    return plans, untold


def _draw_framed_plan(untold: list[_Flag], listed_states: set[str], spare_count: int, rng: Random) -> _Plan | None:
    """A plan that lists no state a second time, and leaves at least `spare_count` flags untold."""
    if rng.random() >= 0.8:
        return None
    for frame in rng.sample(vocabulary()["flags"]["frames"], 12):
        lists = {}
        for state, conjunction, _ in _LIST.findall(frame):
            least, most = (2, 2) if conjunction == "nor" else (1, rng.choice((1, 2, 2, 3, 3, 4)))
            listed = [flag for flag in untold if flag.state == state][:most]
            lists[state] = listed if len(listed) >= least and state not in listed_states else []
        if all(lists.values()) and len(untold) - sum(map(len, lists.values())) >= spare_count:
            return _Plan(frame, lists)
    return None


def _write_plan(plan: _Plan, flags: list[_Flag], untold: list[_Flag], absent: list[_Flag], marker: Marker) -> str:
    """The plan as a clause. In a frame, each flag is a mark whose false alternatives are untold or absent flags."""
    rng, phrasings = marker.rng, vocabulary()["flags"]
    if plan.frame is None:
        [flag] = plan.lists["one"]
        statements = [statement for state in _STATES for statement in _statements(flag, state, phrasings[state])]
        return marker.clause([flag.path], statements, flag.edit)
    spare, serial_comma = rng.sample(untold, len(untold)), rng.random() < 0.5

    def take_false_flags(state: str) -> list[_Flag]:
        taken = [flag for flag in spare if flag.state != state][: 1 if len(spare) < 4 else 2]
        for flag in taken:
            spare.remove(flag)
        if state == "unknown":
            return taken or [rng.choice([flag for flag in flags if flag.state != "unknown"])]
        if not taken or rng.random() < 0.3:
            taken.append(absent.pop() if len(absent) > 1 else absent[0])
        return taken

    def write_list(match: re.Match[str]) -> str:
        state, phrasing = match["state"], "{bare}" if match["bare"] else "{it}"
        marks = []
        for flag in plan.lists[state]:
            candidates = [flag, *take_false_flags(state)]
            statements = [statement for told in candidates for statement in _statements(told, state, [phrasing])]
            marks.append(marker.mark([flag.path], statements, flag.edit))
        return joined(marks, match["conjunction"], serial_comma)

    return _LIST.sub(write_list, plan.frame)


def _verb_clauses(
    record: DraftRecord, verbs: list[list[str]], stored: _Stored, is_wanted: bool, marker: Marker
) -> list[str]:
    """Store flags that have verbs of their own, such as "takes reservations". Tell the first known one, if wanted."""
    yes, no = stored
    known: list[tuple[str, list[Statement], object]] = []
    unsupported: list[Statement] = []
    for key, *predicates in verbs:
        state = marker.rng.choice(_STATES)
        path = record.put(key, value={"yes": yes, "no": no}.get(state))
        statements = [
            Statement(_truth_of_flag(state, told), ((key, told),), [f"{SUBJECT} {predicate}"], lambda _: {})
            for told, predicate in zip(("yes", "no"), predicates, strict=True)
        ]
        if state == "unknown":
            unsupported += statements
        else:
            known.append((path, statements, no if state == "yes" else yes))
    if not known or not is_wanted:
        return []
    path, statements, edit = known[0]
    return [marker.clause([path], statements + unsupported, edit, needs_subject=True)]
