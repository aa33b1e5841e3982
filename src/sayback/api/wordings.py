"""Listing a model's wordings (its sentences with slots), and applying a sheet of edits to them."""

import json
import logging
from pathlib import Path

from sayback.api.model import Model, load
from sayback.errors import SaybackError
from sayback.files.input import Input
from sayback.files.model_folder import claimed, fingerprint, opened, write_folder
from sayback.files.reading import Source
from sayback.files.wording_sheet import Line, read_sheet
from sayback.grounded.edits import STRUCK, Edits, dump_edits
from sayback.grounded.proofreading import edits_after, list_lines
from sayback.grounded.system import GroundedSystem
from sayback.grounded.wording_counts import MOST_TEXTS, Usage, count_usage, needed_for

_log = logging.getLogger(__name__)


def wordings_needed(model: Model, records: Source, share: float = MOST_TEXTS) -> int:
    """Count the wordings, most used first, needed to fully cover `share` of `model`'s texts for `records`."""
    return needed_for(_count(model, records), share)


def list_wordings(
    folder: Path, records: Source | None, device: str | None, judge: str | None
) -> tuple[list[Line], list[Usage]]:
    """Return the lines of a wording sheet, and the usage counts.

    Usage is counted over the texts generated for `records`. Without records, the counts stored in training are used.
    """
    model = load(folder, device=device, judge=judge)
    system = _grounded(model, folder)
    edits = system.edits
    if records is None:
        usage = list(map(Usage.from_json, system.usage))
    else:  # a line is identified by the model's original wording, so count with the rewrites turned off
        system.edits = {key: edit for key, edit in edits.items() if edit.wording == STRUCK}
        usage = _count(model, records)
        system.edits = edits
    return list_lines(system, usage), usage


def apply_sheet(folder: Path, sheet: Input, device: str | None, judge: str | None) -> tuple[Edits, Edits]:
    """Store a sheet's edits with the model: all, or none if any is wrong. Return its edits before and after."""
    marked = read_sheet(sheet)
    fingerprint(folder)  # refuses a folder with no model, before locking would create the folder
    with claimed(folder):
        model = load(folder, device=device, judge=judge)
        system = _grounded(model, folder)
        model._with_judge()
        edits, errors = edits_after(system, marked)
        for error in errors[:-1]:
            _log.warning("sayback: %s", error)
        if errors:
            last = errors[-1]
            raise SaybackError(last.cause, f"{last.remedy} Nothing was applied.", last.file, last.line)
        if edits != system.edits or (system.judge and system.scores.asked):  # as for edits from before a new judge
            _store(folder, system, edits)
    return system.edits, edits


def _count(model: Model, records: Source) -> list[Usage]:
    system, results = _grounded(model, None), model.iter_generate(records)
    return count_usage(((result.text, result.evidence or []) for result in results), system.statements)


def _grounded(model: Model, folder: Path | None) -> GroundedSystem:
    system = model._system
    if not isinstance(system, GroundedSystem):
        raise SaybackError("this model has no wordings", "Only a grounded model that generates has them.", folder)
    return system


def _store(folder: Path, system: GroundedSystem, edits: Edits) -> None:
    """Write the edits and the new wordings' scores to the folder. All else stays, even the format version."""
    with opened(folder, None) as (about, files):
        words = json.loads(files["words.json"])
    system.keep_scores()
    words["answers"] = system.answers
    write_folder(folder, about | {"edits": dump_edits(edits)}, files | {"words.json": json.dumps(words).encode()}, [])
