import csv

import pytest

import sayback
from tests.corpus import RECORDS, TEXTS

EXPORT = (
    "Nr;Name;Farbe;Größe;Beschreibung\n007;Tasse;rot | grün;k. A.;Rot | grün, k. A.\n008;Krug;K. A.;groß;Ein Krug.\n"
)
LAYOUT = ["--text-column", "beschreibung", "--keep", "nr", "--empty", "k. A.", "--list-separator", "|"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "UTF8"])
def test_an_export_is_read_as_the_options_describe_it(cli, write, encoding):
    saved = write("export.csv", EXPORT.encode(encoding.replace("UTF8", "utf-8-sig")))
    assert cli("inspect", saved, *LAYOUT, "--encoding", encoding).rows == [
        {"record": {"Name": "Tasse", "Farbe": ["rot", "grün"]}, "text": "Rot | grün, k. A.", "kept": {"Nr": "007"}},
        {"record": {"Name": "Krug", "Größe": "groß"}, "text": "Ein Krug.", "kept": {"Nr": "008"}},
    ]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (EXPORT.encode("cp1252"), [], "--encoding"),
        (EXPORT, ["--encoding", "utf-16"], "not UTF-16"),
        (EXPORT, ["--encoding", "hex"], "'hex' is no encoding"),
        (EXPORT, ["--list-separator", ""], "separator is empty"),
        ('wood;price\n"oak, ash";12,50\n', ["--list-separator", ","], "--list-column"),
        ("name,text,Text\nA,B,C\n", [], "two columns"),
        ("name,text,blurb\nA,B,C\n", ["--text-column", "blurb"], "a column 'text' too"),
    ],
)
def test_a_layout_that_does_not_fit_is_refused(cli, write, content, options, cause):
    ran = cli("inspect", write("export.csv", content), *options)
    assert (ran.status, cause in ran.err) == (2, True)


def test_a_column_to_keep_that_is_not_there_is_refused(cli, write):
    ran = cli("inspect", write("export.csv", EXPORT), "--keep", "Nr", "--keep", "sku")
    assert ran.status == 2
    assert "no such column to keep: sku." in ran.err


@pytest.mark.parametrize("ending", [".jsonl", ".csv"])
def test_a_kept_column_is_carried_from_result_to_result(cli, write, trained, ending):
    kept = [{"id": "=1+1"}, {"id": "0042"}]
    given = write("records.jsonl", [record | own for record, own in zip(RECORDS, kept, strict=False)])
    cli("generate", trained, given, "--keep", "id", "-o", f"texts{ending}")
    for command in ("parse", "check", "generate"):
        rows = cli(command, trained, f"texts{ending}").rows
        assert [(row["kept"], row["record"], row["text"]) for row in rows] == list(
            zip(kept, RECORDS, TEXTS, strict=False)
        )
    if ending == ".csv":
        with (given.parent / "texts.csv").open(encoding="utf-8-sig") as file:
            assert [row["kept.id"] for row in csv.DictReader(file)] == ["'=1+1", "0042"]


def test_a_list_in_python_can_have_a_layout_too(model):
    (result,) = model.parse(sayback.Input([{"id": 7, "blurb": TEXTS[0]}], text_column="blurb", keep="id"))
    assert (result.record, result.kept) == (RECORDS[0], {"id": "7"})


@pytest.mark.parametrize(
    ("name", "content", "options", "row"),
    [
        ("a.csv", "\ufeffname\nCafé\n", ["--encoding", "cp1252"], {"record": {"name": "Café"}}),
        ("a.jsonl", '{"name": "Café"}', ["--encoding", "cp1252"], {"record": {"name": "Café"}}),
        ("a.csv", "Export;Stand 01.12.2025\nname;wood\nA;oak\n", [], {"record": {"name": "A", "wood": "oak"}}),
        ("a.csv", 'blurb\n"A, an oak."\n', ["--text-column", "blurb"], {"text": "A, an oak."}),
        ("a.jsonl", '{"wood": ["oak", "n/a"]}', ["--empty", "n/a"], {"record": {"wood": "oak"}}),
        ("a.jsonl", '{"record": {"a": "b", "c": 7}}', ["--keep", "c"], {"record": {"a": "b"}, "kept": {"c": "7"}}),
        (
            "a.csv",
            "wood;price\noak, ash;12,50\n",
            ["--list-separator", ",", "--list-column", "Wood"],
            {"record": {"wood": ["oak", "ash"], "price": "12,50"}},
        ),
    ],
)
def test_an_option_applies_only_where_it_fits(cli, write, name, content, options, row):
    assert cli("inspect", write(name, content), *options).rows == [row]


@pytest.mark.parametrize(
    ("name", "content", "options", "warning"),
    [
        ("a.csv", EXPORT, ["--text-column", "Beschriebung"], "no column 'Beschriebung'"),
        ("a.tsv", 'name\tsize\nA\t"27\nB\t3\nC\t4"\n', [], 'a stray "'),
        ("a.csv", "name;EAN\nA;\nB;4012345678901\nC;4012345678902\n", [], "--keep 'EAN'"),
    ],
)
def test_a_likely_mistake_gets_a_warning(cli, write, name, content, options, warning):
    assert warning in cli("inspect", write(name, content), *options).err


def test_parse_says_that_it_leaves_ids_behind(cli, write, trained):
    assert "--keep 'Nr'" in cli("parse", trained, write("a.csv", EXPORT), "--text-column", "Beschreibung").err


def test_a_list_is_kept_as_json(cli, write):
    (row,) = cli("inspect", write("a.jsonl", '{"name": "Wren", "tags": ["ä", 7]}'), "--keep", "tags").rows
    assert row["kept"] == {"tags": '["ä", "7"]'}


def test_an_error_shows_a_control_character_and_does_not_pass_it_on(cli):
    said = cli("inspect", "\x1b[2Jgone.csv").err
    assert ("\x1b" in said, "\\x1b[2Jgone.csv" in said) == (False, True)
