"""Reading the files in a corpus's tar archive, without unpacking it to disk."""

import io
import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from sayback.errors import SaybackError


def members(path: Path, pattern: str) -> Iterator[tuple[re.Match[str], IO[bytes]]]:
    """The regex match and the content of each file whose name matches `pattern`.

    Each file is read into memory here, so that a damaged archive raises its error here and not in the caller.
    """
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                if (
                    (found := re.search(pattern, member.name))
                    and member.isfile()
                    and (file := archive.extractfile(member))
                ):
                    yield found, io.BytesIO(file.read())
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        raise SaybackError("the archive is cut short or damaged", "Delete it, and fetch it again.", path) from error
