"""A Guardrails AI validator that keeps a text to the record in its metadata: python examples/with_guardrails.py."""

import json
import sys
from typing import Any

from guardrails import Guard, OnFailAction, Validator, register_validator
from guardrails.validator_base import FailResult, PassResult, ValidationResult

import sayback

sayback_guard = sayback.Guard()


@register_validator(name="sayback/faithful", data_type="string")
class Faithful(Validator):
    def _validate(self, value: str, metadata: dict[str, Any]) -> ValidationResult:
        result = sayback_guard.check(metadata["record"], value)
        return PassResult() if result else FailResult(error_message=str(result))


if __name__ == "__main__":
    order = {"number": "A-1042", "items": ["Orlo backpack"], "shipment": {"carrier": "DHL", "arrives": "2026-03-14"}}
    guard = Guard().use(Faithful(on_fail=OnFailAction.REASK))
    outcome = guard(
        model="gpt-5-mini",
        messages=[{"role": "user", "content": "Write a short shipping notice for this order: ${order}"}],
        prompt_params={"order": json.dumps(order)},
        metadata={"record": order},
        num_reasks=2,
    )
    if not outcome.validation_passed:
        sys.exit("No notice kept to the order.")
    print(outcome.validated_output)
