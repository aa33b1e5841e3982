"""Atomic writes, and locks that keep two jobs from writing to the same place."""

import os
import stat
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sayback.errors import SaybackError

_held: set[tuple[int, Path]] = set()  # the thread id and lock file of each lock that this process holds


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Lock a file or a folder against other jobs, or fail at once if one has it. The same thread may lock it again.

    The operating system holds the lock, so a crash releases it.
    """
    target = Path(os.path.realpath(path))
    lock_file = target / ".lock.sayback" if target.is_dir() else target.with_name(f".{target.name}.lock.sayback")
    if (key := (threading.get_ident(), lock_file)) in _held:
        yield
        return
    with writing_to(path):
        try:
            lock_file.parent.mkdir(parents=True, exist_ok=True)
            (lock := FileLock(lock_file)).acquire(blocking=False)
        except Timeout:
            raise SaybackError("another job is writing here", "Wait for it, or choose another place.", path) from None
    _held.add(key)
    try:
        yield
    finally:
        _held.remove(key)
        with suppress(OSError):  # unlink before releasing: filelock refuses a lock on a file that has been unlinked
            lock_file.unlink()
        lock.release()


@contextmanager
def replacing(path: Path, like: Path | None = None) -> Iterator[Path]:
    """Yield a temporary path to write to, which atomically replaces `path` once the block has succeeded.

    If `path` is a symbolic link, its target is replaced. The file keeps its mode and its group, or takes those of the
    file `like` if that exists.
    """
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name}.partial")
    with exclusive(path), writing_to(path):
        if target.exists() and not target.is_file():
            raise SaybackError("this is no ordinary file", "Name a file to write.", path)
        try:
            temporary.unlink(missing_ok=True)
            model = next((each.stat() for each in (like, target) if each and each.exists()), None)
            temporary.touch(0o600 if model else 0o666)
            model = model or temporary.stat()
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            if hasattr(os, "chown"):
                with suppress(OSError):
                    os.chown(temporary, model.st_uid if os.geteuid() == 0 else -1, model.st_gid)
            with suppress(PermissionError):  # a file system without modes
                temporary.chmod(stat.S_IMODE(model.st_mode) | (stat.S_IWUSR if like else 0))
            temporary.replace(target)
        finally:
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn an `OSError` in the block into a `SaybackError` that names `path`."""
    try:
        yield
    except OSError as error:
        raise SaybackError(f"cannot be written ({error.strerror})", "Choose another place.", path) from error


@contextmanager
def in_temporary_folder(*failures: type[Exception]) -> Iterator[None]:
    """Turn an `OSError` in the block, or any of a library's own `failures`, into an error that names that folder."""
    caught: tuple[type[Exception], ...] = (OSError, *failures)
    try:
        yield
    except caught as error:
        reason = getattr(error, "strerror", None) or error
        cause = f"the temporary folder {tempfile.tempdir or ''} is full or cannot be written ({reason})"
        raise SaybackError(cause, "Make room in it, or set TMPDIR to another folder.") from error
