import json
from importlib.util import find_spec
from xml.etree import ElementTree

import docx
import pytest
import safetensors.torch
import torch
from docx.oxml import OxmlElement
from matplotlib import rc_context
from matplotlib.figure import Figure

from sayback import SaybackError, limits, longform
from sayback.longform.documents import read_documents
from sayback.longform.extraction import extract
from sayback.longform.linearising import linearise
from sayback.longform.merging import Merger
from sayback.longform.relevance import Rarity
from sayback.longform.topics import topic_of
from sayback.text.words import keys_of
from sayback.training.checkpoint import CHECKPOINT
from tests.judges import FixedChat, WordJudge
from tests.rankers import word_ranker  # noqa: F401

pytestmark = pytest.mark.needs(find_spec("en_core_web_sm"), reason="spaCy's English model is not installed")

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


def train(tiny_model, **options):
    config = {"training": {"learning_rate": 0.01, "batch_size": 3, "average": 0, "precision": "fp32"}}
    return longform.train(TOPICS, network=tiny_model("flan"), config=config, quiet=True, **options)


def test_a_model_learns_its_topics_and_what_its_documents_lack_gives_way_to_a_quote(tiny_model, cli, write):
    train(tiny_model, steps=100, out="model")
    write("a.txt", "The Zorba has a berth in Quito.")
    (row,) = cli("longform", "generate", "model", "--query", "Zorba", "a.txt").rows
    assert row["sentences"][0]["text"] == "Zorba lies in Quito."
    assert [problem["kind"] for problem in row["problems"]] == ["unchecked"]
    assert row["sources"] == [{"sentence": "The Zorba has a berth in Quito.", "document": "a.txt"}]
    assert cli("longform", "evaluate", "model", write("t.jsonl", TOPICS), "--json").rows[0]["rouge_l"] == 1

    model = longform.load("model", judge=WordJudge(lies="berth"))
    answer = model.generate("Zorba", "a.txt")
    assert (answer.text, answer.verified) == ("Zorba lies in Quito.", True)
    elsewhere = topic_of("Zorba", {"text": "The Zorba has a berth in town."})
    assert "Quito" not in model.draft(elsewhere)
    assert model.write(elsewhere).text == "The Zorba has a berth in town."
    assert model.generate("Zorba", {"text": "Puppies are very cute."}).problems[0].kind == "empty"
    assert "sayback longform" in cli("generate", "model", write("r.jsonl", [{"name": "Zorba"}])).err
    assert "Leave out --writer" in cli("longform", "generate", "model", "--query", "Z", "a.txt", "--writer", "w").err


PAGE = """Home | Boats | Join Our Orlo Newsletter
Orlo Ferry Times And Tickets

The Orlo ferry was built in 1871 at Pell. It carries forty cars to the island.
The Orlo ferry was built at Pell in 1871.

Captain Ames retired in 1990. He now keeps bees.
"""
BUILT, CARRIES = "The Orlo ferry was built in 1871 at Pell.", "It carries forty cars to the island."


def written(draft):
    answer = longform.generate("Orlo ferry", {"text": PAGE}, writer=FixedChat(draft), judge=WordJudge())
    assert answer.verified
    return [(sentence.text, sentence.writer) for sentence in answer.sentences]


def test_with_no_model_it_quotes_each_fact_once_and_no_menu(cli, write):
    write("a.txt", PAGE)
    (row,) = cli("longform", "generate", "--query", "Orlo ferry", "a.txt").rows
    assert (row["text"], row["verified"]) == (f"{BUILT} {CARRIES}", True)
    assert [each["sources"][0]["sentence"] for each in row["sentences"]] == [BUILT, CARRIES]
    assert "Newsletter" not in json.dumps(longform.graph("Orlo ferry", "a.txt").to_dict())
    assert len(longform.generate("Orlo ferry", "a.txt", max_words=10).text.split()) == 9


def test_a_writers_true_sentences_stay_and_its_repeats_go():
    kept = ["The ferry was built in 1871.", "It carries cars."]
    assert written(" ".join([*kept, "In 1871 the ferry was built."])) == [(each, "instruction") for each in kept]


@pytest.mark.parametrize(
    "draft",
    [
        "The Orlo ferry was built in 1898 at Pell.",
        "The Orlo ferry was built in 1871 at Glasgow.",
        "The Orlo ferry was not built in 1871 at Pell.",
        "The Orlo ferry was cheaply built in 1871 at Pell.",
        "The Orlo ferry was built and built in 1871 at Pell.",
        "The Orlo ferry was built in 1871 at",
    ],
)
def test_a_sentence_that_fails_gives_way_to_its_source(draft):
    ((text, writer),) = written(draft)
    assert (sorted(keys_of(text)), writer) == (sorted(keys_of(BUILT)), "quote")


