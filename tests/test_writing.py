"""The loop that writes, checks and repairs, with stubs on both sides."""

from dataclasses import dataclass, field

from sayback.checking.problems import Problem
from sayback.checking.verdict import Verdict
from sayback.records.objects import parse_json
from sayback.writing.loop import write

RECORDS = [parse_json({"name": "Orlo"}), parse_json({"name": "Pell"})]


@dataclass
class Names:
    """Passes a text that starts with its record's name."""

    signature: str = "names"
    checked: list = field(default_factory=list)

    def check(self, records, texts):
        self.checked += texts
        faults = (not text.startswith(record.facts[0].value) for record, text in zip(records, texts, strict=True))
        return [Verdict([Problem(kind="missing")] if is_faulty else [], is_judged=True) for is_faulty in faults]


@dataclass
class Fixed:
    name: str
    texts: list
    tries: int = 1

    def propose(self, records, attempts):
        return [self.texts for _ in records]


class Repairing:
    name, tries = "repairing", 3

    def propose(self, records, attempts):
        return [
            [f"{r.facts[0].value} {own[-1].verdict.problems[0].kind}" if own else "?"]
            for r, own in zip(records, attempts, strict=True)
        ]


def passed(drafts):
    return [[(attempt.text, attempt.writer) for attempt in draft.passed] for draft in drafts]


def test_a_later_writer_gets_only_what_the_earlier_left():
    drafts = write(RECORDS, [Fixed("first", ["Orlo 1"]), Fixed("second", ["Orlo 2", "Pell 2"])], Names())
    assert passed(drafts) == [[("Orlo 1", "first")], [("Pell 2", "second")]]


def test_a_writer_repairs_a_text_by_its_verdict():
    assert passed(write(RECORDS[:1], [Repairing()], Names())) == [[("Orlo missing", "repairing")]]


def test_no_text_is_checked_twice_or_after_enough_have_passed():
    checker = Names()
    write(RECORDS[:1], [Fixed("a", ["x", "Orlo 1", "x"]), Fixed("b", ["x", "Orlo 1", "Orlo 2", "Orlo 3"])], checker, 2)
    assert checker.checked == ["x", "Orlo 1", "Orlo 2"]


def test_a_writer_whose_texts_the_judge_keeps_vetoing_gives_way():
    checker = Names()
    write(RECORDS[:1], [Fixed("a", list("abcdef")), Fixed("b", ["Orlo"])], checker)
    assert checker.checked == ["a", "b", "c", "Orlo"]
