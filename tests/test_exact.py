"""The exact values' rulings, given the links that a judge would give."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sayback.checking.exact.witness import rule_on_values
from sayback.checking.tree import RecordTree
from sayback.records.nested import parse_any
from sayback.text.language import ENGLISH, LANGUAGES, UNKNOWN

CLEARED = {"agrees"}, {"follows"}, {"agrees", "follows"}


def rulings(record, text, paths=None, language=ENGLISH):
    """Every word rests on the `paths`, in equal parts. By default it rests on the record's first leaf."""
    tree = RecordTree(parse_any(record))
    paths = list(tree.leaves)[:1] if paths is None else paths
    return rule_on_values(tree, text, language, lambda *_: {path: 1 / len(paths) for path in paths})


def outcomes(*arguments, **options):
    return {ruling.outcome for ruling in rulings(*arguments, **options)}


# A record, a true spelling of its first value, and false ones.
UNITS = [
    ({"length": "8 km"}, "eight kilometres", ["9 km", "8 miles", "8 km/h", "8 kg"]),
    ({"weight": "1.2 kg"}, "1,200 g", ["1,300 g", "1.2 g", "12 kg"]),
    ({"length": "24 in"}, "two feet", ["three feet"]),
    ({"time": "135 minutes"}, "2 hours and 15 minutes", ["2 hours and 25 minutes"]),
    ({"heat": "20 °C"}, "68 °F", ["20 °F"]),
    ({"price": "15.00 USD"}, "$15", ["£15", "$16", "$150"]),
    ({"price": "450000"}, "£450k", ["£460k"]),
    ({"pockets": 25}, "twenty-five pockets", ["26 pockets", "-25 pockets"]),
]
UNITS_IN_KEYS = [
    ({"lag_s": 38}, "38 seconds", ["38 minutes", "39 seconds"]),
    ({"weight_kg": 2}, "2,000 g", ["2 g", "2 lb"]),
    ({"distanceKm": 12}, "12 km", ["12 miles"]),
    ({"Length (cm)": 40}, "40 cm", ["40 mm"]),
    ({"days_left": 14}, "2 weeks", ["14 weeks"]),
    ({"price_usd": 15}, "$15", ["€15"]),
    ({"temperature_c": 21}, "21 °C", ["21 °F"]),
]
UNITS_IN_SIBLINGS = [
    ({"price": {"amount": 10, "currency": "USD"}}, "$10", ["€10", "$11"]),
    ({"price": 10, "currency": "USD"}, "$10", ["£10"]),
    ({"weight": {"value": 2, "unit": "kg"}}, "2,000 g", ["2 lb"]),
    ({"fat": 14.5, "fat_unit": "g", "energy": 1850, "energy_unit": "kJ"}, "14.5 g", ["14.5 mg", "14.5 kJ"]),
]
CENTS = [
    ({"amount_cents": 8450}, "$84.50", ["$8,450", "$845", "$84.60"]),
    ({"amount_cents": 8450, "currency": "EUR"}, "€84.50", ["$84.50", "€8,450"]),
    ({"fare_pence": 250}, "£2.50", ["£250"]),
]
PERCENTAGES = [
    ({"discount": "15%"}, "15 percent", ["25%", "$15"]),
    ({"discount_pct": 15}, "15%", ["$15", "50%"]),
    ({"error_rate": 0.12}, "12%", ["21%"]),
]
BOUNDS = [
    ({"price": "less than £20"}, "under £20", ["over £20", "£20"]),
    ({"price": "at least £30"}, "£30 or more.", ["under £30"]),
    ({"length": "8 km"}, "over 7 km", ["over 8 km", "8 km or more.", "under 8 km", "8 km each way."]),
    ({"length": "8.2 km"}, "about 8 km", ["about 12 km"]),
    ({"min_age": 16}, "at least 16", ["at most 16"]),
    ({"max_load_kg": 40}, "up to 40 kg", ["at least 40 kg"]),
]
RANGES = [
    ({"price": "£20-25"}, "between £20 and £25", ["£25", "£20-30", "$20-25"]),
    ({"length": "5-8 km"}, "5 to 8 km", ["5 to 8 miles"]),
]
SCALES = [({"rating": "3 out of 5"}, "3/5", ["3 out of 3", "3 out of 10", "3.3 out of 5", "4 out of 5"])]
DATES = [
    ({"released": "2001-03-14"}, "March 14th, 2001", ["15 March 2001", "14 April 2001", "14 March 2002"]),
    ({"released": "14 March 2001"}, "14/03/2001", ["2001-03-15"]),
    ({"released": "2001-03-14"}, "March 2001", ["April 2001"]),
    ({"delivered": "2025-08-19T14:05:00Z"}, "19 August", ["14 August"]),
]
TIMES = [
    ({"departs": "15:00"}, "3 PM", ["3 AM", "4 PM", "15:30"]),
    ({"opens": "09:00"}, "9 am", ["9 pm"]),
    ({"opens": "9:0"}, "9 am", ["10 am"]),
    ({"delivered": "2025-08-19T14:05:00Z"}, "2:05 pm UTC", ["2:50 pm UTC"]),
]
EPOCH_TIMES = [
    ({"created_at": 1755612300}, "19 August 2025", ["20 August 2025"]),
    ({"receivedAt": 1755612300000}, "14:05", ["15:05"]),
]
VALUES = [
    *UNITS,
    *UNITS_IN_KEYS,
    *UNITS_IN_SIBLINGS,
    *CENTS,
    *PERCENTAGES,
    *BOUNDS,
    *RANGES,
    *SCALES,
    *DATES,
    *TIMES,
    *EPOCH_TIMES,
]


