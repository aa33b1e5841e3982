"""Check files in the corpus format, and count what they hold."""

import argparse
import sys
from pathlib import Path

from recipes.judge.marked import CORPUS, NO_EDIT, Example, parse_example, read_blocks
from sayback.errors import SaybackError


def check(paths: list[Path]) -> tuple[list[Example], list[SaybackError]]:
    """The sound examples of the files, and an error for each of the others."""
    examples, errors = [], []
    for path in paths:
        for line, block in read_blocks(path):
            try:
                examples.append(parse_example(block))
            except SaybackError as error:
                errors.append(error.at(path, line))
    return examples, errors


def summary(examples: list[Example]) -> str:
    claims = [claim for example in examples for claim in example.claims]
    counts = {
        "examples": len(examples),
        "claims": len(claims),
        "edits": sum(claim.edit is not NO_EDIT for claim in claims),
        "rewordings": sum(len(claim.rewordings) for claim in claims),
        "wrong alternatives": sum(len(claim.wrong) for claim in claims),
        "unsupported alternatives": sum(len(claim.unsupported) for claim in claims),
    }
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recipes.judge.check", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="by default, the whole corpus")
    try:
        examples, errors = check(parser.parse_args().files or sorted(CORPUS.glob("*.txt")))
    except SaybackError as error:
        sys.exit(str(error))
    print(*errors, summary(examples), sep="\n")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
