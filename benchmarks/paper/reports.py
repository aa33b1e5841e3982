"""From finished runs to a table in Markdown, samples, or the plot."""

import random
from collections.abc import Iterator, Mapping
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks import tables
from benchmarks.paper.grid import TABLES, Run, Table
from benchmarks.paper.significance import Result, bootstrap, t_tests
from benchmarks.tables import Row, markdown

_HEADINGS = {"bleu": "BLEU", "rouge_l": "ROUGE-L", "meteor": "METEOR", "f_score": "F-score"}
_CHECKED: tables.Columns = {
    "Checked: BLEU": ("checked_bleu", "{:.3f}"),
    "Checked: slot error": ("checked_slot_error", "{:.1%}"),
    "Verified": ("verified", "{:.1%}"),
    "Slot error of the verified": ("verified_slot_error", "{:.2%}"),
    "CPU time a record": ("checked_seconds", "{:.2f} s"),
}
_LEVEL = 0.001  # the paper's

Lines = dict[str, dict[int, float]]  # for each method, its BLEU at each percentage of pairs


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
        if "bleu" in table.scores and len(table.rows) > 1:
            row["Bootstrap p"] = "" if run == first else f"{bootstrap(results[first], result):.3f}"
        row["Steps"] = f"{result['training']['steps']:,}"
        rows.append(row | (tables.cells(_CHECKED, scores) if "verified" in scores else {}))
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
    lines = _bleu_by_share(table, results)
    _plot(lines, picture)
    yield from markdown(_curve_rows(lines))


def publish(name: str, results: Mapping[Run, Result]) -> None:
    """Write a table, and Figure 3's plot, into docs/results. Table 3 is left out: the page has excerpts of it."""
    if name == "figure3":
        lines = _bleu_by_share(TABLES[name], results)
        tables.publish(name, _curve_rows(lines))
        _plot(lines, tables.PAGES / "figure3.png")
    elif not name.startswith("table3"):
        tables.publish(name, score_rows(TABLES[name], results))


def _bleu_by_share(table: Table, results: Mapping[Run, Result]) -> Lines:
    lines: Lines = {}
    for run in table.rows:
        lines.setdefault(run.method, {})[round(100 * results[run]["share"])] = results[run]["scores"]["bleu"]
    return lines


def _curve_rows(lines: Lines) -> list[Row]:
    return [
        {"Pairs": f"`{method}`"} | {f"{n}%": f"{bleu:.3f}" for n, bleu in line.items()}
        for method, line in lines.items()
    ]


def _plot(lines: Lines, picture: Path) -> None:
    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes, shares = figure.subplots(), list(lines["paired"])
    for (method, line), marker in zip(lines.items(), "os^", strict=True):
        axes.plot(shares, line.values(), marker=marker, label=method)
    axes.set(xlabel="Share of the training set that is paired (%)", ylabel="BLEU", xticks=shares)
    axes.legend()
    figure.savefig(picture, dpi=130)
