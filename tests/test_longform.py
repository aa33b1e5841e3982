import json
from importlib.util import find_spec
from xml.etree import ElementTree

import pytest
import torch

from sayback import SaybackError, limits, longform
from sayback.longform.documents import read_documents
from sayback.longform.extraction import extract
from sayback.longform.linearising import linearise
from sayback.longform.merging import Merger
from sayback.longform.relevance import Rarity

pytestmark = pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="spaCy's English model is not installed")

QUERY = "Can someone finally explain the theory of general relativity?"
LECTURE = (
    "Albert Einstein, a German theoretical physicist, published the theory of relativity. "
    "The theory of relativity is one of the two pillars of modern physics. "
    "He won the physics Nobel Prize. Puppies are very cute."
)
BOATS = {"Zorba": "Quito", "Kyoto": "Lagos", "Vaduz": "Kyoto"}
TOPICS = [
    {"query": boat, "documents": [{"text": f"The {boat} has a berth in {port}."}], "text": f"{boat} lies in {port}."}
    for boat, port in BOATS.items()
]


def triples(graph):
    return [(edge.subject.name, edge.predicate, edge.object.name) for edge in graph.edges]


def test_the_lectures_sentences_are_added_merged_resolved_and_filtered():
    graph = longform.graph(QUERY, {"name": "slide", "text": LECTURE})
    assert set(triples(graph)) == {
        ("Albert Einstein", "is", "a German theoretical physicist"),
        ("Albert Einstein", "published", "the theory of relativity"),
        ("the theory of relativity", "is", "one of the two pillars of modern physics"),
        ("Albert Einstein", "won", "the physics Nobel Prize"),
    }
    weights = {node.name: node.weight for node in graph.nodes}
    assert weights["Albert Einstein"] == weights["the theory of relativity"] == 2
    assert "pupp" not in json.dumps(graph.to_dict()).lower()
    won = next(edge for edge in graph.edges if edge.predicate == "won")
    assert won.sources == [("He won the physics Nobel Prize.", "slide")]


def test_like_edges_merge_and_keep_every_source_but_a_denial_or_another_number_stays_apart():
    texts = [
        "Marie Curie discovered radium. The laboratory of Marie Curie employed 12 chemists.",
        "Marie Curie has discovered radium. Curie did not discover radium.",
        "The laboratory of Marie Curie employed 21 chemists.",
    ]
    graph = longform.graph("Marie Curie", [{"text": text} for text in texts])
    assert [edge.weight for edge in graph.edges] == [2, 1, 1, 1]
    assert {source.document for source in graph.edges[0].sources} == {"document 1", "document 2"}
    assert ("Marie Curie", "did not discover", "radium") in triples(graph)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("If the council agrees, the town will build a bridge.", []),
        ("Did the town build a bridge?", []),
        ("The mayor denied that the town built a bridge.", []),
        ("It is clear that he built a bridge.", []),
        ("The town never built a bridge.", [("the town", "never built", "a bridge")]),
        ("The town plans to build a bridge.", [("the town", "plans to build", "a bridge")]),
        ("The bridge was built by the town.", [("the bridge", "was built by", "the town")]),
    ],
)
def test_only_what_a_sentence_asserts_becomes_a_triple(text, found):
    assert [triple for sentence in extract(text) for triple in sentence.triples] == found


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + LECTURE.replace(". ", ".\r\n\r\n").encode(),
        LECTURE.replace(" the ", "\nthe ").encode(),
        f"<html><head><title>x</title></head><body><p>{LECTURE}</p><script>a()</script></body></html>".encode(),
        ("- " + LECTURE.replace(". ", ".\n- ").replace("Albert Einstein", "**Albert Einstein**")).encode(),
    ],
)
def test_a_document_gives_the_same_graph_however_it_was_saved(write, saved):
    assert triples(longform.graph(QUERY, write("a.txt", saved))) == triples(longform.graph(QUERY, {"text": LECTURE}))


def test_the_graph_is_read_out_from_its_heaviest_node_within_any_budget():
    graph = longform.graph(QUERY, {"text": LECTURE})
    for budget in (5, 20, 100):
        pieces = linearise(graph, budget, lambda text: len(text.split()))
        assert 0 < sum(len(piece.text.split()) for piece in pieces) <= budget
    assert pieces[0] == (" Albert Einstein", 2, 1)
    assert [piece.text for piece in pieces].count(" Albert Einstein") == 1


