import csv
import re
import shutil
from copy import copy
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pytest
from filelock import FileLock
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

import sayback
from sayback.api.wordings import wordings_needed
from sayback.checking.checker import STRICT, Witnesses
from sayback.checking.judge.protocol import Answer
from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence, ReadBack, Verdict
from sayback.files.model_folder import fingerprint
from sayback.grounded.edits import STRUCK, Edit, Editor
from sayback.grounded.phrasebook import Entry, Phrasebook
from sayback.grounded.rewrites import Rewrite
from sayback.grounded.uses import key_of, uses_in
from sayback.grounded.wording_checks import WordingScores
from sayback.grounded.wording_counts import count_usage, needed_for
from sayback.records import Fact, Record
from sayback.records.schema import Field
from sayback.records.statements import Learned, Statements
from sayback.records.templates import Style, Template
from sayback.writing.loop import Attempt, Draft, write
from tests import houses
from tests.judges import OK, FixedJudge, WordJudge, use_by_default

RECORDS = houses.RECORDS[:40]
OWNERS, DOOR = "It belongs to {owners}.", "The door is {door} wide."
BAGS = Statements(
    {"name": Field(), "colour": Field("closed", is_list=True, values=("red", "orange")), "pockets": Field("number")},
    Learned(subject="name", by_field={"colour": ["{name} is a {value} bag.", "{name} comes in {value}."]}),
    Style(english=True),
    {"pockets": "{name} has {value} pockets."},
)


def bag(colour="red", pockets="3", name="Tote"):
    return Record((Fact("name", name), Fact("colour", colour), Fact("pockets", pockets)))


def with_evidence(record, statements=BAGS):
    text = statements.plain(record)
    return text, Witnesses(lambda _: None, statements).check([record], [text])[0].evidence


def uses_of(record, statements=BAGS):
    return uses_in(*with_evidence(record, statements), statements)


def edited(record, changes, statements=BAGS, example=None, **synonyms):
    """The plain text, once the sentences of an example have these wordings, by their numbers."""
    uses = uses_of(example or bag(), statements)
    edits = {uses[number].key: Edit(uses[number], wording) for number, wording in changes.items()}
    witnesses = Witnesses(lambda _: WordJudge(**synonyms), statements, strictness=STRICT)
    editor = Editor(witnesses, witnesses, WordingScores(), edits)
    return editor.finished(write([record], editor.plain_writers, editor)[0]).attempts[0]


@pytest.fixture
def folder(grounded, tmp_path):
    return Path(shutil.copytree(grounded, tmp_path / "model"))


