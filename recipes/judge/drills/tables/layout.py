"""Write a table as a record: as flat fields, an array of objects, or an object with a key for each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from recipes.judge.drills.tables.columns import NumberColumn
from recipes.judge.drills.tables.english import plural
from recipes.judge.drills.tables.names import invent_name
from recipes.judge.drills.tables.statements import Cells
from recipes.judge.drills.tables.table import Table
from recipes.judge.drills.tables.words import pick

_HEADS_NAMED_FOR_TOWNS = ("county", "district", "station", "park", "school", "league")


@dataclass
class Layout:
    """A table's record, and where each cell is in it."""

    table: Table
    record: dict[str, object]
    title_key: str
    rows_key: str  # empty if the only row's fields are the record's own
    name_key: str  # empty if no field names a row
    is_keyed: bool  # a row's name is its key
    is_bare: bool  # a row is one number

    def paths(self, cells: Cells) -> list[str]:
        """The paths of the cells, then of their rows' names, then of the currency."""
        style = self.table.key_style
        paths = [self._path(row, style(column.key)) for row in cells.rows for column in cells.columns]
        paths = paths or [self.rows_key]
        if cells.item is not None:
            paths[0] += f"/{cells.item}"
        if self.name_key:
            paths += [self._path(row, self.name_key) for row in cells.rows]
        if cells.quoted and any(isinstance(column, NumberColumn) and column.is_money for column in cells.columns):
            paths.append(style("currency"))
        return paths

    def _path(self, row: int, key: str) -> str:
        if not self.rows_key:
            return key
        row_path = f"{self.rows_key}/{self.table.names[row] if self.is_keyed else row}"
        return row_path if self.is_bare else f"{row_path}/{key}"


def lay_out(table: Table, rng: Random) -> Layout:
    """Draw a layout. One that has room for only one number a row removes the other columns from the table."""
    style, noun = table.key_style, table.schema["row"]
    is_keyed = table.size > 1 and not table.is_matches and rng.random() < 0.22
    is_bare = is_keyed and not table.pairing and rng.random() < 0.35
    if is_bare:
        table.numbers, table.groups, table.state, table.lists = table.numbers[:1], [], None, None

    name_key = ""
    fields: dict[str, Sequence[object]] = {style(team.key): team.values for team in table.teams}
    if not is_keyed and not table.is_matches:
        usual_keys = f"{noun}; name" if table.size > 1 and not table.is_series else noun
        name_key = style(pick(table.schema.get("id") or usual_keys, rng))
        fields[name_key] = table.names
    fields |= _draw_fields(table, rng)
    rows = [{key: cells[row] for key, cells in fields.items()} for row in table.rows]

    record = _draw_header(table, rng)
    rows_key = ""
    if table.size == 1:
        record |= rows[0]
    elif is_bare:
        key = table.numbers[0].key
        rows_key = style(f"{key} by {noun}")
        record[rows_key] = dict(zip(table.names, fields[style(key)], strict=True))
    else:
        vague_keys = ["results", "data"] if name_key == style(noun) else []
        rows_key = style(rng.choice([plural(noun)] * 4 + vague_keys))
        record[rows_key] = dict(zip(table.names, rows, strict=True)) if is_keyed else rows
    return Layout(table, record, style(table.schema["head"]), rows_key, name_key, is_keyed, is_bare)


def _draw_fields(table: Table, rng: Random) -> dict[str, Sequence[object]]:
    """The cells of each column by its key, with some columns that no claim is about."""
    fields: dict[str, Sequence[object]] = {}
    for column in table.paired + table.numbers:
        with_sign = column.is_money and rng.random() < 0.15
        fields[column.key] = [column.amount(value) if with_sign else column.number(value) for value in column.values]
    for labels in (table.state, table.lists):
        if labels:
            fields[labels.key] = labels.values
    if rng.random() < 0.3:
        identifiers = rng.sample(range(1001, 9999), table.size)
        fields[pick("id; ref; record id", rng)] = identifiers
    if rng.random() < 0.2 and not table.is_series:
        surnames = [invent_name("surname", rng) for _ in table.rows]
        fields[pick("updated by; entered by; checked by", rng)] = surnames
    if "ranked" in table.schema and rng.random() < 0.3:
        fields[pick("position; rank; pos", rng)] = [table.ranking().index(row) + 1 for row in table.rows]
    keys = rng.sample(list(fields), len(fields)) if rng.random() < 0.4 else list(fields)
    return {table.key_style(key): fields[key] for key in keys}


def _draw_header(table: Table, rng: Random) -> dict[str, object]:
    head = table.schema["head"]
    header = {head: invent_name("town" if head in _HEADS_NAMED_FOR_TOWNS else "brand", rng)}
    if any(column.is_money for column in table.paired + table.numbers):
        header["currency"] = table.currency_code
    if rng.random() < 0.4:
        year, month = rng.randint(2021, 2026), 12 if table.is_series else rng.randint(1, 12)
        date = f"{year}-{month:02}-{rng.randint(1, 28):02}"
        header[pick("as of; updated; report date", rng)] = date
    if "ranked" in table.schema or table.is_matches:
        header["result status"] = "final"
    return {table.key_style(key): value for key, value in header.items()}
