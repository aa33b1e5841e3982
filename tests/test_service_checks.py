"""The service checks as the library does: with a threshold, chat histories and a guard's defaults.

The samples are model-written.
"""

import json

import pytest

import sayback
from sayback import Guard, Model
from sayback.checking.problems import IN_REPLIES
from sayback.web import listening
from tests.judges import UNSUPPORTED, FixedChat, WordJudge
from tests.test_service import client_of, dicts, lines_of, upload


class DoubtingJudge(WordJudge):
    """Is only fairly sure of what is unsupported."""

    def classify(self, chances):
        return (0.0, 0.8, 0.0) if chances == UNSUPPORTED else chances


JUDGE = DoubtingJudge()
MUG = {"name": "Mug", "sizes": [{"price": "10"}]}
PARTIAL = {"record": MUG, "text": "This is the Mug."}
DOUBTED = {"record": MUG, "text": "The Mug has a price of 10 and a lid."}
SOURCES = [
    {"role": "user", "content": "Where is my order?"},
    {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "track", "arguments": "{}"}}]},
    {"role": "tool", "tool_call_id": "a", "content": '{"status": "shipped", "carrier": "Brisko", "boxes": 2}'},
]
PRAISE, FALSE = "Your beautiful order is shipped.", "Your order is lost."


def chat(reply):
    return {"messages": [*SOURCES, {"role": "assistant", "content": reply}]}


ITEMS = [
    PARTIAL,
    DOUBTED,
    chat(PRAISE),
    chat(FALSE),
    {"messages": SOURCES},
    {"messages": SOURCES, "text": PRAISE},
    {"record": SOURCES, "text": PRAISE},
    {"record": {"messages": SOURCES}, "text": FALSE, "kept": {"id": "7"}},
]


def as_lines(items):
    return "\n".join(map(json.dumps, items))


def checked(items, **options):
    return dicts(sayback.check(items, judge=JUDGE, **options))


@pytest.fixture(scope="module")
def client():
    with client_of(Model.untrained(judge=JUDGE)) as client:
        yield client


@pytest.fixture(scope="module")
def lenient():
    with client_of(Model.untrained(judge=JUDGE), allow=["Unsupported,missing"], threshold=0.9) as client:
        yield client


@pytest.mark.parametrize(
    ("options", "verified"),
    [
        ({}, [2, 5, 6]),
        ({"allow": []}, []),
        ({"allow": ["missing"]}, [0]),
        ({"threshold": 0.99}, [1, 2, 3, 5, 6, 7]),
    ],
)
def test_pairs_and_histories_get_the_verdicts_of_the_library_by_every_way_in(client, options, verified):
    expected, query = checked(ITEMS, **options), {name: value or "" for name, value in options.items()}
    assert [at for at, result in enumerate(expected) if result["verified"]] == verified
    assert client.post("/check", json={"pairs": ITEMS} | options).json()["results"] == expected
    assert client.post("/check", json=ITEMS, params=query).json()["results"] == expected
    assert [client.post("/check", json=item | options).json() for item in ITEMS] == expected
    assert lines_of(upload(client, as_lines(ITEMS), "log.jsonl", "check", **query))[1:] == expected


def test_the_result_of_a_history_can_be_sent_back(client):
    result = client.post("/check", json=chat(PRAISE)).json()
    assert client.post("/check", json=result).json() == result


@pytest.mark.parametrize("options", [{}, {"allow": []}, {"allow": ["unsupported"]}, {"threshold": 0.99}])
def test_the_guard_route_gives_the_verdicts_of_a_guard(client, options):
    guard = Guard(judge=JUDGE, **options)
    records = [MUG, json.dumps(MUG), "name[Mug], price[10]", "The Mug is red.", "[1] The Mug is red.", SOURCES, None]
    pairs = [{"record": record, "text": text} for record in records for text in (PARTIAL["text"], DOUBTED["text"])]
    expected = dicts(guard.check(**pair) for pair in pairs)
    assert client.post("/guard", json={"pairs": pairs} | options).json()["results"] == expected
    assert client.post("/guard", json=chat(PRAISE) | options).json() == guard.check(chat(PRAISE)).to_dict()


def test_only_the_guard_route_lets_a_text_leave_facts_out(client):
    assert client.post("/guard", json=PARTIAL).json()["verified"]
    assert not client.post("/check", json=PARTIAL).json()["verified"]


@pytest.mark.parametrize("route", ["/check", "/guard"])
@pytest.mark.parametrize("given", [{}, {"allow": []}, {"allow": ["opinion"]}, {"threshold": 0.2}])
def test_the_services_options_are_for_requests_that_give_none(lenient, route, given):
    expected = checked(ITEMS, **{"allow": ["missing", "unsupported"], "threshold": 0.9} | given)
    query = {name: value or "" for name, value in given.items()}
    assert lenient.post(route, json={"pairs": ITEMS, "allow": None} | given).json()["results"] == expected
    assert lines_of(upload(lenient, as_lines(ITEMS), "log.jsonl", "check", **query))[1:] == expected


def test_the_model_route_tells_of_the_services_options(client, lenient):
    usual, other = client.get("/model").json(), lenient.get("/model").json()
    assert (usual["allow"], usual["threshold"]) == (None, None)
    assert (other["allow"], other["threshold"]) == (["missing", "unsupported"], 0.9)
    assert usual["fingerprint"] != other["fingerprint"]


