import gzip
import io
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest

import sayback
from sayback import Model
from sayback.files.input import LAYOUT_OPTIONS
from sayback.files.item import Item, Place
from sayback.files.reading import read_items
from sayback.web import limits, listening, transfers
from sayback.web.app import create_app
from sayback.web.batcher import Batcher
from sayback.web.tasks import Task
from tests import corpus, houses
from tests.judges import WordJudge

RECORD, TEXT = {"name": "Elm Barn", "area": "hills"}, "Elm Barn is in the hills."
PATIENCE = 60  # seconds, after which something has hung


@contextmanager
def serving(model, create_app=create_app, port=0, **options):
    """The address of a real server on a free port, once it is ready."""
    with starting(model, create_app, port, **options) as (url, _):
        settled_health(url)
        yield url


def settled_health(url):
    with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
        while (answer := client.get("/health")).json().get("status") == "loading":
            time.sleep(0.01)
    return answer


@contextmanager
def starting(model, create_app=create_app, port=0, **options):
    with listening.listen("127.0.0.1", port) as listener:
        server = listening.server_for(create_app(model, **options))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield listening.url_of(listener), server
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def client_of(model, **options):
    with serving(model, **options) as url, httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def library(grounded):
    return sayback.load(grounded)


@pytest.fixture(scope="module")
def client(library):
    with client_of(library) as client:
        yield client


@pytest.fixture(scope="module")
def judged(grounded):
    with client_of(sayback.load(grounded, judge=WordJudge())) as client:
        yield client


def dicts(results):
    return [result.to_dict() for result in results]


def upload(client, content, name, action="generate", **layout):
    return client.post("/file", params={"action": action, "name": name, **layout}, content=content)


def lines_of(response):
    return [json.loads(line) for line in response.content.splitlines()]


def test_each_route_answers_as_the_library_does(client, library):
    records, texts = houses.RECORDS[:70], houses.TEXTS[:70]  # more than one chunk
    pairs = [{"record": record, "text": text} for record, text in zip(records, texts, strict=True)]
    assert client.post("/generate", json={"records": records}).json() == {"results": dicts(library.generate(records))}
    assert client.post("/parse", json={"texts": texts}).json() == {"results": dicts(library.parse(texts))}
    assert client.post("/check", json={"pairs": pairs}).json() == {"results": dicts(library.check(pairs))}
    assert client.post("/parse", json=texts[:2]).json() == {"results": dicts(library.parse(texts[:2]))}
    assert client.post("/parse", json={"texts": []}).json() == {"results": []}


def test_a_single_item_gets_its_result_which_can_be_sent_back(client, library):
    made = client.post("/generate", json={"record": "name[Elm Barn], area[hills]", "kept": {"id": 7}}).json()
    assert made == library.generate([RECORD])[0].to_dict() | {"kept": {"id": "7"}}
    assert client.post("/check", json=made).json() | {"writer": "model"} == made
    assert client.post("/parse", json=made).json()["record"] == RECORD


@pytest.mark.parametrize("options", [{"variants": 3}, {"beam": 1}, {"temperature": 0.9, "seed": 2**63 - 1}])
def test_options_stand_in_the_body_or_the_query(client, library, options):
    record = RECORD | {"f7": "yes", "price": "450000"}
    expected = library.generate([record], **options)[0].to_dict()
    assert client.post("/generate", json={"record": record, **options}).json() == expected
    assert client.post("/generate", json={"record": record}, params=options).json() == expected


def test_numbers_stay_as_written(client):
    answer = client.post("/generate", content='{"record": {"name": 1e5, "price": 1.50, "beds": NaN}}')
    assert answer.json()["record"] == {"name": "1e5", "price": "1.50"}


