import io
from datetime import date

import docx
import pytest
import torch

from sayback import SaybackError, dialog
from sayback.dialog import answerability, embedding_cache
from sayback.dialog.conversations import read_conversations
from sayback.dialog.examples import DialogLosses, make_examples
from sayback.dialog.fetching import nearest_unused
from sayback.dialog.mapping import views_of
from sayback.dialog.replying import DECLINED, NOTHING_TO_ADD
from sayback.dialog.store import read_knowledge
from tests.judges import OK, FixedChat, FixedJudge, WordAnswerer, WordJudge
from tests.tiny_models import save_encoder, save_model

PORTS = {"Zorba": "Quito", "Kyoto": "Lagos", "Vaduz": "Kyoto", "Lagos": "Vaduz"}
FACTS = [f"{boat} {boat} lies {port}." for boat, port in PORTS.items()]
TALKS = [
    {"turns": [f"where is {boat}", {"text": f"it lies in {port}.", "knowledge": fact}, "thanks", "sail well."]}
    for (boat, port), fact in zip(PORTS.items(), FACTS, strict=True)
]
TEXTS = [*FACTS, "where is thanks it lies in sail well hull", "A: B: Fact: Example:"]
CONFIG = {
    "training": {"learning_rate": 0.01, "average": 0, "precision": "fp32"},
    "dialog": {"knowledge": 2, "utterances": 1, "leaning": 0},
}


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    """The network can spell every word. A tiny one is thrown by a stand-in for a word that it learned as bytes."""
    encoder = save_encoder(tmp_path_factory.mktemp("encoder"), TEXTS)
    network = str(save_model("flan", tmp_path_factory.mktemp("network"), TEXTS))
    options = {"network": network, "encoder": encoder, "config": CONFIG, "quiet": True}
    return lambda talks=TALKS, **more: dialog.train(talks, **options | more)


@pytest.fixture(scope="module")
def folder(train, tmp_path_factory):
    train(steps=100, out=(folder := tmp_path_factory.mktemp("dialog")))
    return folder


@pytest.fixture(autouse=True)
def _no_download(monkeypatch):
    monkeypatch.setattr(answerability, "_shared", lambda *_: WordAnswerer())


@pytest.fixture
def model(folder):
    return dialog.load(folder, judge=WordJudge())


def examples_of(model):
    exchanges = [exchange for each in read_conversations(TALKS, "talks") for exchange in each]
    store, views = model.index(FACTS), views_of([each.history for each in exchanges], model.encoder)
    return DialogLosses(model, store), make_examples(exchanges, views, store, exchanges, are_stored=True)


def test_a_reply_shows_its_source_and_all_that_it_fetched(cli, write, folder):
    files = "--knowledge", write("k.txt", "\n".join(FACTS)), "--history", write("h.txt", "\nwhere is Zorba\n")
    (row,) = cli("dialog", "reply", folder, *files).rows
    assert row["text"] == "it lies in Quito."
    assert [problem["kind"] for problem in row["problems"]] == ["unchecked"]
    assert [source["sentence"] for source in row["sources"]] == FACTS[:1]
    assert [each["source"] for each in row["fetched"]] == ["knowledge", "knowledge", "utterances"]
    scores = cli("dialog", "evaluate", folder, write("t.jsonl", TALKS), "--json").rows[0]
    assert (scores["f1"], scores["recall"], scores["items"]) == (0.5, 1, 8)  # each answer, and no farewell


def test_what_the_network_learned_to_say_is_dropped_if_no_knowledge_holds_it(model):
    histories = [["where is Zorba"], ["where is Zorba", "it lies in Quito.", "thanks"]]
    assert model.drafts(histories, model.index(FACTS)) == ["it lies in Quito.", "sail well."]
    assert model.reply(histories[1], FACTS).text == NOTHING_TO_ADD


