"""METEOR 1.5, from the Java program that pycocoevalcap ships."""

import importlib.util
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sayback.scoring.words import words

OPTIONS = ("-l", "en", "-norm")


class MeteorUnavailable(Exception):
    """METEOR cannot be run. The message says why."""


def meteor(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    return meteor_by_item(outputs, references)[1]


def meteor_by_item(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[list[float], float]:
    """Each output's score, and that of the corpus, which is not their mean."""
    command = [_java(), "-Xmx2G", "-Dfile.encoding=UTF-8", "-Duser.language=en", "-jar", _jar().name]
    with tempfile.TemporaryFile() as errors:
        try:
            # Run it in the jar's folder, so that it is given no path: a space in one would break it.
            with subprocess.Popen(
                [*command, "-", "-", "-stdio", *OPTIONS],
                cwd=_jar().parent,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
            ) as process:
                return _converse(process, outputs, references)
        except (OSError, ValueError) as error:
            errors.seek(0)
            said = errors.readline().decode(errors="replace").strip()
            raise MeteorUnavailable(f"Java could not run METEOR: {said or error}") from error


def _converse(
    process: "subprocess.Popen[str]", outputs: Sequence[str], references: Sequence[Sequence[str]]
) -> tuple[list[float], float]:
    assert process.stdin and process.stdout
    counts = []
    for output, group in zip(outputs, references, strict=True):
        # Tokens contain no line break and no "|", so a text cannot break the program's line protocol.
        texts = (" ".join(words(text)) or "." for text in (*group, output))
        print("SCORE", *texts, sep=" ||| ", file=process.stdin, flush=True)
        counts.append(process.stdout.readline().strip())
    print("EVAL", *counts, sep=" ||| ", file=process.stdin, flush=True)
    process.stdin.close()
    *scores, corpus_score = map(float, process.stdout.read().split())
    return scores, corpus_score


def _java() -> str:
    if java := shutil.which("java"):
        return java
    raise MeteorUnavailable("METEOR needs Java, and there is no java on the PATH")


def _jar() -> Path:
    with suppress(ImportError):
        if (package := importlib.util.find_spec("pycocoevalcap")) and package.submodule_search_locations:
            return Path(next(iter(package.submodule_search_locations))) / "meteor" / "meteor-1.5.jar"
    raise MeteorUnavailable('METEOR needs an extra: in a clone of sayback, run pip install ".[meteor]"')
