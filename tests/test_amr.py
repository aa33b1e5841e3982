import json
import tarfile
from itertools import product
from pathlib import Path

import pytest
import torch

import sayback
from sayback import amr
from sayback.amr.alignment import Aligner
from sayback.amr.graphs import linearise
from sayback.amr.items import read_graphs
from sayback.amr.training import _add_noise
from sayback.corpora import massive
from sayback.networks.interface import Tokens

ANIMALS = {"cat": "Katze", "cow": "Kuh", "goat": "Ziege"}
VERBS = {"see-01": ("sees", "sieht"), "feed-01": ("feeds", "füttert")}


def graph(verb="see-01", name="Ada", animal="cat", age=7):
    person = f'(p / person :wiki - :name (n / name :op1 "{name}") :age {age})'
    return f"({verb[0]} / {verb} :ARG0 {person} :ARG1 (a / {animal}))"


PAIRS = [
    {"graph": graph(verb, name, animal, age), "language": language, "text": text}
    for (verb, (sees, sieht)), (name, age), (animal, tier) in product(
        VERBS.items(), [("Ada", 7), ("Bo", 31), ("Cy Ray", 5)], ANIMALS.items()
    )
    for language, text in (("en", f"{name}, {age}, {sees} a {animal}."), ("de", f"{name} ({age}) {sieht} eine {tier}."))
]
PAIRS += [
    {"graph": graph(animal=animal), "language": "de", "text": f"Ada (7) sieht eine {tier}."}
    for animal, tier in (("ant", "Ameise"), ("bee", "Biene"), ("owl", "Eule"), ("rat", "Ratte"))
]
TEXTS = [{"language": "de", "text": "Eine Kuh sieht eine Katze."}, {"language": "EN", "text": "A goat sees a cow."}]
CONFIG = {
    "network": {"width": 48, "heads": 2, "head_width": 24, "inner": 96, "dropout": 0.0},
    "training": {"batch_size": 12, "average": 0.9, "validate_every": 50},
    "tokens": {"min_count": 2},
    "amr": {"embeddings": "none", "rare": 1, "graph_dropout": 0.0},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("amr")
    lecture = {"graph_embeddings": True, "denoising": 0.04, "language_model": 0.3}
    config = CONFIG | {"amr": CONFIG["amr"] | lecture}
    amr.train(PAIRS, [graph("pet-01")], TEXTS, PAIRS, out=out, steps=250, config=config, quiet=True)
    return out


def kinds(row):
    return [problem["kind"] for problem in row["problems"]]


def test_each_part_has_its_depth_and_branch():
    parts = linearise("(w / want-01~e.1 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b :polarity -))")
    assert [part[1:] for part in parts if part.kind == "concept"] == [
        ("want", 0, 0),
        ("boy", 1, 1),
        ("go", 1, 2),
        ("boy", 2, 2),
        ("-", 2, 2),
    ]


@pytest.mark.parametrize(
    ("given", "texts"),
    [
        ("(y / you :mod (n / name :poss y))", ["you", ":mod", "(", "name", ":poss", "you", ")"]),
        ('# ::id 1\n(n / name :op1 "Ada" :op2 "#1" :wiki -) # a comment (', ["Ada #1"]),
        ("(d / date-entity :month 3 :day 5)", ["date-entity", ":month", "March", ":day", "5"]),
    ],
)
def test_names_months_and_comments_are_told_apart(given, texts):
    assert [part.text for part in linearise(given)] == texts


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '["(a / b)", "a / b", "", "(c / d)"]'),
        ("a.amr", "(a / b :c~e.2\n(d / e))\na / b)\n# ::id 3 ::lang de\n\n# ::id 4\n(c / d)"),
    ],
)
def test_a_broken_or_missing_graph_keeps_its_own_place(write, name, content):
    items = list(read_graphs(write(name, content)))
    assert (len(items), items[2].graph, items[3].graph, items[3].language) == (4, "", "(c / d)", "")


def test_the_run_pretrains_and_then_learns_from_pairs(folder):
    assert list(dict.fromkeys(entry["stage"] for entry in amr.load(folder).log))[-2:] == ["language model", "pairs"]


def test_one_model_writes_each_language_and_copies_names_and_numbers(folder):
    model, new = amr.load(folder), [graph("feed-01", "Żofia Ōe", "goat", 104)]
    assert model.generate(new, "en")[0].text == "Żofia Ōe, 104, feeds a goat."
    assert model.generate(new, " DE_at")[0].text == "Żofia Ōe (104) füttert eine Ziege."


