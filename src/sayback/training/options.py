"""The options that every `train` takes. The commands build their flags from them, so this module needs no PyTorch."""

import os
from typing import Annotated, Any, NamedTuple, TypedDict, cast, get_type_hints


class RunOption(NamedTuple):
    default: Any
    meaning: str  # the help for its flag


class RunOptions(TypedDict, total=False):
    """The keywords that every `train` passes on to `start_run`. `sayback.train` documents them."""

    out: Annotated[str | os.PathLike[str] | None, RunOption(None, "The model folder to write.")]
    minutes: Annotated[float | None, RunOption(None, "Stop after this long, resumed runs added up.")]
    steps: Annotated[int | None, RunOption(None, "Stop at this step, resumed runs added up.")]
    seed: Annotated[int, RunOption(0, "The same seed gives the same result.")]
    device: Annotated[str | None, RunOption(None, "cpu, cuda or cuda:N. By default, CUDA if there is one.")]
    resume: Annotated[bool, RunOption(False, "Go on from the checkpoint in --out.")]
    overwrite: Annotated[bool, RunOption(False, "Replace the model in --out.")]
    quiet: Annotated[bool, RunOption(False, "Print no progress.")]


RUN_OPTIONS: dict[str, RunOption] = {
    name: hint.__metadata__[0] for name, hint in get_type_hints(RunOptions, include_extras=True).items()
}


def with_defaults(given: RunOptions) -> RunOptions:
    """Fill in the options that were not given. An unknown keyword is a `TypeError`, as it is for any function."""
    if unknown := [name for name in given if name not in RUN_OPTIONS]:
        raise TypeError(f"train() got an unexpected keyword argument {unknown[0]!r}")
    return cast(RunOptions, {name: given.get(name, each.default) for name, each in RUN_OPTIONS.items()})
