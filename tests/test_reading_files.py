import gzip
import io
import sys

import pytest

from sayback import SaybackError
from sayback.files.reading import read_items, read_pairs, read_records
from sayback.records.objects import format_json

CLEAN = 'name,size,text\nWren,"4,5",Wren is small.\nSkua,,"Skua, a boat."\n'
EXPECTED = [({"name": "Wren", "size": "4,5"}, "Wren is small."), ({"name": "Skua"}, "Skua, a boat.")]
FLAT = '{"name": "Wren", "size": "4,5", "text": "Wren is small."}', '{"name": "Skua", "text": "Skua, a boat."}'


def read_texts(source):
    return [item.text for item in list(read_items(source, "texts"))]


def understood(source):
    return [(format_json(pair.record), pair.text) for pair in read_pairs(source)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("A.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("a.csv", "name;size;text\nWren;4,5;Wren is small.\nSkua;;Skua, a boat."),
        ("a.csv", "sep=;\nname;size;text;\nWren;4,5;Wren is small.;\nSkua;;Skua, a boat.;"),
        ("a.tsv", "name\tsize\ttext\nWren\t4,5\tWren is small.\nSkua\t\tSkua, a boat.\n"),
        ("a.csv", "Our boats,,\n,,\n" + CLEAN + ",,\n\n"),
        ("a.csv", "Boats, March\n\n" + CLEAN),
        ("a.csv", 'name , size , TEXT\n Wren , "4,5", Wren is small. \n\nSkua, , "Skua, a boat."\n'),
        ("a.csv", 'MR,Ref\n"name[Wren], size[4,5]",Wren is small.\nname[Skua],"Skua, a boat."\n'),
        ("a.tsv", "MR\toutput\n'name[Wren], size[4,5]'\t'Wren is small.'\n'name[Skua]'\t'Skua, a boat.'\n"),
        ("a.jsonl", "\n\n".join(FLAT)),
        ("a.json", "\n".join(FLAT)),
        ("a.json", f"[\n{','.join(FLAT)}\n]"),
        ("a.jsonl", [{"record": record, "text": text, "verified": False, "problems": []} for record, text in EXPECTED]),
    ],
)
def test_files_as_people_save_them_read_alike(write, name, content):
    assert understood(write(name, content)) == EXPECTED


@pytest.mark.parametrize("content", [CLEAN, "\n".join(FLAT), f"[{','.join(FLAT)}]"])
def test_standard_input_is_recognised_by_its_first_line(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert understood("-") == EXPECTED


def test_values_stay_as_written(write):
    table = read_records(write("a.csv", "a,b,c\nNone,NA,00420\nnull,NO,1e5\n"))
    assert [fact.value for record in table for fact in record] == ["None", "NA", "00420", "null", "NO", "1e5"]
    (numbers,) = read_records(write("a.jsonl", '{"a": 1e5, "b": 2.50, "c": -0}'))
    assert [fact.value for fact in numbers] == ["1e5", "2.50", "-0"]


@pytest.mark.parametrize(("name", "content"), [("a.csv", "cast,cast\nA,B\n"), ("a.jsonl", '{"cast":"A","cast":"B"}')])
def test_a_repeated_name_loses_no_value(write, name, content):
    assert format_json(read_records(write(name, content))[0]) == {"cast": ["A", "B"]}


def test_ref_is_a_field_unless_it_stands_beside_mr(write):
    assert understood(write("a.csv", "ref,text\nX-1,Part X-1.\n")) == [({"ref": "X-1"}, "Part X-1.")]


def test_columns_that_become_no_facts_are_named(write, caplog):
    assert understood(write("a.csv", "name,verified,text\nA,yes,It is A.\n")) == [({"name": "A"}, "It is A.")]
    assert "not read as fields: verified" in caplog.text


def test_a_lone_text_column_keeps_its_commas(write):
    assert read_texts(write("a.csv", "text\nOne, two.\nThree, four.\n")) == ["One, two.", "Three, four."]


def test_a_cell_that_says_text_is_no_header(write):
    assert len(read_records(write("a.csv", "name,format\nA,text\nB,audio\n"))) == 2


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("name;price, EUR\nA;1,50\n", {"name": "A", "price, EUR": "1,50"}),
        ("# of rooms,name\n3,Wren\n4,Skua\n", {"# of rooms": "3", "name": "Wren"}),
        ("mr\nname[A]; area[b] | size[c]\n", {"name": "A", "area": "b", "size": "c"}),
    ],
)
def test_a_table_of_records_alone_keeps_its_header(write, content, first):
    assert format_json(read_records(write("a.csv", content))[0]) == first


