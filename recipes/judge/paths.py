"""Types of argument that check a path at once, so that a long run does not fail at its end."""

from argparse import ArgumentTypeError
from pathlib import Path


def existing_file(argument: str) -> Path:
    if not Path(argument).is_file():
        raise ArgumentTypeError(f"there is no file {argument}")
    return Path(argument)


def base_folder(argument: str) -> Path:
    for name in ("tokenizer.json", "model.safetensors"):
        existing_file(str(Path(argument) / name))
    return Path(argument)


def output_file(argument: str) -> Path:
    """A file to write. Its folder is made now."""
    path = Path(argument)
    if path.is_dir():
        raise ArgumentTypeError(f"{argument} is a folder, but a file's name is needed")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArgumentTypeError(f"the folder of {argument} cannot be made ({error.strerror})") from None
    return path