def test_a_string_is_never_a_path(client, write):
    path = str(write("private.txt", TEXT))
    assert client.post("/parse", json={"text": path}).json()["text"] == path
    assert client.post("/parse", json={"texts": path}).json()["cause"] == "'texts' is not an array"
    assert lines_of(upload(client, b"Ivy Hall is a house.", path, "parse"))[1]["text"] == "Ivy Hall is a house."


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("generate", b"", "not valid JSON"),
        ("generate", b'{"record": {"name": "\xff"}}', "not UTF-8"),
        ("generate", b'"Elm Barn"', "not a JSON object"),
        ("generate", b"{}", "has no record"),
        ("generate", b'{"recods": []}', "'recods' is not expected"),
        ("generate", b'{"records": [], "record": {}}', "'record' is not expected"),
        ("generate", b'{"records": {"name": "A"}}', "not an array"),
        ("generate", b'{"record": true}', "not a record"),
        ("generate", b'{"record": {"name": {"a": 1}}}', "'name' holds"),
        ("generate", b'{"record": {"name": "\\ud800"}}', "surrogate"),
        ("generate", b'{"record": {}, "variants": 0}', "variants is '0'"),
        ("generate", b'{"record": {}, "variants": true}', "variants is True"),
        ("generate", b'{"record": {}, "beam": 1.5}', "beam is '1.5'"),
        ("generate", b'{"record": {}, "temperature": Infinity}', "temperature is"),
        pytest.param("generate", b"[" * 100_000, "the JSON is nested", id="deep"),
        ("parse", b'{"texts": [{"\\ud800": null}]}', "no text"),
        ("parse", b'{"text": ["a"]}', "'text' holds"),
        ("parse", b'{"text": "a", "beam": 1000}', "beam is"),
        ("check", b'{"text": "a"}', "has no record"),
        ("check", b'{"pairs": ["a"]}', "no record"),
    ],
)
def test_bad_input_gets_its_cause_and_a_remedy(client, route, body, cause):
    answer = client.post(f"/{route}", content=body)
    assert answer.status_code == 400
    assert cause in answer.json()["cause"]
    assert answer.json()["remedy"]


def test_no_depth_of_nesting_is_a_server_error(client):
    for depth in range(sys.getrecursionlimit() - 40, sys.getrecursionlimit()):
        answer = client.post("/generate", content='{"record": {"a": ' + "[" * depth + "]" * depth + "}}")
        assert answer.status_code == 400


def test_an_error_names_its_item_and_so_do_wrong_routes_and_queries(client):
    assert client.post("/generate", json={"records": [RECORD, True]}).json()["place"] == "records, item 2"
    answers = client.get("/docs"), client.get("/generate"), client.post("/file"), client.post("/check?x=1", json=[])
    assert [answer.status_code for answer in answers] == [404, 405, 400, 400]
    assert all(answer.json().keys() == {"cause", "remedy"} for answer in answers)


def test_too_many_bytes_or_items_are_refused(client):
    assert client.post("/parse", content=b" " * (limits.BODY + 1)).status_code == 413
    assert client.post("/parse", json={"texts": [""] * (limits.ITEMS + 1)}).status_code == 413
    assert client.post("/parse", json={"texts": [""] * limits.ITEMS}).status_code == 200


@pytest.mark.parametrize(
    "start",
    [
        b"Content-Length: 9000000000\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (limits.BODY + 1, b" " * (limits.BODY + 1)),
    ],
    ids=["declared", "chunked"],
)
def test_a_large_body_is_refused_before_it_ends(client, start):
    with socket.create_connection((client.base_url.host, client.base_url.port), PATIENCE) as connection:
        connection.sendall(b"POST /parse HTTP/1.1\r\nHost: localhost\r\n" + start)
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_concurrent_clients_each_get_their_own_answer(client):
    def ask(number):
        body = {"record": RECORD | {"founded": str(1700 + number)}, "text": f"{TEXT} {number}"}
        route = ("generate", "parse", "check", "check?bad=1")[number % 4]
        answer = client.post(f"/{route}", json=body).json()
        return [str(1700 + number) in answer.get("text", ""), answer.get("text") == body["text"], "cause" in answer]

    expected = [[True, False, False], [False, True, False], [False, True, False], [False, False, True]]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ask, range(64))) == expected * 16


