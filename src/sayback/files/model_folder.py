"""The model folder: the manifest `model.json`, and the files that it lists with their checksums.

Each file's name includes its checksum, so a new model is written beside the old one, and takes its place atomically
when `model.json` is replaced. Nothing else in the folder is touched.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sayback.errors import SaybackError
from sayback.files.atomic import exclusive, replacing, writing_to

FORMAT = 2
MANIFEST = "model.json"
RESTORE = "Restore the folder from a copy, or train again."
LOG = "training/log.jsonl"
REPLACEMENT = "training/replacement"  # the folder of a run that will overwrite the model, until that run has ended
_STORED_NAME = re.compile(r"\.?[a-z]+-([0-9a-f]{12})\.(?:safetensors|json)(\.partial)?")
# Entries of the manifest that are validated in some other way, or are only informative.
_WITHOUT_CHECKSUM = "format", "network", "config", "training", "files", "checksums"


def write_folder(
    folder: Path, description: Mapping[str, Any], files: Mapping[str, bytes], log: list[dict[str, Any]]
) -> None:
    """Save a model atomically, and delete the files of the one that it replaces.

    Args:
        folder: The model folder, which is created if need be.
        description: The entries of `model.json`.
        files: The content of each file, by its name without the checksum.
        log: The training log. If it is empty, any existing log is left as it is.
    """
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = {"format": FORMAT, **description, "files": checksums, "checksums": _entry_checksums(description)}
    with claimed(folder):
        for name, content in files.items():
            with replacing(folder / _stored_name(name, checksums[name]), like=folder / MANIFEST) as temporary:
                temporary.write_bytes(content)
        with replacing(folder / MANIFEST) as temporary:
            temporary.write_text(json.dumps(manifest, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
        if log:
            write_log(folder, log)
        current = {_stored_name(name, checksum) for name, checksum in checksums.items()}
        for path in folder.iterdir():
            if path.name not in current and _is_own(path):
                with suppress(OSError):
                    path.unlink()


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Lock the folder for this job. It is created if need be, and then removed again if nothing was put in it."""
    is_new = not folder.exists()
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with exclusive(folder):
            _require_no_other_manifest(folder / MANIFEST)
            yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def _require_no_other_manifest(path: Path) -> None:
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):  # there is none, or it is damaged
        return
    if not (isinstance(found, dict) and {"format", "files"} <= found.keys()):
        raise SaybackError("this file is not sayback's, and would be replaced", "Choose another folder.", path)


def _is_own(path: Path) -> bool:
    """Whether sayback wrote this file: its name includes its own checksum, or it is a leftover temporary file."""
    if not (named := _STORED_NAME.fullmatch(path.name)) or not path.is_file():
        return False
    if path.name.startswith("."):
        return bool(named[2])
    with suppress(OSError), path.open("rb") as file:
        return not named[2] and hashlib.file_digest(file, "sha256").hexdigest().startswith(named[1])
    return False


def _entry_checksums(description: Mapping[str, Any]) -> dict[str, str]:
    """A checksum of each entry of the description.

    The weights are valid only for that exact description, down to the order of a yes/no field's values.
    """
    parts = {name: json.dumps(part) for name, part in description.items() if name not in _WITHOUT_CHECKSUM}
    return {name: hashlib.sha256(part.encode()).hexdigest()[:12] for name, part in parts.items()}


@contextmanager
def opened(folder: Path, system: str | None) -> Iterator[tuple[dict[str, Any], dict[str, bytes]]]:
    """Yield the manifest and the files' contents, after verifying their checksums.

    `system` is the command that the model must be for, or None for a model of records. An error that the block raises
    while interpreting them is reported as an error in `model.json`.
    """
    manifest = _read_manifest(folder)
    if (found := manifest.get("system")) != system:
        remedy = f"Use it with `sayback {found or 'generate'}`."
        raise SaybackError(f"this is a model for {found or 'records'}, not for {system or 'records'}", remedy, folder)
    if manifest["format"] > 1:
        found, saved = _entry_checksums(manifest), manifest.get("checksums")
        saved = saved if isinstance(saved, dict) else {}
        if changed := [repr(name) for name in found | saved if found.get(name) != saved.get(name)]:
            cause = f"it does not describe the model beside it ({', '.join(changed)} has been changed)"
            raise SaybackError(cause, RESTORE, folder / MANIFEST)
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
    except (LookupError, TypeError, ValueError, RuntimeError, AttributeError) as error:
        cause = f"it does not describe the model beside it ({str(error).partition(chr(10))[0]})"
        raise SaybackError(cause, RESTORE, folder / MANIFEST) from error


def fingerprint(folder: Path) -> str:
    """A hash of the manifest, which identifies the model wherever its folder is."""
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


def write_log(model_folder: Path, entries: list[dict[str, Any]]) -> None:
    with replacing(model_folder / LOG, like=model_folder / MANIFEST) as temporary:
        lines = (json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)
        temporary.write_text("".join(lines), encoding="utf-8")


def read_log(model_folder: Path) -> list[dict[str, Any]]:
    """The training log, or an empty list if it is missing or damaged: a model works without it."""
    try:
        return [json.loads(line) for line in (model_folder / LOG).read_bytes().splitlines()]
    except (OSError, ValueError):
        return []
