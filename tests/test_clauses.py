import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sayback
from sayback.checking.verbatim import Verbatim
from sayback.records.objects import parse_json
from sayback.records.statements import Learned, Statements

STATEMENTS = Statements({})
SHAPES = [
    ("mayor", "Bo", "The mayor of Orlo is Bo."),
    ("http://example.org/terms#mayor", "Bo_Lund", "The mayor of Orlo is Bo Lund."),
    ("capitalOf", "Czech Republic", "Orlo is the capital of the Czech Republic."),
    ("isMemberOf", "Pell", "Orlo is a member of Pell."),
    ("founded_by", "Bo", "Orlo was founded by Bo."),
    ("namedAfter", "Bo", "Orlo is named after Bo."),
    ("graduatedFrom", "Pell", "Orlo graduated from Pell."),
    ("employs", "Bo", "Orlo employs Bo."),
    ("belongTo", "Bo", "Orlo belongs to Bo."),
    ("sellPrice", "$5", "Orlo has a sell price of $5."),
    ("inventor", "Bo", "Orlo was invented by Bo."),
    ("portsVisited", "Pell", "The ports visited by Orlo are Pell."),
    ("opened", "1907", "Orlo was opened in 1907."),
    ("launchDate", "2001-05-03", "Orlo was launched on May 3, 2001."),
    ("launchDate", "2999-05-03", "The launch date of Orlo is May 3, 2999."),
    ("pierCount", "1", "Orlo has 1 pier."),
    ("depthInMetres", "9", "Orlo has a depth of 9 metres."),
    ("area", "9.5 (squareMetres)", "Orlo has an area of 9.5 square metres."),
    ("sequel", "300 (film)", "The sequel of Orlo is 300 (film)."),
    ("zipCode", "90210", "Orlo has the zip code 90210."),
    ("isOpen", "false", "Orlo is not open."),
    ("hasGarden", "yes", "Orlo has a garden."),
    ("band", "Yes", "The band of Orlo is Yes."),
]
ORLO = [["Orlo", "builder", "Ada"], ["Orlo", "numberOfPiers", "4"], ["Orlo", "mayor", "Bo"], ["Bo", "home", "Pell"]]


def is_found(record, text):
    verbatim = Verbatim(parse_json(record), text, STATEMENTS)
    return verbatim.covers() and set(verbatim.evidence) == set(parse_json(record))


@pytest.mark.parametrize(("name", "value", "text"), SHAPES)
def test_the_shape_of_a_name_makes_a_sentence(name, value, text):
    assert STATEMENTS.plain(parse_json([["Orlo", name, value]])) == text


def test_triples_are_joined_and_verified_with_no_judge():
    (result,) = sayback.generate([{"record": ORLO}], judge="none")
    assert result.text == "Orlo was built by Ada and has 4 piers. Its mayor is Bo, whose home is Pell."
    assert result.verified


def test_what_may_be_a_person_gets_no_pronoun():
    record = [["Bo", "bornIn", "Pell"], ["Bo", "friend", "Ada"], ["Bo", "friend", "Ivy"]]
    assert STATEMENTS.plain(parse_json(record)) == "Bo was born in Pell. The friends of Bo are Ada and Ivy."


@pytest.mark.parametrize(
    "text",
    [
        "Orlo was built by Ada, whose home is Pell. Orlo has 4 piers and its mayor is Bo.",
        "Orlo was built by Ada and has 4 piers. The home of Bo is Pell. Its mayor is Bo.",
        "Orlo was built by Ada. The mayor of Orlo is Bo, whose home is Pell and has 4 piers.",
        "Orlo was built by Ada and has 4 piers. Its mayor is Bo and the home is Pell.",
        "Orlo was built by Adam and has 4 piers. Its mayor is Bo, whose home is Pell.",
        "Orlo was built by Ada and has 4 piers. Its mayor is Bo, whose home is Pell. Orlo has 4 piers.",
        "Orlo was built by Ada and has 4 piers. Its mayor is Bo, whose home is Pell, they say.",
    ],
)
def test_a_clause_that_is_misplaced_changed_or_repeated_is_no_statement(text):
    assert not is_found(ORLO, text)


def test_a_users_statement_and_another_language_are_not_joined():
    record = parse_json(ORLO[:2])
    own = Statements({}, given={"builder": "{value} put up {name}."})
    assert own.plain(record) == "Ada put up Orlo. Orlo has 4 piers."
    assert Statements({}, Learned("de")).plain(parse_json([["Orlo", "Hafen", "Pell"]])) == "Orlo, hafen: Pell."


ENTITIES = st.sampled_from(["Orlo", "Bo", "Bo Lund", "Pell, Peru", "Acme Inc.", "Royal Navy", "4", "2001-05-03", "yes"])
TRIPLES = st.tuples(ENTITIES, st.sampled_from([name for name, _, _ in SHAPES]), ENTITIES).map(list)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(TRIPLES, min_size=1, max_size=8))
def test_every_plain_text_is_found_whole(record):
    assert is_found(record, STATEMENTS.plain(parse_json(record)))
