"""English agreement with a record's values, and plain statements outside English."""

from itertools import cycle, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sayback
from sayback.api.wordings import wordings_needed
from sayback.records.agreement import Agreement
from sayback.records.objects import parse_json
from sayback.records.schema import Field
from sayback.records.statements import Learned, Statements
from sayback.records.untrained import untrained_statements
from sayback.text.language import ENGLISH, language_of
from tests.strategies import strings


def agreement(kind="", **fields):
    record = parse_json(fields)
    return Agreement(record, record.facts[0], kind)


TYPES = [
    ("Rime", "Helmets", "is a helmet"),
    ("Rime", "Helmet", "is a helmet"),
    ("Griffon", "Ski Bindings", "is a pair of ski bindings"),
    ("Lotte", "Womens Tops", "is a women's top"),
    ("Orlo", "Accessories", "is an accessory"),
    ("Gus", "Beanies", "is a beanie"),
    ("Gus", "silk scarves", "is a silk scarf"),
    ("Halo", "LED Lamps", "is an LED lamp"),
    ("Flute", "Wine Glasses", "is a wine glass"),
    ("Biscotti", "Dog Food", "is a dog food"),
    ("Biscotti", "Dogs", "is part of the Dogs range"),
    ("Orlo", "Knitwear", "is part of the Knitwear range"),
    ("Orlo", "Climbing", "is part of the Climbing range"),
    ("Orlo", "Coats & Jackets", "is part of the Coats & Jackets range"),
    ("Tie Trousers", "Women's Pants", "are women's pants"),
    ("Chicken Bites", "Dog Treats", "are dog treats"),
    ("Oak Dowels", "Dowels", "are dowels"),
    ("Aviator Sunglasses", "Accessories", "are an accessory"),
    ("Kinky Boots", "Films", "is a film"),
    ("Cricketers", "pub", "is a pub"),
]


@pytest.mark.parametrize(("name", "type_", "said"), TYPES)
def test_a_type_is_said_as_one_thing(name, type_, said):
    own = agreement(name=name, type=type_, vendor="Anon")
    assert own.agreed(f"The {name} is a {type_} from Anon.").text == f"The {name} {said} from Anon."


@pytest.mark.parametrize(("name", "type_", "said"), TYPES)
def test_the_neutral_form_has_the_type_as_it_is(name, type_, said):
    neutral = agreement(name=name, type=type_, vendor="Anon").neutral(f"The {name} {said} from Anon.")
    assert neutral.text.replace(" an ", " a ") == f"The {name} is a {type_} from Anon."


@pytest.mark.parametrize(
    ("neutral", "agreed"),
    [
        ("{} is red. It comes in S. Its fit is slim.", "{} are red. They come in S. Their fit is slim."),
        ("The {} from Anon has a belt and also comes in S.", "The {} from Anon have a belt and also come in S."),
        ("The colour of {} is red, and Anon makes it.", "The colour of {} is red, and Anon makes them."),
        ("Made of wool, the {} fits.", "Made of wool, the {} fit."),
        ("{} has pockets and features: a belt.", "{} have pockets and features: a belt."),
        ("{} has wool as its lining and is red.", "{} have wool as their lining and are red."),
        ("{} is red, and its belt is tan and has studs.", "{} are red, and their belt is tan and has studs."),
        ("Anon sells the {} and is in Oslo.", "Anon sells the {} and is in Oslo."),
        ("It is by It Is What It Is.", "They are by It Is What It Is."),
    ],
)
def test_a_plural_name_takes_plural_verbs_and_pronouns(neutral, agreed):
    name = "Tie Trousers in Navy"
    own = agreement(name=name, vendor="It Is What It Is")
    assert own.agreed(neutral.format(name)).text == agreed.format(name)
    assert own.neutral(agreed.format(name)).text == neutral.format(name)


def test_a_singular_name_does_not_take_the_plural_that_others_taught():
    assert agreement(name="Rime").agreed("The Rime are red. They come in S.").text == "The Rime is red. It comes in S."


