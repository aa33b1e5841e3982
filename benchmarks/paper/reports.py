"""From finished runs to a table in Markdown, samples, or the plot."""

import random
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.paper.grid import Run, Table
from benchmarks.paper.significance import Result, bootstrap, t_tests

_HEADINGS = {"bleu": "BLEU", "rouge_l": "ROUGE-L", "meteor": "METEOR", "f_score": "F-score"}
_LEVEL = 0.001  # the paper's


def scores(table: Table, results: Mapping[Run, Result]) -> Iterator[str]:
    first, *_ = table.rows
    extra = ["Slot error", "Bootstrap p"] if "bleu" in table.scores else []
    headings = [
        "System",
        *(_HEADINGS.get(name, name.capitalize()) for name in table.scores),
        *extra,
        "Steps",
        "Minutes",
    ]
    yield from (_line(headings), _line(["---"] * len(headings)))
    for run, reported in table.rows.items():
        result, papers = results[run], dict(zip(table.scores, reported, strict=False))
        tests = t_tests(results[first], result)
        cells = [
            f"{result['scores'][name]:.3f}{'†' * int(tests.get(name, 1) < _LEVEL)}"
            + (f" ({papers[name]:.2f})" if papers else "")
            for name in table.scores
        ]
        if extra:
            p = "" if run == first else f"{bootstrap(results[first], result):.3f}"
            cells += ["" if (error := result["scores"]["slot_error"]) is None else f"{error:.1%}", p]
        label = run.label + (f", seed {run.seed}" if any(other.seed for other in table.rows) else "")
        yield _line([label, *cells, f"{result['training']['steps']:,}", f"{result['training']['seconds'] / 60:.1f}"])
    yield "\nIn brackets, the paper's figure, on its own corpus."
    yield f"†: p < {_LEVEL} by t-test. Both tests are against the first row."


def samples(table: Table, results: Mapping[Run, Result]) -> Iterator[str]:
    first = results[next(iter(table.rows))]
    for at in random.Random(0).sample(range(len(first["records"])), 2):
        yield f"- `{first['records'][at]}`\n  - Reference: {first['references'][at][0]}"
        yield from (f"  - {run.label}: {results[run]['texts'][at]}" for run in table.rows)


def curves(table: Table, results: Mapping[Run, Result], picture: Path) -> Iterator[str]:
    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes, lines = figure.subplots(), {}
    for run in table.rows:
        lines.setdefault(run.method, {})[round(100 * results[run]["share"])] = results[run]["scores"]["bleu"]
    shares = list(lines["paired"])
    yield from (_line(["Pairs", *(f"{share}%" for share in shares)]), _line(["---"] * (1 + len(shares))))
    for (method, line), marker in zip(lines.items(), "os^", strict=True):
        axes.plot(shares, line.values(), marker=marker, label=method)
        yield _line([f"`{method}`", *(f"{bleu:.3f}" for bleu in line.values())])
    axes.set(xlabel="Share of the training set that is paired (%)", ylabel="BLEU", xticks=shares)
    axes.legend()
    figure.savefig(picture, dpi=130)


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
