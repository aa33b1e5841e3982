"""A user's Jinja template as a writer. It runs in the sandbox, and a record's values are only ever data to it.

The template also chooses the facts: a field that it never reads is none. A field that it reads but never prints
is only *tested*: its text may state that field, and no other text does.
"""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import ChainableUndefined, StrictUndefined, Template, TemplateSyntaxError, UndefinedError, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from sayback.errors import SaybackError, excerpt
from sayback.records import ACT, Fact, Record
from sayback.records.named_patterns import flag_meaning
from sayback.records.objects import scalar
from sayback.records.statements import Statements
from sayback.text import english
from sayback.writing.loop import Attempt
from sayback.writing.printed import printed_names

TEMPLATE = "template"

_LOADING = (nodes.Include, nodes.Extends, nodes.Import, nodes.FromImport)
_MARK = "907153"  # stands in for a value, to see if it is printed; digits outlast filters of case and of numbers
_log = logging.getLogger(__name__)


class _Lacking(StrictUndefined):
    """A field that the record lacks. A template may test for it, but printing it is an error."""

    def __bool__(self) -> bool:  # type: ignore[override]
        return False

    def __eq__(self, other: object) -> bool:  # type: ignore[override]
        return False

    def __ne__(self, other: object) -> bool:  # type: ignore[override]
        return True


class _Members(dict[str, Any]):
    """An object within a nested record."""


class _Elements(list[Any]):
    """An array within a nested record. Like a `Value`, it has `items`, and prints as "red, green and blue"."""

    def __init__(self, items: list[Any], statements: Statements) -> None:
        super().__init__(items)
        self.items, self._statements = items, statements

    def __str__(self) -> str:
        return self._statements.listed(list(map(str, self))) if self else ""


class _Environment(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """In `order.items`, a member comes before the dict's own method."""
        return obj[attribute] if isinstance(obj, _Members) and attribute in obj else super().getattr(obj, attribute)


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
        environment = _Environment(undefined=_Lacking)
        environment.filters["a"] = lambda noun: f"{english.article(str(noun))} {noun}"
        try:
            self._template = environment.from_string(source := file.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeDecodeError) as error:
            raise SaybackError(f"the template cannot be read ({error})", "Give a file in UTF-8.", file) from None
        except TemplateSyntaxError as error:
            raise SaybackError(f"the template is faulty ({error.message})", "Mend it.", file, error.lineno) from None
        tree = environment.parse(source)
        if loading := next(tree.find_all(_LOADING), None):
            raise SaybackError("the template fails, as it loads another", "Put it all in one.", file, loading.lineno)
        shadowed = {name.name for name in tree.find_all(nodes.Name)} & environment.globals.keys()  # such as "range"
        self._variables, self._keys = meta.find_undeclared_variables(tree) | shadowed, set(_keys_read(tree))
        printed = printed_names(tree)
        self._printed_variables = self._variables & {node.name for node in printed if isinstance(node, nodes.Name)}
        self._printed_keys = {key for node in printed for key in _keys_read(node)}
        self._lenient = environment.overlay(undefined=ChainableUndefined).from_string(source)

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        return list(map(self._texts, records))

    def unread(self, record: Record) -> list[str]:
        """The fields of the record that the template does not read.

        It reads those that it names, in any branch. Where it loops over `record`, or works out a key, it also reads
        those whose values make a difference to its text.
        """
        unnamed = [
            field
            for field in record.by_field()
            if field not in self._keys and self._variables.isdisjoint(_spellings(field))
        ]
        if None not in self._keys:
            return unnamed
        values = self._values(record)
        text = self._outcome(values)
        return [field for field in unnamed if self._outcome(values | {field: self._other(values[field])}) == text]

    def tested(self, record: Record) -> set[str]:
        """The fields of the record whose values the template never prints, such as one that is only in a condition."""
        unnamed = {
            field
            for field in record.by_field()
            if field not in self._printed_keys and self._printed_variables.isdisjoint(_spellings(field))
        } - {ACT}
        if None not in self._printed_keys:
            return unnamed
        values, mark = self._values(record), Value("", [_MARK], self._statements)
        return {field for field in unnamed if _MARK not in (self._outcome(values | {field: mark}) or "")}

    def misfit(self, fields: Iterable[str]) -> SaybackError:
        """The error for records with these fields, of which the template reads none."""
        names = ", ".join(sorted({*self._variables, *map(str, filter(None, self._keys))} - {"record"}))
        known = ", ".join(_spellings(field)[1] for field in fields)
        cause = "the template reads none of the records' columns" + (f": it asks for {names}" if names else "")
        return SaybackError(cause, f"Use their names: {excerpt(known, 400)}.", self._file)

    def _other(self, value: Value) -> Value:
        """A value that differs from this one both in print and in a condition."""
        other = Value("", [f"0{item}0" for item in value.items], self._statements)
        other.is_on = not value.is_on
        return other

    def _outcome(self, values: Mapping[str, Value]) -> str | None:
        """The text, even if the record lacks a field that the template prints. None if the template fails."""
        try:
            return self._render(self._lenient, values)
        except (UndefinedError, SaybackError):  # `propose` reports these
            return None

    def _texts(self, record: Record) -> list[str]:
        try:
            values = self._values(record) if record.nested is None else self._members(record.nested)
            text = self._render(self._template, values)
        except UndefinedError as error:
            if str(error) not in self._predicted:
                self._predicted.add(str(error))
                _log.warning("%s: the template gives no text for a record in which %s", self._file, error)
            return []
        return [re.sub(r" (?=[.,;](?: |$))", "", " ".join(text.split()))]

    def _values(self, record: Record) -> dict[str, Value]:
        return {field: Value(field, own, self._statements) for field, own in record.by_field().items()}

    def _members(self, tree: Any) -> dict[str, Any]:
        """A nested record's top-level members, without nulls. An array is under the name `items`."""

        def known(node: Any, key: str) -> Any:
            if isinstance(node, dict):
                return _Members({inner: known(part, inner) for inner, part in node.items() if part is not None})
            if isinstance(node, list):
                return _Elements([known(part, key) for part in node if part is not None], self._statements)
            return Value(key, [scalar(node, key)], self._statements)

        return dict(known(tree if isinstance(tree, dict) else {"items": tree}, ""))

    def _render(self, template: Template, values: Mapping[str, object]) -> str:
        variables = {spelling: value for field, value in values.items() for spelling in _spellings(field)}
        try:
            return template.render(variables | {"record": values})
        except UndefinedError:
            raise
        except Exception as error:  # a template can raise anything
            raise SaybackError(f"the template fails ({error})", "Mend it.", self._file) from None


def _keys_read(node: nodes.Node) -> Iterator[str | None]:
    """For each use of `record` under the node: the field that it names, or None if it names none."""
    match node:
        case (
            nodes.Getitem(node=nodes.Name(name="record"), arg=nodes.Const(value=key))
            | nodes.Call(node=nodes.Getattr(node=nodes.Name(name="record"), attr="get"), args=[nodes.Const(value=key)])
        ):
            yield key
        case nodes.Getattr(node=nodes.Name(name="record"), attr=key) if not hasattr(dict, key):
            yield key
        case nodes.Name(name="record"):
            yield None
        case _:
            for child in node.iter_child_nodes():
                yield from _keys_read(child)


def _spellings(field: str) -> tuple[str, str]:
    """The variable names under which a template can refer to a field.

    >>> _spellings("Weight (kg)")
    ('Weight_kg', 'weight_kg')
    """
    name = re.sub(r"\W+", "_", field).strip("_")
    return name, name.lower()
