"""Print drills in the corpus format, to read them. The mix generates its own."""

import argparse
import itertools
import sys

from recipes.judge.drills.generators import GENERATORS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recipes.judge.drills", description=__doc__)
    parser.add_argument("name", choices=GENERATORS)
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.count < 0:
        parser.error("the count cannot be negative")
    for example in itertools.islice(GENERATORS[arguments.name](arguments.seed), arguments.count):
        sys.stdout.buffer.write(f"{example}\n".encode())


if __name__ == "__main__":
    main()
