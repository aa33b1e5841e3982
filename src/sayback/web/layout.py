"""The layout options as a query's parameters, and how messages name them to a program and on the page."""

import inspect
from typing import Annotated, Any

from fastapi import Query

from sayback.errors import excerpt
from sayback.files.input import LAYOUT_OPTIONS
from sayback.terms import Option, as_flag


async def layout_options(**given: Any) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value is not None}


layout_options.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None if each.default == () else each.default,
            annotation=Annotated[
                list[str] | None if each.default == () else each.type, Query(description=each.metadata["meaning"])
            ],
        )
        for name, each in LAYOUT_OPTIONS.items()
    ]
)


def as_parameter(named: Option) -> str:
    """Other options are given to the command that starts the service."""
    if named.name not in LAYOUT_OPTIONS:
        return as_flag(named)
    value = "" if named.value is ... else "=true" if named.value is True else f"={named.value}"
    return f"the parameter {named.name}{value}"


def as_control(named: Option) -> str:
    if named.name not in LAYOUT_OPTIONS:
        return as_flag(named)
    value = "a value" if named.value is ... else "a tick" if named.value is True else excerpt(named.value)
    return f"{value} under “{LAYOUT_OPTIONS[named.name].metadata['label']}”"
