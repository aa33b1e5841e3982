"""`inspect` and `data`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from sayback.cli import options
from sayback.cli.options import LayoutOptions, Seed, with_layout
from sayback.cli.output import note
from sayback.errors import excerpt
from sayback.files.item import Item
from sayback.files.reading import for_use, read_items
from sayback.files.streams import name_of
from sayback.files.writing import write_json_lines
from sayback.records.fields import summarise
from sayback.records.nested import parse_any
from sayback.records.objects import format_json
from sayback.records.schema import learn_schema

_VALUES_SHOWN = 3


@with_layout
def inspect(
    layout: LayoutOptions,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file, or - for standard input.")],
    texts: options.JoinedTexts = None,
    join: options.Join = None,
) -> None:
    """Show a file as it is understood: JSON Lines out, and a summary of its fields."""
    items = list(read_items(for_use(layout(file, texts, join), "examined"), parse=parse_any))
    write_json_lines(sys.stdout, map(_row, items))
    sys.stdout.flush()
    records = [item.record for item in items if item.record]
    written = sum(bool((item.text or "").strip()) for item in items)
    distinct = len({record.key() for record in records})
    note(f"{name_of(file)}: {len(items):,} items, {len(records):,} records ({distinct:,} distinct), {written:,} texts")
    fields = summarise(records)
    schema = learn_schema(records, [(item.record, item.text) for item in items if item.record and item.text])
    width = max(map(len, fields), default=0)
    for name, summary in fields.items():
        commonest = ", ".join(excerpt(value, 30) for value, _ in summary.values.most_common(_VALUES_SHOWN))
        note(
            f"  {name:<{width}}  {schema[name].kind}{' list' if schema[name].is_list else ''}, "
            f"in {summary.records:,} records; "
            f"{len(summary.values):,} values: {commonest}{', …' if len(summary.values) > _VALUES_SHOWN else ''}"
        )


def _row(item: Item) -> dict[str, Any]:
    record = {} if item.record is None else {"record": format_json(item.record)}
    return record | ({} if item.text is None else {"text": item.text}) | ({"kept": item.kept} if item.kept else {})


@with_layout
def data(
    layout: LayoutOptions,
    source: Annotated[
        str,
        typer.Argument(
            metavar="NAME_OR_FILE",
            help="e2e, e2e-cleaned, viggo, films, webnlg, massive-amr, wikigenbench, eli5-sample, wow, or a file.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    folder: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Read the corpus from here; download nothing.")
    ] = None,
    pairs: Annotated[int | None, typer.Option(help="How many rows stay paired. By default, 100.")] = None,
    seed: Seed = 0,
    split: Annotated[str, typer.Option(help="disjoint, which leaves no hidden pair, or paper.")] = "disjoint",
    similar: Annotated[
        bool, typer.Option("--similar", help="Keep paired the rows whose text is most like their values.")
    ] = False,
    texts: options.JoinedTexts = None,
    join: options.Join = None,
) -> None:
    """Split a corpus into pairs, unpaired records, unpaired texts, and development and test pairs."""
    from sayback.corpora.datasets import CREDITS, write_dataset

    written = write_dataset(
        layout(source, texts, join), out, folder=folder, pairs=pairs, seed=seed, kind=split, similar=similar
    )
    for path, rows in written.items():
        note(f"{path}: {rows:,} rows")
    if source in CREDITS:
        note(CREDITS[source])