@pytest.mark.parametrize(("record", "said"), [(record, true) for record, true, _ in VALUES], ids=str)
def test_the_linked_value_in_another_form_is_cleared(record, said):
    assert outcomes(record, f"It is {said}") in CLEARED


@pytest.mark.parametrize(("record", "said"), [(record, said) for record, _, false in VALUES for said in false], ids=str)
def test_a_near_miss_of_the_linked_value_is_wrong(record, said):
    assert outcomes(record, f"It is {said}") == {"wrong"}


def test_another_bound_is_doubted_and_no_more_since_it_may_be_true():
    assert outcomes({"price": "less than £20"}, "It is less than £200") == {"doubted"}


@pytest.mark.parametrize(("said", "expected"), [("A-5521", set()), ("A-5512", {"wrong"}), ("B-5521", {"wrong"})])
def test_a_code_must_be_the_records(said, expected):
    assert outcomes({"order": "A-5521"}, f"It is {said}") == expected


@pytest.mark.parametrize(
    ("code", "record", "true", "false"),
    [
        ("de", {"gewicht": "1200 g"}, "1.200 g", "1.300 g"),
        ("de", {"gewicht": "1.25 kg"}, "1,25 kg", "1,35 kg"),
        ("de", {"datum": "2001-03-14"}, "14. März 2001", "15. März 2001"),
        ("de", {"abfahrt": "14:30"}, "14.30 Uhr", "14.40 Uhr"),
        ("fr", {"prix": 12500}, "12 500", "12 600"),
        ("fr", {"départ": "14:30"}, "14h30", "15h30"),
        ("", {"価格": 12000}, "1万2000円", "1万3000円"),
        ("", {"日付": "2001-03-14"}, "2001年3月14日", "2001年3月15日"),
        ("", {"席": 45}, "４５席", "４６席"),
    ],
)
def test_a_value_is_read_as_its_language_writes_it(code, record, true, false):
    language = LANGUAGES.get(code, UNKNOWN)
    assert outcomes(record, true, language=language) in CLEARED
    assert outcomes(record, false, language=language) == {"wrong"}


