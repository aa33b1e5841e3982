import json

import pytest

from benchmarks.paper import __main__ as runner
from benchmarks.paper.grid import NLG, NLU, PAIRED, TABLES
from benchmarks.paper.reports import score_rows
from benchmarks.paper.runs import Setup
from benchmarks.paper.significance import bootstrap, t_tests

REFERENCES = [[f"boat {n} lies in the north berth", *[f"in the north is boat {n}"] * (n % 2)] for n in range(40)]


def result(poor):
    """Made up, with the texts of these items spoiled."""
    texts = [f"boat {n} {'sank' if n in poor else 'lies in the north berth'}" for n in range(40)]
    return {
        "texts": texts,
        "references": REFERENCES,
        "records": [f"boat[{n}]" for n in range(40)],
        "meteors": [float(n not in poor) for n in range(40)],
        "scores": dict.fromkeys((*NLG, *NLU, "slot_error"), 1 - len(poor) / 40),
        "training": {"steps": 1, "seconds": 1},
        "machine": {},
        "corpus": "boats",
    }


def test_a_real_difference_is_significant_and_an_even_trade_is_not():
    good, poor, traded = result(range(5)), result(range(30)), result(range(5, 10))
    assert max(*t_tests(good, poor).values(), bootstrap(good, poor)) < 0.001
    assert min(*t_tests(good, traded).values(), bootstrap(good, traded)) > 0.05
    assert bootstrap(good, good) == t_tests(good, good)["bleu"] == 1


@pytest.mark.parametrize("name", TABLES)
def test_finished_runs_are_not_trained_again_and_every_table_is_written(name, tmp_path, monkeypatch):
    setup = Setup(tmp_path, None, None, False, 9, "test", 1)
    for run in TABLES[name].rows:
        setup.folder_of(run).mkdir(parents=True)
        made = result(range(30 if run == PAIRED else 5)) | {"share": run.pairs / 42_061}
        setup.result_file(run).write_text(json.dumps(made))
    options = ["--minutes", "9", "--out", str(tmp_path), "--from", str(tmp_path)]
    monkeypatch.setattr("sys.argv", ["paper", name, *options])
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    runner.main()
    written = (setup.folder / f"{name}-test.md").read_text(encoding="utf-8")
    expected = {"table1": "| 0.875† (0.64) |", "table3": "Reference: boat", "figure3": "| 3% | 6% | 12% | 24% |"}
    assert expected.get(name.partition("-")[0], "| 0.875") in written
    assert (setup.folder / "figure3-test.png").exists() == (name == "figure3")


def test_the_checked_scores_stand_beside_the_raw_ones():
    raw, table = result(range(5)), TABLES["headline"]
    checked = raw | {"scores": raw["scores"] | {"verified": 0.9, "checked_bleu": 0.5}}
    (plain, _), (row, _) = (score_rows(table, dict.fromkeys(table.rows, each)) for each in (raw, checked))
    assert row.items() > plain.items()
    assert (row["Checked: BLEU"], row["Verified"]) == ("0.500", "90.0%")