def test_a_pronoun_with_no_name_before_it_keeps_to_the_same_source():
    documents = {"text": "The ferry sails from the harbour. The tower at the harbour was built in 1871."}
    chat = FixedChat("The ferry sails from the harbour. It was built in 1871.")
    assert longform.generate("harbour", documents, writer=chat, judge=WordJudge()).text == documents["text"]


def test_a_pronoun_cannot_join_what_two_sources_say_of_different_things():
    documents = {"text": "Orlo sails from the harbour. Pell carries cars to the harbour."}
    chat = FixedChat("Orlo sails from the harbour. It carries cars.")
    assert "It carries" not in longform.generate("harbour", documents, writer=chat, judge=WordJudge()).text


def test_a_foreign_sentence_is_not_quoted_for_the_english_title_in_it():
    foreign = '"The Ferry of the Isles" est disponible depuis le 28 novembre sur la plateforme.'
    documents = [{"text": foreign}, {"text": "The ferry sails to the isles in the summer."}]
    assert longform.generate("The Ferry of the Isles", documents).text == documents[1]["text"]


def test_a_document_that_opens_with_this_is_still_quoted():
    assert longform.generate("ferry", {"text": "This ferry was built in 1871."}).verified


def test_a_pronoun_is_judged_as_its_reader_would_take_it():
    documents = {"text": "Ames sailed the ferry in 1990. Boyd mended the ferry in 1995."}
    chat = FixedChat("Ames sailed the ferry. He mended the ferry in 1995.")
    answer = longform.generate("ferry", documents, writer=chat, judge=SameSentenceJudge())
    assert answer.text == "Ames sailed the ferry. Boyd mended the ferry in 1995."


def test_a_pronoun_that_no_source_has_gives_way_to_the_name():
    documents = {"text": "Ada Byron was married to William King. Ada Byron was born in London in 1815."}
    chat = FixedChat("Ada Byron was married to William King. He was born in London in 1815.")
    assert longform.generate("Ada Byron", documents, writer=chat, judge=WordJudge()).text == documents["text"]


class SameSentenceJudge(WordJudge):
    """All of a text's words must come from one leaf, which is one source sentence."""

    def answer(self, line, text):
        answers = [WordJudge.answer(self, line._replace(leaves=[leaf]), text) for leaf in line.leaves]
        closest = min(answers, key=lambda answer: sum(token.fault for token in answer.tokens))
        return closest._replace(stated=super().answer(line, text).stated)


def test_pdf_and_word_files_give_the_graph_of_their_text(tmp_path):
    sentences = [f"{each.rstrip('.')}." for each in LECTURE.split(". ")]
    figure, document = Figure(figsize=(12, 4)), docx.Document()
    figure.text(0, 0.5, "\n".join(sentences))
    with rc_context({"pdf.use14corefonts": True}):
        figure.savefig(tmp_path / "a.pdf")
    for sentence in sentences[:2]:
        document.add_paragraph(sentence)
    document.add_table(1, 1).cell(0, 0).text = sentences[2]
    document.save(tmp_path / "a.docx")
    for name in ("a.pdf", "a.docx"):
        assert triples(longform.graph(QUERY, tmp_path / name)) == triples(longform.graph(QUERY, {"text": LECTURE}))


