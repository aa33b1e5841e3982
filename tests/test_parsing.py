"""What `parse` makes of the reader's findings, and its options. The tagger has its own tests."""

import csv
import string

import pytest

import sayback
from sayback.checking.parser import Reading
from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence
from sayback.grounded.fields.lexicon import Detection, Lexicon, Scan
from sayback.grounded.fields.parser import FieldParser
from sayback.grounded.fields.questions import Questions
from sayback.grounded.fields.reader import EvidenceReader
from sayback.grounded.training.fields.distant import DistantLabels
from sayback.records import Fact, Record
from sayback.records.objects import format_json, parse_json
from sayback.records.schema import Field, learn_schema
from sayback.text.language import ENGLISH
from sayback.text.words import NAME, Span, collapse, split_words

SCHEMA = {
    "name": Field(),
    "code": Field(),
    "colour": Field(),
    "released": Field(),
    "owners": Field(is_list=True),
    "food": Field("closed", values=("Thai", "Greek")),
    "rating": Field("closed", values=("5 out of 5",)),
    "pets": Field("flag", values=("yes", "no")),
    "pockets": Field("number", implied_units=("",)),
    "cache": Field("number", units=("kb", "mb")),
}


class StubReader(EvidenceReader):
    """Finds what it is told to: a field, the words that state it, and any value that differs from them."""

    def __init__(self, found, unexplained=()):
        super().__init__(SCHEMA, [], {}, Questions([], [], {}), Lexicon())
        self.found, self.unexplained = found, unexplained

    def reading(self, text, scan, *, with_scores=False):
        evidence = []
        for rank, (field, words, *value) in enumerate(self.found):
            start = text.index(words)
            span = {"start": start, "end": start + len(words)}
            evidence.append(Evidence(field=field, value=value[0] if value else words, score=1 - rank / 10, **span))
        problems = [Problem.at("unsupported", text, text.index(w), text.index(w) + len(w)) for w in self.unexplained]
        return Reading(Record(), tuple(problems), tuple(evidence))


def settled(text, *found, unexplained=()):
    (reading,) = FieldParser(StubReader(found, unexplained), ENGLISH).read([text], 1)
    return format_json(reading.record)


@pytest.mark.parametrize(
    ("text", "found", "record"),
    [
        ("Out on 14 March 2001.", [("pockets", "14"), ("released", "2001")], {"released": "14 March 2001"}),
        ("Out on March 14, 2001.", [("released", "March 14"), ("pockets", "2001")], {"released": "March 14, 2001"}),
        ("Orlo. Orlo is new.", [("name", "Orlo. Orlo")], {"name": "Orlo"}),
        ("Wren Hollow. Wren Hollow is easy.", [("name", "Wren Hollow. Wren Hollow")], {"name": "Wren Hollow"}),
        ("St. Anne is easy.", [("name", "St. Anne")], {"name": "St. Anne"}),
        ("Acme 555123-001 Fan", [("code", "555123"), ("code", "001")], {"code": "555123-001"}),
        ("Acme 26K9 Fan", [("code", "26")], {"code": "26K9"}),
        ("A Hard DrivePart 7", [("name", "Hard Drive")], {"name": "Hard Drive"}),
        ("Fits G2Part 7", [("code", "G2")], {"code": "G2"}),
        ("A Hard DriveIn a tray", [("name", "Hard Drive")], {"name": "Hard Drive"}),
        ("Color: Red.", [("colour", ": Red")], {"colour": "Red"}),
        ("Grade -5.", [("code", "-5")], {"code": "-5"}),
    ],
)
def test_a_value_is_whole_and_no_more(text, found, record):
    assert settled(text, *found) == record


