"""The model folder: `model.json`, and the files that it vouches for by their checksums.

Each file's name holds its checksum, so a new model is written beside the old one, and takes its place
at the one instant when `model.json` is replaced. Nothing else in the folder is touched.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sayback.errors import SaybackError
from sayback.files.atomic import replacing

FORMAT = 2
MANIFEST = "model.json"
RESTORE = "Restore the folder from a copy, or train again."
_STORED_NAME = re.compile(
    r"(encoder|generator|parser|reader|tokenizer|utterances|words)-[0-9a-f]{12}\.(safetensors|json)"
)


def write_folder(folder: Path, description: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    for name, content in files.items():
        with replacing(folder / _stored_name(name, checksums[name])) as temporary:
            temporary.write_bytes(content)
    with replacing(folder / MANIFEST) as temporary:
        manifest = {"format": FORMAT, **description, "files": checksums}
        temporary.write_text(json.dumps(manifest, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
    current = {_stored_name(name, checksum) for name, checksum in checksums.items()}
    for path in folder.iterdir():
        if _STORED_NAME.fullmatch(path.name) and path.name not in current:
            path.unlink()


@contextmanager
def opened(folder: Path, system: str | None) -> Iterator[tuple[dict[str, Any], dict[str, bytes]]]:
    """The description and the files, exactly as they were written, or an error that names the file.

    `system` is the command that the model must be for, if it is no model of records.
    """
    manifest = _read_manifest(folder)
    if (found := manifest.get("system")) != system:
        remedy = f"Use it with `sayback {found or 'generate'}`."
        raise SaybackError(f"this is a model for {found or 'records'}, not for {system or 'records'}", remedy, folder)
    files = {}
    for name, checksum in manifest["files"].items():
        path = folder / _stored_name(name, checksum)
        files[name] = _read(path)
        if hashlib.sha256(files[name]).hexdigest() != checksum:
            raise SaybackError("the file is cut short or damaged", RESTORE, path)
    try:
        yield manifest, files
    except SaybackError as error:
        raise error.at(folder / MANIFEST) from None
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = f"it does not describe the model beside it ({str(error).splitlines()[0]})"
        raise SaybackError(cause, RESTORE, folder / MANIFEST) from error


def fingerprint(folder: Path) -> str:
    """What changes with the model, wherever its folder lies."""
    return hashlib.sha256(json.dumps(_read_manifest(folder)).encode()).hexdigest()


def _read_manifest(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        raise SaybackError("there is no such folder", "Give the folder that training wrote.", folder)
    try:
        manifest = json.loads(_read(folder / MANIFEST))
        version, checksums = manifest["format"], dict(manifest["files"])
    except SaybackError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise SaybackError("the file is cut short or damaged", RESTORE, folder / MANIFEST) from error
    if version not in (1, FORMAT):
        cause = f"the model has format {version}, and this sayback reads formats up to {FORMAT}"
        raise SaybackError(cause, "Upgrade sayback.", folder / MANIFEST)
    return {**manifest, "files": checksums}


def _stored_name(name: str, checksum: object) -> str:
    return f"{Path(name).stem}-{str(checksum)[:12]}{Path(name).suffix}"


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SaybackError(f"the model's file cannot be read ({error.strerror})", RESTORE, path) from error


LOG = "training/log.jsonl"


def write_log(model_folder: Path, entries: list[dict[str, Any]]) -> None:
    with replacing(model_folder / LOG) as temporary:
        lines = (json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)
        temporary.write_text("".join(lines), encoding="utf-8")


def read_log(model_folder: Path) -> list[dict[str, Any]]:
    """A model works without its log, so one that is missing or damaged is just empty."""
    try:
        return [json.loads(line) for line in (model_folder / LOG).read_bytes().splitlines()]
    except (OSError, ValueError):
        return []
