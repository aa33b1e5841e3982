import gzip

import pytest

import sayback
from sayback import SaybackError, limits
from sayback.files.reading import read_items
from sayback.training.inputs import sort_inputs

HOUSE = {"name": "Pell House"}


@pytest.mark.parametrize(
    ("record", "text", "limit"),
    [
        ({"name": "x" * (limits.VALUE + 1)}, "A house.", limits.VALUE),
        ({"owners": [f"Ada {number}" for number in range(limits.RECORD + 1)]}, "A house.", limits.RECORD),
        (HOUSE, "x" * (limits.TEXT + 1), limits.TEXT),
        (HOUSE, "word " * (limits.WORDS + 1), limits.WORDS),
    ],
    ids=["value", "record", "text", "words"],
)
def test_an_item_past_a_limit_gets_a_problem_and_its_neighbour_a_result(grounded, record, text, limit):
    refused, other = sayback.load(grounded).check([(record, text), (HOUSE, "Pell House is a house.")])
    assert [(p.kind, p.length, p.limit) for p in refused.problems] == [("too-long", limit + 1, limit)]
    assert (refused.verified, refused.text, other.verified) == (False, text, True)


@pytest.mark.parametrize(
    ("name", "opening"), [("a.txt", ""), ("a.csv", "text\n"), ("a.jsonl", '{"text": "'), ("a.json", '[{"text": "')]
)
def test_a_line_past_the_limit_is_refused(write, name, opening):
    path = write(f"{name}.gz", gzip.compress((opening + "x" * 3 * limits.LINE).encode(), 1))
    with pytest.raises(SaybackError, match=f"{limits.LINE:,}"):
        list(read_items(path))


def test_training_says_which_loose_rows_it_leaves_out():
    said = []
    _, _, texts, _ = sort_inputs(None, None, ["A house.", "<p></p>", "x" * (limits.TEXT + 1), " "], said.append)
    assert [item.text for item in texts] == ["A house."]
    assert said == [
        "Rows left out as empty: 2. The first is texts, item 2.",
        "Rows left out as past a limit: 1. The first is texts, item 3: the text has 200,001 characters, "
        "and the limit is 200,000.",
    ]
