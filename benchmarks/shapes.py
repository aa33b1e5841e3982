"""Time and memory for awkward shapes of input, at one size and at ten times that. The larger is just within the limits.

Linear work takes about ten times as long. Each shape goes through `parse`, `check` and, as a record, `generate`.
"""

import argparse
import json
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import sayback
from benchmarks import machine

# From a number of characters to a text.
TEXTS: dict[str, Callable[[int], str]] = {
    **{
        repr(unit): lambda size, unit=unit: unit * (size // len(unit))
        for unit in (
            *(
                " \n",
                "\n",
                "\t",
                "\u0301\u0316",
                "a",
                "A",
                "9",
                "1,",
                "1.",
                "1 ",
                "-",
                ".",
                "*",
                "_a ",
                "**a ",
                "`",
                "~~a",
            ),
            *("[", "[a](", "![", "<", "<p>", "<s>", "<!--", "<p a='", "</p> ", "&", "&#", "&amp;", "# a\n", "- a\n"),
            *(
                "not ",
                "one ",
                "twenty ",
                "£",
                "8 km ",
                "1 May 2001 ",
                "Ash Way ",
                "It is. ",
                "a, ",
                "A. ",
                "字",
                "\u200d",
            ),
        )
    },
    "an entity of digits": lambda size: f"&#{'9' * size};",
    "one tag": lambda size: f"<p {'a=b ' * (size // 4)}>",
    "a list of numbers": lambda size: ", ".join(map(str, range(size // 200))),
    "padded prose": lambda size: "It is a walk of 8 km." + " " * size + "It is easy.",
}
_CHARACTERS, _VALUE, _FACTS = 190_000, 9_500, 960


def cost(work: Callable[[], object], *, with_memory: bool) -> float:
    if with_memory:
        tracemalloc.start()
    began = time.process_time()
    work()
    spent, peak = time.process_time() - began, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6 if with_memory else spent, 3)


def jobs(model: sayback.Model, tenths: int) -> dict[str, Callable[[], object]]:
    subject, *others = model.schema
    record, found = {subject: "Ash Way"}, {}
    for name, make in TEXTS.items():
        text, value = f"x {make(_CHARACTERS * tenths // 10)} x", f"x{make(_VALUE * tenths // 10)}x"
        found[f"parse {name}"] = lambda text=text: model.parse([text])
        found[f"check {name}"] = lambda text=text: model.check([(record, text)])
        found[f"check {name}, short"] = lambda text=value: model.check([(record, text)])
        found[f"generate {name}"] = lambda value=value: model.generate([{subject: value}])
    numbers = [f"{number} km" for number in range(_FACTS * tenths // 10)]
    for field in others:
        found[f"check many values of {field}"] = lambda f=field: model.check(
            [(record | {f: numbers}, ", ".join(numbers))]
        )
        found[f"generate many values of {field}"] = lambda f=field: model.generate([record | {f: numbers}])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="from sayback demo --out")
    parser.add_argument("--judge", default="none", help="its own time is that of the distinct sentences")
    parser.add_argument("--memory", action="store_true", help="Python's peak in megabytes, in place of seconds")
    arguments = parser.parse_args()

    model = sayback.load(arguments.model, judge=arguments.judge, device="cpu")
    model.check([({next(iter(model.schema)): "Ash Way"}, "Ash Way is 8 km long.")])
    small, large = (
        {name: cost(job, with_memory=arguments.memory) for name, job in jobs(model, n).items()} for n in (1, 10)
    )
    dearest = sorted(large, key=large.__getitem__, reverse=True)[:15]
    print(
        json.dumps(
            {"shapes": len(large), "dearest": {n: (small[n], large[n]) for n in dearest}, "machine": machine.describe()}
        )
    )


if __name__ == "__main__":
    main()
