"""Draw a table from one of the schemas in words.toml."""

from collections.abc import Callable
from random import Random

from recipes.judge.drills.tables.columns import LabelColumn, ListColumn, NumberColumn, sign_of
from recipes.judge.drills.tables.english import plural
from recipes.judge.drills.tables.names import draw_key_style, invent_names, snake_case, upper_snake_case
from recipes.judge.drills.tables.table import Group, Table
from recipes.judge.drills.tables.words import Spec, choices, direction_words, pick, section

_CURRENCIES = [("USD", "$"), ("USD", "$"), ("EUR", "€"), ("GBP", "£")]
_FLAG_VALUES: list[tuple[str | int, str | int]] = [*[(True, False)] * 5, ("yes", "no"), ("Y", "N"), (1, 0)]
_STATUS_STYLES: list[Callable[[str], str]] = [str, str.capitalize, snake_case, upper_snake_case]


def draw_table(rng: Random) -> Table:
    schema = rng.choice(list(section("schemas").values()))
    key_style = draw_key_style(rng)
    currency_code, currency_sign = rng.choice(_CURRENCIES)
    table = Table(schema, _draw_size(schema, rng), key_style, currency_code, currency_sign)
    if table.is_matches:
        _draw_matches(table, rng)
    else:
        _draw_names(table, rng)
        _draw_columns(table, rng)
    table.spells_counts = rng.random() < 0.85
    return table


def _draw_size(schema: Spec, rng: Random) -> int:
    if ("pair" in schema or "match" in schema) and rng.random() < 0.45:
        return 1
    return rng.randint(8, 12) if rng.random() < 0.06 else rng.choice((2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7))


def _draw_names(table: Table, rng: Random) -> None:
    pool, subject = table.schema["names"], pick(table.schema.get("say", "#"), rng)
    if table.is_series:
        periods = choices(section("periods")[pool])
        table.size = min(table.size, len(periods))
        start = rng.randint(0, len(periods) - table.size)
        table.names = periods[start : start + table.size]
        spare_names = [period for period in periods if period not in table.names]
    else:
        names = invent_names(pool, table.size + 1, rng)
        spare_names, table.names = names[:1], names[1:]
    table.subjects = [subject.replace("#", name) for name in table.names]
    if spare_names and table.size > 1:
        table.absent_subject = subject.replace("#", rng.choice(spare_names))


def _column(table: Table, spec: Spec, key: str, rng: Random, values: list[int] | None = None) -> NumberColumn:
    """A column with the given values, or else with random ones."""
    preposition = "for" if table.is_series or table.schema["names"] == "place" else "of"
    column = NumberColumn(spec, key, table.currency_sign, preposition, rng)
    column.values = values or column.draw_values(table.size)
    return column


def _draw_columns(table: Table, rng: Random) -> None:
    schema = table.schema
    _draw_numbers(table, rng)
    if "parts" in schema:
        _draw_part_and_whole(table, section("parts")[schema["parts"]], rng)
    elif table.pairing:
        table.measure = table.numbers.pop(0)
        keys = pick(section("keys")[table.pairing], rng).replace("#", table.measure.key).split("/")
        draw_pair = _draw_range if table.pairing == "range" else _draw_before_and_after
        draw_pair(table, table.measure, keys, rng)
    if "state" in schema and rng.random() < 0.75:
        _draw_state(table, section("states")[schema["state"]], rng)
    if "list" in schema and table.size < 7 and rng.random() < 0.5:
        spec = section("lists")[schema["list"]]
        key = pick(spec["keys"], rng)
        cells = [rng.sample(choices(spec["items"]), rng.randint(1, 3)) for _ in table.rows]
        table.lists = ListColumn(key, cells, choices(spec["says"]))


def _draw_numbers(table: Table, rng: Random) -> None:
    specs = section("numbers")
    key_variant = rng.randrange(6) % 3  # the same for all columns: plain, longer or abbreviated
    for name in table.schema.get("numbers", "").split():
        spec = specs.get(specs[name].get("like", ""), {}) | specs[name]
        keys = choices(spec["keys"])
        table.numbers.append(_column(table, spec, keys[min(key_variant, len(keys) - 1)], rng))
    if len(table.numbers) > 1 and rng.random() < 0.5:
        table.absent_column = table.numbers.pop(rng.randrange(1, len(table.numbers)))
    if table.is_series and rng.random() < 0.7:
        for column in table.numbers:
            for row in table.rows[1:]:
                column.values[row] = column.draw_next(column.values[row - 1])


