"""The `sayback` command: arguments in, results out.

A command imports what it needs when it runs, so that `--help` never waits for PyTorch.
"""

import io
import logging
import os
import sys
from typing import Annotated

import typer

import sayback
from sayback.cli import amr, data, demo, dialog, longform, rate, run, scoring, serve, suggest, train
from sayback.cli.output import note

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    demo.demo,
    suggest.suggest,
    train.train,
    run.generate,
    run.parse,
    run.check,
    scoring.evaluate,
    scoring.score,
    data.inspect,
    data.data,
    serve.serve,
):
    app.command()(command)
app.add_typer(rate.app, name="rate")
app.add_typer(amr.app, name="amr")
app.add_typer(longform.app, name="longform")
app.add_typer(dialog.app, name="dialog")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"sayback {sayback.__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Learn to turn records into text and text into records, from pairs plus unpaired data."""


class _Warnings(logging.Handler):
    """Each warning once, though a file may be read twice."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._seen: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._seen:
            self._seen.add(message)
            note(message)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8, whatever the locale
    log, warnings = logging.getLogger("sayback"), _Warnings()
    log.addHandler(warnings)
    try:
        try:
            app(arguments, prog_name="sayback")
        finally:
            log.removeHandler(warnings)
            sys.stdout.flush()
    except sayback.SaybackError as error:
        note(f"sayback: {error}")
        sys.exit(2)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
