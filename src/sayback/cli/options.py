"""Arguments that several commands take."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from sayback.files.input import Input

ModelFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A model folder.")]
Output = Annotated[
    Path | None, typer.Option("-o", "--output", help="A file to write: .jsonl, .json, .csv, .tsv or .txt.")
]
BatchSize = Annotated[int, typer.Option(min=1, help="Items decoded together.")]
Beam = Annotated[int | None, typer.Option(min=1, help="Beam width; 1 is greedy. By default, the model's own.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or cuda:N. By default, CUDA if there is one.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Meteor = Annotated[bool, typer.Option(help="Compute METEOR, which starts Java.")]
TextColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of texts. By default, text.")]
Keep = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="A column, such as an id, that is no fact. May repeat.")
]
Empty = Annotated[
    list[str] | None, typer.Option(metavar="VALUE", help="What a cell holds in place of nothing. May repeat.")
]
ListSeparator = Annotated[str | None, typer.Option(metavar="MARK", help="What stands between the values in a cell.")]
Encoding = Annotated[str | None, typer.Option(help="Of the input, such as cp1252. By default, UTF-8.")]


def layout(
    text_column: str | None,
    keep: list[str] | None,
    empty: list[str] | None,
    separator: str | None,
    encoding: str | None,
) -> Callable[[str], Input]:
    """From a file's name to the file as these options describe it."""
    return partial(
        Input, text_column=text_column, keep=keep or (), empty=empty or (), list_separator=separator, encoding=encoding
    )