def test_other_knowledge_needs_no_training_and_a_name_that_it_lacks_is_not_said(model):
    assert model.reply(["where is Zorba"], FACTS).verified
    reply = model.reply(["where is Zorba"], ["Zorba hull."])
    assert [each.text for each in reply.fetched if each.source == "knowledge"] == ["Zorba hull."]
    assert (reply.text, reply.verified) == ("Zorba hull.", True)


ISLAND = "The Orlo lighthouse stands on the cape. It was built in 1871.\n\nThe ferry leaves at nine."
BUILT = "The Orlo lighthouse stands on the cape. It was built in 1871."


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("island"), [ISLAND, "when where does who ? thanks"])


@pytest.mark.parametrize(
    ("turns", "text"),
    [
        (["When was the lighthouse built?"], BUILT),
        (["Where is the lighthouse?", "On the cape.", "Thanks. When was it built?"], BUILT),
        (["When does the ferry leave?", "The ferry leaves at nine.", "when does the ferry leave"], ISLAND[-25:]),
        (["When Was The Lighthouse Built?"], BUILT),
        (["When was the ferry built?"], DECLINED),
        (["When was the Pell lighthouse built?"], DECLINED),
        (["Thanks"], NOTHING_TO_ADD),
    ],
)
def test_with_no_model_it_quotes_the_answer_or_declines(cli, write, encoder, turns, text):
    files = "--knowledge", write("k.txt", ISLAND), "--history", write("h.txt", "\n".join(turns))
    (row,) = cli("dialog", "reply", *files, "--encoder", encoder).rows
    assert (row["text"], row["verified"], row["declined"]) == (text, True, text == DECLINED)


@pytest.mark.parametrize(
    ("draft", "text"),
    [
        ("Sure! It was built in 1871. It was built in 1871. It is red.", "It was built in 1871."),
        ("It was built in 1898.", BUILT),
        ("It was not built in 1871.", BUILT),
        ("It stands on the cape.", BUILT),
        ("", BUILT),
    ],
)
def test_a_writers_answer_must_pass_and_be_the_answer(write, encoder, draft, text):
    agent = dialog.Untrained(encoder=encoder, writer=FixedChat(draft), judge=WordJudge())
    assert agent.reply(["When was the lighthouse built?"], write("k.txt", ISLAND)).text == text


@pytest.mark.parametrize(
    ("draft", "text"), [("No, it is not.", NOTHING_TO_ADD), ("Yes.", NOTHING_TO_ADD), ("Wow!", "Wow!")]
)
def test_small_words_that_confirm_or_deny_need_a_source(write, encoder, draft, text):
    agent = dialog.Untrained(encoder=encoder, writer=FixedChat(draft), judge=WordJudge())
    assert agent.reply(["Thanks"], write("k.txt", ISLAND)).text == text


@pytest.mark.parametrize("draft", ["There are about 18 people in the boat.", "The boat seats 18 people."])
def test_an_answer_keeps_what_was_asked_and_how_exact_its_number_is(encoder, draft):
    source = "The boat seats about 18 people."
    agent = dialog.Untrained(encoder=encoder, writer=FixedChat(draft), judge=FixedJudge(OK))
    assert agent.reply(["What does the boat seat?"], [source]).text == source


@pytest.mark.parametrize(
    ("draft", "is_kept"),
    [
        ("The Orlo cafe serves soup until noon on Sundays.", True),
        ("The Orlo cafe serves soup until noon.", False),
        ("The Orlo cafe serves hot soup until noon on Sundays.", False),
        ("It serves soup until noon on Sundays.", True),
    ],
)
def test_an_answer_may_shorten_its_source_only_by_whole_clauses(encoder, draft, is_kept):
    class Soup:
        def spans(self, question, passages):
            return [answerability.AnswerSpan("soup", 1)] * len(passages)

    source = "The Orlo cafe is at Pell. It serves soup until noon on Sundays, and has a garden."
    agent = dialog.Untrained(encoder=encoder, writer=FixedChat(draft), judge=WordJudge(), qa=Soup())
    assert agent.reply(["What does the cafe serve?"], [source]).text == (draft if is_kept else source)


