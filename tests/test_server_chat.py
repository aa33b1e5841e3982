"""What the instruction writer sends to a server, and makes of its replies. The server is a stand-in on loopback."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import sayback
from sayback.writing import server_chat
from tests.judges import WordJudge, use_by_default

KEY = "sk-not-for-printing-7Qx2"
BAGS = [{"name": f"Orlo{number}", "type": "bag"} for number in range(40)]


def completion(content, finish="stop", **message):
    return 200, {"choices": [{"message": {"content": content, **message}, "finish_reason": finish}]}


def error(status, message, code=None):
    return status, {"error": {"message": message, "code": code}}


def text_for(request):
    record = json.loads(next(turn["content"] for turn in request["messages"][::-1] if turn["content"][0] == "{"))
    return f"{record['name']} is a {record.get('type', 'thing')}."


def describe(request):
    return completion(text_for(request))


# Each way to give no text, with the words that the message must have.
REFUSALS = {
    "400": (error(400, "The context is too long."), "The context is too long."),
    "401": (error(401, "Incorrect API key."), "Incorrect API key."),
    "402": (error(402, "Insufficient Balance"), "Insufficient Balance"),
    "403": (error(403, "The input was flagged."), "The input was flagged."),
    "404": ((404, {"error": "model 'm' not found"}), "model 'm' not found"),
    "422": ((422, {"detail": [{"msg": "Field required"}]}), "Field required"),
    "quota": (error(429, "You exceeded your quota.", "insufficient_quota"), "your quota. (insufficient_quota)"),
    "500": (error(500, "Out of memory."), "Out of memory."),
    "502": ((502, b"<h1>Bad Gateway</h1>"), "Bad Gateway"),
    "error in a 200": (error(200, "No provider is free."), "No provider is free."),
    "no JSON": ((200, b"<html>Sign in</html>"), "Sign in"),
    "no choices": ((200, {"choices": []}), "no chat completion"),
    "empty": (completion(None), "the reply is empty"),
    "length": (completion("Orlo0 is a", "length"), "'length'"),
    "filter": (completion("", "content_filter"), "'content_filter'"),
    "refusal": (completion(None, refusal="I will not."), "I will not."),
    "refusal in a list": (completion([{"type": "refusal", "refusal": "I will not."}]), "I will not."),
    "only thoughts": (completion("<think>Orlo0 is a bag."), "thinking"),
    "half a character": (completion("Orlo0 \ud83d is."), "half of a surrogate pair"),
    "half a character in an error": (error(400, "No \ud83d."), "No \\ud83d."),
    "hangs up": (None, "hangs up"),
}


@pytest.fixture
def server(monkeypatch):
    """Its `answer` maps a request's body to a status and a body, or to None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            stand_in.requests.append((self.path, self.headers, request))
            if answer := stand_in.answer(request):
                status, body = answer
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                if status == 307:
                    self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *_):
            pass

    use_by_default(monkeypatch, WordJudge())
    monkeypatch.setenv(server_chat.KEY_VARIABLE, KEY)
    monkeypatch.setattr(server_chat, "_RETRIES", 0)
    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 64)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        stand_in.requests, stand_in.answer = [], describe
        stand_in.keywords = {"writer": f"http://127.0.0.1:{stand_in.server_port}/v1", "writer_model": "m"}
        threading.Thread(target=stand_in.serve_forever, args=[0.01], daemon=True).start()
        yield stand_in
        stand_in.shutdown()


@pytest.fixture
def generate(cli, write, server):
    def run(records, *more):
        options = "--writer", server.keywords["writer"], "--writer-model", "m", "--columns", "name,type"
        return cli("generate", write("r.jsonl", records), *options, *more)

    return run


def test_a_server_gets_the_key_and_the_models_name(server, generate):
    ran = generate(BAGS[:1])
    ((_, headers, request),) = server.requests
    assert [row["text"] for row in ran.rows] == ["Orlo0 is a bag."]
    assert headers["Authorization"] == f"Bearer {KEY}"
    assert request["model"] == "m"
    assert request["temperature"] == 0


