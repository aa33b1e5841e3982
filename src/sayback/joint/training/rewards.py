"""A user's reward for policy gradient: from its file, and from records and texts to ids."""

import math
import runpy
from collections.abc import Callable
from numbers import Real
from pathlib import Path

from sayback.errors import SaybackError, excerpt
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.records.objects import format_json
from sayback.training.examples import Ids
from sayback.training.record_run import Reward


def read_reward(path: Path) -> Reward:
    """Run a user's Python file, and return the function `reward(record, text)` that it defines."""
    remedy = "Give a Python file that defines reward(record, text)."
    try:
        reward: Reward | None = runpy.run_path(str(path)).get("reward")
    except Exception as error:
        raise SaybackError(f"cannot be run ({type(error).__name__}: {error})", remedy, path) from error
    if not callable(reward):
        raise SaybackError("there is no function `reward` in it", remedy, path)
    return reward


def on_ids(reward: Reward, tokenizer: Tokenizer) -> Callable[[Ids, Ids], float]:
    """Wrap a reward so that it takes a record's and a text's ids, and raises an error unless it is finite."""

    def score(record_ids: Ids, text_ids: Ids) -> float:
        record, text = format_json(tokenizer.decode_record(record_ids)), tokenizer.decode_text(text_ids)
        given = f"for the record {excerpt(record)} and the text {excerpt(text)}"
        remedy = "Return a finite number for any record and text. A sample may lack any field, or be empty."
        try:
            value = reward(record, text)
        except Exception as error:
            raise SaybackError(f"the reward raised {error!r} {given}", remedy) from error
        if not (isinstance(value, Real) and math.isfinite(value)):
            raise SaybackError(f"the reward is {excerpt(value)} {given}", remedy)
        return float(value)

    return score