@pytest.fixture
def held():
    """A batcher whose model is busy until `finish`, which returns the calls that it then had."""
    calls, busy, free = [], threading.Event(), threading.Event()

    def run(task, items):
        busy.set()
        free.wait(PATIENCE)
        calls.append(texts := [item.text for item in items])
        if "poison" in texts:
            raise RuntimeError("poisoned")
        return [text.upper() for text in texts]

    def submit(*texts, task="parse"):
        return batcher.submit(Task(task), [Item(None, text, Place("test")) for text in texts])

    def finish():
        free.set()
        batcher.close()
        return calls[1:]

    batcher = Batcher(run)
    submit("first")
    assert busy.wait(PATIENCE)  # a lone request starts without company
    return submit, finish


def test_waiting_requests_of_one_task_share_a_call_as_far_as_they_fit(held):
    submit, finish = held
    many = ["x"] * Task("parse").capacity
    outcomes = submit("a", "b"), submit("c", task="check"), submit(*many), submit("d")
    assert finish() == [["a", "b", "d"], ["c"], many]
    assert [outcome.result() for outcome in outcomes] == [["A", "B"], ["C"], ["X"] * len(many), ["D"]]


def test_a_failed_or_cancelled_request_leaves_its_neighbours_alone(held):
    submit, finish = held
    before, poisoned, cancelled, after = submit("a"), submit("poison"), submit("b"), submit("c")
    cancelled.cancel()
    assert not any("b" in call for call in finish())
    assert (before.result(), after.result(), str(poisoned.exception())) == (["A"], ["C"], "poisoned")