@pytest.mark.parametrize(
    ("text", "found", "record"),
    [
        ("It does not serve Thai food.", [("food", "Thai")], {}),
        ("It comes in Red, but not in Blue.", [("colour", "Blue"), ("colour", "Red")], {"colour": "Red"}),
        ("No pets, and Thai food.", [("pets", "No pets", "no"), ("food", "Thai")], {"pets": "no", "food": "Thai"}),
        ("It is a no kids Thai pub.", [("food", "Thai")], {"food": "Thai"}),
        ("It does not serve any really good Thai food.", [("food", "Thai")], {}),
        ("It doesn't come in a deep matte Blue.", [("colour", "Blue")], {}),
        ("It is not sold in glossy Blue.", [("colour", "Blue")], {}),
        ("It does not allow kids near the Blue Inn.", [("name", "Blue Inn")], {"name": "Blue Inn"}),
        ("It is not currently available in Blue.", [("colour", "Blue")], {}),
        ("You won't find a better Thai restaurant.", [("food", "Thai")], {"food": "Thai"}),
        ("It doesn't just serve good Thai food.", [("food", "Thai")], {"food": "Thai"}),
        ("It does not have parking - Thai food is served.", [("food", "Thai")], {"food": "Thai"}),
        ("It isn't far from the Blue Inn.", [("name", "Blue Inn")], {"name": "Blue Inn"}),
        ("It is not kid friendly Thai dining.", [("food", "Thai")], {"food": "Thai"}),
        ("It does not deliver but serves good Thai food.", [("food", "Thai")], {"food": "Thai"}),
        ("Isn't it Thai?", [("food", "Thai")], {"food": "Thai"}),
        ("Part No 555", [("code", "555")], {"code": "555"}),
    ],
)
def test_a_denied_value_is_no_fact(text, found, record):
    assert settled(text, *found) == record


@pytest.mark.parametrize(("tagged", "doubts"), [(["Pell"], [2]), (["Pell", "Peru Gold"], []), ([], [2])])
def test_what_the_reader_took_for_a_value_is_doubted_unless_the_tagger_covers_it(tagged, doubts):
    text = "It is Pell Peru Gold"
    scan = Scan(collapse(split_words(text), [(Span(2, 5), NAME)]), [Detection(Fact("name", text[6:]), 2, True)], [])
    values = [Evidence(field="name", value=v, start=text.index(v), end=text.index(v) + len(v)) for v in tagged]
    assert scan.overruled(text, ["name"], values).doubts == doubts


def test_a_number_that_counts_another_thing_is_no_fact():
    assert settled("It has 5 tables.", ("rating", "5", "5 out of 5"), unexplained=["tables"]) == {}
    assert settled("It has 5 stars.", ("rating", "5", "5 out of 5")) == {"rating": "5 out of 5"}


def test_an_amount_has_a_unit_that_fits_its_field():
    assert settled("A fan, 110V", ("cache", "110V")) == {}
    assert settled("A card, 2MB", ("pockets", "2MB")) == {}
    assert settled("A card, 2GB", ("cache", "2GB")) == {"cache": "2GB"}


def test_only_a_list_gets_several_values():
    assert settled("Color Red. Also available in Blue.", ("colour", "Red"), ("colour", "Blue")) == {"colour": "Red"}
    assert settled("Of Ada and Bo.", ("owners", "Ada"), ("owners", "Bo")) == {"owners": ["Ada", "Bo"]}


def labels_of(text):
    """Of an unpaired text that comes often enough for its words to be everyday ones."""
    rows = [{"name": f"Zed{n} Hall", "released": f"{n} May 19{n}0", "pockets": str(n)} for n in range(1, 10)]
    pairs = [(parse_json(row), "{name} has {pockets} pockets. Out on {released}.".format(**row)) for row in rows]
    records = [record for record, _ in pairs]
    labels = DistantLabels(learn_schema(records, pairs), pairs, records, [text] * 9, 0)
    words, mentions = labels.gazetteer.with_everyday_names(labels.mentioned[-1])
    return {mention.span.spelling(text, words): mention.field for mention in mentions}


def test_a_new_date_in_an_unpaired_text_is_labelled_whole():
    assert labels_of("Out on 4 March 2001.") == {"4 March 2001": "released"}


def test_a_name_of_everyday_words_is_not_taught_as_no_name():
    assert labels_of("Oak House has pockets.") == {"Oak House": None}


@pytest.fixture(scope="module")
def houses(grounded):
    return sayback.load(grounded)


def test_a_heading_is_no_part_of_the_name_after_it(houses):
    (result,) = houses.parse(["<h2>Wren Hollow</h2><p>Wren Hollow is in the hills.</p>"])
    assert result.record == {"name": "Wren Hollow", "area": "hills"}