def lines_of(path="sheet.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {line["wording"]: line for line in csv.DictReader(file)}


@pytest.fixture
def apply(cli, folder):
    """Applies a fresh sheet, with these cells changed in the lines with these wordings. None deletes a line."""

    def run(changes):
        cli("wordings", folder, "-o", "sheet.csv", "--overwrite")
        lines = lines_of()
        lines |= {wording: cells and lines[wording] | cells for wording, cells in changes.items()}
        with Path("sheet.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(next(filter(None, lines.values()))), delimiter=";")
            writer.writeheader()
            writer.writerows(filter(None, lines.values()))
        return cli("wordings", folder, "--apply", "sheet.csv")

    return run


@pytest.fixture
def judged(monkeypatch):
    use_by_default(monkeypatch, WordJudge(wide="door", broad="door"))


def texts(folder, records=RECORDS):
    results = sayback.load(folder).generate(records)
    assert [result.problems for result in results if not result.verified] == []
    return " ".join(result.text for result in results)


@pytest.mark.parametrize(
    "record",
    [
        bag("orange", "1"),
        bag(name="No. 3 Red"),
        Record((*bag(), Fact("colour", "orange"))),
    ],
)
def test_sentences_that_differ_only_in_their_values_are_one_wording(record):
    assert [use.key for use in uses_of(record)] == [use.key for use in uses_of(bag())]


def test_equal_values_of_two_fields_get_their_own_slots():
    evidence = [Evidence.of(Fact("baths", "2"), 18, 19), Evidence.of(Fact("beds", "2"), 7, 8)]
    (use,) = uses_in("It has 2 beds and 2 baths.", evidence, Statements({}))
    assert use.wording == "It has {beds} beds and {baths} baths."


def test_a_text_is_covered_only_once_all_of_its_wordings_are():
    records = [Record(bag().facts[:2])] * 18 + [bag()] * 2
    usage = count_usage(map(with_evidence, records), BAGS)
    assert [each.texts for each in usage] == [20, 2]
    assert needed_for(usage, 0.9) == 1
    assert needed_for(usage, 0.95) == 2


def test_articles_and_plurals_agree_in_a_rewrite():
    changes = {0: "A {colour} bag: that is {name}.", 1: "There is {pockets} pockets in it."}
    attempt = edited(bag("orange", "1"), changes)
    assert attempt.text == "An orange bag: that is Tote. There is 1 pocket in it."
    assert attempt.verdict.problems == []
    assert [attempt.text[each.start : each.end] for each in attempt.verdict.evidence] == ["orange", "Tote", "1"]


def test_a_value_has_its_evidence_in_its_own_slot():
    attempt = edited(bag(name="Red 3"), {0: "{name}, a bag, is {colour}.", 1: "Pockets: {pockets}."})
    assert attempt.text == "Red 3, a bag, is red. Pockets: 3."
    assert [(each.start, each.end) for each in attempt.verdict.evidence] == [(0, 5), (17, 20), (31, 32)]


def test_an_item_of_a_list_has_its_evidence_apart_from_a_longer_item():
    record = Record((Fact("name", "Tote"), Fact("colour", "dark red"), Fact("colour", "red")))
    use = uses_of(bag())[0]
    text = "Tote is a dark red and red bag."
    evidence = [Evidence.of(fact, *span) for fact, span in zip(record, [(0, 4), (10, 18), (23, 26)], strict=True)]
    checker = SimpleNamespace(signature="", check=lambda records, texts: [Verdict([], evidence)])
    edits = {use.key: Edit(use, "{name}, a bag: {colour}.")}
    editor = Editor(checker, Witnesses(lambda _: WordJudge(), BAGS), WordingScores(), edits)
    attempts = [Attempt(text, *editor.check([record], [text]), "model")]
    (attempt,) = editor.finished(Draft(record, attempts, attempts)).passed
    assert attempt.text == "Tote, a bag: dark red and red."
    assert [(each.start, each.end) for each in attempt.verdict.evidence] == [(0, 4), (13, 21), (26, 29)]


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ({0: "A {colour} bag."}, "Tote. A red bag. It has 3 pockets."),
        ({0: "A {colour} bag.", 1: "{name} has {pockets} pockets."}, "A red bag. Tote has 3 pockets."),
    ],
)
def test_a_text_names_its_subject_wherever_the_rewrites_move_it(changes, text):
    attempt = edited(bag(), changes)
    assert attempt.text == text
    assert {text[each.start : each.end] for each in attempt.verdict.evidence} == {"Tote", "red", "3"}


def rewrite_of(wording, judge, reader=None):
    return Rewrite(uses_of(bag())[0], wording, Witnesses(lambda _: judge, BAGS, reader), WordingScores())


def test_the_reader_has_no_say_on_a_rewrite():
    def doubt_all(records, texts):
        return [ReadBack(problems=[Problem.at("unsupported", text, 0, len(text))]) for text in texts]

    class Unsure(FixedJudge):
        def stated(self, shown, text):
            return 1.0

    rewrite = rewrite_of("Meet {name}, in {colour}.", Unsure((0.0, 0.05, 0.0)), reader=doubt_all)
    assert rewrite.fault() is None
    assert rewrite.margin(uses_of(bag("orange"))[0]) >= 0.5