def test_a_failure_of_the_model_shows_nothing_of_the_server(client, library, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError(__file__)

    monkeypatch.setattr(library, "generate", fail)
    answer = client.post("/generate", json={"record": RECORD})
    assert (answer.status_code, answer.json().keys()) == (500, {"cause", "remedy"})
    assert __file__ not in answer.text
    assert lines_of(upload(client, b"name\nA\n", "a.csv"))[1:] == [answer.json()]
    assert client.post("/parse", json={"text": TEXT}).json()["record"] == RECORD


def test_a_file_lets_other_requests_through_between_its_chunks(client, library, monkeypatch):
    calls, parse, submit, queued = [], library.parse, Batcher.submit, threading.Event()

    def parse_once_another_waits(texts):
        queued.wait(PATIENCE)
        calls.append(len(texts))
        return parse(texts)

    def submit_and_tell(self, task, items):
        outcome = submit(self, task, items)
        if len(items) == 1:
            queued.set()
        return outcome

    monkeypatch.setattr(library, "parse", parse_once_another_waits)
    monkeypatch.setattr(Batcher, "submit", submit_and_tell)
    size = Task("parse").capacity
    with client.stream("POST", "/file?action=parse&name=a.txt", content=f"{TEXT}\n" * 3 * size) as stream:
        assert client.post("/parse", json={"text": TEXT}).status_code == 200
        stream.read()
    assert sorted(calls) == [1, size, size, size]
    assert calls.index(1) <= 1


def test_a_file_is_read_with_its_layout_and_its_warnings_are_passed_on(client, library, write):
    content = gzip.compress(
        "Homes\nid;name;owners;area;blurb\n7;Café Hall;Bo Ash|Cy Elm;n/a;A house.\n".encode("cp1252")
    )
    layout = {"text_column": "blurb", "keep": ["id"], "empty": ["n/a"], "list_separator": "|"}
    head, *results = lines_of(upload(client, content, "My list.CSV.gz", "check", encoding="cp1252", **layout))
    title = "My list.CSV.gz, line 1: skipped as a title: 'Homes'. If it is none, give the parameter skip_rows."
    assert head == {"rows": 1, "warnings": [title]}
    assert results == dicts(library.check(sayback.Input(write("a.csv.gz", content), encoding="cp1252", **layout)))
    assert results[0]["record"] == {"name": "Café Hall", "owners": ["Bo Ash", "Cy Elm"]}


@pytest.mark.parametrize(
    ("name", "content", "layout", "place"),
    [
        ("a.csv", b"name,area\nA,hills\nB,hills,x\n", {}, "a.csv, line 3"),
        ("a.json", b"[{}, true]", {}, "a.json, item 2"),
        ("a.csv", b"name\n\xff\n", {}, "a.csv"),
        ("a.csv.gz", b"name\n", {}, "a.csv.gz"),
        ("../a.pdf", b"%PDF", {}, "../a.pdf"),
        ("a.xlsx", b"PK\x03\x04", {}, "a.xlsx"),
        ("a.csv", b"name\nA\n", {"encoding": "base64"}, None),
        ("a.csv", b"name\nA\n", {"encoding": "undefined"}, None),
        ("a.csv", b"name\nA\n", {"encoding": "a\0"}, None),
    ],
)
def test_a_bad_file_is_named_as_its_user_knows_it(client, name, content, layout, place):
    answer = upload(client, content, name, **layout)
    assert (answer.status_code, answer.json().get("place")) == (400, place)
    assert "sayback-" not in answer.text


def test_a_file_is_limited_as_sent_as_unpacked_and_in_its_rows(client, monkeypatch):
    for name, limit in {"UPLOAD": 500, "EXPANDED": 2_000, "ROWS": 20}.items():
        monkeypatch.setattr(limits, name, limit)
    with zipfile.ZipFile(workbook := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2_001)
    for name, content, cause in [
        ("a.csv", b"a" * 501, "over 500 bytes"),
        ("a.csv.gz", gzip.compress(b"a" * 2_001, mtime=0), "unpacked"),
        ("a.xlsx", workbook.getvalue(), "unpacked"),
        ("a.csv", b"name\n" + b"A\n" * 21, "over 20 rows"),
        ("a.csv", b"n" * 200 + b"\n" + b"A\n" * 20, "2,000 characters"),
    ]:
        answer = upload(client, content, name)
        assert (answer.status_code, cause in answer.json()["cause"]) == (413, True)


@pytest.mark.parametrize("kind", transfers.MEDIA_TYPES)
def test_a_download_reads_back_as_its_results_in_order(client, library, write, kind):
    records = [{"name": '=HYPERLINK("x")'}, RECORD | {"colour": "red"}, {"name": "Line\u2028Barn"}]
    results = library.generate(records)
    content = "\n".join(json.dumps(result, ensure_ascii=False) for result in dicts(results))
    answer = client.post("/download", params={"format": kind}, content=content)
    read = list(read_items(write(f"results.{kind}", answer.content), "pairs"))
    assert [item.text for item in read] == [result.text for result in results]
    assert [item.record for item in read] == [item.record for item in read_items(records)]
    assert kind != "csv" or "'=HYPERLINK" in answer.text


def test_a_download_may_have_an_item_that_failed(client):
    failed = {"record": RECORD, "text": "", "verified": False, "checked_by": "none"}
    content = "\n".join(map(json.dumps, [failed | {"text": "A barn.", "writer": "model"}, failed]))
    assert len(client.post("/download", params={"format": "csv"}, content=content).text.splitlines()) == 3


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("../a", ""),
        ("csv", "{"),
        ("csv", '{"record": 1, "text": ""}'),
        ("csv", '{"record": {}, "text": "", "kept": {"id": 1}}'),
        ("csv", '{"record": {}, "text": "\\ud800"}'),
        ("csv", '{"record": {}, "text": "", "verified": true}\n{"record": {}, "text": ""}'),
    ],
)
def test_only_results_can_be_downloaded(client, kind, content):
    assert client.post("/download", params={"format": kind}, content=content).status_code == 400


