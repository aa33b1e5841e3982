"""The examples of `Guard`, each run as a user would: with the real library and judge, and a stand-in LLM."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from tests.test_server_chat import completion, server  # noqa: F401

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[1] / "examples"
GUARDRAILS = Path(sys.prefix) / "guardrails"  # where the Makefile installs it
NEEDS_PYDANTIC_AI = pytest.mark.needs(find_spec("pydantic_ai"), reason="there is no Pydantic AI: run `make setup`")
NEEDS_GUARDRAILS = pytest.mark.needs(GUARDRAILS.is_dir(), reason="there is no Guardrails AI: run `make setup`")
RETRYING = [
    pytest.param("with_pydantic_ai.py", [], marks=NEEDS_PYDANTIC_AI, id="Pydantic AI"),
    pytest.param("with_guardrails.py", [GUARDRAILS], marks=NEEDS_GUARDRAILS, id="Guardrails AI"),
]

TRUE = "Your order A-1042 is on its way with DHL and arrives on March 14."
FALSE = "Your order A-1042 is on its way with FedEx and arrives on March 14."
MARKED = re.compile(r"\[1: [^]]*FedEx]")

# Every way in which these libraries call out or read a .env file, but for Guardrails' own, which is in a file.
OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "LITELLM_OFFLINE_MODE": "true",
    "OTEL_SDK_DISABLED": "true",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "PYTHON_DOTENV_DISABLED": "1",
}
# A library's next release may call out in a new way. This notes each host that is asked for, and refuses all but one.
SITE_CUSTOMIZE = """
import os, sys

def only_loopback(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(arguments[1], tuple)):
        host = os.fsdecode(arguments[0] if event == "socket.getaddrinfo" else arguments[1][0])
        with open(os.path.expanduser("~/hosts"), "a") as hosts:
            print(host, file=hosts)
        if host != "127.0.0.1":
            raise OSError(f"an example may not reach {host}")

sys.addaudithook(only_loopback)
"""
TYPED_PROGRAM = """
from typing import Any, assert_type

from openai import AsyncOpenAI, OpenAI
from openai.types.chat import ChatCompletionMessageParam

import sayback

def llm(messages: list[ChatCompletionMessageParam]) -> str | None:
    return OpenAI().chat.completions.create(model="m", messages=messages).choices[0].message.content

async def allm(messages: list[ChatCompletionMessageParam]) -> str | None:
    return (await AsyncOpenAI().chat.completions.create(model="m", messages=messages)).choices[0].message.content

async def main(record: dict[str, Any]) -> None:
    guard = sayback.Guard(allow=["missing"], threshold=0.4)
    result = assert_type(guard.check(record, "text"), sayback.Result)
    assert_type(result.text, str)
    assert_type(result.problems, list[sayback.Problem])
    assert_type(result.attempts, list[sayback.Result] | None)
    assert_type(await guard.acheck(record, "text"), sayback.Result)
    assert_type(guard.assert_faithful(record, "text"), sayback.Result)
    assert_type(guard.write(record, llm, tries=2), sayback.Result)
    assert_type(await guard.awrite(record, allm), sayback.Result)
    assert_type(await guard.awrite(record, llm), sayback.Result)
    guard.write(record, lambda m: OpenAI().chat.completions.create(model="m", messages=m).choices[0].message.content)

    # Each of these is a mistake. If one passes, --strict reports its comment as unused.
    guard.check(record, 1)  # type: ignore[arg-type]
    guard.write(record, allm)  # type: ignore[arg-type]
    guard.write(record, llm, retries=2)  # type: ignore[call-arg]
    guard.acheck(record, "text")  # type: ignore[unused-coroutine]
"""


@pytest.fixture
def run(server, shipped, tmp_path):  # noqa: F811
    """Runs Python in a copy of examples/, with a new home and an LLM that gives these replies in turn."""
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    (tmp_path / ".guardrailsrc").write_text("enable_metrics=false\n")
    (tmp_path / "sitecustomize.py").write_text(SITE_CUSTOMIZE)

    def run_python(*arguments, replies, path=()):
        server.answer = lambda _: whole_completion(replies[len(server.requests) - 1])
        environment = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ} | OFFLINE
        environment |= {
            "HOME": tmp_path,
            "TMPDIR": tmp_path,  # Guardrails logs each text there
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "SAYBACK_CACHE": os.environ["SAYBACK_CACHE"],
            "OMP_NUM_THREADS": "1",
            "OPENAI_API_KEY": "none",
            "OPENAI_BASE_URL": server.keywords["writer"],
            "PYTHONPATH": os.pathsep.join(map(str, [tmp_path, *path])),
        }
        ran = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
        assert server.requests, ran.stdout + ran.stderr
        assert set((tmp_path / "hosts").read_text().split()) == {"127.0.0.1"}
        ran.prompts = [request["messages"][-1]["content"] for _, _, request in server.requests]
        return ran

    return run_python


def whole_completion(text):
    """With the members that sayback's own client does without."""
    status, body = completion(text, role="assistant")
    body["choices"][0]["index"] = 0
    return status, body | {"id": "1", "object": "chat.completion", "created": 1, "model": "m"}


def test_the_pytest_suite_passes_a_true_text_and_shows_where_one_is_false(run):
    false = "Your order A-1043 is on its way with FedEx and arrives on March 17."
    ran = run("-m", "pytest", "test_notices.py", replies=[TRUE, false])
    assert "1 failed, 1 passed" in ran.stdout
    assert "FAILED test_notices.py::test_a_notice_keeps_to_its_order[A-1043]" in ran.stdout
    assert MARKED.search(ran.stdout)


@pytest.mark.parametrize(("example", "path"), RETRYING)
def test_a_false_text_goes_back_with_its_problem_and_the_true_one_passes(run, example, path):
    ran = run(example, replies=[FALSE, TRUE], path=path)
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout == f"{TRUE}\n"
    assert len(ran.prompts) == 2
    assert MARKED.search(ran.prompts[1])
    assert "the record has 'DHL'" in ran.prompts[1]


@pytest.mark.parametrize(("example", "path"), RETRYING)
def test_a_text_that_stays_false_is_never_printed(run, example, path):
    ran = run(example, replies=[FALSE] * 3, path=path)
    assert ran.returncode == 1
    assert ran.stdout == ""
    assert re.search("Exceeded maximum|No notice kept", ran.stderr)
    assert len(ran.prompts) == 3


@NEEDS_PYDANTIC_AI
def test_a_users_program_gets_precise_types(write, tmp_path):
    """Guardrails has no types, so its example is left out."""
    programs = [write("program.py", TYPED_PROGRAM), EXAMPLES / "test_notices.py", EXAMPLES / "with_pydantic_ai.py"]
    command = [sys.executable, "-m", "mypy", "--strict", *programs]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
