"""`sayback.Guard`: what it takes as a record, how it shares its judge, and how it has an LLM write."""

import asyncio
import contextvars
import copy
import datetime
import enum
import multiprocessing
import pickle
import sqlite3
import subprocess
import sys
import threading
from collections import deque, namedtuple
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pydantic
import pytest
from lxml import html

import sayback
from sayback import Guard, Problem, Result, SaybackError
from tests import houses
from tests.judges import FixedChat, FixedJudge, WordJudge
from tests.test_server_chat import completion, error, server  # noqa: F401

BAG = {"name": "Orlo", "colour": "red"}
ORDER = {"id": "A17", "lines": [{"item": "lamp", "colour": "red"}], "cost": "77"}
TRUE, FALSE, REFUSAL = "Orlo is red.", "Orlo is from Peru.", "I will not."
PATIENCE = 60  # seconds, after which a test has hung


@pytest.fixture(scope="module")
def guard():
    return Guard(judge=WordJudge())


def kinds(result):
    return [problem.kind for problem in result.problems]


def test_a_result_is_true_only_if_it_is_verified(guard):
    assert guard.check(BAG, TRUE)
    assert not guard.check(BAG, FALSE)
    assert not sayback.check([(BAG, FALSE)], judge=WordJudge())[0]


def test_a_result_without_a_verdict_is_true():
    assert Result(record={}, text="", problems=[Problem(kind="empty")])


def test_by_default_a_text_may_leave_facts_out_and_praise(guard):
    assert {problem.kind for problem in guard.check(BAG, "Orlo is beautiful.").allowed} == {"missing", "opinion"}
    assert kinds(Guard(judge=WordJudge(), allow=()).check(BAG, "Orlo.")) == ["missing"]


@pytest.mark.parametrize(("record", "text"), [(BAG, None), (BAG, " "), (None, TRUE), ({}, TRUE), ("", TRUE)])
def test_nothing_is_never_verified(guard, record, text):
    assert kinds(guard.check(record, text)) == ["empty"]


@pytest.mark.parametrize("wrong", [{"allow": "wrong"}, {"threshold": 2}, {"model": "nowhere"}])
def test_a_wrong_argument_is_refused_when_the_guard_is_made(wrong):
    with pytest.raises(SaybackError):
        Guard(judge=WordJudge(), **wrong)


def test_an_assertion_shows_the_problem_in_the_text(guard):
    with pytest.raises(AssertionError, match=r"\[1: .*Peru\]"):
        guard.assert_faithful(BAG, FALSE)
    assert guard.assert_faithful(BAG, TRUE).verified


@pytest.mark.parametrize(
    "record", ["Orlo is a red bag.", '{"name": "Orlo", "colour": "red"}', "name[Orlo], colour[red]"]
)
def test_a_string_is_prose_or_a_notation(guard, record):
    assert guard.check(record, TRUE)
    assert not guard.check(record, FALSE)


def test_a_trained_model_lends_its_reader(grounded):
    record, text = houses.PAIRS[0]
    assert "reader:none" not in Guard(model=grounded).check(record, text).checked_by


# Typed records

Colour = enum.Enum("Colour", {"RED": "red"})
Priority = enum.IntEnum("Priority", "HIGH")
Row = namedtuple("Row", "name colour weight")
Triple = namedtuple("Triple", "subject predicate object")


@dataclass(slots=True)
class Finish:
    colour: Colour


@dataclass
class Bag:
    name: str
    finish: object


class Product(pydantic.BaseModel):
    name: str = pydantic.Field(alias="productName")
    cost: int = pydantic.Field(77, exclude=True)
    key: pydantic.SecretStr = pydantic.SecretStr("hunter2")
    link: object = None


@pydantic.dataclasses.dataclass
class Priced:
    name: str
    cost: int = pydantic.Field(77, exclude=True)