@pytest.mark.parametrize("route", ["check", "guard", "file?action=check&name=a.jsonl"])
@pytest.mark.parametrize("threshold", ["0", "1", "-0.5", "1.5", "nan", "1e-400", "high", ""])
def test_a_threshold_is_strictly_between_0_and_1(client, route, threshold):
    answer = client.post(f"/{route}{'&' if '?' in route else '?'}threshold={threshold}", json=PARTIAL)
    assert answer.status_code == 400
    assert answer.json()["cause"].startswith("threshold is")


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("check", {"messages": "Hello."}, "not a chat history"),
        ("check", {"messages": []}, "not a chat history"),
        ("guard", {"messages": [{"role": "bot", "content": "Hello."}]}, "not a chat history"),
        ("guard", chat(PRAISE) | PARTIAL, "'messages' is not expected"),
        ("guard", chat(PRAISE) | {"treshold": 0.5}, "'treshold' is not expected"),
        ("guard", PARTIAL | {"threshold": True}, "threshold is True"),
        ("generate", {"record": MUG}, "'sizes' holds"),
        ("generate", {"record": {}, "threshold": 0.5}, "'threshold' is not expected"),
        ("generate", {"record": {}, "allow": "wrong"}, "cannot be allowed"),
        ("file?action=generate&name=a.jsonl&threshold=0.5", {}, "'threshold' is not expected"),
        ("file?action=parse&name=a.jsonl&allow=missing", {}, "'allow' is not expected"),
    ],
)
def test_a_mistake_is_explained(client, route, body, cause):
    answer = client.post(f"/{route}", json=body)
    assert answer.status_code == 400
    assert cause in answer.json()["cause"]


@pytest.mark.parametrize("route", ["/check", "/guard"])
def test_openapi_has_the_threshold_and_histories(client, route):
    paths = client.get("/openapi.json").json()["paths"]
    forms = paths[route]["post"]["requestBody"]["content"]["application/json"]["schema"]["anyOf"]
    assert [form.get("required") for form in forms] == [["pairs"], ["record", "text"], ["messages"], None]
    assert forms[2]["properties"]["threshold"].items() >= {"exclusiveMinimum": 0, "exclusiveMaximum": 1}.items()
    assert "threshold" in [parameter["name"] for parameter in paths["/file"]["post"]["parameters"]]


@pytest.mark.parametrize(
    ("own", "given", "verified"),
    [
        (None, {}, False),
        (None, {"allow": ["missing"]}, True),
        (["missing"], {}, True),
        (["missing"], {"allow": ""}, False),
    ],
)
def test_a_writer_writes_for_a_nested_record_with_what_is_allowed(own, given, verified):
    model = Model.untrained(judge=JUDGE, writer=FixedChat(PARTIAL["text"]))
    (expected,) = dicts(model.generate([MUG], allow="missing" if verified else ()))
    assert expected["verified"] is verified
    with client_of(model, allow=own, threshold=0.9) as client:
        assert client.post("/generate", json={"record": MUG} | given).json() == expected
        assert lines_of(upload(client, json.dumps(MUG), "a.jsonl", **given))[1] == expected


@pytest.mark.parametrize(
    "log",
    [
        chat(PRAISE) | {"description": "My order is shipped, says the carrier."},
        {"messages": SOURCES, "Response": PRAISE},
        {"request": {"messages": SOURCES}, "response": PRAISE, "usage": {"tokens": 9}},
    ],
)
def test_the_page_gets_the_last_reply_of_a_history_and_guesses_no_other_text(client, log):
    read = client.post("/rows?name=log.jsonl", content=json.dumps({"Id": "c-1"} | log)).json()
    (row,), (expected,) = read["rows"], checked([log])
    assert (row["record"], row["text"]) == (expected["record"], PRAISE)
    assert row["kept"]["Id"] == "c-1"
    assert read["allow"] == list(IN_REPLIES)
    assert "chat histories cannot be written back" in read["why_no_download"]


def test_the_services_allow_goes_for_histories_on_the_page_too(lenient):
    read = lenient.post("/rows?name=log.jsonl", json=chat(PRAISE)).json()
    assert read["allow"] == ["missing", "unsupported"]


def test_the_command_passes_its_options_on(cli, monkeypatch):
    apps = []
    monkeypatch.setattr(listening._Server, "run", lambda server, _: apps.append(server.config.app))
    cli("serve", "--port", 0, "--allow", "opinion", "--allow", "missing", "--threshold", 0.7)
    cli("serve", "--port", 0)
    assert [app.state.defaults for app in apps] == [{"allow": ("missing", "opinion"), "threshold": 0.7}, {}]


@pytest.mark.parametrize(
    ("option", "cause"), [(("--threshold", 1), "--threshold is 1.0"), (("--allow", "wrong"), "cannot be allowed")]
)
def test_the_command_refuses_an_option_that_every_request_would_fail_on(cli, monkeypatch, option, cause):
    monkeypatch.setattr(listening._Server, "run", lambda *_: None)
    ran = cli("serve", "--port", 0, *option)
    assert ran.status == 2
    assert cause in ran.err
