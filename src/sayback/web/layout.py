"""The layout options as query parameters, and how error messages name them to API clients and on the page."""

import inspect
from typing import Annotated, Any

from fastapi import Query

from sayback.errors import excerpt
from sayback.files.input import LAYOUT_OPTIONS
from sayback.option_names import NamedOption, as_flag


async def layout_options(**given: Any) -> dict[str, Any]:
    """A FastAPI dependency that collects the layout options. Its signature is built below from `LAYOUT_OPTIONS`."""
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


def as_parameter(named: NamedOption) -> str:
    """Name a layout option as a query parameter. Any other option is named as a flag of `sayback serve`."""
    if named.name not in LAYOUT_OPTIONS:
        return as_flag(named)
    value = "" if named.value is ... else "=true" if named.value is True else f"={named.value}"
    return f"the parameter {named.name}{value}"


def as_control(named: NamedOption) -> str:
    """Name a layout option by the label of its control on the page. Any other option is named as a flag."""
    if named.name not in LAYOUT_OPTIONS:
        return as_flag(named)
    value = "a value" if named.value is ... else "a tick" if named.value is True else excerpt(named.value)
    return f"{value} under “{LAYOUT_OPTIONS[named.name].metadata['label']}”"