def test_a_question_does_not_repeat_the_users_claim(write, encoder):
    agent = dialog.Untrained(encoder=encoder, writer=FixedChat("Wasn't it built in 1999?"), judge=WordJudge())
    assert "1999" not in agent.reply(["The lighthouse was built in 1999."], write("k.txt", ISLAND)).text


def test_a_true_remark_does_not_confirm_what_the_user_said(write, encoder):
    agent = dialog.Untrained(encoder=encoder, writer=FixedChat(f"Yes, {BUILT}"), judge=FixedJudge(OK))
    assert agent.reply(["The lighthouse was built in 1999."], write("k.txt", ISLAND)).text == BUILT


@pytest.mark.parametrize(
    ("question", "draft"),
    [
        ("When was the ferry built?", "It was built in 1871."),
        ("Was the lighthouse built?", "No, it was built in 1871."),
    ],
)
def test_a_word_that_takes_its_meaning_from_the_question_is_judged_with_that_meaning(encoder, question, draft):
    class Mistaken:
        def spans(self, question, passages):
            return [answerability.AnswerSpan("1871", 1)] * len(passages)

    agent = dialog.Untrained(encoder=encoder, writer=FixedChat(draft), judge=WordJudge(), qa=Mistaken())
    assert agent.reply([question], [BUILT]).text == BUILT


FARES = [["Ticket", "Single", "Return"], ["Adult", "£6", "£10"], ["Car (max. 5 m). No vans", "£19", "£34"]]
CAR = "Ticket: Car (max. 5 m). No vans; Single: £19; Return: £34."


@pytest.fixture(params=["md", "html", "docx", "csv", "jsonl"])
def fares(request, write, tmp_path):
    header, *rows = FARES
    if request.param == "docx":
        document = docx.Document()
        for row, texts in zip(document.add_table(len(FARES), len(header)).rows, FARES, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
        document.save(tmp_path / "fares.docx")
        return tmp_path / "fares.docx"
    contents = {
        "md": "\n".join("|".join(row) for row in (header, ["---"] * 3, *rows)),
        "html": "<table>" + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in FARES) + "</table>",
        "csv": "\n".join(map(",".join, FARES)),
        "jsonl": [dict(zip(header, row, strict=True)) for row in rows],
    }
    return write(f"fares.{request.param}", contents[request.param])


def test_an_answer_from_a_table_is_its_whole_row(encoder, fares):
    reply = dialog.Untrained(encoder=encoder).reply(["What is a return ticket for a car?"], fares)
    assert reply.text == CAR
    assert [source.sentence for source in reply.sources] == [CAR]


def test_a_row_with_a_list_in_it_is_no_knowledge():
    with pytest.raises(SaybackError, match="item 1: the item has no text"):
        read_knowledge(TALKS)


@pytest.mark.parametrize(
    "opening", ["# Orlo Light\n", "---\nid: 4\ntitle: 'Orlo Light'\n---\n\n", "The Orlo Light is white.\n\n"]
)
def test_a_question_may_name_the_documents_subject_where_the_sentence_does_not(write, encoder, opening):
    path = write("k.md", f"{opening}The lamp was lit in 1871.")
    assert dialog.Untrained(encoder=encoder).reply(["When was the Orlo lamp lit?"], path).text.startswith("The lamp")


class Turns:
    """A writer that gives each of its replies once."""

    def __init__(self, *replies):
        self.replies, self.asked = list(replies), []

    def reply(self, conversations):
        self.asked += conversations
        return [self.replies.pop(0) for _ in conversations]


