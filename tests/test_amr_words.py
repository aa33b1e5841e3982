"""What an AMR text is checked for, and where its words for numbers and new concepts come from.

The sentences are model-written.
"""

import json

import pytest

import sayback
from sayback import amr
from sayback.amr.alignment import Aligner
from sayback.amr.checking import check
from sayback.amr.embeddings import CrossLingual
from sayback.amr.graphs import linearise
from sayback.amr.lexicon import translate
from sayback.amr.numerals import in_words
from tests.conftest import unavailable
from tests.test_amr import CONFIG

LECTURE = "bg cs da de el en es et fi fr hu it lt lv nl pl pt ro sk sl sv".split()  # noqa: SIM905
SMALL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SLEEPS = {  # the languages that MASSIVE lacks
    "bg": ("{} спи.", "{} не спи."),
    "cs": ("{} spí.", "{} nespí."),
    "et": ("{} magab.", "{} ei maga."),
    "lt": ("{} miega.", "{} nemiega."),
    "sk": ("{} spí doma.", "{} nespí doma."),
}


def sleep(name="Ada", more=""):
    return f'(s / sleep-01 :ARG0 (p / person :name (n / name :op1 "{name}")){more})'


def faults(graph, text, language):
    return [(problem.kind, problem.found or problem.value) for problem in check(linearise(graph), text, language)]


@pytest.mark.parametrize(
    ("more", "text", "language", "expected"),
    [
        ("", "Ada sleeps.", "en", []),
        ("", "Adas Schlaf.", "de", []),
        ("", "Bo sleeps.", "en", [("missing", "Ada")]),
        ("", "Ada doesn't sleep.", "en", [("wrong", "n't")]),
        ("", "Ada sleeps for 8 hours.", "en", [("unsupported", "8")]),
        ("", "Ada nukkuu kahdeksan tuntia.", "fi", [("unsupported", "kahdeksan")]),
        ("", "Ada, sei stanca.", "it", []),
        ("", "Ada dorme sette ore.", "it", [("unsupported", "sette")]),
        (" :duration 6", "Ada dorme sei ore.", "it", []),
        (" :polarity -", "Ada ne dort pas.", "fr", []),
        (" :polarity -", "Ada dort.", "fr-ca", [("missing", ":polarity -")]),
        (" :polarity (u / amr-unknown)", "Schläft Ada?", "de", []),
        (" :time (t / never)", "Ada schläft nie.", "de", []),
        ("", "Ada spí, nebo čte.", "cs", []),
        (" :polarity -", "Ada halali.", "sw", []),
        ("", "Nemoc: Ada spí.", "cs", []),
        (" :polarity -", "Ada, nevím.", "cs", []),
        (" :duration 5", "Ada sleeps for -5 hours.", "en", [("missing", "5"), ("unsupported", "5")]),
        (" :duration 42", "Ada schläft Zweiundvierzig Stunden.", "de", []),
        (" :duration 8", "Ada sleeps for 18 hours.", "en", [("missing", "8"), ("unsupported", "18")]),
        (" :duration 8", "Ada sleeps for 8.5 hours.", "en", [("missing", "8"), ("unsupported", "8.5")]),
        (" :duration 8.5", "Ada sleeps for 8.5 hours.", "en", []),
    ],
)
def test_names_numbers_and_denials_are_checked(more, text, language, expected):
    assert faults(sleep(more=more), text, language) == expected


def test_a_name_may_have_a_negator_or_a_number_in_it():
    assert faults(sleep("No Two 7"), "No Two 7 sleeps.", "en") == []


def test_a_negator_is_no_inflection_of_a_name():
    assert faults(sleep("Nic"), "Nic schläft nicht.", "de") == [("wrong", "nicht")]


def test_the_sign_of_a_denial_is_never_copied_as_a_word():
    pairs = [(linearise(sleep()), "Ada schläft."), (linearise(sleep(more=" :polarity -")), "Ada schläft nicht.")]
    aligner = Aligner(pairs, "de")
    assert aligner.lexicon([aligner.align(*pair) for pair in pairs]) == {}


def test_a_concept_that_only_another_languages_pairs_have_is_new(tmp_path):
    pairs = [
        {"graph": "(c / cat)", "language": "de", "text": "Katze."},
        {"graph": "(d / dog)", "language": "fr", "text": "Chien."},
    ]
    amr.train(pairs, out=tmp_path, steps=30, config=CONFIG, quiet=True)
    (result,) = amr.load(tmp_path).generate(["(c / cat)"], "fr")
    assert (result.problems[0].kind, result.problems[0].value) == ("unknown-value", "cat")


