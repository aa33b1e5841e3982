"""A user's Jinja template as a writer. It runs in the sandbox, and a record's values are only ever data to it."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from jinja2 import StrictUndefined, TemplateSyntaxError, UndefinedError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from sayback.errors import SaybackError
from sayback.records import Fact, Record
from sayback.records.statements import Statements, flag_meaning
from sayback.text import english
from sayback.writing.loop import Attempt

TEMPLATE = "template"

_log = logging.getLogger(__name__)


class _Lacking(StrictUndefined):
    """A field that the record lacks. A template may test for it, but printing it is an error."""

    def __bool__(self) -> bool:  # type: ignore[override]
        return False

    def __eq__(self, other: object) -> bool:  # type: ignore[override]
        return False

    def __ne__(self, other: object) -> bool:  # type: ignore[override]
        return True


class Value(str):
    """A field's values, which print as "red, green and blue". In a condition, a flag that is off is false."""

    items: list[str]
    is_on: bool

    def __new__(cls, field: str, items: list[str], statements: Statements) -> "Value":
        value = super().__new__(cls, statements.listed(items))
        value.items, value.is_on = items, flag_meaning(Fact(field, ", ".join(items))) is not False
        return value

    def __bool__(self) -> bool:
        return self.is_on


class TemplateWriter:
    name, tries = TEMPLATE, 1

    def __init__(self, file: Path, statements: Statements) -> None:
        self._file, self._statements, self._predicted = file, statements, set[str]()
        environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True, undefined=_Lacking)
        environment.filters["a"] = lambda noun: f"{english.article(str(noun))} {noun}"
        try:
            self._template = environment.from_string(file.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeDecodeError) as error:
            raise SaybackError(f"the template cannot be read ({error})", "Give a file in UTF-8.", file) from None
        except TemplateSyntaxError as error:
            raise SaybackError(f"the template is faulty ({error.message})", "Mend it.", file, error.lineno) from None

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        return list(map(self._texts, records))

    def _texts(self, record: Record) -> list[str]:
        values = {field: Value(field, own, self._statements) for field, own in record.by_field().items()}
        variables = {spelling: value for field, value in values.items() for spelling in _spellings(field)}
        try:
            text = self._template.render(variables | {"record": values})
        except UndefinedError as error:
            if str(error) not in self._predicted:
                self._predicted.add(str(error))
                _log.warning("%s: the template gives no text for a record in which %s", self._file, error)
            return []
        except Exception as error:  # a template can raise anything
            raise SaybackError(f"the template fails ({error})", "Mend it.", self._file) from None
        return [re.sub(r" (?=[.,;](?: |$))", "", " ".join(text.split()))]


def _spellings(field: str) -> tuple[str, str]:
    """The variable names under which a template can refer to a field.

    >>> _spellings("Weight (kg)")
    ('Weight_kg', 'weight_kg')
    """
    name = re.sub(r"\W+", "_", field).strip("_")
    return name, name.lower()