@pytest.mark.parametrize(
    ("words", "refused"), [("Available", []), ("Available now", ["now"]), ("In stock", ["In stock"])]
)
def test_a_listed_claim_in_a_rewrite_is_refused_though_the_judge_lets_it_by(words, refused):
    _, problems = rewrite_of(f"{words} in {{colour}}: {{name}}.", FixedJudge(OK)).fault() or (None, [])
    assert [problem.found for problem in problems] == refused


def test_a_rewrite_that_is_true_only_of_its_example_is_refused():
    _, problems = rewrite_of("{name} is a {colour} tote bag.", WordJudge()).fault()
    assert [problem.found for problem in problems] == ["tote"]


def test_a_value_that_training_never_had_gets_only_a_rewrite_that_holds_for_any():
    use = uses_of(bag("teal"))[0]
    assert rewrite_of("A {colour} bag is {name}.", WordJudge()).margin(use) >= 0.5
    assert rewrite_of("{name} is a {colour} scarlet bag.", WordJudge(scarlet="red")).margin(use) == 0


def test_a_struck_statement_gives_way_to_the_next():
    assert edited(bag(), {0: STRUCK}).text == "Tote comes in red. It has 3 pockets."


@pytest.mark.parametrize("number", [0, 1])
def test_a_stored_rewrite_with_a_claim_is_never_in_a_text(number):
    attempt = edited(bag(), {number: f"{uses_of(bag())[number].wording} Made in Peru."})
    assert "Peru" not in attempt.text
    assert attempt.verdict.problems == []


def test_a_rewrite_that_is_true_of_one_value_is_used_for_no_other():
    changes = {0: "{name} is a {colour} scarlet bag."}
    assert "scarlet" in edited(bag("red"), changes, scarlet="red").text
    assert "scarlet" not in edited(bag("orange"), changes, scarlet="red").text


def test_a_wording_of_triples_can_be_rewritten():
    statements = Statements({}, style=Style(english=True))
    first = Record((Fact("capital", "Lima", "Peru"),))
    second = Record((Fact("home", "Norway", "Ada"), Fact("capital", "Oslo", "Norway")))
    assert uses_of(first, statements)[0].wording == "The capital of {subject} is {capital}."
    attempt = edited(second, {0: "{capital} is the capital of {subject}."}, statements, first)
    assert attempt.text == "The home of Ada is Norway. Oslo is the capital of Norway."


def test_the_list_has_the_counts_from_training_and_the_plain_statements(cli, grounded):
    ran = cli("wordings", grounded, "-o", "sheet.csv")
    lines = lines_of()
    counts = [int(line["texts"]) for line in lines.values()]
    assert counts == sorted(counts, reverse=True)
    assert re.fullmatch(r"The door is \d+ cm wide\.", lines[DOOR]["example"])
    assert "plain" in {line["source"] for line in lines.values()}
    assert re.search(r"The first \d+ cover 95% of \d+ texts for training records", ran.err)
    assert "--overwrite" in cli("wordings", grounded, "-o", "sheet.csv").err


def test_the_counts_can_be_over_a_file(cli, grounded, write):
    ran = cli("wordings", grounded, write("records.jsonl", RECORDS))
    assert f"{sum('door' in record for record in RECORDS)}  {DOOR}" in ran.out
    assert f"The first {wordings_needed(sayback.load(grounded), RECORDS)} cover 95% of 40 texts" in ran.err


@pytest.mark.parametrize("cells", [{"strike": "X"}, {"strike": "yes"}, {"wording": ""}])
def test_a_struck_wording_never_comes_again(apply, folder, cells):
    assert f"Struck out: {DOOR}" in apply({DOOR: cells}).err
    assert not re.search(r"The door is \d+ cm wide", texts(folder))


def test_search_keeps_to_the_phrasebook_without_its_struck_wordings(grounded):
    system = sayback.load(grounded)._system
    door = Template(["The door is ", " wide."], ["door"])
    owners = Template(["It belongs to ", "."], ["owners"])
    entries = [
        Entry([[system.slots.encode_template(each)[:-1]]], ["Arden"], [{"": [1, 0, 2, 0]}], 1)
        for each in (door, owners)
    ]
    book = Phrasebook([], entries).without(frozenset([key_of(DOOR)]), system.slots, system.statements)
    assert book.entries == entries[1:]