def test_a_writer_may_join_two_sentences_that_answer_only_together(encoder):
    facts, answer = ["The keeper is Ann.", "Ann rows a boat."], "The keeper rows a boat."
    question = ["What does the keeper row?"]
    reply = dialog.Untrained(encoder=encoder, writer=Turns(answer), judge=WordJudge()).reply(question, facts)
    assert (reply.text, reply.verified, reply.declined) == (answer, True, False)
    assert sorted(source.sentence for source in reply.sources) == sorted(facts)
    assert dialog.Untrained(encoder=encoder).reply(question, facts).declined


def test_a_writer_that_works_out_an_age_wrongly_is_told_and_asked_again(encoder):
    age = date.today().year - 1871
    chat = Turns(f"It is {age + 1} years old.", f"It is {age} years old.")
    agent = dialog.Untrained(encoder=encoder, writer=chat, judge=FixedJudge(OK))
    reply = agent.reply(["Where is the lighthouse?", "On the cape.", "How old is it?"], [BUILT])
    assert reply.text == f"It is {age} years old."
    assert reply.sources[-1].document == "the clock"
    assert f"No source has '{age + 1}'" in chat.asked[1][-1]["content"]


@pytest.mark.parametrize(
    "replies",
    [["The sources do not say."], ["The lighthouse stands on the cape.", "The lighthouse is 30 metres tall."]],
)
def test_a_question_is_declined_if_the_writer_refuses_or_evades_or_invents(encoder, replies):
    chat = Turns(*replies)
    agent = dialog.Untrained(encoder=encoder, writer=chat, judge=FixedJudge(OK))
    assert agent.reply(["How tall is the lighthouse?"], [BUILT]).declined
    assert len(chat.asked) == len(replies)


def test_this_year_is_no_source_for_a_question_about_the_past(encoder):
    chat = FixedChat(f"The lighthouse was built {date.today().year - 1871} years later.")
    agent = dialog.Untrained(encoder=encoder, writer=chat, judge=FixedJudge(OK))
    assert agent.reply(["When was the lighthouse built?"], [BUILT]).text == BUILT


@pytest.mark.slow
def test_the_pretrained_models_find_a_fare_in_a_table(fares, monkeypatch):
    monkeypatch.undo()
    assert dialog.Untrained().reply(["How much is a return ticket for a car?"], fares).text == CAR


@pytest.mark.slow
def test_the_pretrained_models_find_an_answer_and_know_when_there_is_none(monkeypatch):
    monkeypatch.undo()
    answerer = answerability.open_answerer(None, torch.device("cpu"))
    right, other = answerer.spans("When was the lighthouse built?", [BUILT, "The ferry leaves at nine."])
    assert right.text == "1871"
    assert right.score > 0 > other.score


def test_a_training_turn_fetches_neither_its_own_reply_nor_its_own_conversation(model):
    teacher, examples = examples_of(model)
    assert model.reply(["where is Zorba"], FACTS).fetched[-1].text == "it lies in Quito."
    for example, found in zip(examples, teacher.fetch(examples), strict=True):
        own = TALKS[example.exchange.conversation]["turns"][1]["text"]
        assert found["utterances"].items[0].sentence not in (own, example.exchange.reply.text)


@pytest.mark.parametrize("tokens", [True, False])
def test_the_replys_loss_reaches_both_mappings_and_not_the_frozen_encoder(train, tokens):
    model = train(steps=1, config={"dialog": {"tokens": tokens}})
    teacher, examples = examples_of(model)
    teacher.reply_losses(examples).sum().backward()
    assert all(mapping.offset.grad.abs().sum() > 0 for mapping in model.network.mappings.values())
    assert all(weight.grad is None for weight in model.encoder.model.parameters())


def test_the_mapping_learns_which_turn_to_fetch_by(train):
    boats = list(PORTS)
    talks = [
        {"turns": [boat, "well", "thanks", "well", other, {"text": "sail.", "knowledge": fact}]}
        for boat, fact in zip(boats, FACTS, strict=True)
        for other in boats
    ]
    model = train(talks, steps=1, config={"dialog": {"knowledge": 1}})
    assert dialog.evaluate(model, talks)["recall"] == 1
    for weight in model.network.mappings.parameters():
        torch.nn.init.zeros_(weight)
    assert dialog.evaluate(model, talks)["recall"] < 0.6