def _draw_state(table: Table, spec: Spec, rng: Random) -> None:
    """A flag or a status. Most rows have the same one, so that "all" and "all but one" are often true."""
    states, size = [state for state in spec if state != "keys"], table.size
    usual = rng.choice(states)
    usual_count = rng.choice((size, size - 1, size - 1, rng.randint(1, size), (size + 1) // 2))
    cells = [usual] * usual_count + rng.choices([state for state in states if state != usual], k=size - usual_count)
    rng.shuffle(cells)
    stored: dict[str, str | int]
    if "yes" in spec:
        stored = dict(zip(("yes", "no"), rng.choice(_FLAG_VALUES), strict=True))
    else:
        style = rng.choice(_STATUS_STYLES)
        stored = {state: style(state) for state in states}
    table.state = LabelColumn(pick(spec["keys"], rng), [stored[cell] for cell in cells])
    for state in states:
        rows = {row for row in table.rows if cells[row] == state}
        table.groups.append(Group(spec[state], choices(spec[state]), rows, [table.state]))


def _add_outcome(table: Table, predicates: str, rows: set[int]) -> None:
    """Add a group that the paired columns decide, such as the rows that are within their range."""
    table.groups.append(Group(predicates, choices(predicates), rows, table.paired))


def _draw_part_and_whole(table: Table, spec: Spec, rng: Random) -> None:
    """What is used and its quota, or a sale price and the regular one."""
    is_quota = table.pairing == "quota"

    def draw_part(whole: int) -> int:
        if is_quota and rng.random() < 0.35:
            return whole
        return whole - rng.randint(1, min(12, whole - 1 if is_quota else whole // 2))

    wholes = _column(table, spec | {"noun": ""}, "", rng).values
    parts = [draw_part(whole) for whole in wholes]
    keys, nouns, predicates = pick(spec["keys"], rng).split("/"), spec["nouns"].split("/"), spec["says"].split("/")
    for key, noun, says, values in zip(keys, nouns, predicates, (parts, wholes), strict=True):
        column_spec = spec | {"noun": noun, "says": says, "mass": noun.endswith("use")}
        table.paired.append(_column(table, column_spec, key, rng, values))
    if is_quota:
        full_rows = {row for row in table.rows if parts[row] == wholes[row]}
        _add_outcome(table, spec["full"], full_rows)
        _add_outcome(table, spec["open"], set(table.rows) - full_rows)


def _renamed(measure: NumberColumn, noun: str) -> Spec:
    """The spec of a column in the measure's unit that goes by another noun, such as "previous price"."""
    verb = "had" if measure.slots["is"] == "was" or noun.startswith("previous") else "has"
    spec = {name: entry for name, entry in measure.spec.items() if name not in ("high", "low", "verbs", "mass")}
    return spec | {"noun": noun, "says": f"{verb} a/an {noun} of {{q}}"}


def _draw_range(table: Table, measure: NumberColumn, keys: list[str], rng: Random) -> None:
    """A lower limit, an upper limit, and a reading that is between them half of the time."""
    noun, nudge = measure.spec["noun"], measure.draw_nudge

    def draw_reading(low: int, high: int) -> int:
        outside = [max(1, low - nudge()), high + nudge()]
        return rng.choice(outside + [rng.randint(low + 1, high - 1) for _ in outside])

    lows = [max(2, value - nudge()) for value in measure.values]
    highs = [low + 1 + nudge() + nudge() for low in lows]
    measure.values = list(map(draw_reading, lows, highs))
    table.paired = [
        _column(table, _renamed(measure, f"lower {noun} limit"), keys[0], rng, lows),
        _column(table, _renamed(measure, f"upper {noun} limit"), keys[1], rng, highs),
        measure,
    ]
    inside = {row for row in table.rows if lows[row] < measure.values[row] < highs[row]}
    _add_outcome(table, "is within range; is inside the limits", inside)
    _add_outcome(table, "is out of range; is outside the limits", set(table.rows) - inside)


def _draw_before_and_after(table: Table, measure: NumberColumn, keys: list[str], rng: Random) -> None:
    """A previous value and the current one, or a target or a budget and the actual value."""
    noun, is_change = measure.spec["noun"], table.pairing == "change"
    before = measure.values
    after = [measure.draw_next(value, unchanged=0.2 if is_change else 0.1) for value in before]
    before_spec = _renamed(measure, f"previous {noun}" if is_change else table.pairing)
    after_spec = _renamed(measure, f"current {noun}") if is_change else measure.spec
    table.paired = [_column(table, before_spec, keys[0], rng, before), _column(table, after_spec, keys[1], rng, after)]
    for sign in (1, -1):
        if is_change:
            predicates = [f"saw {rise} in {noun}" for rise in direction_words(sign)["rise"]]
        else:
            predicates = [f"{verb} the {table.pairing}" for verb in direction_words(sign)[table.pairing]]
        rows = {row for row in table.rows if sign_of(after[row] - before[row]) == sign}
        _add_outcome(table, ";".join(predicates), rows)


def _draw_matches(table: Table, rng: Random) -> None:
    schema = table.schema
    table.size = min(table.size, 6)
    teams = invent_names(schema["names"], 2 * table.size, rng)
    keys = pick(section("keys")["match"], rng).replace("#", plural(schema["match"])).split("/")
    table.teams = [LabelColumn(keys[0], list(teams[::2])), LabelColumn(keys[1], list(teams[1::2]))]
    lowest, highest, _ = schema["range"]
    scores = [rng.sample(range(lowest, highest + 1), 2) for _ in table.rows]
    home_scores = [home for home, _ in scores]
    away_scores = [home if schema.get("draws") and rng.random() < 0.25 else away for home, away in scores]
    spec = {"noun": "score", "counts": schema["match"], "verbs": "scored", "range": schema["range"]}
    table.paired = [_column(table, spec, keys[2], rng, home_scores), _column(table, spec, keys[3], rng, away_scores)]