def test_with_all_that_can_be_struck_out_every_row_has_a_true_text(apply, cli, folder):
    cli("wordings", folder, "-o", "all.csv")
    listed = list(lines_of("all.csv"))
    refused = apply({wording: {"strike": "x"} for wording in listed}).err
    struck = [wording for wording in listed if f"{wording!r} cannot be struck out" not in refused]
    assert apply({wording: {"strike": "x"} for wording in struck}).status == 0
    said = texts(folder, RECORDS[:8])
    patterns = {wording: re.sub(r"\\\{.*?\\\}", r"(?:[A-Z]\\w+ \\w+|[0-9]+)", re.escape(wording)) for wording in struck}
    assert [wording for wording, pattern in patterns.items() if re.search(rf"(?:^|\. ){pattern}", said)] == []


@pytest.mark.usefixtures("judged")
def test_a_rewrite_is_in_the_texts_though_the_reader_never_had_its_words(apply, folder):
    assert "is not verified" in apply({DOOR: {"wording": "The door is {door} broad and red."}}).err
    assert apply({DOOR: {"wording": "The door is {door} broad"}}).status == 0
    said = texts(folder)
    assert "cm broad." in said
    assert not re.search(r"The door is \d+ cm wide", said)


def test_a_rewrite_is_judged_when_it_is_applied_and_never_again(apply, folder, monkeypatch):
    use_by_default(monkeypatch, judge := WordJudge(wide="door", broad="door", belongs="owners"))
    changes = {DOOR: {"wording": "The door of {name} is {door} broad."}, OWNERS: {"wording": "Owners: {owners}."}}
    assert apply(changes).status == 0
    judge.asked.clear()
    records = [record for record, _ in houses.houses(40, seed=7)]
    results = sayback.load(folder).generate(records)
    assert any("broad" in result.text for result in results)
    assert any("Owners: " in result.text for result in results)
    assert [text for _, text in judge.asked if "broad" in text or "Owners: " in text] == []


@pytest.mark.parametrize(("unknown", "is_verified"), [([], False), ([(5, 9)], True)])
def test_the_readers_guess_at_a_field_counts_only_in_a_wording_that_it_knows(unknown, is_verified):
    class Unsure(WordJudge):
        def answer(self, line, text):
            tokens, stated = super().answer(line, text)
            return Answer([token._replace(unsupported=0.05 * (token.start == 10)) for token in tokens], stated)

    record, text = Record((Fact("name", "Tote"), Fact("maker", "Pell"))), "Tote from Pell."
    doubts = [Problem.at("added", text, 10, 14, Fact("town", "Pell"))]
    doubts += [Problem.at("unsupported", text, *span) for span in unknown]
    witnesses = Witnesses(lambda _: Unsure(), BAGS, lambda records, texts: [ReadBack(problems=doubts)])
    assert (witnesses.check([record], [text])[0].problems == []) == is_verified


def test_with_no_judge_a_sentence_that_only_repeats_an_open_value_is_not_verified():
    record, text = Record((Fact("name", "Tote"), Fact("maker", "Pell"))), "Tote is by Pell. It is by Pell."
    evidence = [Evidence.of(fact, *found.span()) for fact in record for found in re.finditer(fact.value, text)]
    witnesses = Witnesses(lambda _: None, BAGS, lambda records, texts: [ReadBack(evidence)])
    (problem,) = witnesses.check([record], [text])[0].problems
    assert (problem.kind, problem.found) == ("repeated", "It is by Pell.")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"wording": "The door is wide."}, "drops the slot {door}"),
        ({"wording": "The door of {owners} is {door} wide."}, "invents the slot {owners}"),
        ({"wording": "The door is {door} {wide."}, "stray brace"),
        ({"wording": f"{DOOR} Made in Peru."}, "is not verified"),
        ({"wording": "The door is {door} broad.", "strike": "x"}, "both rewritten and struck out"),
        ({"strike": "maybe"}, "'strike' has 'maybe'"),
        ({"key": "abc"}, "key has been changed"),
        ({"key": ""}, "no key"),
    ],
)
def test_a_bad_line_is_refused_by_its_number_and_nothing_is_applied(apply, cli, folder, cells, cause):
    cli("wordings", folder, "-o", "all.csv")
    before, ran = fingerprint(folder), apply({DOOR: cells, OWNERS: {"strike": "x"}})
    assert ran.status == 2
    assert f"sheet.csv, line {list(lines_of('all.csv')).index(DOOR) + 2}: " in ran.err
    assert cause in ran.err
    assert fingerprint(folder) == before


