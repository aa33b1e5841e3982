"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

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