LINES = {
    "lines": [{"price": "$12.50", "quantity": 2}, {"price": "$7.25", "quantity": 4}, {"price": "$31", "quantity": 1}]
}
PRICES = [f"/lines/{at}/price" for at in range(3)]
# A record, the paths that the words rest on, what follows from those, and what does not.
WORKED_OUT = {
    "sum": ({"fare": "$37", "tip": "$6"}, ["/fare", "/tip"], "$43", "$44"),
    "sum across units": ({"bag": "1.2 kg", "strap": "150 g"}, ["/bag", "/strap"], "1,350 g", "1,450 g"),
    "sum of cents": ({"net_cents": 8450, "tax_cents": 1690}, ["/net_cents", "/tax_cents"], "$101.40", "$102.40"),
    "sum of a column": (LINES, PRICES, "$50.75", "$51.85"),
    "sum of products": (LINES, PRICES, "$85", "$89.10"),
    "difference": ({"price": "€60", "sale_price": "€43"}, ["/price", "/sale_price"], "€17", "€18"),
    "product": ({"daily_rate": "€42", "days": 5}, ["/daily_rate", "/days"], "€210", "€220"),
    "quotient": ({"bill": "£138", "guests": 6}, ["/bill", "/guests"], "£23", "£26"),
    "discounted price": ({"price": "$80", "discount": "15%"}, ["/price", "/discount"], "$68", "$69"),
    "share": ({"sold": 45, "stock": 180}, ["/sold", "/stock"], "25%", "35%"),
    "days between dates": ({"from": "2025-03-03", "to": "2025-03-20"}, ["/from", "/to"], "17 days", "21 days"),
    "time between times": (
        {"leaves": "09:15", "arrives": "09:55"},
        ["/leaves", "/arrives"],
        "40 minutes",
        "50 minutes",
    ),
    "later date": ({"sent": "2025-03-03", "term_days": 30}, ["/sent", "/term_days"], "2 April", "9 April"),
    "later time": ({"leaves": "09:15", "takes": "40 minutes"}, ["/leaves", "/takes"], "9:55", "9:45"),
}


@pytest.mark.parametrize(("record", "paths", "true", "false"), WORKED_OUT.values(), ids=WORKED_OUT)
def test_what_follows_by_arithmetic_is_cleared_and_its_neighbour_is_not(record, paths, true, false):
    assert outcomes(record, f"That makes {true}", paths) in CLEARED
    assert outcomes(record, f"That makes {false}", paths) in ({"wrong"}, {"unsupported"})


def test_a_texts_own_result_may_be_an_operand():
    tree = RecordTree(parse_any({"rate": "€42", "days": 5, "fee": "€13", "deposit": "€57"}))
    links = {"€210": {"/rate": 0.5, "/days": 0.5}, "€223": {"/fee": 1.0}, "€166": {"/deposit": 1.0}}
    text = "It is €210, or €223 with the fee, so €166 is left."
    ruled = rule_on_values(tree, text, ENGLISH, lambda start, end: links.get(text[start:end], {}))
    assert {ruling.outcome for ruling in ruled} in CLEARED
    assert len(ruled) == len(links)


ROOMS = {"rooms": [{"view": view} for view in ("sea", "sea", "yard", "sea", "sea", "yard")]}


@pytest.mark.parametrize("said", ["6 rooms", "six rooms", "4 rooms by the sea"])
def test_a_count_of_the_linked_elements_is_no_fault(said):
    assert outcomes(ROOMS, f"It has {said}") == set()


@pytest.mark.parametrize("said", ["5 rooms", "9 rooms"])
def test_any_other_count_is_doubted(said):
    assert outcomes(ROOMS, f"It has {said}") == {"doubted"}


BAG = {"name": "Orlo 500", "weight": "2 kg", "load": "9 kg"}


