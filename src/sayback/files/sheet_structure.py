"""What openpyxl's streaming reader leaves out of a worksheet: merged cells, hidden rows and columns, and formulas."""

from dataclasses import dataclass, field
from typing import IO, Any
from xml.parsers import expat

from openpyxl.utils.cell import range_boundaries

_YES = "1", "true"
_MOST_COLUMNS = 16_384  # Excel's own limit


@dataclass
class Structure:
    """A worksheet's structure, read from its XML. Rows count from 1, and columns from 0."""

    merges: dict[int, list[tuple[int, int]]] = field(default_factory=dict)  # by first row: the column and the last row
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    has_formulas: bool = False

    @classmethod
    def read(cls, sheet: Any) -> "Structure":
        """Scan the XML of an openpyxl worksheet that was opened read-only."""
        found, line = cls(), 0

        def note(tag: str, attributes: dict[str, str]) -> None:
            nonlocal line
            tag = tag.rpartition(":")[2]
            if tag == "row":
                line = int(attributes.get("r", line + 1))
                if _is_hidden(attributes, "ht"):
                    found.hidden_rows.add(line)
            elif tag == "f":
                found.has_formulas = True
            elif tag == "col" and _is_hidden(attributes, "width"):
                found.hidden_columns.update(
                    range(int(attributes["min"]) - 1, min(int(attributes["max"]), _MOST_COLUMNS))
                )
            elif tag == "mergeCell":
                column, top, _, bottom = range_boundaries(attributes["ref"])
                found.merges.setdefault(top, []).append((column - 1, bottom))

        with sheet._get_source() as source:
            _parse(source, note)
        return found


def is_uncalculated(book: Any) -> bool:
    """Whether the workbook asks for all formulas to be recalculated on loading.

    This reads the XML itself, since openpyxl reports True when the attribute is absent.
    """
    asked = []
    name = next((name for name in book._archive.namelist() if name.endswith("workbook.xml")), "xl/workbook.xml")
    with book._archive.open(name) as source:
        _parse(source, lambda _, attributes: asked.append(attributes.get("fullCalcOnLoad") in _YES))
    return any(asked)


def _is_hidden(attributes: dict[str, str], size: str) -> bool:
    return attributes.get("hidden") in _YES or float(attributes.get(size, 1)) == 0


def _parse(source: IO[bytes], note: Any) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    parser.ParseFile(source)