def test_concepts_that_find_no_place_are_left_out_and_named(folder):
    model = amr.load(folder)
    model.longest_text = 20
    (result,) = model.generate(["(a / cat" + "".join(f" :mod (m{n} / new{n})" for n in range(25)) + ")"], "en")
    assert "new" not in result.text and [p.value for p in result.problems if p.kind == "missing"][24] == "new24"


def test_a_new_concept_is_copied_and_flagged(folder):
    (result,) = amr.load(folder).generate([graph(animal="okapi")], "de")
    assert "okapi" in result.text
    assert (result.problems[0].kind, result.problems[0].value) == ("unknown-value", "okapi")


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("(a / ask :ARG0 (b / boy)", "lacks 1"),
        ("(a / ask))", "follows"),
        ("(a / ask :ARG0)", "leads nowhere"),
        ("(a / ask :ARG0 ())", "leads nowhere"),
        ("(a)", "no concept"),
        ("(a / ask :ARG0 b2)", "no node is called"),
        ("(a / ask :ARG0 (a / boy) :ARG1 a)", "two nodes"),
        ("()", "no concept"),
        ('(a / ask :name "Bo)', "never closed"),
        ("(a / ask / tell)", "not PENMAN"),
        ("the boy asks", "does not start"),
        ("(a / a :mod " * 5000, "deep"),
    ],
    ids=lambda value: value[:24],
)
def test_a_malformed_graph_spoils_only_itself(cli, write, folder, bad, message):
    ran = cli("amr", "generate", folder, write("in.amr", f"{graph()}\n\n{bad}\n\n{graph()}\n"), "--language", "en")
    assert (ran.status, list(map(kinds, ran.rows))) == (0, [["unchecked"], ["malformed"], ["unchecked"]])
    assert message in ran.rows[1]["problems"][0]["message"]
    assert "1 of 3 graphs got no text" in ran.err and "in.amr, line 3" in ran.err


def test_a_language_not_trained_spoils_only_its_item(cli, write, folder):
    ran = cli(
        "amr", "generate", folder, write("in.jsonl", [{"graph": graph(), "language": c} for c in ("fi", "de", "")])
    )
    assert list(map(kinds, ran.rows)) == [["unknown-language"], ["unchecked"], ["unknown-language"]]
    assert "Choose from: de, en" in ran.rows[0]["problems"][0]["message"]


def test_a_graph_with_too_much_to_copy_is_refused(folder):
    (result,) = amr.load(folder).generate(["(a / cat" + " :quant 1" * 33 + ")"], "en")
    assert (result.text, result.problems[0].kind) == ("", "too-long")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeff# Title\r\n\r\n# ::id 1 ::lang de\r\n(a / b\r\n\r\n  :c\r\n(d / e))\r\n# ::id 2\r\n(f / g)"),
        ("a", "# ::id 1\n# ::language DE\n(a / b :c (d / e))\n# ::id 2\n(f / g)\n\n\n"),
        ("a.csv", "ID;AMR;Language\n1;(a / b :c (d / e));de\n\n2;(f / g);\n"),
        ("a.jsonl", [{"id": 1, "graph": "(a / b :c (d / e))", "language": "de"}, {"id": 2, "graph": "(f / g)"}]),
    ],
)
def test_files_as_people_save_them_read_alike(write, name, content):
    items = [(i.id, i.language, " ".join(i.graph.split())) for i in read_graphs(write(name, content))]
    assert items == [("1", "de", "(a / b :c (d / e))"), ("2", "", "(f / g)")]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx"])
def test_results_can_be_read_back(cli, write, folder, ending):
    assert cli("amr", "generate", folder, write("in.jsonl", PAIRS[:2]), "-o", f"out.{ending}").status == 0
    assert [item[1:4] for item in read_graphs(f"out.{ending}")] == [tuple(pair.values()) for pair in PAIRS[:2]]


def test_evaluate_scores_each_language(cli, write, folder):
    scores = json.loads(cli("amr", "evaluate", folder, write("test.jsonl", PAIRS), "--json").out)
    assert scores["languages"]["de"]["items"] - 4 == scores["languages"]["en"]["items"] == 18
    assert min(scores["bleu"], scores["chrf"]) > 0.9


def test_a_resumed_run_equals_a_straight_one(cli, write):
    write("config.toml", "[network]\nwidth = 16\n[amr]\nembeddings = 'none'\n")
    given = "amr", "train", "--pairs", write("pairs.jsonl", PAIRS), "--config", "config.toml"
    for more in (["a", "--steps", 6], ["b", "--steps", 3], ["b", "--steps", 6, "--resume"]):
        assert cli(*given, "--out", *more).status == 0
    assert [path.name for path in Path("a").glob("gen*")] == [path.name for path in Path("b").glob("gen*")] != []