def test_a_name_is_singular_where_every_subject_is_one_thing():
    assert not agreement("walk", name="Seven Boots").agreed("Seven Boots is hard. It is long.").changes


@pytest.mark.parametrize(
    ("neutral", "agreed"),
    [
        ("It is a top by By Orla.", "It is a top from By Orla."),
        ("It is made by By Orla.", "It is made By Orla."),
        ("It comes in size One Size.", "It comes in One Size."),
    ],
)
def test_no_word_is_doubled(neutral, agreed):
    own = agreement(name="Lotte", vendor="By Orla", size="One Size")
    assert own.agreed(neutral).text == agreed
    assert own.neutral(agreed).text == neutral


def test_spans_stay_on_their_words():
    text = "The Tie Trousers is a Womens Pants from Anon. It comes in Navy."
    agreed = agreement(name="Tie Trousers", type="Womens Pants").agreed(text)
    spans = [(text.index(value), text.index(value) + len(value)) for value in ("Tie Trousers", "Womens Pants", "Navy")]
    moved = [agreed.span(*span) for span in spans]
    assert [agreed.text[start:end] for start, end in moved] == ["Tie Trousers", "women's pants", "Navy"]
    assert [agreed.span_before(*span) for span in moved] == spans


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"name": "Rime", "type": "Helmets", "color": "Red"}, "Rime is a helmet. Its color is Red."),
        ({"name": "Alto Skis", "type": "Skis", "is_rockered": "yes"}, "Alto Skis are skis. They are rockered."),
        ({"name": "Alto Skis", "maker": "Anon", "flex": "7"}, "The maker of Alto Skis is Anon. Their flex is 7."),
        ({"name": "Orlo", "type": "wireless"}, "The type of Orlo is wireless."),
        ({"name": "Orlo", "category": "Cameras"}, "The category of Orlo is Cameras."),
        ({"name": "Biscotti", "species": "dog"}, "The species of Biscotti is dog."),
        ({"name": "Biscotti", "species": ["dog", "cat"]}, "The species of Biscotti are dog and cat."),
        ({"name": "Orlo", "tips included": "5"}, "The tips included of Orlo are 5."),
        ({"name": "Orlo", "length in inches": "5"}, "The length in inches of Orlo is 5."),
    ],
)
def test_plain_statements_agree_and_are_verified(record, text):
    (result,) = sayback.generate([record])
    assert result.text == text
    assert result.verified


def test_the_evidence_of_a_plain_type_is_its_noun():
    (result,) = sayback.generate([{"name": "Rime", "type": "Helmets"}])
    assert [result.text[each.start : each.end] for each in result.evidence] == ["Rime", "helmet"]


def test_a_wrong_type_is_no_statement():
    (result,) = sayback.check([({"name": "Rime", "type": "Helmets"}, "Rime is a pair of skis.")])
    assert not result.verified


@given(
    st.one_of(strings, st.sampled_from([name for name, _, _ in TYPES])).filter(str.strip),
    st.one_of(strings, st.sampled_from([type_ for _, type_, _ in TYPES])).filter(str.strip),
    st.sampled_from(["By Orla", "Is Is", "it", "Anon", "Skis", "a Helmets"]),
)
def test_the_statements_of_any_plain_text_are_found_again(name, type_, vendor):
    record = parse_json({"name": name, "vendor": vendor, "type": type_, "made by": vendor})
    statements = untrained_statements(record, ENGLISH, {})
    assert {stated.group for stated in statements.find(record, statements.plain(record))} >= {
        *statements.groups(record)
    }


def test_outside_english_a_value_is_said_alone_or_under_a_label_of_the_language():
    record = {"name": "Orlo", "color": ["rot", "grau"], "Material": "Holz", "Gewicht": "2 kg", "Wasserdicht": True}
    (result,) = sayback.generate([record], language="de")
    assert result.text == "Orlo. Rot und grau. Material: Holz. Gewicht: 2 kg. Wasserdicht: ja."
    assert result.verified