def test_a_ruling_spans_the_whole_value_and_names_the_linked_fact():
    (ruling,) = rulings(BAG, text := "Orlo weighs over 2 kg in all.", ["/weight"])
    assert text[ruling.start : ruling.end] == "over 2 kg"
    assert ruling.fact.field == "weight"


def test_it_names_no_fact_where_the_link_is_split():
    (ruling,) = rulings(BAG, "It is 37.3 kg", ["/weight", "/load"])
    assert ruling.outcome == "wrong"
    assert ruling.fact is None


@pytest.mark.parametrize("paths", [[], ["/colour"]])
def test_it_does_not_guess_which_fact_is_meant(paths):
    assert outcomes(BAG | {"colour": "red"}, "It is 37.3 kg", paths) == {"doubted"}


@pytest.mark.parametrize(
    ("record", "text", "paths"),
    [
        pytest.param(BAG, "It weighs 9 kg", ["/weight"], id="another fact's value"),
        pytest.param(BAG, "The 500 is light", ["/weight"], id="a number from a name"),
        pytest.param(BAG, "It is a light one", ["/weight"], id="the pronoun one"),
        pytest.param(BAG, "1. It is light [3].\n4. It is strong.", ["/weight"], id="marks of lists and sources"),
        pytest.param({"length": "8.24 km"}, "It is 8.2 km", None, id="a rounded amount"),
        pytest.param({"sold": "2001-03-04"}, "It sold on 03/04/2001", None, id="a date with two readings"),
        pytest.param({"at": "2025-08-19T14:05:00Z"}, "It came at 10:05 EDT", None, id="another time zone"),
    ],
)
def test_what_it_cannot_be_certain_of_is_left_to_the_judge(record, text, paths):
    assert outcomes(record, text, paths) == set()


NUMBERS = ["0", "1", "12", "007", "-3", "1.5", "1,200", "2001", "1e999"]
HUGE = ["9" * 30, "9" * 400, "0." + "0" * 400 + "1"]
MOMENTS = ["2001-03-14", "0001-01-01", "9999-12-31T23:59:59+14:00", "2001-02-31", "31/02/2001", "24:00", "9:15", "May"]
SIGNS = [*" .,-/:%$€+~#\n", " km", " days", " years", " °C", " out of ", " to ", "over ", "about ", " and a half", "k"]
ODD = ["٣", "３", "²", "½", "Ⅷ", "万", "億", "年", "時", "İ", "ß", "\u200b", "\u202e", "\0", "😀", "one ", "million "]
KEYS = st.sampled_from(["a", "a/b", "", "_", "price", "unit", "currency", "amount_cents", "lag_s", "days", "sent_at"])


def cases(numbers):
    """Any JSON and any text with these numbers, how many leaves are linked, and a language's code."""
    pieces = st.sampled_from(numbers) | st.sampled_from([*MOMENTS, *SIGNS, *ODD])
    strings = st.lists(pieces, min_size=1, max_size=5).map("".join) | st.text(max_size=8)
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | strings
    json = st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4), max_leaves=8
    )
    return st.tuples(json, strings, st.integers(0, 3), st.sampled_from(["en", "de", ""]))


def are_within_the_text(part, text, linked, code):
    record = {"outer": {"inner": part}}
    paths = list(RecordTree(parse_any(record)).leaves)[:linked]
    ruled = rulings(record, text, paths, LANGUAGES.get(code, UNKNOWN))
    return all(0 <= ruling.start < ruling.end <= len(text) for ruling in ruled)


@settings(max_examples=300)
@given(cases(NUMBERS))
def test_any_json_and_any_text_get_rulings_that_lie_within_the_text(case):
    assert are_within_the_text(*case)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(cases([*NUMBERS, *HUGE]))
