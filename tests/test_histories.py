"""Chat histories as records: which words are sources, which reply is checked, and what is no history."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion, ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall

import sayback
from sayback import Guard, SaybackError, limits
from sayback.records import history
from sayback.records.nested import parse_any
from tests.judges import WordJudge, use_by_default

TRUE, FALSE = "Order 17 has shipped.", "Order 17 is in Peru."


def user(content, **more):
    return {"role": "user", "content": content, **more}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


def call(key, name="track", **arguments):
    return {"id": key, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def tool(key, content):
    return {"role": "tool", "tool_call_id": key, "content": content}


def part(text, kind="text"):
    return {"type": kind, "text": text}


ASKED, SHIPPED = user("Where is order 17?"), '{"status": "shipped"}'
CHAT = [ASKED, assistant(FALSE, tool_calls=[call("a", order=17, country="Peru")]), tool("a", SHIPPED)]
TRACKED = {"role": "tool", "name": "track", "arguments": {"order": "17"}, "content": {"status": "shipped"}}
SOURCES = {"messages": [ASKED, TRACKED]}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,Peru"}}
ARGUMENTS = CHAT[1]["tool_calls"][0]["function"]
OUTPUT = [
    {"type": "reasoning", "summary": [part(FALSE, "summary_text")], "content": [part(FALSE, "reasoning_text")]},
    {"type": "mcp_call", **ARGUMENTS, "output": SHIPPED},
    assistant([part(TRUE, "output_text")], type="message", id="m", status="completed"),
]


@pytest.fixture(scope="module")
def guard():
    return Guard(judge=WordJudge())


@pytest.fixture(autouse=True)
def _judged(monkeypatch):
    use_by_default(monkeypatch, WordJudge())


SPELLINGS = {
    "plain": CHAT,
    "named": {"messages": CHAT},
    "a string of JSON": {"Messages": json.dumps(CHAT)},
    "objects of the SDK": [ASKED, ChatCompletionMessage(**CHAT[1]), CHAT[2]],
    "parts": [user([part(ASKED["content"]), IMAGE]), CHAT[1], tool("a", [part(SHIPPED), IMAGE])],
    "functions": [
        ASKED,
        assistant(None, function_call=ARGUMENTS),
        {"role": "function", "name": "track", "content": SHIPPED},
    ],
    "responses": {
        "input": [
            user([part(ASKED["content"], "input_text")]),
            OUTPUT[0],
            ResponseFunctionToolCall(type="function_call", call_id="a", **ARGUMENTS),
            {"type": "function_call_output", "call_id": "a", "output": SHIPPED},
        ]
    },
    "a hosted tool": [ASKED, *OUTPUT[:2]],
    "a request": {"request": {"model": "Peru", "messages": CHAT}, "response": FALSE},
    "odd items": [*CHAT, {"role": "critic", "content": FALSE}, {"id": "m"}, None],
    "keys of a log": [message | {"at": "noon"} for message in CHAT],
}


@pytest.mark.parametrize("record", SPELLINGS.values(), ids=SPELLINGS)
def test_the_sources_are_the_users_words_and_the_tools_results(guard, record):
    assert guard.check(record, TRUE).record == SOURCES
    assert guard.check(record, TRUE)
    assert not guard.check(record, FALSE)


@pytest.mark.parametrize(
    "record",
    [
        {"order": "17", "support": {"chat": CHAT}},
        {"messages": [ASKED], "answer": FALSE},
        [ASKED, assistant(None, tool_calls=[call("a")]), tool("a", json.dumps({"earlier": CHAT}))],
        [{"type": "human", "content": "Where is order 17?"}, {"type": "ai", "content": FALSE}],
        [assistant(FALSE)],
    ],
)
def test_wherever_the_assistant_has_spoken_its_words_are_no_source(guard, record):
    assert "Peru" not in json.dumps(guard.check(record, FALSE).record)


def test_each_of_several_results_is_named_after_its_own_call():
    calls = assistant(None, tool_calls=[call("a", "weather", city="Oslo"), call("b", "time", city="Lima")])
    _, *results = history.sources([user("Oslo or Lima?"), calls, tool("b", "noon"), tool("a", "rain")])
    assert [(it["name"], it["arguments"]["city"], it["content"]) for it in results] == [
        ("time", "Lima", "noon"),
        ("weather", "Oslo", "rain"),
    ]


@pytest.mark.parametrize("argument", ["1", "status", "order shipped", "Peru"])
def test_an_argument_is_dropped_unless_an_earlier_source_has_that_value(argument):
    later = [assistant(None, tool_calls=[call("b", query=argument)]), tool("b", argument)]
    assert "arguments" not in history.sources([*CHAT, *later])[-1]


def test_a_long_chat_is_not_searched_again_for_each_call(monkeypatch):
    searched, search = [], history.occurrences
    monkeypatch.setattr(history, "occurrences", lambda value, text: searched.append(text) or search(value, text))
    turns = [(user(f"Order {n}?"), assistant(None, tool_calls=[call("a", n=n)]), tool("a", "sent")) for n in range(200)]
    history.sources([message for turn in turns for message in turn])
    assert sum(map(len, searched)) < len(json.dumps(turns))


@pytest.mark.parametrize(
    ("content", "read"),
    [
        ('{"price": 1.50}', {"price": "1.50"}),
        ('{"status": "ship', '{"status": "ship'),
        ('["\\ud83d"]', '["\\ud83d"]'),
        ("[" * 40 + "]" * 40, "[" * 40 + "]" * 40),
        ([part('{"a": 1}'), part("b")], [{"a": "1"}, "b"]),
        ('[{"type": "file", "name": "a.txt"}]', [{"type": "file", "name": "a.txt"}]),
        ('[{"type": "text", "text": "Hi", "by": "Ann"}]', [{"type": "text", "text": "Hi", "by": "Ann"}]),
    ],
)
def test_a_result_is_parsed_where_it_can_be_and_loses_nothing(content, read):
    assert sayback.check([[ASKED, tool("a", content), assistant(TRUE)]])[0].record["messages"][1]["content"] == read


@pytest.mark.parametrize("holding", [user, lambda text: tool("a", json.dumps({"page": text}))])
def test_a_source_may_be_longer_than_a_value(guard, holding):
    result = guard.check([ASKED, holding("Nothing new here. " * (limits.VALUE // 10) + TRUE)], TRUE)
    assert result
    assert parse_any(result.record).nested == result.record


LOGS = {
    "the last message": [*CHAT, assistant(TRUE)],
    "an object of the SDK": [*CHAT, ChatCompletionMessage(role="assistant", content=TRUE)],
    "then thanks": {"conversation": [*CHAT, assistant(TRUE), user("So it is in Peru?")]},
    "a refusal": [*CHAT, assistant(None, refusal=TRUE)],
    "spoken": [*CHAT, assistant(None, audio={"id": "a", "data": "UGVydQ==", "transcript": TRUE})],
    "beside": {"messages": CHAT, "response": TRUE},
    "twice": {"messages": [*CHAT, assistant(TRUE)], "response": TRUE},
    "null beside": {"messages": [*CHAT, assistant(TRUE)], "output": None},
    "a completion": {
        "request": {"messages": CHAT},
        "response": ChatCompletion.model_construct(choices=[{"message": assistant(TRUE)}]),
    },
    "a batch": {"request": {"body": {"messages": CHAT}}, "response": {"body": {"choices": [{"message": OUTPUT[2]}]}}},
    "responses": {
        "request": {"model": "m", "input": ASKED["content"]},
        "response": {"text": {"format": {"type": "text"}}, "output": OUTPUT},
    },
    "responses in one": {"input": [ASKED], "text": {"format": {"type": "text"}}, "output": OUTPUT},
}


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_the_last_reply_is_checked_against_what_came_before(guard, log):
    (result,) = sayback.check([log])
    assert result.text == TRUE
    assert result.record == SOURCES
    assert result.verified
    assert guard.check(log) == result


def test_instructions_beside_the_messages_are_a_source(guard):
    assert guard.check({"request": {"instructions": FALSE, "input": [ASKED]}, "response": FALSE})


@pytest.mark.parametrize("response", [None, {"error": {"message": TRUE}}, {"choices": [{"message": assistant(None)}]}])
def test_a_request_that_got_no_words_is_not_judged_by_an_earlier_reply(guard, response):
    log = {"messages": [*CHAT, assistant(TRUE), ASKED], "response": response}
    assert [problem.kind for problem in guard.check(log).problems] == ["empty"]


def test_a_history_without_a_reply_is_not_verified(guard):
    assert [problem.kind for problem in guard.check([ASKED]).problems] == ["empty"]


def test_two_different_replies_are_refused():
    with pytest.raises(SaybackError, match=r"item 1.*'answer'"):
        sayback.check([{"messages": [*CHAT, assistant(FALSE)], "answer": TRUE}])


def test_only_a_history_can_do_without_a_text(guard):
    with pytest.raises(SaybackError, match="no text"):
        guard.check({"order": "17"})


def test_a_reply_never_misses_a_fact_and_may_praise_unless_told_otherwise():
    log = [*CHAT, assistant("It is beautiful.")]
    assert sayback.check([log])[0].verified
    assert [problem.kind for problem in sayback.check([log], allow=())[0].problems] == ["opinion"]


@pytest.mark.parametrize(
    "record",
    [
        [{"role": "developer", "name": "Ann"}, {"role": "assistant", "name": "Bo"}],
        [{"role": "user", "name": "Ann"}, {"role": "assistant", "name": "Bo"}],
        [{"role": "user", "code": "U1"}, {"role": "assistant", "code": "A1"}],
        [{"role": "user", "action": "login"}, {"role": "system", "action": "backup"}],
        [{"role": "developer", "content": "docs", "pay": "5"}, {"role": "assistant", "content": "blog", "pay": "4"}],
        [{"role": "user", "content": "Sturdy.", "stars": "5"}],
        [{"role": "user", "content": "read"}, {"role": "admin", "content": "write"}],
        [{"type": "banner", "title": "Sale"}, user("Sturdy.")],
        [{"type": "phone_call", "call_id": "7", "minutes": "3"}],
        {"messages": [{"type": "system", "content": "Closed today."}]},
        {"messages": [{"from": "Ann", "content": "Hi"}], "answer": "Hello"},
        {"model": "X2", "input": "230 V", "output": "12 V"},
        {"request": {"model": "X2", "input": "230 V"}},
        {"role": "assistant", "content": "blog"},
    ],
)
def test_an_ordinary_record_is_no_history(record):
    assert sayback.check([(record, TRUE)])[0].record == record
    assert not parse_any(record).is_history


KEYS = st.sampled_from(
    ["role", "type", "content", "name", "arguments", "output", "call_id", "tool_calls", "function", "text", "id"]
)
WORDS = st.sampled_from(["user", "assistant", "tool", "text", "mcp_call", "image_url", "a", "", '{"a": "a"}', "[]"])
JUNK = st.recursive(WORDS | st.none() | st.booleans(), lambda it: st.lists(it, max_size=2) | st.dictionaries(KEYS, it))
ROLES = st.sampled_from([{"role": "user"}, {"role": "assistant"}, {"role": "tool"}, {"type": "mcp_call"}, {}])


@given(st.lists(st.builds(dict.__or__, st.dictionaries(KEYS, JUNK, max_size=4), ROLES), max_size=4))
def test_any_further_items_leave_a_history_whose_sources_are_their_own(items):
    record = parse_any([*CHAT, *items])
    assert record.is_history
    assert parse_any(record.nested).nested == record.nested


def test_an_llm_gets_the_very_messages_and_then_the_problems(guard):
    messages, asked, replies = SPELLINGS["objects of the SDK"], [], iter([FALSE, TRUE])
    assert guard.write(messages, lambda given: asked.append(given) or next(replies))
    assert asked[0] == messages
    assert asked[1][: len(messages) + 1] == [*messages, assistant(FALSE)]


def test_an_llm_is_shown_the_sources_beside_the_messages_too(guard):
    asked = []
    guard.write({"messages": CHAT, "depot": "Oslo"}, lambda given: asked.append(given) or TRUE)
    assert "Oslo" in json.dumps(asked)


AUDITED = [[*CHAT, assistant(TRUE)], [*CHAT, assistant(FALSE)]]


@pytest.mark.parametrize("name", ["logs.jsonl", "logs.json", "logs"])
@pytest.mark.parametrize("line", [list, lambda log: {"messages": log}], ids=["bare", "named"])
def test_a_file_has_a_history_on_each_line(cli, write, name, line):
    ran = cli("check", write(name, list(map(line, AUDITED))))
    assert [row["verified"] for row in ran.rows] == [True, False]
    assert ran.status == 1


@pytest.mark.parametrize("log", [AUDITED[0], {"messages": AUDITED[0]}, AUDITED[:1], LOGS["a batch"]])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_file_of_json_may_be_one_history(cli, write, log, indent):
    assert [row["text"] for row in cli("check", write("log.json", json.dumps(log, indent=indent))).rows] == [TRUE]


def test_a_table_may_have_the_messages_in_a_cell(cli, tmp_path):
    with (tmp_path / "logs.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["messages", "response"], [json.dumps(CHAT), TRUE], [json.dumps(CHAT), FALSE]])
    assert [row["verified"] for row in cli("check", "logs.csv").rows] == [True, False]


def test_a_logs_other_keys_are_kept_or_named_and_are_no_sources(cli, write, caplog):
    ran = cli("check", write("logs.jsonl", [{"id": 4, "expected": FALSE, "messages": AUDITED[1]}]), "--keep", "id")
    assert ran.rows[0]["kept"] == {"id": "4"}
    assert ran.rows[0]["record"] == SOURCES
    assert "not read as fields: expected" in ran.err + caplog.text


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out.xlsx"])
def test_results_checked_again_are_the_same(cli, write, output):
    first = cli("check", logs := write("logs.jsonl", AUDITED))
    cli("check", logs, "-o", output)
    assert cli("check", output).rows == first.rows


@pytest.mark.parametrize("maker", ["Pydantic AI", "Gemini"])
def test_in_a_history_of_parts_too_only_the_user_and_the_tools_are_sources(maker):
    asked, result, reply = "Who has my parcel?", {"carrier": "DHL"}, "The carrier is FedEx."
    if maker == "Gemini":
        history = [
            {"role": "user", "parts": [{"text": asked}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "track", "response": result}}]},
            {"role": "model", "parts": [{"text": reply}]},
        ]
    else:
        ai = pytest.importorskip("pydantic_ai.messages")
        history = [
            ai.ModelRequest([ai.UserPromptPart(asked)]),
            ai.ModelResponse([ai.ToolCallPart("track", {"guess": "FedEx"}, "a")]),
            ai.ModelRequest([ai.ToolReturnPart("track", result, "a")]),
            ai.ModelRequest([ai.ToolReturnPart("answer", "FedEx is at fault.", "b", outcome="retried")]),
            ai.ModelResponse([ai.TextPart(reply)]),
        ]
    guard = sayback.Guard(judge=WordJudge())
    assert [problem.found for problem in guard.check(history, reply).problems] == ["FedEx"]
    assert [problem.found for problem in guard.check(history).problems] == ["FedEx"]
    assert guard.check(history, "The carrier is DHL.")
