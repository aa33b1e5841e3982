"""`wordings`."""

from pathlib import Path
from typing import Annotated

import typer

from sayback.checking.marking import printable
from sayback.cli.options import Device, Judge, LayoutOptions, ModelFolder, Output, with_layout
from sayback.cli.output import note
from sayback.errors import SaybackError
from sayback.files.input import Input
from sayback.files.model_folder import MANIFEST
from sayback.files.streams import ending_of
from sayback.files.wording_sheet import Line, sheet_rows
from sayback.files.writing import require_writable, write_rows

_GIVE_RECORDS = "give a file of records: sayback wordings DIR RECORDS"


@with_layout
def wordings(
    layout: LayoutOptions,
    model: ModelFolder,
    records: Annotated[
        str | None, typer.Argument(metavar="[RECORDS]", help="Records to count over. By default, those of training.")
    ] = None,
    output: Output = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the sheet, edits and all.")] = False,
    apply: Annotated[str | None, typer.Option(metavar="FILE", help="Make the model obey this edited sheet.")] = None,
    device: Device = None,
    judge: Judge = None,
) -> None:
    """List what a model can say, the most used first, or apply a proofread list."""
    if apply is not None:
        if records or output:
            raise SaybackError("--apply takes no records and no -o", "Apply the sheet, and then list the wordings.")
        _apply(model, layout(apply), device, judge)
        return
    if output:
        require_writable(output, model / MANIFEST, *([records] if records else []))
        if ending_of(output) == ".txt":
            raise SaybackError("a .txt file cannot hold a sheet", "Write .xlsx or .csv.", output)
        if output.exists() and not overwrite:
            raise SaybackError("the file is there, and may hold edits", "Move it, or add --overwrite.", output)
    _list(model, layout(records) if records else None, output, device, judge)


def _list(model: Path, records: Input | None, output: Path | None, device: str | None, judge: str | None) -> None:
    from sayback.api.wordings import list_wordings
    from sayback.grounded.wording_counts import MOST_TEXTS, needed_for

    lines, usage = list_wordings(model, records, device, judge)
    if output:
        rows = sheet_rows(lines)
        write_rows(output, rows, more=rows[0] if rows else ())
    else:
        for line in lines:
            _show(line)
    if texts := sum(each.completed for each in usage):
        counted = f"{texts:,} texts" if records else f"{texts:,} texts for training records"
        note(f"{len(lines):,} wordings. The first {needed_for(usage):,} cover {MOST_TEXTS:.0%} of {counted}.")
        if not records and any(line.is_struck for line in lines):
            note(f"Those texts are from before any line was struck out. To see what is said now, {_GIVE_RECORDS}")
    elif records:
        note("No record got a text, so these are only the plain statements.")
    else:
        note(f"The model holds no counts, so these are only its plain statements. For the rest, {_GIVE_RECORDS}")
    if output:
        note(f"Change a wording, or put an x under 'strike'. Then run: sayback wordings {model} --apply {output}")


def _show(line: Line) -> None:
    state = " (struck out)" if line.is_struck else " (rewritten)" if line.original else ""
    typer.echo(f"{line.texts:>7,}  {printable(line.wording)}{state}")
    if line.example != line.wording:
        typer.secho(f"{'':9}{printable(line.example)}", dim=True)


def _apply(model: Path, sheet: Input, device: str | None, judge: str | None) -> None:
    from sayback.api.wordings import apply_sheet

    before, after = apply_sheet(model, sheet, device, judge)
    for key, edit in {**before, **after}.items():
        if key not in after:
            note(f"Restored:   {edit.use.wording}")
        elif edit != before.get(key):
            note(
                f"Rewritten:  {edit.use.wording} -> {edit.wording}"
                if edit.wording
                else f"Struck out: {edit.use.wording}"
            )
    struck = sum(not edit.wording for edit in after.values())
    outcome = "The sheet changes nothing." if before == after else "Applied."
    note(f"{outcome} The model's wordings: {struck:,} struck out, {len(after) - struck:,} rewritten.")