@pytest.mark.parametrize(
    ("cells", "warning"), [(None, "A deleted line is NOT struck out"), ({"example": "A door."}, "does nothing")]
)
def test_a_change_that_does_nothing_is_warned_of(apply, cells, warning):
    ran = apply({DOOR: cells})
    assert warning in ran.err
    assert "The sheet changes nothing" in ran.err


def test_strikethrough_strikes_a_whole_wording_and_is_refused_on_a_part(cli, folder):
    cli("wordings", folder, "-o", "sheet.xlsx")
    book = openpyxl.load_workbook("sheet.xlsx")
    cell = next(cell for cell in book.active["A"] if cell.value == DOOR)
    cell.value = CellRichText("The door is {door} ", TextBlock(InlineFont(strike=True), "wide."))
    book.save("part.xlsx")
    font = copy(cell.font)
    font.strike = True
    cell.value, cell.font, book.active.row_dimensions[cell.row].hidden = DOOR, font, True
    book.save("whole.xlsx")
    assert f"line {cell.row}: only a part" in cli("wordings", folder, "--apply", "part.xlsx").err
    assert f"Struck out: {DOOR}" in cli("wordings", folder, "--apply", "whole.xlsx").err


def test_edits_add_up_and_can_be_undone(apply, cli, folder):
    before = texts(folder)
    apply({DOOR: {"strike": "x"}})
    applied = fingerprint(folder)
    assert "changes nothing" in cli("wordings", folder, "--apply", "sheet.csv").err
    assert fingerprint(folder) == applied
    assert "2 struck out" in apply({OWNERS: {"strike": "x"}}).err
    assert f"Restored:   {DOOR}" in apply({DOOR: {"strike": ""}, OWNERS: {"strike": ""}}).err
    assert texts(folder) == before


def test_applying_changes_the_fingerprint_and_leaves_the_rest_of_the_folder(apply, folder, tmp_path):
    (folder / "notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "model.json"}
    version = fingerprint(folder)
    apply({DOOR: {"strike": "x"}})
    assert fingerprint(folder) != version
    assert {path: path.read_bytes() for path in before} == before
    sayback.load(folder).save(tmp_path / "saved")
    assert texts(tmp_path / "saved") == texts(folder)


def test_a_folder_that_another_job_holds_is_not_changed(apply, folder):
    with FileLock(folder / ".lock.sayback"):
        assert "another job" in apply({DOOR: {"strike": "x"}}).err


def test_a_model_of_format_1_has_no_counts_but_obeys_a_sheet(cli, tmp_path, write):
    folder = shutil.copytree(Path(__file__).parent / "format1" / "grounded", tmp_path / "old")
    assert "holds no counts" in cli("wordings", folder).err
    cli("wordings", folder, write("records.jsonl", RECORDS[:10]), "-o", "sheet.jsonl")
    lines = cli("wordings", folder, "records.jsonl").out
    sheet = Path("sheet.jsonl").read_text()
    wording = next(line for line in sheet.splitlines() if '"source": "model"' in line)
    write("sheet.jsonl", sheet.replace(wording, wording.replace('"strike": ""', '"strike": true')))
    assert "1 struck out" in cli("wordings", folder, "--apply", "sheet.jsonl").err
    assert "(struck out)" not in lines
    assert re.search(r"^ +0 .*\(struck out\)", cli("wordings", folder, "records.jsonl").out, re.MULTILINE)