@pytest.mark.parametrize("fields", [{"weight": "2 kg"}, {"color": "Red"}, {"waterproof": "ja"}])
def test_outside_english_a_fact_that_needs_english_words_is_left_out(fields):
    (result,) = sayback.generate([{"name": "Orlo", "Farbe": "rot", **fields}], language="de")
    assert result.text == "Orlo. Farbe: rot."
    assert not result.verified
    assert "Give it a statement" in result.problems[0].message


def test_outside_english_a_given_statement_says_a_fact_with_an_english_name():
    config = {"fields": {"weight": {"statement": "Das Gewicht beträgt {value}."}}}
    (result,) = sayback.generate([{"name": "Orlo", "weight": "2 kg"}], language="de", config=config)
    assert result.text == "Orlo. Das Gewicht beträgt 2 kg."
    assert result.verified


def test_a_learned_statement_comes_before_an_english_label():
    learned = Learned(language_of("de").code, "name", by_field={"price": ["Sie kostet {value}."]})
    statements = Statements({"name": Field(), "price": Field()}, learned)
    assert statements.plain(parse_json({"name": "Orlo", "price": "9 Euro"})) == "Orlo. Sie kostet 9 Euro."


GOODS = [("Trousers", "Womens Pants"), ("Lid", "Helmets"), ("Griffon", "Ski Bindings"), ("Wrap", "Knitwear")]
SHOP = [
    {"name": f"{name} {noun}", "vendor": vendor, "type": type_, "color": color}
    for (name, vendor, color), (noun, type_) in product(
        zip(
            ["Alto", "Brisa", "Coro", "Duna", "Elba", "Faro"] * 2,
            cycle(["By Orla", "Anon", "Marker", "Volta", "Nidra"]),
            cycle(["Navy", "Sand", "Plum", "Teal"]),
        ),
        GOODS,
    )
]


@pytest.fixture(scope="module")
def shop():
    """A model whose texts, as a writer's are, were all in the neutral form."""
    pairs = [(each, "The {name} is a {type} by {vendor}. It comes in {color}.".format(**each)) for each in SHOP]
    fields = {name: {"kind": "open"} for name in SHOP[0]}
    config = {"grounded": {"reader_steps": 120}, "network": {"hidden": 64, "embedding": 32}, "fields": fields}
    return sayback.train(pairs, steps=150, config=config, quiet=True)


def test_a_models_text_agrees_and_keeps_its_evidence(shop):
    (result,) = shop.generate([{"name": "Gala Trousers", "vendor": "By Orla", "type": "Womens Pants", "color": "Navy"}])
    assert result.text == "The Gala Trousers are women's pants from By Orla. They come in Navy."
    assert result.verified
    spelled = [result.text[each.start : each.end] for each in result.evidence]
    assert spelled == ["Gala Trousers", "women's pants", "By Orla", "Navy"]


def test_check_finds_the_same_evidence_in_a_models_agreed_texts(shop):
    written = shop.generate(SHOP)
    checked = shop.check([(record, result.text) for record, result in zip(SHOP, written, strict=True)])
    assert all(result.verified for result in checked)
    assert [result.evidence for result in checked] == [result.evidence for result in written]


def test_agreed_texts_count_as_one_wording(shop):
    assert wordings_needed(shop, SHOP, share=1) == 2


def test_a_model_says_why_a_fact_is_left_out_of_a_text_in_another_language():
    pairs = [({"name": name, "weight": "2 kg"}, f"{name} ist eine Lampe und ist für das Haus.") for name in "AB"]
    model = sayback.train(pairs, steps=2, config={"grounded": {"reader_steps": 2}}, quiet=True)
    (result,) = model.generate([{"name": "Orlo", "weight": "3 kg"}])
    assert result.text == "Orlo."
    assert "statement under [fields.weight]" in result.problems[0].message
