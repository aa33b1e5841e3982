"""How the service starts, shares its time, and stops."""

import json
import threading

import httpx

import sayback
from sayback import Model
from sayback.errors import SaybackError
from sayback.web import listening
from sayback.web.tasks import Task
from sayback.writing import local_chat
from tests.judges import WordJudge
from tests.test_local_chat import chat_model
from tests.test_service import PATIENCE, client_of, serving, settled_health, starting


class GatedJudge(WordJudge):
    """Answers only while its gate is open."""

    def __init__(self):
        super().__init__()
        self.gate = threading.Event()

    def ask(self, questions):
        self.gate.wait(PATIENCE)
        return super().ask(questions)


class DamagedJudge(WordJudge):
    def ask(self, questions):
        raise SaybackError("the judge's weights cannot be read")


def test_health_is_not_ok_until_the_judge_has_answered():
    judge = GatedJudge()
    served = Model.untrained(judge=judge)
    with starting(served) as (url, _):
        early = httpx.get(f"{url}/health", timeout=PATIENCE, trust_env=False)
        judge.gate.set()
        late = settled_health(url)
    assert (early.status_code, early.json()["status"]) == (503, "loading")
    assert (late.status_code, late.json()["status"]) == (200, "ok")
    assert judge.asked


def test_a_model_has_had_an_answer_from_its_judge_once_it_is_ready(grounded):
    served = sayback.load(grounded, judge=(judge := WordJudge()))
    assert served.checked_by
    judge.asked.clear()
    with serving(served):
        assert judge.asked


def test_health_says_that_the_judge_cannot_be_loaded_and_the_log_says_why(caplog):
    with serving(Model.untrained(judge=DamagedJudge())) as url:
        answer = settled_health(url)
    assert (answer.status_code, answer.json()["status"]) == (503, "failed")
    assert "weights cannot be read" in caplog.text


def test_health_is_not_ok_until_a_local_writer_is_loaded(tmp_path, monkeypatch):
    load, gate, loaded = local_chat.load_model, threading.Event(), []

    def load_once_let(*arguments, **named):
        gate.wait(PATIENCE)
        loaded.append(load(*arguments, **named))
        return loaded[-1]

    monkeypatch.setattr(local_chat, "load_model", load_once_let)
    with starting(Model.untrained(judge="none", writer=chat_model(tmp_path))) as (url, _):
        early = httpx.get(f"{url}/health", timeout=PATIENCE, trust_env=False)
        gate.set()
        late = settled_health(url)
        assert len(loaded) == 1
    assert early.json()["status"] == "loading"
    assert late.json()["status"] == "ok"


def test_health_says_that_a_local_writer_cannot_be_loaded(tmp_path, caplog):
    folder = chat_model(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"damaged")
    with serving(Model.untrained(judge="none", writer=folder)) as url:
        assert settled_health(url).json()["status"] == "failed"
    assert f"cannot get ready: {folder}" in caplog.text


def test_long_items_take_more_turns(monkeypatch):
    served, calls = Model.untrained(judge="none"), []
    long, short = ({"record": {"name": "Mug"}, "text": "word " * words} for words in (4000, 5))
    with client_of(served) as client:
        check = served.check
        monkeypatch.setattr(served, "check", lambda items: calls.append(len(items)) or check(items))
        answer = client.post("/check", json=[long, long, *[short] * 70])
    assert calls == [1, 1, Task("check").capacity, 70 - Task("check").capacity]
    assert len(answer.json()["results"]) == 72


def test_a_file_that_is_unfinished_when_the_service_stops_ends_with_an_error(monkeypatch):
    monkeypatch.setattr(listening, "_GRACE", 0)
    served, size, gate, calls = Model.untrained(judge="none"), Task("generate").capacity, threading.Event(), []
    generate = served.generate

    def stall_after_the_first(items):
        calls.append(items)
        gate.wait(PATIENCE if calls[1:] else 0)
        return generate(items)

    monkeypatch.setattr(served, "generate", stall_after_the_first)
    with starting(served) as (url, server), httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
        with client.stream("POST", "/file?action=generate&name=a.csv", content="name\n" + "Mug\n" * 3 * size) as stream:
            lines = []
            for line in stream.iter_lines():
                lines.append(json.loads(line))
                server.should_exit = len(lines) > size  # all that SIGTERM does
        gate.set()
    assert len(lines) == size + 2
    assert lines[-1]["cause"] == f"the service was stopped after {size} of {3 * size} items"