@pytest.mark.parametrize(
    ("content", "count", "warning"),
    [
        ("name,problems,variants\nA,leaky roof,red\n", 1, "not read as fields: problems, variants"),
        ("name,area,food\nA,Thai\n", 1, "line 2: the row is shorter than the header"),
        ("name,area\nA,b\nname,area\nC,d\n", 2, "line 3: skipped as a repeat"),
        ("name,area\n", 0, "no items"),
    ],
)
def test_what_is_doubtful_gets_a_warning(write, caplog, content, count, warning):
    assert len(read_records(write("a.csv", content))) == count
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("column", "cells", "advice"),
    [
        ("size", ["4", "#N/A", "4"], "Input(empty='#N/A')"),
        ("code", ["4,01E+12", "4,01E+12", "7"], "Export it as text"),
        ("Artikel", ["1041", "1042", "1043"], "Input(keep='Artikel')"),
        ("shop_id", ["x", "y", "z"], "Input(keep='shop_id')"),
        ("year", ["1999", "2004", "1987"], None),
    ],
)
def test_a_spreadsheets_leftovers_and_ids_get_a_warning_with_the_remedy(write, caplog, column, cells, advice):
    records = read_records(write("a.csv", f"name;{column}\n" + "".join(f"Wren;{cell}\n" for cell in cells)))
    assert [record.by_field()[column] for record in records] == [[cell] for cell in cells]
    assert [repr(column) in message and advice in message for message in caplog.messages] == [True] * bool(advice)


def test_webnlg_gives_a_pair_for_each_text(write):
    triples = "<modifiedtripleset><mtriple>Oslo | country | Norway</mtriple></modifiedtripleset>"
    entry = f"<entry>{triples}<lex>Oslo is in Norway.</lex><lex><text>Norway has Oslo.</text></lex></entry>"
    pairs = understood(write("a.xml", f"<benchmark><entries>{entry}</entries></benchmark>"))
    assert pairs == [([["Oslo", "country", "Norway"]], text) for text in ("Oslo is in Norway.", "Norway has Oslo.")]


def test_an_empty_item_keeps_its_place(write):
    assert list(map(len, read_records(write("a.txt", "a[1]\n\na[2]\n")))) == [1, 0, 1]
    assert read_texts(write("a.csv", 'text\nA.\n""\nB.\n')) == ["A.", "", "B."]


@pytest.mark.parametrize("content", ["boat: Wren, hull: red", "Wren is red.\nSkua is blue."])
def test_prose_without_an_ending_is_no_table_of_records(write, content):
    with pytest.raises(SaybackError, match="Expected records"):
        read_records(write("piped", content))


def test_only_line_ends_end_a_line(write):
    assert read_texts(write("a.txt", "a\u2028b\x0c\r\n\nc")) == ["a\u2028b\x0c", "", "c"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "name,text\nA,ok\nB,one, two\n", "a.csv, line 3: the row has 3 cells"),
        ("a.csv", 'name,text\nA,"two\nlines"\nB,"never closed\nC,x\n', "a.csv, line 4: the row cannot be read"),
        ("a.csv", ",name,text\nx,A,ok\n", "line 2: column 1 holds 'x' but has no name"),
        ("a.csv", ",name,text\n0,A,ok\nx,B,ok\n", "line 3: column 1 holds 'x' but has no name"),
        ("a.csv", "name,text\nA,ok\nB,\n", "line 3: the pair has no text"),
        ("a.csv", "name,blurb\nA,ok\n", "line 2: there is no text among name, blurb. Expected pairs"),
        ("a.csv", "mr,ref\nname[A,ok\n", "line 2: the bracket"),
        ("a.csv", "name,text\n", "no pairs"),
        ("a.csv", "name,text\nCafé,ok\n".encode("cp1252"), "not UTF-8"),
        ("a.csv", "name,text\nA,ok\n".encode("utf-16-le"), "NUL bytes"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], "gzip file is damaged"),
        ("a.jsonl", FLAT[0] + '\n{"name": \n', "a.jsonl, line 2: not valid JSON"),
        ("a.jsonl", '{"size": {"w": 1}, "text": "x"}', "line 1: 'size' holds"),
        ("a.jsonl", '{"record": [["a", "b"]], "text": "x"}', "is not a triple"),
        ("a.jsonl", '{"a": "\\ud800", "text": "x"}', "surrogate"),
        ("a.jsonl", "[" * 100_000, "nested more than 32 deep"),
        ("a.json", f"[{FLAT[0]}, 7]", "a.json, item 2"),
        ("a.txt", "A text alone.", "there is a text, but no record"),
        ("a.parquet", CLEAN, "not a whole Parquet file"),
        ("a.xml", "<benchmark><entries>", "not valid XML"),
        ("a.xml", "<shop/>", "there are no entries"),
        ("a.docx", "", ".docx files cannot be read"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_named_with_its_place_and_a_remedy(write, name, content, message):
    with pytest.raises(SaybackError) as raised:
        read_pairs(write(name, content))
    assert message in str(raised.value)
    assert name in raised.value.file
    assert raised.value.remedy


def test_python_values_read_like_files():
    assert understood(EXPECTED) == understood([record | {"text": text} for record, text in EXPECTED]) == EXPECTED
    with pytest.raises(SaybackError, match="Put one item in a list"):
        list(read_items({"name": "Wren"}))


def test_numbered_fields_are_lists_if_asked_and_otherwise_get_a_hint(cli, write):
    slots = "name1[acme], key_people1[ann (chair)], key_people2[bo]"
    for file in (write("a.txt", slots), write("a.csv", f'mr,ref\n"{slots}",Acme.')):
        asked, plain = cli("inspect", file, "--numbered"), cli("inspect", file)
        assert asked.rows[0]["record"] == {"name": "acme", "key_people": ["ann (chair)", "bo"]}
        assert list(plain.rows[0]["record"]) == ["name1", "key_people1", "key_people2"]
        assert ("--numbered" in asked.err, "--numbered" in plain.err) == (False, True)
