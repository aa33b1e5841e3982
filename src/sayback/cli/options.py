"""Arguments that several commands take."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass
from functools import partial, wraps
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, get_type_hints

import typer

from sayback.errors import SaybackError
from sayback.files.input import LAYOUT_OPTIONS, Input
from sayback.files.writing import WRITABLE
from sayback.option_names import NamedOption, as_flag
from sayback.training.options import RUN_OPTIONS, RunOptions

ModelFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A model folder.")]
Output = Annotated[Path | None, typer.Option("-o", "--output", help=f"A file to write: {', '.join(WRITABLE)}.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on where an interrupted run with this -o stopped.")]
Workers = Annotated[
    int | None,
    typer.Option(min=1, max=256, help="Processes. For a large file, by default one a core, up to 8."),
]
BatchSize = Annotated[int, typer.Option(min=1, help="Items decoded together.")]
Beam = Annotated[int | None, typer.Option(min=1, help="Beam width; 1 is greedy. By default, the model's own.")]
Device = Annotated[str | None, typer.Option(help=RUN_OPTIONS["device"].meaning)]
Judge = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A judge's folder, a copy of its base, or none. By default, the shipped one."),
]
Statements = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="Statements for fields, in TOML.")]
Seed = Annotated[int, typer.Option(help=RUN_OPTIONS["seed"].meaning)]
Out = Annotated[Path, typer.Option(metavar="DIR", help=RUN_OPTIONS["out"].meaning)]
Settings = Annotated[Path | None, typer.Option(metavar="FILE", help="Sizes and other settings, in TOML.")]
T5 = Annotated[str, typer.Option("--network", help="The hub name or folder of the T5 to start from.")]
Encoding = Annotated[str | None, typer.Option(help="Of the input, such as cp1252. By default, UTF-8.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Meteor = Annotated[bool, typer.Option(help="Compute METEOR, which starts Java.")]
JoinedTexts = Annotated[str | None, typer.Option(metavar="FILE", help="The texts, if they have a file of their own.")]
Join = Annotated[str | None, typer.Option(metavar="COLUMN", help="Pair the records with --texts by this column.")]


class LayoutOptions:
    """The layout options that a command was given. Call it with a file to get an `Input` that has them."""

    def __init__(self, **given: Any) -> None:
        self._given = {name: value for name, value in given.items() if value is not None}

    def __call__(self, file: str, texts: str | None = None, join: str | None = None) -> Input:
        return Input(file, texts=texts, join=join, **self._given)


def _layout_parameter(option: Field[Any]) -> inspect.Parameter:
    repeats, about = option.default == (), option.metadata
    flag = typer.Option(
        as_flag(NamedOption(option.name)),
        metavar=about["placeholder"],
        help=about["meaning"] + (" May repeat." if repeats else ""),
    )
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if repeats else option.default,
        annotation=Annotated[list[str] | None if repeats else option.type, flag],
    )


class Training(SimpleNamespace):
    """The options that all training commands pass unchanged to their `train`. Each attribute is one option."""


def _training_parameters() -> dict[str, inspect.Parameter]:
    """`--config`, and a flag for each of `RunOptions` but `out`, which a command requires, and `quiet`."""
    keyword, types = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY), get_type_hints(RunOptions)
    parameters = {"config": keyword("config", default=None, annotation=Settings)}
    for name, option in RUN_OPTIONS.items():
        if name not in ("out", "quiet"):
            flag = typer.Option(as_flag(NamedOption(name)), help=option.meaning)
            parameters[name] = keyword(name, default=option.default, annotation=Annotated[types[name], flag])
    return parameters


@dataclass(frozen=True)
class Writing:
    """The options for a writer, which writes in a model's place or makes its training texts. One for each field."""

    writer: Annotated[
        str | None,
        typer.Option(metavar="W", help="A Jinja file, an instruction model's hub name or folder, or a server's URL."),
    ] = None
    writer_model: Annotated[str | None, typer.Option(metavar="NAME", help="Which of the server's models.")] = None
    style: Annotated[str | None, typer.Option(metavar="TEXT", help="How an instruction model should write.")] = None
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Of the texts. By default, English.")] = None
    max_words: Annotated[int | None, typer.Option(min=1, help="A longer text is not verified.")] = None
    writer_requests: Annotated[int | None, typer.Option(min=1, help="To the server at once. By default, 8.")] = None
    writer_timeout: Annotated[float | None, typer.Option(help="Seconds to wait for each. By default, 120.")] = None

    def keywords(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Describing(Writing):
    """The options for a writer, with those that only `generate` takes."""

    rewrite: Annotated[
        bool | None, typer.Option("--rewrite", help="Write each old description anew, with no fact lost or added.")
    ] = None
    max_chars: Annotated[
        int | None, typer.Option(min=1, help="For SEO titles and descriptions, which may leave facts out.")
    ] = None


def refuse_unused(reason: str, **given: object) -> None:
    """Raise an error with `reason` as its cause if any of these options was given, as it would have no effect."""
    if name := next((name for name, value in given.items() if value is not None), None):
        raise SaybackError(reason, f"Leave out {as_flag(NamedOption(name))}.")


def model_and_file(paths: list[str], what: str) -> tuple[Path | None, str]:
    """Split the arguments `[DIR] FILE` into the model folder, if any, and the file. `what` names its content."""
    *model, file = paths
    if model[1:] or (not model and Path(file).is_dir()):
        raise SaybackError(f"the command takes one file of {what}", "Give it alone, or after a model's folder.")
    return Path(model[0]) if model else None, file


def _expand_group(
    group: str, kind: type, added: Mapping[str, inspect.Parameter], command: Callable[..., None]
) -> Callable[..., None]:
    """Replace the command's parameter `group` with the options in `added`.

    When the command runs, their values are collected into one `kind` object, which is passed as `group`.
    """
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != group]

    @wraps(command)
    def run(**arguments: Any) -> None:
        command(**{group: kind(**{name: arguments.pop(name) for name in added})}, **arguments)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *added.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


with_layout = partial(
    _expand_group, "layout", LayoutOptions, {name: _layout_parameter(each) for name, each in LAYOUT_OPTIONS.items()}
)
with_training = partial(_expand_group, "training", Training, _training_parameters())
with_describing = partial(_expand_group, "writing", Describing, inspect.signature(Describing).parameters)
with_writing = partial(_expand_group, "writing", Writing, inspect.signature(Writing).parameters)
