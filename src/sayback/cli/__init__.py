"""The `sayback` command line: each command reads its arguments, calls the library and prints the results.

A command imports what it needs when it runs, so that `--help` never waits for PyTorch.
"""

import io
import logging
import os
import sys
import traceback
from contextlib import suppress
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import sayback
from sayback.cli import amr, data, demo, dialog, longform, rate, run, scoring, serve, suggest, train, wordings
from sayback.cli.output import note
from sayback.option_names import as_flag, formatting_options

_FAILED = 2  # never 1, which says that a text is unverified
_BROKEN_PIPE = 141  # the status that a shell reports for SIGPIPE


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> None:
        """Run the command, and exit with 141 on a broken pipe. Typer's status, 1, would mean an unverified text."""
        try:
            try:
                super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:  # the reading process, such as `head`, has closed the pipe
            _discard_output()
            raise typer.Exit(_BROKEN_PIPE) from None


app = typer.Typer(
    cls=_Commands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (
    demo.demo,
    suggest.suggest,
    train.train,
    run.generate,
    run.parse,
    run.check,
    wordings.wordings,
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
    """Check texts against their records, write checked texts from records, and parse texts into records."""


class _Warnings(logging.Handler):
    """Prints each distinct warning once, since a file may be read twice."""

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
        with formatting_options(as_flag):
            app(arguments, prog_name="sayback")
    except sayback.SaybackError as error:
        note(f"sayback: {error}")
        sys.exit(_FAILED)
    except OSError as error:  # errors with files become SaybackErrors, so this one is from standard output
        _discard_output()
        note(f"sayback: {error.filename or 'the output cannot be written'}: {error.strerror or error}.")
        sys.exit(_FAILED)
    except Exception:
        traceback.print_exc()
        sys.exit(_FAILED)
    finally:
        log.removeHandler(warnings)


def _discard_output() -> None:
    """Point standard output at the null device, or Python would try to flush it again as it exits."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
