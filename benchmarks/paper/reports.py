"""From finished runs to a table in Markdown, samples, or the plot."""

import random
from collections.abc import Iterator, Mapping
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.paper.grid import Run, Table
from benchmarks.paper.significance import Result, bootstrap, t_tests
from benchmarks.tables import Row, markdown

_HEADINGS = {"bleu": "BLEU", "rouge_l": "ROUGE-L", "meteor": "METEOR", "f_score": "F-score"}
_LEVEL = 0.001  # the paper's


def score_rows(table: Table, results: Mapping[Run, Result]) -> list[Row]:
    rows = []
    for run, reported in table.rows.items():
        result, papers = results[run], dict(zip(table.scores, reported, strict=False))
        first = next(other for other in table.rows if other.seed == run.seed)
        tests, scores = t_tests(results[first], result), result["scores"]
        row = {"System": run.label + (f", seed {run.seed}" if any(other.seed for other in table.rows) else "")}
        for name in table.scores:
            cell = f"{scores[name]:.3f}{'†' if tests.get(name, 1) < _LEVEL else ''}"
            row[_HEADINGS.get(name, name.capitalize())] = f"{cell} ({papers[name]:.2f})" if papers else cell
        if "bleu" in table.scores:
            row["Slot error"] = "" if scores["slot_error"] is None else f"{scores['slot_error']:.1%}"
            row["Bootstrap p"] = "" if run == first else f"{bootstrap(results[first], result):.3f}"
        training = result["training"]
        rows.append(row | {"Steps": f"{training['steps']:,}", "Minutes": f"{training['seconds'] / 60:.1f}"})
    return rows


def scores(table: Table, results: Mapping[Run, Result]) -> Iterator[str]:
    yield from markdown(score_rows(table, results))
    yield "\nIn brackets, the paper's figure, on its own corpus."
    yield f"†: p < {_LEVEL} by t-test. Both tests are against the first row with the same seed."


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
    for (method, line), marker in zip(lines.items(), "os^", strict=True):
        axes.plot(shares, line.values(), marker=marker, label=method)
    yield from markdown(
        [
            {"Pairs": f"`{method}`"} | {f"{n}%": f"{bleu:.3f}" for n, bleu in line.items()}
            for method, line in lines.items()
        ]
    )
    axes.set(xlabel="Share of the training set that is paired (%)", ylabel="BLEU", xticks=shares)
    axes.legend()
    figure.savefig(picture, dpi=130)
