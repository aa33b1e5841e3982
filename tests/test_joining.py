import pytest

from sayback import Input, SaybackError
from sayback.files.reading import read_items
from sayback.training.inputs import sort_inputs

RECORDS = "SKU;name\n007;Wren\n008;Skua\n009;Tern\n"
TEXTS = "sku,text\n009,<p>Tern.</p>\n 007 ,Wren.\n007,Wren again.\n555,A boat.\n"


def test_each_record_gets_its_texts_and_no_row_is_lost(cli, write):
    ran = cli("inspect", write("r.csv", RECORDS), "--texts", write("t.csv", TEXTS), "--join", "sku")
    assert [(row["record"].get("name"), row["text"], *row["kept"].values()) for row in ran.rows] == [
        ("Wren", "Wren.", "007"),
        ("Wren", "Wren again.", "007"),
        ("Skua", "", "008"),
        ("Tern", "<p>Tern.</p>", "009"),
        (None, "A boat.", "555"),
    ]
    assert "t.csv, line 5: no record has this text's sku" in ran.err


def test_in_training_what_matches_is_a_pair_and_the_rest_is_loose(write):
    joined = Input(write("r.csv", RECORDS), texts=write("t.csv", TEXTS), join="sku")
    pairs, records, texts, _ = sort_inputs(None, joined, None, pytest.fail)
    assert [pair.text for pair in pairs] == ["Wren.", "Wren again.", "Tern."]
    assert ([item.record.by_field() for item in records], [item.text for item in texts]) == (
        [{"name": ["Skua"]}],
        ["A boat."],
    )


@pytest.mark.parametrize(
    ("records", "texts", "message"),
    [
        (RECORDS + "007;Gull\n", TEXTS, "r.csv, line 5: sku '007' is also in"),
        (RECORDS, "sku,text\n7,Wren.\n", "A record has '007' and a text '7'"),
        (RECORDS, "nr,text\n007,Wren.\n", "t.csv, line 2: there is no column 'sku' to join on"),
    ],
)
def test_files_that_do_not_join_are_refused(write, records, texts, message):
    with pytest.raises(SaybackError, match=message):
        list(read_items(Input(write("r.csv", records), texts=write("t.csv", texts), join="sku")))


def test_a_join_needs_both_options(cli, write):
    ran = cli("inspect", write("r.csv", RECORDS), "--join", "sku")
    assert (ran.status, "Give both --texts and --join" in ran.err) == (2, True)
