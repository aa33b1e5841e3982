"""A pytest suite that fails when an LLM's text departs from its data: pytest examples/test_notices.py."""

import json

import pytest
from openai import OpenAI

import sayback

ORDERS = [
    {
        "number": "A-1042",
        "items": [{"name": "Orlo backpack", "quantity": 2}],
        "shipment": {"carrier": "DHL", "arrives": "2026-03-14"},
    },
    {
        "number": "A-1043",
        "items": [{"name": "Tarn kettle", "quantity": 1}],
        "shipment": {"carrier": "UPS", "arrives": "2026-03-17"},
    },
]


def write_notice(order: object) -> str | None:
    """The code under test. Import your own instead."""
    prompt = f"Write a short shipping notice for this order: {json.dumps(order)}"
    reply = OpenAI().chat.completions.create(model="gpt-5-mini", messages=[{"role": "user", "content": prompt}])
    return reply.choices[0].message.content


@pytest.fixture(scope="session")
def guard() -> sayback.Guard:
    """Making a guard loads the judge, so all tests share one."""
    return sayback.Guard()


@pytest.mark.parametrize("order", ORDERS, ids=lambda order: order["number"])
def test_a_notice_keeps_to_its_order(guard: sayback.Guard, order: object) -> None:
    guard.assert_faithful(order, write_notice(order))
