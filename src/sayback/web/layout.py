"""The layout options as query parameters and as the page's controls, and how error messages name each."""

import inspect
from dataclasses import Field
from html import escape
from typing import Annotated, Any

from fastapi import Query

from sayback.files.input import LAYOUT_OPTIONS, SHOPS
from sayback.option_names import NamedOption, as_flag

# What an empty control shows, if anything.
_PLACEHOLDERS = {
    **dict.fromkeys(("text_column", "separator", "skip_rows"), "Found by itself"),
    **dict.fromkeys(("keep", "empty"), "One a line"),
    "columns": "One a line, or all",
    "list_columns": "All",
    "encoding": "UTF-8",
    "sheet": "The first",
    "locale": "en",
}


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


def layout_controls() -> str:
    """The HTML of the page's controls, one for each layout option."""
    fields = "".join(_control(each) for each in LAYOUT_OPTIONS.values() if each.type is not bool)
    switches = "".join(_control(each) for each in LAYOUT_OPTIONS.values() if each.type is bool)
    return f'<div class="fields">{fields}</div><div class="choices">{switches}</div>'


def _control(option: Field[Any]) -> str:
    name, label = option.name, escape(option.metadata["label"], quote=False)
    if option.type is bool:
        return f'<label class="inline"><input name="{name}" type="checkbox" value="true"> {label}</label>'
    attributes = f'name="{name}" placeholder="{_PLACEHOLDERS.get(name, "")}"'
    if name == "layout":
        shops = "".join(f"<option>{shop}</option>" for shop in SHOPS)
        control = f'<select name="{name}"><option value="">None</option>{shops}</select>'
    elif option.default == ():
        control = f'<textarea {attributes} rows="2"></textarea>'
    elif option.type == int | None:
        control = f'<input {attributes} type="number" min="0">'
    else:
        control = f"<input {attributes}>"
    return f"<label>{label} {control}</label>"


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
    value = "a value" if named.value is ... else "a tick" if named.value is True else f"“{named.value}”"
    return f"{value} under “{LAYOUT_OPTIONS[named.name].metadata['label']}”"