def test_openapi_describes_the_bodies_and_defines_each_schema_that_it_refers_to(bare):
    answer = bare.get("/openapi.json")
    paths, schemas = answer.json()["paths"], answer.json()["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/(\w+)", answer.text)) <= schemas.keys()
    body = paths["/generate"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert {"records", "variants"} <= body["anyOf"][0]["properties"].keys()


def mismatches(value, schema, schemas, path=""):
    """The keys of `value`, at any depth, that the schema lacks, and those that it requires in vain."""
    if "$ref" in schema:
        return mismatches(value, schemas[schema["$ref"].rpartition("/")[2]], schemas, path)
    if "anyOf" in schema:
        return min((mismatches(value, each, schemas, path) for each in schema["anyOf"]), key=len)
    found = []
    if isinstance(value, list):
        for at, each in enumerate(value):
            found += mismatches(each, schema.get("items", {}), schemas, f"{path}/{at}")
    elif isinstance(value, dict):
        found += [f"{path}/{key} is required but absent" for key in schema.get("required", ()) if key not in value]
        for key, each in value.items():
            if key not in schema.get("properties", {}):
                found += [] if schema.get("additionalProperties") else [f"{path}/{key} is undocumented"]
            elif key not in ("record", "kept"):  # the keys inside these are the user's own
                found += mismatches(each, schema["properties"][key], schemas, f"{path}/{key}")
    return found


@pytest.mark.parametrize(
    ("route", "body", "optional_keys"),
    [
        ("/generate", {"records": [RECORD], "variants": 2}, {"results", "writer", "variants"}),
        ("/parse", {"text": TEXT, "kept": {"id": "7"}}, {"kept", "score"}),
        ("/check", {"record": RECORD, "text": f"{TEXT} It has 9 moats."}, {"found", "start", "end", "witness"}),
        ("/check", {"record": {"name": "Mug", "sizes": [{"price": "10"}]}, "text": "The Mug."}, {"path"}),
        ("/check", {"record": [["Mug", "colour", "red"]], "text": "The Mug."}, {"subject"}),
        ("/check", {"record": RECORD, "text": "Elm Barn.", "allow": ["missing"]}, {"allowed"}),
        ("/check", {"record": RECORD, "text": "word " * 100_000}, {"length", "limit"}),
        ("/guard", {"record": RECORD, "text": "Elm Barn."}, {"allowed"}),
        ("/generate", {"records": [True]}, {"place"}),
    ],
)
def test_openapi_describes_every_key_of_an_answer_at_any_depth(judged, route, body, optional_keys):
    document, answer = judged.get("/openapi.json").json(), judged.post(route, json=body)
    response = document["paths"][route]["post"]["responses"]["200" if answer.is_success else "4XX"]
    schema = response["content"]["application/json"]["schema"]
    assert optional_keys <= set(re.findall(r'"(\w+)": ', answer.text))  # so that each case covers what it is for
    assert mismatches(answer.json(), schema, document["components"]["schemas"]) == []


def test_openapi_describes_every_key_of_the_other_json_answers(client):
    document = client.get("/openapi.json").json()
    answers = {
        ("/health", "get"): client.get("/health"),
        ("/model", "get"): client.get("/model"),
        ("/rows", "post"): client.post("/rows?name=a.csv", content=b"name,text\nOrlo,Orlo is here.\n"),
    }
    for (route, method), answer in answers.items():
        schema = document["paths"][route][method]["responses"]["200"]["content"]["application/json"]["schema"]
        assert answer.status_code == 200
        assert mismatches(answer.json(), schema, document["components"]["schemas"]) == []


@pytest.mark.parametrize("action", ["generate", "parse", "check"])
def test_openapi_describes_every_key_of_each_line_for_a_file(client, library, monkeypatch, action):
    document, content = client.get("/openapi.json").json(), f"id,name,area,text\n7,Elm Barn,riverside,{TEXT}\n"
    schema = document["paths"]["/file"]["post"]["responses"]["200"]["content"][transfers.MEDIA_TYPES["jsonl"]]["schema"]
    header, result = lines_of(upload(client, content, "a.csv", action, keep="id"))
    monkeypatch.setattr(library, action, lambda *_, **__: 1 / 0)
    _, error = lines_of(upload(client, content, "a.csv", action, keep="id"))
    assert "kept" in result
    assert "cause" in error
    for line in (header, result, error):
        assert mismatches(line, schema, document["components"]["schemas"]) == []


def test_on_loopback_other_hosts_and_other_sites_are_refused(client):
    statuses = {"localhost:80": 200, "[::1]:80": 200, "[::1]": 200, "other.test": 403, "127.0.0.1.other.test": 403}
    assert {host: client.get("/health", headers={"Host": host}).status_code for host in statuses} == statuses
    assert client.post("/parse", json=[], headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert client.get("/").headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_a_key_guards_all_but_health_and_the_page(trained):
    with client_of(sayback.load(trained, judge=WordJudge()), api_key="s3cret", local_name=None) as client:
        for path in ("/health", "/", "/static/page.js"):
            assert client.get(path, headers={"Host": "other.test"}).status_code == 200
        for path in (
            "/model",
            "/openapi.json",
            "/generate",
            "/parse",
            "/check",
            "/guard",
            "/file",
            "/download",
            "/rows",
            "/revise",
            "/import",
        ):
            assert client.post(path).status_code == 401
        for wrong in (b"Bearer s3cre", b"Bearer \xe9", b"Basic s3cret", b"s3cret"):
            assert client.get("/model", headers={"Authorization": wrong}).headers["WWW-Authenticate"] == "Bearer"
        answer = client.post(
            "/generate", json={"record": corpus.RECORDS[0]}, headers={"Authorization": "Bearer s3cret"}
        )
        assert answer.json()["text"] == corpus.TEXTS[0]
        assert [(p["kind"], p["found"]) for p in answer.json()["problems"]] == [("unsupported", "lies")]


@pytest.mark.skipif(os.name != "posix", reason="it sends Ctrl-C as a signal")
def test_the_command_serves_on_loopback_with_the_key_from_the_environment_until_ctrl_c(trained):
    command = [sys.executable, "-m", "sayback", "serve", trained, "--port", "0"]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its child
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | {"SAYBACK_API_KEY": "k"}) as ran:
        try:
            (url,) = re.findall(r"http://127\.0\.0\.1:\d+", ran.stderr.readline())
            with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
                assert client.get("/model").status_code == 401
                assert client.get("/model", headers={"Authorization": "Bearer k"}).json()["log"]
                assert client.get("/health", headers={"Host": "other.test"}).status_code == 403
            ran.send_signal(signal.SIGINT)
            assert (ran.wait(PATIENCE), ran.stderr.read()) == (130, "")
        finally:
            ran.kill()


def test_the_command_warns_beyond_loopback_without_a_key(cli, trained, monkeypatch):
    monkeypatch.delenv("SAYBACK_API_KEY", raising=False)
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    assert "Warning" not in cli("serve", trained, "--port", 0).err
    monkeypatch.setattr("sayback.web.access.is_loopback", lambda _: False)  # so that the test itself stays on loopback
    assert "Warning" in cli("serve", trained, "--port", 0).err
    assert "Warning" not in cli("serve", trained, "--port", 0, "--api-key", "k").err


def test_the_command_explains_a_busy_port_an_empty_key_and_a_missing_extra(cli, client, trained, monkeypatch):
    busy = cli("serve", trained, "--port", client.base_url.port)
    assert (busy.status, f"port {client.base_url.port} is in use" in busy.err) == (2, True)
    assert cli("serve", trained, "--api-key", "").status == 2
    monkeypatch.setitem(sys.modules, "fastapi", None)
    missing = cli("serve", trained)
    assert (missing.status, 'pip install ".[serve]"' in missing.err) == (2, True)


def test_help_imports_neither_torch_nor_fastapi():
    command = [sys.executable, "-X", "importtime", "-m", "sayback", "serve", "--help"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert "--api-key" in ran.stdout
    assert not re.search(r"\| +(torch|fastapi|uvicorn)\b", ran.stderr)


def test_a_monitor_may_ask_for_the_head_of_health(client):
    assert client.head("/health").status_code == 200


@pytest.mark.parametrize(
    ("sent", "answer"),
    [
        (b"", b""),
        (b"POST /generate HTTP/1.1\r\nHost: localhost\r\n", b""),
        (b"POST /generate HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{", b"HTTP/1.1 408"),
        (b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\nGET /hea", b"HTTP/1.1 200"),
    ],
)
def test_a_stalled_client_is_let_go(client, monkeypatch, sent, answer):
    monkeypatch.setattr(limits, "STALL", 0.2)
    received = b""
    with socket.create_connection((client.base_url.host, client.base_url.port), PATIENCE) as connection:
        connection.sendall(sent)
        with suppress(ConnectionResetError):
            while chunk := connection.recv(4096):
                received += chunk
    assert received[:12] == answer


@pytest.mark.parametrize(
    ("headers", "remedy"), [({}, "the parameter all_rows=true"), ({"Sayback-Page": "1"}, "“Every row is a record”")]
)
def test_a_remedy_is_in_the_callers_own_terms(client, headers, remedy):
    query = {"action": "generate", "name": "a.csv"}
    answer = client.post("/file", params=query, content="name,beds\nAsh,2\nTotal,9\n", headers=headers)
    assert remedy in answer.json()["remedy"]


def test_the_page_has_a_control_for_each_layout_option(bare):
    page = bare.get("/").text
    assert [name for name, each in LAYOUT_OPTIONS.items() if f'name="{name}"' not in page] == []
    assert [name for name, each in LAYOUT_OPTIONS.items() if each.metadata["label"] not in page] == []


@pytest.fixture(scope="module")
def bare():
    with client_of(Model.untrained(judge=WordJudge())) as client:
        yield client


def test_without_a_model_any_json_is_checked_and_problems_can_be_allowed(bare):
    pair = {"record": {"name": "Mug", "sizes": [{"price": "10"}]}, "text": "This is the Mug."}
    strict, lenient = (sayback.check([pair], allow=allow, judge=WordJudge())[0].to_dict() for allow in ((), "missing"))
    assert [problem["path"] for problem in strict["problems"]] == ["/sizes/0/price"]
    assert lenient["verified"]
    assert bare.post("/check", json=pair).json() == strict
    assert bare.post("/check", json=pair | {"allow": ["missing"]}).json() == lenient
    assert bare.post("/check?allow=missing&allow=opinion", json=pair).json() == lenient
    assert bare.post("/check", json=lenient).json() == strict
    assert lines_of(upload(bare, json.dumps(pair), "a.jsonl", "check", allow="missing"))[1] == lenient


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("parse", b"[]", "has no model"),
        ("file?action=parse&name=a.txt", b"A text.", "has no model"),
        ("check?allow=wrong", b"[]", "'wrong' cannot be allowed"),
        ("check", b'{"pairs": [], "allow": {"a": 1}}', "cannot be allowed"),
        ("rows?name=a.csv", b"name,text\n", "no rows"),
        ("revise?name=a.csv", b"name\nA\n", "holds no changes"),
        ("revise?name=a.csv", b'[{"txet": "B"}]\nname\nA\n', "holds no changes"),
        ("revise?name=a.csv", b"[]\nname\nA\n", "0 changes for 1 rows"),
        ("import?name=a.csv", b"[{}]\nname\nA\n", "only from an export"),
        ("import?name=a.csv", b"[]\nname\nA\n", "0 changes for 1 products"),
        ("import?name=a.csv", b'[{"values": {"name": "B"}}]\nname\nA\n', "only descriptions"),
        ("file?action=generate&name=a.csv&keep=cots", b"name,cost\nA,1\n", "no such column to keep"),
    ],
)
def test_without_a_model_mistakes_are_explained(bare, route, body, cause):
    answer = bare.post(f"/{route}", content=body)
    assert answer.status_code == 400
    assert cause in answer.json()["cause"]


def test_without_a_model_it_writes_plain_statements(bare):
    result = bare.post("/generate", json={"record": {"name": "Orlo", "colour": "red"}}).json()
    assert (result["text"], result["writer"]) == ("The colour of Orlo is red.", "plain")


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("name,door\nElm Barn,Elm Barn has a wide one.\n", "door"),
        ("name,internal notes\nElm Barn,Ask the owner for the keys before a visit.\n", None),
        ("name,blurb,notes\nElm Barn,Come to Elm Barn.,Ask the owner for the keys before a visit.\n", "blurb"),
        ("name,Description,notes\nElm Barn,Cosy,Ask the owner of Elm Barn for the keys.\n", "Description"),
        ("name,product_description\nElm Barn,\n", "product_description"),
    ],
)
def test_the_texts_are_a_description_or_prose_about_its_row(bare, content, column):
    assert bare.post("/rows?name=a.csv", content=content).json()["text_column"] == column


def test_a_models_field_is_not_taken_for_the_texts(client):
    content = "name,door\nElm Barn,Elm Barn has a wide one.\n"
    assert client.post("/rows?name=a.csv", content=content).json()["text_column"] is None


def test_the_command_serves_without_a_model(cli, monkeypatch):
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    assert "Serving with no model" in cli("serve", "--port", 0).err
