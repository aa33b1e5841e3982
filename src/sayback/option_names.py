"""Naming an option in a message as its reader knows it: a Python keyword, a flag, or a control on the web page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from sayback.errors import excerpt


class NamedOption(NamedTuple):
    """An option that a message tells the user to give."""

    name: str  # its keyword in Python
    value: object = ...  # the value to give, or `...` for none in particular. True for a switch
    of_layout: bool = False  # whether it is a keyword of `sayback.Input`


OptionFormatter = Callable[[NamedOption], str]  # formats an option for one interface


def as_keyword(named: NamedOption) -> str:
    given = f"{named.name}={'...' if named.value is ... else excerpt(named.value)}"
    return f"Input({given})" if named.of_layout else given


def as_flag(named: NamedOption) -> str:
    flag = f"--{named.name.replace('_', '-').replace('-columns', '-column')}"
    if named.value is ... or named.value is True:
        return flag
    is_word = not named.of_layout and str(named.value).isalpha()
    return f"{flag} {named.value if is_word else excerpt(named.value)}"


_FORMATTER = ContextVar[OptionFormatter]("formatter", default=as_keyword)


def option(name: str, value: object = ..., *, of_layout: bool = False) -> str:
    """Format an option, with any value, for the current interface. The arguments are those of `NamedOption`.

    >>> with formatting_options(as_flag):
    ...     option("skip_rows", 2)
    '--skip-rows 2'
    """
    return _FORMATTER.get()(NamedOption(name, value, of_layout))


def current_formatter() -> OptionFormatter:
    """The current formatter of options, to pass to `formatting_options` in another thread."""
    return _FORMATTER.get()


def layout_option(name: str, value: object = ...) -> str:
    """Like `option`, for a keyword of `sayback.Input`."""
    return option(name, value, of_layout=True)


@contextmanager
def formatting_options(formatter: OptionFormatter) -> Iterator[None]:
    """Format options with `formatter` within the block."""
    token = _FORMATTER.set(formatter)
    try:
        yield
    finally:
        _FORMATTER.reset(token)