@pytest.mark.parametrize("language", LECTURE)
def test_each_language_of_the_lecture_has_words_for_numbers(language):
    assert faults(sleep(more=" :duration 42"), f"Ada {in_words('42', language)[0]}", language) == []
    assert faults(sleep(), f"Ada {in_words('20', language)[0]}", language)[0][0] == "unsupported"


def test_the_languages_that_the_corpus_lacks_are_learned_from_a_users_pairs():
    def pairs(*names):
        return [
            {"graph": sleep(name, more), "language": language, "text": text.format(name)}
            for language, texts in SLEEPS.items()
            for more, text in zip(("", " :polarity -"), texts, strict=True)
            for name in names
        ]

    model = amr.train(pairs("Ada", "Bo", "Cy", "Di"), steps=150, config=CONFIG, quiet=True)
    results = model.generate(wanted := pairs("Żofia"))
    assert [result.text for result in results] == [pair["text"] for pair in wanted]
    assert [[problem.kind for problem in result.problems] for result in results] == [["unchecked"]] * 10
    for language, (_, denial) in SLEEPS.items():
        assert faults(sleep(), denial.format("Ada"), language)[0][0] == "wrong"


@pytest.mark.parametrize(("text", "spells"), [("zwanzig katzen", True), ("20 katzen", False)])
def test_numbers_are_spelled_out_only_if_the_pairs_spell_large_ones(text, spells):
    pairs = [
        (linearise(f"(c / cat :quant {n})"), each) for n, each in ((2, "zwei katzen"), (3, "drei katzen"), (20, text))
    ]
    aligner = Aligner(pairs, "de")
    assert aligner.spells_numbers([aligner.align(*pair) for pair in pairs]) == spells


def test_a_rare_concept_takes_the_word_most_like_it_and_leaves_a_common_one_its_own():
    alike = {("see", "sieht"): 0.5, ("owl", "sieht"): 0.4, ("owl", "eule"): 0.3}
    pairs = [
        (linearise(f"(s / see-01 :ARG1 (a / {c}))"), t) for c, t in (("owl", "man sieht die eule"), ("cat", "katze"))
    ]
    aligner = Aligner(pairs, "de", lambda *both: alike.get(both, 0))
    assert aligner.lexicon([aligner.align(*pair) for pair in pairs])["owl"] == "eule"


@pytest.fixture(scope="module")
def embeddings():
    try:
        return CrossLingual(SMALL_ENCODER)
    except sayback.SaybackError:
        unavailable("the hub cannot be reached")


@pytest.mark.slow
def test_a_new_concept_gets_a_word_of_the_language_or_none(embeddings):
    assert translate(["dog"], "de", ["Hund"], embeddings) == {"dog": "Hund"}
    assert translate(["dog"], "et", ["kass", "koer", "maja"], embeddings) == {"dog": "koer"}
    assert translate(["dog"], "et", ["maja", "punane"], embeddings) == {}


@pytest.mark.slow
def test_a_language_with_no_frequency_list_keeps_a_word_that_others_have_too(embeddings, monkeypatch):
    monkeypatch.setattr("sayback.amr.lexicon._LEAST_SIMILARITY", -1)
    assert translate(["house"], "et", ["maja"], embeddings) == {"house": "maja"}


@pytest.mark.slow
def test_a_model_guesses_a_new_concepts_word_and_says_so(embeddings, monkeypatch, tmp_path):
    for module in ("training", "model"):
        monkeypatch.setattr(f"sayback.amr.{module}.CrossLingual", lambda _: embeddings)
    animals = {"cat": "Katze", "cow": "Kuh", "goat": "Ziege", "owl": "Eule"}
    pairs = [
        {"graph": f"(s / sleep-01 :ARG0 (a / {animal}))", "language": "de", "text": f"{word} schläft."}
        for animal, word in animals.items()
    ]
    texts, config = [{"language": "de", "text": "Ein Hund bellt."}], CONFIG | {"amr": {"graph_dropout": 0.0}}
    amr.train(pairs, texts=texts, out=tmp_path, steps=60, config=config, quiet=True)
    (result,) = amr.load(tmp_path).generate(["(s / sleep-01 :ARG0 (a / dog))"], "de")
    assert result.text == "Hund schläft."
    assert (result.problems[0].kind, result.problems[0].found) == ("unknown-value", "Hund")


def test_a_model_from_before_the_embeddings_needs_no_encoder(tmp_path):
    amr.train(
        [{"graph": sleep(), "language": "de", "text": "Ada schläft."}], out=tmp_path, steps=1, config=CONFIG, quiet=True
    )
    about = json.loads((tmp_path / "model.json").read_text())
    del about["config"]["amr"]["embeddings"]
    (tmp_path / "model.json").write_text(json.dumps(about))
    assert amr.load(tmp_path).config.amr.embeddings == "none"