def test_neighbours_change_no_reply(model):
    histories, store = [["where is Kyoto"], ["where is Vaduz", "it lies in Kyoto.", "thanks"]], model.index(FACTS)
    assert [each.text for each in model.replies(histories, store)] == [model.reply(h, store).text for h in histories]


def test_chat_goes_on_after_a_turn_that_is_too_long(cli, write, folder, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{'a' * 3000}\nwhere is Zorba\n/new\nwhere is Kyoto\n/quit\nx\n"))
    ran = cli("dialog", "chat", folder, "--knowledge", write("k.txt", " ".join(FACTS)))
    assert [line[:16] for line in ran.out.splitlines() if line[0] != " "] == ["it lies in Quito", "it lies in Lagos"]
    assert ran.out.count("fetched from knowledge") == 4
    assert "the limit is 2,000" in ran.err


def test_a_large_index_is_made_once_and_again_if_its_file_is_damaged(model, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(embedding_cache, "_WORTH_KEEPING", 2)
    monkeypatch.setenv("SAYBACK_CACHE", str(tmp_path))
    first, second = model.index(FACTS), model.index(FACTS)
    next(tmp_path.rglob("*.safetensors")).unlink()
    model.index(FACTS[1:])
    next(tmp_path.rglob("*.safetensors")).write_bytes(b"cut")
    assert torch.equal(first.keys, second.keys)
    assert torch.allclose(model.index(FACTS[1:]).keys, first.keys[1:], atol=1e-5)
    assert caplog.text.count("Indexing") == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [(b" \n", "the knowledge is empty"), (b"PK\3\4\0\0", "binary"), (b"word " * 500, "more than 2,000 characters")],
)
def test_unusable_knowledge_is_refused(write, content, message):
    with pytest.raises(SaybackError, match=f"k.txt: .*{message}"):
        read_knowledge(write("k.txt", content))


def test_no_history_no_knowledge_and_no_turns_are_refused(model, train):
    with pytest.raises(SaybackError, match="nothing to reply to"):
        model.reply([" "], FACTS)
    with pytest.raises(SaybackError, match="no knowledge to fetch from"):
        train([["hello", "hi"]])
    with pytest.raises(SaybackError, match="item 2: the conversation has no list"):
        train([TALKS[0], {"text": "hello"}])


def test_a_model_that_fetches_nothing_still_replies(train, tmp_path):
    train([["hello", "sail well."]], steps=1, config={"dialog": {"knowledge": 0, "utterances": 0}}, out=tmp_path)
    assert dialog.load(tmp_path).reply(["hello"], FACTS).fetched == []


def test_a_resumed_run_equals_a_straight_one(train, tmp_path):
    train(steps=2, out=tmp_path)
    resumed, straight = train(steps=4, out=tmp_path, resume=True), train(steps=4)
    torch.testing.assert_close(resumed.network.state_dict(), straight.network.state_dict(), atol=0, rtol=0)


def test_what_a_reply_has_told_is_not_fetched_again_but_what_the_user_asks_about_is(model):
    def nearest(*history):
        """The query is the first fact's own key, since a tiny model's mapping differs between processors."""
        ((first, _),) = nearest_unused(store, store.keys[:1], 2, [history])
        return store.items[first].sentence

    store = model.index(FACTS)
    assert nearest(FACTS[0], "sail well.", "Zorba") == FACTS[0]
    assert nearest("Zorba", FACTS[0], "Zorba") != FACTS[0]
    assert model.reply(["where is Zorba", FACTS[0], "where is Zorba"], store).fetched[0].text == FACTS[0]
