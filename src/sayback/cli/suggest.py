"""`suggest`."""

import sys
from typing import Annotated

import typer

from sayback.cli.options import LayoutOptions, Output, Seed, with_layout
from sayback.cli.output import note
from sayback.errors import SaybackError
from sayback.files.streams import ending_of, name_of
from sayback.files.writing import require_writable, write_json_lines, write_rows
from sayback.records.objects import format_json

_NAMED = 20  # the most uncovered fields and values that the closing message lists


@with_layout
def suggest(
    layout: LayoutOptions,
    records: Annotated[str, typer.Option(metavar="FILE", help="Records without texts.")],
    texts: Annotated[str, typer.Option(metavar="FILE", help="Texts without records.")],
    count: Annotated[int, typer.Option("-n", "--count", min=1, help="How many pairs.")] = 100,
    output: Output = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the sheet, corrections and all.")] = False,
    seed: Seed = 0,
) -> None:
    """Write the pairs most worth making, each with its record guessed, for a person to correct."""
    from sayback.grounded.fields.lexicon import label
    from sayback.grounded.training.fields import suggestions
    from sayback.training.inputs import sort_inputs

    if output:
        require_writable(output, records, texts)
        if ending_of(output) == ".txt":
            raise SaybackError("a .txt file cannot hold pairs", "Write a sheet, such as .xlsx or .csv.", output)
        if output.exists() and not overwrite:
            raise SaybackError("the file is there, and may hold corrections", "Move it, or add --overwrite.", output)
    _, unpaired_records, unpaired_texts, _ = sort_inputs(None, layout(records), layout(texts), note)
    for file, items in ((records, unpaired_records), (texts, unpaired_texts)):
        if not items:
            raise SaybackError("there is nothing in it to suggest pairs from", "Check the file.", name_of(file))
    pool = [item.record for item in unpaired_records if item.record]
    if any(record.has_subjects for record in pool):
        raise SaybackError("pairs cannot be suggested for triples", "Choose some texts yourself.", name_of(records))
    kept = {item.text or "": item.kept for item in reversed(unpaired_texts)}
    pairs, fields, uncovered = suggestions.suggest(pool, [item.text or "" for item in unpaired_texts], count, seed)
    rows = [
        {"record": format_json(record), "text": text} | ({"kept": kept[text]} if kept[text] else {})
        for record, text in pairs
    ]
    if output:
        write_rows(output, rows, fields=fields)
    else:
        write_json_lines(sys.stdout, rows)
    note(f"{len(rows):,} pairs. Correct each record so that it has what its text states, and nothing else.")
    if uncovered:
        names = [label(fact) if fact.value else fact.field for fact in uncovered]
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        note(
            f"No guess has {', '.join(names[:_NAMED])}{more}. If no text of the sheet states one, add a pair that does."
        )