def test_only_parse_scores_its_evidence(houses):
    pair = {"name": "Ash Hall", "area": "hills"}, "Ash Hall is in the hills."
    scores = [found["score"] for found in houses.parse([pair[1]])[0].to_dict()["evidence"]]
    assert len(scores) == 2
    assert min(scores) > 0.5
    assert max(scores) <= 1
    assert [found.score for found in houses.check([pair])[0].evidence] == [None, None]


def test_min_score_drops_just_the_values_below_it(houses):
    text = "Zizzi Towers, founded in 1650, is by the river."
    (whole,) = houses.parse([text])
    least, *others = sorted(whole.evidence, key=lambda found: found.score)
    (sure,) = houses.parse([text], min_score=least.score + 0.0005)
    kept = [found for found in others if found.score > least.score]
    assert kept
    assert set(sure.evidence) == set(kept)
    assert sure.record == {found.field: found.value for found in kept}


def test_fill_adds_to_a_record_and_changes_none_of_it(houses):
    given = {"Name": "ASH HALL", "Area": "old town", "door": "", "sku": "h-1"}
    text = "<p>Ash Hall is in the hills. The door is 90 cm wide. Call us!</p>"
    (result,) = houses.parse([(given, text)], fill=True)
    assert result.record == given | {"door": "90 cm"}
    assert [(each.kind, each.field, each.value) for each in result.problems] == [("wrong", "Area", "old town")]
    assert text[result.problems[0].start : result.problems[0].end] == "hills"


def test_fill_compares_amounts_and_the_items_of_lists(houses):
    given = {"door": "0.9 m", "material": "stone, brick"}
    texts = [f"Ash Hall is a house. The door is 90 cm wide. It is built of {each}." for each in ("brick", "timber")]
    results = houses.parse([(given, text) for text in texts], fill=True)
    assert [[each.found for each in result.problems] for result in results] == [[], ["timber"]]


def test_fill_keeps_the_record_of_a_text_that_cannot_be_read(houses, monkeypatch):
    (empty,) = houses.parse([({"name": "Ash Hall"}, "")], fill=True)
    monkeypatch.setattr(FieldParser, "read", lambda *_: [][0])
    (failed,) = houses.parse([({"name": "Ash Hall"}, "Elm Barn is a house.")], fill=True)
    assert [empty.record, failed.record] == [{"name": "Ash Hall"}] * 2
    assert [each.kind for each in empty.problems + failed.problems] == ["empty", "failed"]


def test_the_command_fills_a_table(cli, write, grounded, tmp_path):
    table = write(
        "in.csv", "name,area,text\nAsh Hall,,Ash Hall is in the hills.\n,hills,Elm Barn is in the old town.\n"
    )
    assert cli("parse", grounded, table, "--fill", "--min-score", "0.5", "-o", "out.csv").status == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["name"], row["area"]) for row in rows] == [("Ash Hall", "hills"), ("Elm Barn", "hills")]
    assert ["wrong" in row["problems"] for row in rows] == [False, True]


def test_fill_needs_records(cli, write, grounded):
    assert "there is a text, but no record" in cli("parse", grounded, write("in.txt", "A house.\n"), "--fill").err


@pytest.mark.parametrize("score", [-0.1, 90, float("nan")])
def test_a_score_out_of_range_is_refused(houses, score):
    with pytest.raises(sayback.SaybackError, match="from 0 to 1"):
        houses.parse([], min_score=score)


@pytest.mark.parametrize("options", [{"fill": True}, {"min_score": 0.5}])
def test_a_parser_without_scores_refuses_the_options(model, options):
    with pytest.raises(sayback.SaybackError, match="only a grounded model of fields"):
        model.parse([], **options)


@pytest.mark.parametrize("recased", [str.upper, string.capwords])
def test_a_text_in_capitals_or_title_case_is_no_one_name(houses, recased):
    (result,) = houses.parse([recased("Marlow Towers is in the hills. The door is 90 cm wide.")])
    assert result.record == {"name": recased("Marlow Towers"), "area": "hills", "door": recased("90 cm")}


def test_a_fact_may_come_before_the_name(houses):
    (result,) = houses.parse(["The door is 90 cm wide at Marlow Towers."])
    assert result.record == {"door": "90 cm", "name": "Marlow Towers"}


def test_fill_spells_a_value_as_training_did(houses):
    (result,) = houses.parse([({"name": "Ash Hall"}, "Ash Hall is a house. The door is 0.9 m wide.")], fill=True)
    assert result.record["door"] == "90 cm"
