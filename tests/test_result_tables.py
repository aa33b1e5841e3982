import argparse
import re
import shutil
from importlib import import_module

import pytest

from benchmarks import tables
from benchmarks.paper import reports
from benchmarks.paper.grid import NLG, NLU, TABLES

PAGE = "Before.\n\n<!-- boats -->\n| Boat | Knots |\n|---|---|\n| Wren | 4 |\n| Skua | 5 |\n\nAfter.\n"


@pytest.fixture
def page(write, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "PAGES", tmp_path)
    return write("page.md", PAGE)


def test_a_row_replaces_its_own_and_a_new_one_comes_last(page):
    tables.publish("boats", [{"Boat": "Tern", "Knots": "6"}, {"Boat": "Wren", "Knots": "3"}])
    assert page.read_text() == PAGE.replace("4", "3").replace("5 |\n", "5 |\n| Tern | 6 |\n")


def test_rows_with_other_columns_do_not_stay(page):
    tables.publish("boats", [{"Boat": "Tern", "Crew": "2"}])
    assert page.read_text() == "Before.\n\n<!-- boats -->\n| Boat | Crew |\n|---|---|\n| Tern | 2 |\n\nAfter.\n"


def test_a_table_that_no_page_has_is_named(page):
    with pytest.raises(SystemExit, match="ships"):
        tables.publish("ships", [{"Ship": "Tern"}])


def test_a_run_with_unusual_options_has_a_row_of_its_own():
    assert tables.label("Wren", {"seed": 0, "score_on": "test", "reefed": False}, reefed=False) == "Wren"
    assert (
        tables.label("Wren", {"score_on": "dev", "reefed": True}, reefed=False) == "Wren, `--reefed`, `--score-on dev`"
    )


def test_a_score_of_zero_is_written_and_a_missing_one_is_not():
    columns = {"Knots": ("knots", "{:.1f}"), "Afloat": ("afloat", tables.percent)}
    assert tables.cells(columns, {"afloat": 0}) == {"Knots": "", "Afloat": "0%"}


def test_a_saved_report_is_published_as_its_run_would_have(write, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tables, "PAGES", tmp_path)
    page, scores = write("page.md", "<!-- verdicts -->\n"), {"faulty": 9, "faulty_verified": 1, "faithful": 4}
    publish = import_module("benchmarks.verdicts").publish
    tables.report(argparse.Namespace(score_on="test", publish=False), scores, publish)
    assert page.read_text() == "<!-- verdicts -->\n"
    saved = write("saved.log", f"Verified: a faulty text\n{capsys.readouterr().out}")
    monkeypatch.setattr("sys.argv", ["tables", "verdicts", str(saved)])
    tables.main()
    assert page.read_text().endswith("| 1 of 9 | 0 of 4 |\n")
    from_the_file = page.read_text()
    page.write_text("<!-- verdicts -->\n")
    tables.report(argparse.Namespace(score_on="test", publish=True), scores, publish)
    assert page.read_text() == from_the_file


def ones(names):
    return dict.fromkeys(names.split(), 1)


def report(scores, **arguments):
    return {"arguments": {"seed": 0, "score_on": "test"} | arguments, "scores": scores, "machine": {}}