def test_tracked_changes_are_read_as_accepted(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Dogs are ")
    for change, words in (("w:del", "very "), ("w:ins", "not ")):
        paragraph._p.append(element := OxmlElement(change))
        element.append(paragraph.add_run(words)._r)
    paragraph.add_run("welcome.")
    document.save(tmp_path / "a.docx")
    assert read_documents(tmp_path / "a.docx")[0].text.strip() == "Dogs are not welcome."


def test_a_scan_and_a_damaged_document_are_refused_by_name(tmp_path, write):
    Figure().savefig(tmp_path / "scan.pdf")
    with pytest.raises(SaybackError, match=r"scan\.pdf: .*may be a scan"):
        read_documents(tmp_path / "scan.pdf")
    for name in ("a.pdf", "a.docx"):
        with pytest.raises(SaybackError, match=f"{name}: the document cannot be read"):
            read_documents(write(name, b"PK\3\4"))


def test_a_resumed_run_equals_a_straight_one(tiny_model, tmp_path):
    train(tiny_model, steps=2, out=tmp_path)
    resumed, straight = train(tiny_model, steps=4, out=tmp_path, resume=True), train(tiny_model, steps=4)
    torch.testing.assert_close(resumed.network.state_dict(), straight.network.state_dict(), atol=0, rtol=0)


def test_a_checkpoint_of_format_1_goes_on_though_its_graphs_were_others(tiny_model, tmp_path):
    train(tiny_model, steps=2, out=tmp_path)
    with safetensors.safe_open(tmp_path / CHECKPOINT, "pt") as file:
        about = json.loads(file.metadata()["sayback"])
    weights = safetensors.torch.load((tmp_path / CHECKPOINT).read_bytes())
    about["identity"]["data"] = "of other graphs"
    del about["identity"]["has_graphs"]
    safetensors.torch.save_file(weights, tmp_path / CHECKPOINT, {"sayback": json.dumps(about)})
    with pytest.raises(SaybackError, match="differs from the saved one in its data"):
        train(tiny_model, steps=4, out=tmp_path, resume=True)
    safetensors.torch.save_file(weights, tmp_path / CHECKPOINT, {"sayback": json.dumps(about | {"format": 1})})
    assert train(tiny_model, steps=4, out=tmp_path, resume=True).training["steps"] == 4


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


FARES = """# Skarra ferry

The Skarra ferry sails from the north pier all year. Tickets are sold on board.

## Fares

| Ticket | Single | Return |
|---|---|---|
| Adult | £6 | £10 |
| Bicycle | £2 | £3 |
| Car | £19 | £34 |
"""


@pytest.mark.slow
def test_a_question_about_a_table_is_answered_first_by_its_row(write):
    answer = longform.generate("How much is a return ticket for a car?", write("fares.md", FARES))
    assert answer.sentences[0].text == "Fares: Ticket: Car; Single: £19; Return: £34."
    assert answer.verified


@pytest.mark.slow
def test_the_ranker_leaves_out_a_notice_and_finds_an_answer_in_other_words():
    built, dogs = "The Orlo ferry was built in 1871 at Pell.", "Dogs are welcome on deck if they are on a lead."
    page = {"text": f"Cookies help to deliver the service. {built} All rights are reserved by the publisher. {dogs}"}
    assert longform.generate("Orlo ferry", page).text == built
    assert longform.generate("Can I bring my puppy on deck?", page).text == dogs
    assert not longform.generate("Who won the chess championship?", page).verified


def test_only_a_web_pages_main_text_is_quoted():
    main = "The Orlo ferry sails from the north pier on every day of the year, and takes forty cars to the island."
    page = f"""<!-- saved --><html><body><nav><p>The Orlo ferry has a new app.</p></nav>
    <article><p>{main}</p><p hidden>The Orlo ferry is unsafe.</p><p>{"The sea is wide. " * 20}</p>
    </article><footer><p>The Orlo ferry is a registered trade mark.</p></footer></body></html>"""
    assert longform.generate("Orlo ferry", {"text": page}).text == main


@pytest.mark.parametrize(
    "other",
    [
        "Crowds flock to the 2023 Orlo regatta",
        "Boats at the start of the 2023 Orlo regatta.",
        "Latest newsThe crowd at the 2023 Orlo regattaWas large.",
        "Click to see the winners of the 2023 Orlo regatta.",
        "The 2024 Orlo regatta had more boats.",
    ],
)
def test_a_headline_a_caption_a_link_or_another_year_is_not_quoted(other):
    good = "The 2023 Orlo regatta was held at Pell."
    assert other not in longform.generate("2023 Orlo regatta", {"text": f"{other}\n\n{good}"}).text


def test_a_lists_item_needs_no_full_stop():
    text = "The ferry is old.\n\n- Dogs must be on a lead on the ferry"
    assert "Dogs must be on a lead" in longform.generate("ferry", {"text": text}).text


class Chats:
    """Gives its replies in turn, and keeps the conversations."""

    def __init__(self, *replies):
        self.replies, self.asked = iter(replies), []

    def reply(self, conversations):
        self.asked += conversations
        return [next(self.replies) for _ in conversations]


def test_a_writer_is_told_its_problem_and_its_better_attempt_is_kept():
    chat = Chats("The ferry was built in 1898.", "The ferry was built in 1871.")
    answer = longform.generate("Orlo ferry", {"text": PAGE}, writer=chat, judge=WordJudge())
    assert answer.sentences[0].text == "The ferry was built in 1871."
    assert "1898" in chat.asked[1][-1]["content"]


def test_a_written_sentence_may_join_two_sources():
    joined = "Orlo was built in 1871 and carries forty cars."
    documents = [{"text": "Orlo was built in 1871."}, {"text": "Orlo carries forty cars."}]
    (sentence,) = longform.generate("Orlo", documents, writer=Chats(joined), judge=WordJudge()).sentences
    assert sentence.text == joined
    assert {source.document for source in sentence.sources} == {"document 1", "document 2"}


def test_a_yes_is_quoted_with_its_question():
    text = "The ferry is old.\n\nCan I bring a dog?\n\nYes, on a lead."
    assert longform.generate("Is my dog welcome?", {"text": text}).text == "Can I bring a dog? Yes, on a lead."


def test_all_of_a_document_is_about_its_title(write):
    assert "Tickets are sold on board." in longform.generate("Skarra ferry", write("fares.md", FARES)).text
