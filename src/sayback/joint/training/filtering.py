"""The judge as a filter on back-translated pairs.

The text cycle trains the generator on real texts, each with the record that the parser gives it. Where that record has
a fact too many the generator learns to omit, and where it has one too few, to invent. The filter drops such pairs.
"""

from collections.abc import Sequence

import torch

from sayback.checking.verdict import Checker
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.training.examples import Ids


def faithful(
    checker: Checker, tokenizer: Tokenizer, device: torch.device, texts: Sequence[Ids], records: Sequence[Ids]
) -> list[bool]:
    """For each text, whether it states its record and nothing else."""
    with torch.autocast(device.type, enabled=False):  # a verdict must not depend on the precision of training
        verdicts = checker.check(list(map(tokenizer.decode_record, records)), list(map(tokenizer.decode_text, texts)))
    return [not verdict.problems for verdict in verdicts]