def test_each_kind_of_model_opens_only_with_its_own_command(cli, write, folder, trained):
    assert "sayback amr" in cli("generate", folder, write("in.jsonl", [{"a": "b"}])).err
    assert "not for amr" in cli("amr", "generate", trained, "in.jsonl").err


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"pairs": [PAIRS[0] | {"graph": "(a / b"}]}, "item 1: the graph lacks"),
        ({"pairs": [PAIRS[0] | {"language": ""}]}, "has no language"),
        ({"pairs": []}, "no pairs"),
        ({"pairs": PAIRS, "texts": [{"language": "fi", "text": "Kissa."}]}, "no pair is in 'fi'"),
    ],
)
def test_unusable_training_data_is_refused(tmp_path, data, message):
    with pytest.raises(sayback.SaybackError, match=message):
        amr.train(**data, out=tmp_path / "out", quiet=True)
    assert not (tmp_path / "out").exists()


def test_number_words_and_rare_concepts_are_aligned():
    rows = [("cat", 2, "zwei katzen"), ("cow", 2, "zwei kühe"), ("cat", 3, "3 katzen"), ("cow", 1, "viele kühe")]
    pairs = [(linearise(f"(a / {concept} :quant {count})"), text) for concept, count, text in rows]
    pairs.append((linearise("(a / hen :quant 2)"), "zwei hennen"))
    assert Aligner(pairs).align(*pairs[-1]) == {2: (0, 4), 0: (5, 11)}


def test_denoising_keeps_the_ends_the_marks_and_each_tokens_features():
    torch.manual_seed(0)
    rows = [[6, *range(10, 30), 50, 2], [6, 11, 12, 2]]
    garbled = _add_noise(Tokens.of(rows, depth=rows), 7, 50, 0.5, 3)
    for row, ids, depths in zip(rows, garbled.ids.tolist(), garbled.features["depth"].tolist(), strict=True):
        assert (ids[0], ids[len(row) - 1], sorted(depths[: len(row)])) == (6, 2, sorted(row))
        assert all(token in (depth, 7) for token, depth in zip(ids, depths, strict=True))
    assert {7, 50} <= {*garbled.ids[0].tolist()} and garbled.features["depth"][0].tolist() != rows[0]


def test_a_name_that_a_localiser_moved_is_not_swapped():
    both = '(r / rate :op1 (n / name :op1 "euro") :op2 (m / name :op1 "pound"))'
    localised = massive.localise(both, "[c : euro] to [c : pound]", "[c : krone] aus [c : euro]")
    assert localised == both.replace("pound", "krone")


def test_the_published_archive_is_read_and_only_training_texts_are_loose(cli, write, tmp_path, monkeypatch):
    rows = [
        {"id": str(n), "partition": p, "utt": f"t{n}", "annot_utt": ""} for n, p in enumerate(["train", "test"] * 2)
    ]
    write("massive_amr.jsonl", [row | {"raw_amr": "(a / b)"} for row in rows[:2]])
    monkeypatch.setattr(massive, "_GRAPHS", massive._GRAPHS._replace(sha256=None))
    with tarfile.open(tmp_path / massive._ARCHIVE, "w:gz") as archive:
        for locale in ("de-DE", "ja-JP"):
            archive.add(write("rows.jsonl", rows), f"1.1/data/{locale}.jsonl")
    assert cli("data", "massive-amr", "--from", ".", "--out", "d").status == 0
    read = {path.stem: [(i.language, i.text) for i in read_graphs(path)] for path in Path("d").iterdir()}
    assert read == {"pairs": [("de", "t0")], "test": [("de", "t1")], "texts": [("de", "t2")], "dev": []}


def test_the_public_corpus_is_read_whole(corpora):
    parts = massive.read_massive(corpora / "amr-massive")
    assert [len(parts[name]) for name in ("pairs", "dev", "test")] == [18_928, 3_424, 4_608]


def test_a_sentence_keeps_its_own_colons(write):
    (item,) = read_graphs(write("a.amr", "# ::id 1\n# ::snt A cat. :: And std ::vector ::language en\n(c / cat)\n"))
    assert (item.text, item.language) == ("A cat. :: And std ::vector", "en")


def test_a_number_that_is_no_sense_stays_in_its_concept():
    parts = linearise("(t / take-10 :ARG0 (c / covid-19 :ARG1-of (g / go-12)) :ARG1 (r / rain-01))")
    assert [part.text for part in parts if part.kind == "concept"] == ["take", "covid-19", "go", "rain"]