@pytest.mark.parametrize("key", [KEY, ""])
def test_nothing_that_is_meant_for_openai_is_sent(server, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer private\nX-Team: private\nUser-Agent: private")
    monkeypatch.setenv(server_chat.KEY_VARIABLE, key)
    sayback.generate(BAGS[:1], **server.keywords)
    ((_, headers, _),) = server.requests
    assert "private" not in str(headers)
    assert headers.get_all("Authorization") == [f"Bearer {key or 'none'}"]


@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize("kind", REFUSALS)
def test_a_server_that_refuses_everything_stops_the_run_with_its_reason(server, generate, tmp_path, kind, count):
    answer, reason = REFUSALS[kind]
    server.answer = lambda _: answer
    ran = generate(BAGS[:count], "-o", "out.jsonl")
    assert ran.status == 2
    assert reason in ran.err
    assert not (tmp_path / "out.jsonl").exists()


def test_a_model_that_refuses_everything_in_plain_words_stops_the_run(server):
    server.answer = lambda _: completion("Sorry, that is not allowed here.")
    with pytest.raises(sayback.SaybackError, match="not allowed here"):
        sayback.generate(BAGS, **server.keywords)


def test_a_server_that_refuses_all_the_users_records_and_no_other_stops_the_run(server):
    server.answer = lambda request: error(400, "Too long.") if "Orlo" in text_for(request) else describe(request)
    with pytest.raises(sayback.SaybackError, match="Too long"):
        sayback.generate(BAGS[:2], **server.keywords)


def test_a_silent_server_stops_the_run(server):
    release = threading.Event()
    server.answer = lambda _: release.wait(10) and None
    with pytest.raises(sayback.SaybackError, match="silent for longer than"):
        sayback.generate(BAGS[:1], writer_timeout=0.1, **server.keywords)
    release.set()


def test_a_server_that_is_not_there_stops_the_run():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(sayback.SaybackError, match="cannot be reached"):
            sayback.generate(BAGS[:1], writer=f"http://127.0.0.1:{closed.getsockname()[1]}/v1", writer_model="m")


def test_records_do_not_follow_a_redirect(server):
    server.answer = lambda _: (307, b"")
    with pytest.raises(sayback.SaybackError, match="status 307: '/elsewhere'"):
        sayback.generate(BAGS[:1], **server.keywords)
    assert {path for path, _, _ in server.requests} == {"/v1/chat/completions"}


def test_training_stops_with_the_servers_reason(server):
    server.answer = lambda _: REFUSALS["402"][0]
    with pytest.raises(sayback.SaybackError, match="Insufficient Balance"):
        sayback.train(records=BAGS, quiet=True, **server.keywords)


@pytest.mark.parametrize("batch_size", [1, 32])
@pytest.mark.parametrize("kind", REFUSALS)
def test_one_refused_record_gets_a_warning_with_the_reason(server, caplog, kind, batch_size):
    answer, reason = REFUSALS[kind]
    server.answer = lambda request: answer if "Orlo0" in text_for(request) else describe(request)
    results = sayback.generate(BAGS[:3], batch_size=batch_size, **server.keywords)
    assert [result.writer for result in results] == ["plain", "instruction", "instruction"]
    assert reason in caplog.text


def test_a_run_that_meets_the_end_of_its_quota_stops_and_can_go_on(server, generate, tmp_path):
    server.answer = lambda request: describe(request) if len(server.requests) <= 35 else REFUSALS["quota"][0]
    assert generate(BAGS, "-o", "out.txt").status == 2
    assert KEY not in (tmp_path / "out.txt.unfinished").read_text()
    server.answer = describe
    assert "in its writer" in generate(BAGS, "-o", "out.txt", "--resume", "--style", "Dry.").err
    assert generate(BAGS, "-o", "out.txt", "--resume").status == 0
    assert (tmp_path / "out.txt").read_text().splitlines() == [f"{bag['name']} is a bag." for bag in BAGS]


@pytest.mark.parametrize("echo", [KEY, f"'Bearer {KEY}'", f"{KEY[:12]}...", f"sk-****{KEY[-4:]}"])
@pytest.mark.parametrize("form", [lambda words: error(401, words), lambda words: (200, words.encode()), completion])
def test_a_key_that_the_server_echoes_is_not_shown(server, generate, echo, form):
    server.answer = lambda _: form(f"Bad key: {echo} Try another.")
    assert "Bad key: [key] Try another." in generate(BAGS[:1]).err.replace("'Bearer ", "")


def test_a_key_that_cannot_be_sent_is_refused_and_not_shown(server, generate, monkeypatch):
    monkeypatch.setenv(server_chat.KEY_VARIABLE, f"{KEY}\nmore")
    ran = generate(BAGS[:1])
    assert ran.status == 2
    assert KEY not in ran.err


def test_a_reasoning_model_is_asked_again_with_no_temperature(server):
    refusal = error(400, "Unsupported value: 'temperature' does not support 0 with this model.", "unsupported_value")
    server.answer = lambda request: refusal if "temperature" in request else describe(request)
    results = sayback.generate(BAGS[:3], writer_requests=1, **server.keywords)
    assert {result.writer for result in results} == {"instruction"}
    assert ["temperature" in request for _, _, request in server.requests] == [True, False, False, False]


@pytest.mark.parametrize(
    "content",
    [
        "<think>\nIt may be a hat.\n</think>\n\nOrlo0 is a bag.",
        "It may be a hat.\n</think>\n\nOrlo0 is a bag.",
        "[THINK]It may be a hat.[/THINK]Orlo0 is a bag.",
        [{"type": "text", "text": "Orlo0 is "}, {"type": "text", "text": "a bag."}],
        [{"type": "thinking", "thinking": [{"text": "A hat?"}]}, {"type": "text", "text": "Orlo0 is a bag."}],
    ],
)
def test_only_the_text_of_a_reply_is_taken(server, content):
    server.answer = lambda _: completion(content)
    assert sayback.generate(BAGS[:1], **server.keywords)[0].text == "Orlo0 is a bag."