@pytest.mark.parametrize(
    ("value", "read"),
    [
        (Colour.RED, "red"),
        (Priority.HIGH, "HIGH"),
        (UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        (Decimal("1.50"), "1.50"),
        (datetime.date(2025, 3, 14), "2025-03-14"),
        (Path("manual.pdf"), "manual.pdf"),
        (pydantic.AnyUrl("https://example.com/a"), "https://example.com/a"),
        ({"b", "a"}, ["a", "b"]),
        (deque("ab"), ["a", "b"]),
        (np.float32(0.1), "0.1"),
        (np.bool_(True), "true"),
        (np.array([0.1, 2.5], "float32"), ["0.1", "2.5"]),
        (np.datetime64("2025-03-14T09:30", "ns"), "2025-03-14 09:30:00"),
        *((nothing, None) for nothing in (np.float32("nan"), pd.NA, pd.NaT, pydantic.SecretStr("hunter2"))),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_reads_the_same_in_a_check_and_in_writing(guard, value, read):
    record = {"name": "Orlo", "it": value}
    assert guard.check(record, TRUE).record["it"] == read
    assert sayback.generate([record])[0].record.get("it") == read


@pytest.mark.parametrize(
    ("record", "read"),
    [
        (Bag("Orlo", Finish(Colour.RED)), {"name": "Orlo", "finish": {"colour": "red"}}),
        (Product(productName="Orlo"), {"name": "Orlo", "key": None, "link": None}),
        (Priced("Orlo"), {"name": "Orlo"}),
        (pydantic.RootModel[dict](BAG), BAG),
        (pydantic.RootModel[list](["Orlo", "red"]), {"value": ["Orlo", "red"]}),
        (pd.Series(BAG), BAG),
        ({Colour.RED: "Orlo"}, {"red": "Orlo"}),
        ([Row("Orlo", "red", "2 kg")], [BAG | {"weight": "2 kg"}]),
        ([Triple("Orlo", "colour", "red")], [["Orlo", "colour", "red"]]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_object_is_a_record(guard, record, read):
    assert guard.check(record, TRUE).record == read
    assert sayback.check([(record, TRUE)])[0].record == read


def test_a_row_of_a_database_is_a_record(guard):
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        assert guard.check(database.execute("SELECT 'Orlo' name, 'red' colour").fetchone(), TRUE).record == BAG


@pytest.mark.parametrize("record", [Product(productName="Orlo"), Priced("Orlo")])
def test_what_pydantic_hides_is_neither_sent_nor_published(guard, record):
    guard.write(record, llm := Scripted(TRUE), tries=1)
    shown = f"{llm.asked} {sayback.generate([record])[0].to_dict()}"
    assert "77" not in shown
    assert "hunter2" not in shown


@pytest.mark.parametrize("record", [Bag("Orlo", "red"), namedtuple("Two", "name finish")("Orlo", "red")])
def test_texts_are_generated_for_objects(record):
    assert sayback.generate([record])[0].record == {"name": "Orlo", "finish": "red"}


@pytest.mark.parametrize(("record", "name"), [(Bag("Orlo", None), "finish"), (Product(productName="Orlo"), "link")])
def test_an_object_that_holds_itself_is_refused(guard, record, name):
    setattr(record, name, record)
    with pytest.raises(SaybackError, match=r"itself|serialised"):
        guard.check(record, TRUE)


@pytest.mark.parametrize("value", [object(), b"\xff", pd.DataFrame([BAG]), {1: "a", "1": "b"}], ids=type)
def test_what_cannot_be_read_is_refused_with_its_key(guard, value):
    with pytest.raises(SaybackError, match="'finish'"):
        guard.check(Bag("Orlo", value), TRUE)


# Threads, tasks and processes


class HeldJudge(WordJudge):
    """Waits at its next question until it is let go."""

    def __init__(self):
        super().__init__()
        self.is_asked, self.may_answer, self.batches, self.failure = threading.Event(), threading.Event(), [], None
        self.may_answer.set()

    def ask(self, questions):
        self.batches.append([question.text for question in questions])
        self.is_asked.set()
        assert self.may_answer.wait(PATIENCE)
        if self.failure:
            raise self.failure
        return super().ask(questions)


def while_busy(calls, then=lambda tasks: None):
    """Make the calls while the judge is busy with another. Gives their outcomes, and the batches that it is asked."""
    guard = Guard(judge=(judge := HeldJudge()))

    async def run():
        judge.may_answer.clear()
        judge.is_asked.clear()
        first = asyncio.create_task(guard.acheck(BAG, TRUE))
        await asyncio.to_thread(judge.is_asked.wait, PATIENCE)
        judge.batches.clear()
        tasks = [asyncio.create_task(guard.acheck(*call)) for call in calls]
        await asyncio.sleep(0)
        then(tasks)
        await asyncio.sleep(0)
        judge.may_answer.set()  # so the loop has run while the judge was busy
        await first
        return await asyncio.gather(*tasks, return_exceptions=True)

    return asyncio.run(run()), judge.batches


CALLS = [({"name": f"Orlo{n}", "colour": "red"}, f"Orlo{n} is {'red' if n % 2 else 'blue'}.") for n in range(8)]


def test_calls_that_arrive_together_are_one_batch_with_the_same_results(guard):
    results, batches = while_busy(CALLS)
    assert batches == [[text for _, text in CALLS]]
    assert results == [guard.check(*call) for call in CALLS]


def test_a_cancelled_call_is_not_checked_and_harms_no_other():
    (cancelled, kept), batches = while_busy(CALLS[:2], lambda tasks: tasks[0].cancel())
    assert isinstance(cancelled, asyncio.CancelledError)
    assert kept.verified
    assert batches == [[CALLS[1][1]]]


def test_a_bad_call_fails_alone_and_a_generator_beside_it_is_read_once():
    (good, bad), _ = while_busy([({"name": "Orlo", "colours": (it for it in ["red"])}, TRUE), (BAG, 5)])
    assert good.verified
    assert isinstance(bad, SaybackError)


def test_a_panic_reaches_the_caller_and_the_guard_goes_on():
    class Panic(BaseException):
        pass

    guard = Guard(judge=(judge := HeldJudge()))
    judge.failure = Panic()
    with pytest.raises(Panic):
        asyncio.run(asyncio.wait_for(guard.acheck(BAG, TRUE), PATIENCE))
    judge.failure = None
    assert guard.check(BAG, TRUE)


def test_threads_and_their_event_loops_share_a_guard(guard):
    alone = [guard.check(*call) for call in CALLS]
    with ThreadPoolExecutor(len(CALLS)) as pool:
        assert list(pool.map(lambda call: guard.check(*call), CALLS)) == alone
        assert list(pool.map(lambda call: asyncio.run(guard.acheck(*call)), CALLS)) == alone


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system does not fork")
def test_a_guard_works_after_a_fork(guard):
    child = multiprocessing.get_context("fork").Process(target=guard.assert_faithful, args=(BAG, TRUE), daemon=True)
    child.start()
    child.join(PATIENCE)
    assert child.exitcode == 0


def test_a_guard_and_its_results_can_be_pickled_and_copied(guard):
    result = guard.check(BAG, FALSE)
    assert pickle.loads(pickle.dumps(guard)).check(BAG, FALSE) == result
    assert pickle.loads(pickle.dumps(result)) == result
    assert copy.deepcopy(guard) is guard


@pytest.mark.slow
def test_a_thread_that_outlives_the_main_one_can_still_check():
    program = """
import threading, sayback
guard = sayback.Guard()
def late():
    threading.main_thread().join()
    print(guard.check({"name": "Orlo"}, "Orlo.").verified)
threading.Thread(target=late).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True, timeout=5 * PATIENCE) == "True\n"


# Writing


class Scripted:
    def __init__(self, *replies):
        self.replies, self.asked = iter(replies), []

    def __call__(self, messages):
        self.asked.append(messages)
        return next(self.replies)


@pytest.fixture(params=["write", "awrite"])
def writing(request, guard):
    if request.param == "write":
        return guard.write
    return lambda *given, **options: asyncio.run(asyncio.wait_for(guard.awrite(*given, **options), PATIENCE))


def test_the_problems_go_back_until_a_text_passes(writing):
    result = writing(BAG, llm := Scripted(FALSE, TRUE, "unused"))
    assert result.verified
    assert [attempt.text for attempt in result.attempts] == [FALSE, TRUE]
    assert llm.asked[1][-2] == {"role": "assistant", "content": FALSE}
    assert "Peru'. Remove it." in llm.asked[1][-1]["content"]


def test_if_none_passes_the_best_is_returned_and_is_false(writing):
    result = writing(BAG, Scripted(None, FALSE, "Sorry, cannot help."))
    assert not result
    assert result.text == FALSE
    assert "None of 3 attempts passed" in str(result)
    assert len(result.to_dict()["attempts"]) == 3


@pytest.mark.parametrize("reply", [None, "", REFUSAL, "<think>Orlo is red."])
def test_a_reply_that_states_no_fact_does_not_pass(writing, reply):
    assert kinds(writing(BAG, lambda _: reply)) == ["empty"]


def test_a_text_may_state_a_part_of_a_passage(writing):
    passage = "Orlo is a red bag. It will help with rain."
    assert writing(passage, Scripted(TRUE))
    assert not writing(passage, lambda _: "That I will help with.")


def test_an_llm_that_repeats_itself_is_asked_only_so_often(writing):
    assert len(writing(BAG, lambda _: FALSE, tries=5).attempts) == 5


def test_thoughts_are_no_part_of_the_text(writing):
    assert writing(BAG, Scripted(f"<think>{FALSE}</think>{TRUE}")).text == TRUE


def test_the_prompt_and_the_limits_reach_the_llm_and_the_limits_hold(writing):
    result = writing(BAG, llm := Scripted("Orlo is a red one.", TRUE), prompt="Write a notice.", max_words=3)
    assert "Write a notice." in llm.asked[0][0]["content"]
    assert "3 words" in llm.asked[0][0]["content"]
    assert "too-long" in kinds(result.attempts[0])


@pytest.mark.parametrize(("record", "kind"), [({}, "empty"), ({"name": "O" * 10_001}, "too-long")])
def test_no_llm_is_asked_about_a_record_that_cannot_be_checked(writing, record, kind):
    assert kinds(writing(record, Scripted())) == [kind]


def test_an_llms_own_error_reaches_the_caller(writing):
    with pytest.raises(ZeroDivisionError):
        writing(BAG, lambda _: 1 / 0)


def test_an_llm_that_has_run_out_of_replies_does_not_hang(writing):
    with pytest.raises((StopIteration, RuntimeError)):
        writing(BAG, Scripted(FALSE))


@pytest.mark.parametrize(("llm", "options"), [(None, {}), (lambda _: {"content": TRUE}, {}), (str, {"tries": 0})])
def test_a_wrong_call_is_refused(writing, llm, options):
    with pytest.raises(SaybackError):
        writing(BAG, llm, **options)


def test_an_async_llm_needs_awrite(guard):
    async def llm(messages):
        return TRUE

    assert asyncio.run(guard.awrite(BAG, llm))
    assert asyncio.run(guard.awrite(BAG, lambda messages: llm(messages)))
    with pytest.raises(SaybackError, match="awrite"):
        guard.write(BAG, llm)


def test_blocking_llms_run_side_by_side_in_their_callers_context(guard):
    barrier, name = threading.Barrier(len(CALLS), timeout=PATIENCE), contextvars.ContextVar("name")

    def llm(messages):
        barrier.wait()
        return f"{name.get()} is red."

    async def write(record):
        name.set(record["name"])
        return await guard.awrite(record, llm, tries=1)

    async def all_at_once():
        return await asyncio.gather(*(write(record) for record, _ in CALLS))

    assert all(asyncio.run(all_at_once()))


def test_a_timeout_cancels_an_async_llm(guard):
    async def llm(messages):
        await asyncio.Event().wait()

    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(guard.awrite(BAG, llm), 0.05))
    assert guard.check(BAG, TRUE)


def test_a_template_writes_once_and_is_not_credited_with_what_it_does_not_read(writing, write):
    result = writing(BAG | {"origin": "Peru"}, write("t.j2", "{{ name }} is from Peru."))
    assert kinds(result) == ["unsupported"]
    assert [attempt.writer for attempt in result.attempts] == ["template"]


def test_a_chat_object_is_a_writer(writing):
    assert writing(BAG, FixedChat(TRUE)).writer == "instruction"


def test_a_local_model_is_opened_once(writing, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr("sayback.writing.local_chat.LocalChat", lambda *given: opened.append(given) or FixedChat(TRUE))
    assert all(writing(BAG, tmp_path) for _ in range(2))
    assert len(opened) == 1


def test_a_slight_doubt_stops_only_a_local_models_text_and_only_by_default(monkeypatch, tmp_path):
    class Doubting(FixedJudge):
        thresholds = replace(FixedJudge.thresholds, relations=0.005)

    monkeypatch.setattr("sayback.writing.local_chat.LocalChat", lambda *_: FixedChat(TRUE))
    judge = Doubting((0.0, 0.02, 0.0))
    assert sayback.Guard(judge=judge).write(BAG, lambda _: TRUE)
    assert not sayback.Guard(judge=judge).write(BAG, tmp_path)
    assert sayback.Guard(judge=judge, threshold=0.5).write(BAG, tmp_path)


def test_a_server_is_a_writer(writing, server):  # noqa: F811
    server.answer = lambda request: completion(TRUE if server.requests[1:] else FALSE)
    result = writing(BAG, server.keywords["writer"], writer_model="m")
    assert list(map(bool, result.attempts)) == [False, True]


def test_a_server_that_gives_no_texts_is_an_error(writing, server):  # noqa: F811
    server.answer = lambda request: error(401, "Incorrect API key.")
    with pytest.raises(SaybackError, match="Incorrect API key"):
        writing(BAG, server.keywords["writer"], writer_model="m")


def test_generate_takes_nested_records_and_forgives_what_is_allowed():
    options = {"writer": FixedChat("The lamp is red."), "judge": WordJudge()}
    assert set(kinds(sayback.generate([ORDER], **options)[0])) == {"missing"}
    assert sayback.generate([ORDER], allow="missing", **options)[0].verified


def test_with_facts_allowed_to_be_missing_a_refusal_is_still_no_text():
    assert not sayback.generate([ORDER], allow="missing", writer=FixedChat(REFUSAL), judge=WordJudge())[0]


@pytest.mark.parametrize("record", [ORDER, {"id": "A17", "cost": "77"}])
@pytest.mark.parametrize("allow", [(), "missing"])
@pytest.mark.parametrize("template", ["{{ id }}.", "{{ id }} is from Peru.", "{{ id }} {{ absent }}"])
def test_no_text_states_what_the_template_does_not_read(write, record, allow, template):
    (result,) = sayback.generate([record], writer=write("t.j2", template), allow=allow, judge=WordJudge())
    assert "77" not in f"{result.text} {[problem.message for problem in result.problems]}"


# Printing


def printed(text, *spans):
    problems = [Problem.at("unsupported", text, *span) for span in spans]
    return Result(record={}, text=text, verified=False, problems=problems)


def test_each_problem_is_marked_and_overlapping_ones_share_a_mark():
    lines = str(printed("one two three four", (14, 18), (0, 7), (4, 13))).split("\n")
    assert lines[:2] == ["Not verified:", "[2,3: one two three] [1: four]"]
    assert [line[:4] for line in lines[2:]] == ["  1.", "  2.", "  3."]


def test_a_text_cannot_steer_the_terminal():
    assert str(printed("\x1b[2Jred\r\x9b\ud800", (0, 8))).replace("\n", "").isprintable()


@pytest.mark.parametrize("verified", [False, None])
def test_in_a_notebook_a_text_stays_text(verified):
    text = "<script>alert(1)</script></p><img src=x onerror=y> $5 &lt; $6"
    problems = printed(text, (3, 12)).problems
    page = html.fromstring(Result(record={text: text}, text=text, verified=verified, problems=problems)._repr_html_())
    assert {element.tag for element in page.iter()} == {"div", "b", "p", "mark", "sup", "ul", "li"}
    assert "".join(page.xpath("p/text() | p/mark/text()")) == text
    assert "mathjax_ignore" in page.classes


def test_in_a_template_nested_values_read_as_flat_ones_do(write):
    record = {"order": {"items": [{"name": "lamp"}], "colours": ["red", "blue"], "gift": "no"}}
    source = (
        "{% for it in order.items %}{{ it.name }}{% endfor %} in {{ order.colours }}{% if order.gift %}!{% endif %}"
    )
    assert sayback.generate([record], writer=write("t.j2", source), judge=WordJudge())[0].text == "lamp in red and blue"