def test_graph_writes_json_and_a_picture_in_which_text_stays_text(cli, write, tmp_path):
    (tmp_path / "notes").mkdir()
    write("notes/a.txt", LECTURE + " The theory costs $5 & $6.")
    write("notes/.DS_Store", b"\0\1")
    write("notes/blank.txt", "\n")
    ran = cli("longform", "graph", "--query", "<b>$\\x$ relativity theory", "notes", "--picture", "g.svg")
    assert ran.status == 0
    assert "blank.txt: the document is empty" in ran.err
    assert ran.rows[0]["edges"][0]["sources"][0]["document"] == "notes/a.txt"
    assert not ElementTree.parse("g.svg").findall(".//{*}b")
    assert cli("longform", "graph", "--query", "<b>$\\x$ relativity theory", "notes", "-o", "g.json").status == 0
    assert json.loads((tmp_path / "g.json").read_text()) == ran.rows[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "a.txt: the document is empty"),
        (b"%PDF-1.4 text", "a.txt: the file is binary"),
        (b"\x89PNG\r\n\x1a\n\0\0", "a.txt: the file is binary"),
        ("café".encode("cp1252"), "a.txt: the file is not UTF-8 text"),
        (b"word " * 30, "a.txt: the file has more than 100 characters"),
    ],
)
def test_an_unusable_document_is_refused_by_name(cli, write, monkeypatch, content, message):
    monkeypatch.setattr(limits, "DOCUMENTS", 100)
    write("a.txt", content)
    ran = cli("longform", "graph", "--query", "boats", "a.txt")
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_an_empty_folder_too_many_documents_and_an_empty_query_are_refused(tmp_path, monkeypatch):
    with pytest.raises(SaybackError, match="no documents in the folder"):
        read_documents(tmp_path)
    with pytest.raises(SaybackError, match="names no subject"):
        longform.graph("the", {"text": LECTURE})
    monkeypatch.setattr(limits, "DOCUMENTS", 300)
    with pytest.raises(SaybackError, match="document 2: with this one"):
        read_documents([{"text": LECTURE}] * 2)


def train(lent, **options):
    config = {"training": {"learning_rate": 0.01, "batch_size": 3, "average": 0, "precision": "fp32"}}
    return longform.train(TOPICS, network=lent("flan"), config=config, quiet=True, **options)


def test_a_model_learns_its_topics_cites_them_and_flags_what_its_documents_lack(lent, cli, write):
    train(lent, steps=100, out="model")
    write("a.txt", "The Zorba has a berth in Quito.")
    (row,) = cli("longform", "generate", "model", "--query", "Zorba", "a.txt").rows
    assert (row["text"], row["problems"]) == ("Zorba lies in Quito.", [])
    assert row["sources"] == [{"sentence": "The Zorba has a berth in Quito.", "document": "a.txt"}]
    assert cli("longform", "evaluate", "model", write("t.jsonl", TOPICS), "--json").rows[0]["rouge_l"] == 1

    model = longform.load("model")
    guessed = model.generate("Zorba", {"text": "The Zorba has a berth in town."})
    assert guessed.problems[0].kind == "unsupported"
    assert model.generate("Zorba", {"text": "Puppies are very cute."}).problems[0].kind == "empty"
    assert "sayback longform" in cli("generate", "model", write("r.jsonl", [{"name": "Zorba"}])).err


def test_a_resumed_run_equals_a_straight_one(lent, tmp_path):
    train(lent, steps=2, out=tmp_path)
    resumed, straight = train(lent, steps=4, out=tmp_path, resume=True), train(lent, steps=4)
    torch.testing.assert_close(resumed.network.state_dict(), straight.network.state_dict(), atol=0, rtol=0)


def test_a_topic_without_its_text_is_refused_with_its_line(cli, write):
    path = write("t.jsonl", [TOPICS[0], TOPICS[1] | {"text": " "}])
    assert "line 2: the item has no text" in cli("longform", "train", "--topics", path, "--out", "m").err


@pytest.mark.parametrize(
    "names",
    [
        ("1.5 percent", "5.1 percent"),
        ("$5", "£5"),
        ("May 2020", "2020"),
        ("the hepatitis A virus", "the hepatitis virus"),
        ("a flight from Paris to London", "a flight from London to Paris"),
    ],
)
def test_names_that_share_their_stems_but_not_their_meaning_stay_apart(names):
    merger = Merger(Rarity([]))
    assert merger.node(names[0]) != merger.node(names[1])


@pytest.mark.parametrize(
    "sentences",
    [
        ["Use a <div> and a </div>, or a <script> tag.", "The shop opens at nine."],
        ["cats purr", "dogs bark", "The museum opens on every weekday morning at nine or so", "Tickets are free"],
        ["Acme Inc. was founded on Jan. 5, 1990.", "It is No. 1 in town."],
    ],
)
def test_a_sentence_a_line_is_read_as_it_stands(sentences):
    assert [sentence.text for sentence in extract("\n".join(sentences))] == sentences


def test_no_output_goes_among_the_documents(cli, write):
    write("a.txt", LECTURE)
    assert "among the documents" in cli("longform", "graph", "--query", QUERY, ".", "-o", "g.json").err