AMR = {"mean": ones("bleu chrf nearest_bleu nearest_chrf language english")}
PEER = ones("seconds peak_gigabytes bleu slot_error commonest_wording new_name_exact")
GROUNDED = PEER | ones("verified plain wrongly_verified f_score f_score_cleaned new_name_parsed")
CHECKING = ones("good faulty faulty_caught good_flagged claims_caught")
EXPORT = ones("cpu_minutes peak_gigabytes products verified plain whole commonest_pattern wordings_for_95_percent")
WRITER = ones("verified_a_second writer_verified writer_verified_a_second")
CUTS = dict.fromkeys(["min_score 0.0", "min_score 0.9"], ones("precision recall f_score"))
TRIPLES = dict.fromkeys(["all", "seen", "unseen"], ones("records bleu entities verified plain f_score"))
JUDGED = ones("texts balanced_accuracy faulty_caught faithful_flagged auc span_recall span_precision")
COST = ones("texts peak_gigabytes same_verdicts changed_by_the_batch seconds_for_400_words seconds_for_4000_words")
DIALOG = {
    "drafts": "f1 gain gain_error commonest_words_f1 minutes",
    "replies": "f1 declined items quoting",
    "recall": "last_turn last_four their_sum mapping lead_error",
    "speed": "sentences indexing median slowest peak_gigabytes",
}
GUARD = {
    "speed": "median p99 process_seconds process_gigabytes texts file_rate concurrent_rate differing stall",
    "histories": "true flagged faulty passed",
    "write": "records first last",
}
REWRITTEN = ones("products good drops adds verified seconds")
ANSWERED = "rouge_1 rouge_2 rouge_l verified quoted"
LONGFORM = {
    "build": "words seconds peak_gigabytes nodes edges",
    "encode": "long_seconds long_gigabytes full_seconds full_gigabytes",
    "coverage": "documents graph_500 first_500 tf_idf_500 graph_2000 first_2000 tf_idf_2000",
    "write": f"{ANSWERED} verified_and_long invented repeating draft_rouge_1 extractive_rouge_1 minutes steps",
    "quote": f"{ANSWERED} verified_and_long invented repeating enough_to_quote oracle_rouge_l answered_rouge_l",
    "instruct": f"{ANSWERED} verified_and_long invented repeating answered_rouge_l",
    "answer": ANSWERED,
}
# Made up, for each benchmark that has tables.
ANSWERS = "answered rightly,prose,table,two sentences,one step,wrongly declined,rightly declined,quotes".split(",")  # noqa: SIM905
REPORTS = {
    "amr": [report(AMR), report(AMR, score_on="dev", config={}) | ones("steps dev_loss")],
    "answers": [report(dict.fromkeys(ANSWERS, ones("count of")))],
    "catalogues": [report(ones("records verified plain"), catalogue="laptops")],
    "dialog": [report(ones(names), measure=measure, fetch="both", turns=9) for measure, names in DIALOG.items()],
    "exports": [report(EXPORT | WRITER, catalogue="shopify-fashion", against_writer=True)],
    "checking_speed": [report(COST | dict.fromkeys(["165", "1000"], ones("own peer ratio")))],
    "faithfulness": [report({"phones": {"sayback": JUDGED}}, threshold=threshold) for threshold in (None, 0.25)],
    "amr_judge": [report({"Nested": {"worst": ones("tuned passed concept role number balanced")}})],
    "filling": [report(ones("true filled false stopped values_a_cpu_second"))],
    "guard": [report(ones(names), part=part, writer="Small") for part, names in GUARD.items()],
    "rewriting": [report(REWRITTEN, part=part, writer="Small") for part in ("served", "local")],
    "stored_verdicts": [report(ones("verified flagged"), label="Trained by this release")],
    "grounded": [report(GROUNDED | CHECKING, corpus="e2e", pairs=100, outputs=["slug.tsv"])],
    "joint_step": [report({"Plain": ones("median slowest fastest lead peak_gigabytes")})],
    "longform": [report(ones(names), measure=measure) for measure, names in LONGFORM.items()],
    "offers": [report(CUTS | ones("offers cpu_seconds offers_a_cpu_second"), catalogue="jewelry")],
    "peer": [report(PEER, corpus="e2e", pairs=100)],
    "scale": [report({"`parse`, 9 rows": ones("seconds peak_gigabytes")})],
    "speed": [
        report(ones("p50 p99 process torch changed") | {"cores": {"1": ones("generate peer ratio least_ratio parse")}})
    ],
    "verdicts": [report(ones("faulty faithful"))],
    "webnlg": [
        report(TRIPLES | ones("training_seconds references_verified swaps_caught"), network="compact"),
        report(TRIPLES | ones("training_seconds"), network="peer"),
    ],
}
PAPER_RESULT = {
    "scores": dict.fromkeys((*NLG, *NLU, "slot_error"), 1),
    "training": {"steps": 1},
    "texts": ["a boat"],
    "references": [["a boat"]],
    "meteors": [1],
}
CHECKED = ones("checked_bleu checked_slot_error verified verified_slot_error checked_seconds")
RESULT_PAGES = sorted(path.name for path in tables.PAGES.glob("*.md"))


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A copy of the pages with every made-up report published into it, and the rows that each table was given."""
    copy, given, publish = tmp_path_factory.mktemp("results"), {}, tables.publish
    shutil.copytree(tables.PAGES, copy, dirs_exist_ok=True)

    def record(name, rows):
        given.setdefault(name, []).extend(rows)
        publish(name, rows)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "PAGES", copy)
        patch.setattr(tables, "publish", record)
        for benchmark, made_up in REPORTS.items():
            for each in made_up:
                import_module(f"benchmarks.{benchmark}").publish(each)
        for name, table in TABLES.items():
            result = PAPER_RESULT | {"scores": PAPER_RESULT["scores"] | (CHECKED if name == "filter" else {})}
            reports.publish(name, {run: result | {"share": run.pairs / 42_061} for run in table.rows})
    return copy, given


def tables_of(page):
    """Each table as the line before it, and its own lines."""
    found = re.findall(r"^(?!\|)(.*)\n((?:\|.*\n)+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [(before, table.splitlines()) for before, table in found]


@pytest.mark.parametrize("name", RESULT_PAGES)
def test_every_table_is_published_by_a_benchmark_or_says_that_it_is_not(name, published):
    markers = [f"<!-- {table} -->" for table in published[1]]
    for before, lines in tables_of(tables.PAGES / name):
        assert before in markers or before.startswith("<!-- not generated: "), lines[0]


def test_publishing_keeps_each_tables_columns_and_rows(published):
    for page in tables.PAGES.glob("*.md"):
        after = dict(tables_of(published[0] / page.name))
        for marker, lines in tables_of(page):
            if marker.startswith("<!--"):
                assert after[marker][0] == lines[0], marker
                assert after[marker][1] == lines[1], marker
                keys = [line.split("|")[1] for line in lines]
                assert [line.split("|")[1] for line in after[marker][: len(keys)]] == keys, marker


def test_some_score_fills_every_column(published):
    for name, rows in published[1].items():
        unfilled = [heading for heading in rows[0] if not any(row[heading] for row in rows)]
        assert not unfilled, name


def test_the_papers_tables_have_no_row_that_the_runner_would_leave_behind(published):
    copy, given = published
    written = dict(tables_of(copy / "paper.md"))
    for name in TABLES.keys() & given.keys():
        assert written[f"<!-- {name} -->"] == tables.markdown(given[name])