@example(("5", "9" * 400, 1, "en"))
@example(("5", "-3" + "9" * 400 + "1.5", 1, "en"))
@example(("5", "-312" + "9" * 30 + " °C", 1, "en"))
@example(("24:00", "0." + "0" * 400 + "1", 1, ""))
def test_so_do_numbers_of_any_size(case):
    assert are_within_the_text(*case)


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"shares_issued": 1200000000}, "1200000000"),
        ({"revenue": "$25 million"}, "$25M"),
        ({"users": "1.2M"}, "1,200,000"),
        ({"width_in": 48}, "122 cm"),
        ({"height_cm": 180}, "5'11\""),
        ({"phone": "+442079460958"}, "020 7946 0958"),
        ({"start": "2025-03-04T17:00:00Z"}, "9 am Pacific"),
        ({"start": "2025-03-05T02:00Z"}, "March 4 at 9 pm EST"),
        ({"length": "3:34"}, "3 minutes and 34 seconds"),
        ({"size": "30 x 40 cm"}, "300 mm"),
        ({"volume": "12 oz"}, "12 fl oz"),
        ({"price": "$4.50"}, "4 dollars and 50 cents"),
        ({"population": 12000}, "12 000"),
        ({"season": "2011-12"}, "2011 to 2012"),
    ],
)
def test_no_ruling_is_final_on_a_value_in_a_form_that_may_be_true(record, text):
    assert outcomes(record, text).isdisjoint({"wrong", "unsupported"})


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"revenue": "$2.5M"}, "$2.50"),
        ({"start": "19:00 EST"}, "9 pm EST"),
        ({"phone": "415 555 0132"}, "555 415 0132"),
        ({"date": "2025-08-19"}, "Friday 19 August"),
    ],
)
def test_a_scale_a_zone_a_grouping_or_a_weekday_hides_no_fault(record, text):
    assert outcomes(record, text) == {"wrong"}


@pytest.mark.parametrize(("record", "text"), [({"weight_g": 200}, "30°C"), ({"price_usd": 12}, "$12, plus $5")])
def test_an_amount_that_is_about_something_else_is_no_contradiction(record, text):
    assert outcomes(record, text) - {"agrees"} == {"unsupported"}


@pytest.mark.parametrize(("link", "outcome"), [(0.6, "unsupported"), (0.95, "wrong")])
def test_a_percentage_contradicts_only_what_it_surely_stands_for(link, outcome):
    tree = RecordTree(parse_any({"seats": 200, "sold": 150}))
    found = rule_on_values(tree, "85%", ENGLISH, lambda *_: {"/sold": link, "/seats": 1 - link})
    assert [ruling.outcome for ruling in found] == [outcome]


def test_accents_that_the_record_lacks_follow_from_it():
    assert outcomes({"make": "Citroen SA"}, "Built by Citroën.") == {"follows"}
    assert not outcomes({"make": "Citroen"}, "Built by Škoda.")
    assert not outcomes({"make": "Renault", "rival": "Citroen"}, "Built by Citroën.")
    assert not outcomes({"make": "Citroën"}, "Built by Citroén.")


@pytest.mark.parametrize(
    ("count", "paths"), [("parcels", ["/sent"]), ("term", ["/sent", "/term"]), ("days", ["/sent"])]
)
def test_a_bare_count_is_a_number_of_days_only_if_the_date_rests_on_it(count, paths):
    found = outcomes({"sent": "2025-03-03", count: 2}, "It arrives on 5 March.", paths)
    assert found == ({"wrong"} if count == "parcels" else {"follows"})


def test_an_amount_with_a_zero_too_many_is_no_sum_by_coincidence():
    record = {"price_usd": 485000, "annual_tax_usd": 5820, "days_on_market": 12}
    links = {"/annual_tax_usd": 0.9, "/price_usd": 0.05, "/days_on_market": 0.05}
    (ruling,) = rule_on_values(RecordTree(parse_any(record)), "The tax is $58,200.", ENGLISH, lambda *_: links)
    assert ruling.outcome == "wrong"
