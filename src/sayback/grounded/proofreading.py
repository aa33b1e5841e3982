"""Listing a model's wordings as the lines of a sheet, and turning the edited sheet into edits."""

import logging
import re
from collections.abc import Iterator, Sequence

from sayback.errors import SaybackError, excerpt
from sayback.files.item import Place
from sayback.files.wording_sheet import Line, Marked
from sayback.grounded.edits import STRUCK, Edit, Edits, Unstruck
from sayback.grounded.rewrites import Rewrite, rewritten
from sayback.grounded.stand_ins import NAMES
from sayback.grounded.system import GroundedSystem
from sayback.grounded.triples.system import TripleSystem
from sayback.grounded.uses import NAMED_SLOT, Use, key_of
from sayback.grounded.wording_counts import Usage, shares_covered
from sayback.records import ACT, Fact
from sayback.settings import BATCH_SIZE
from sayback.text.sentences import split_at_gaps

_LAST_RESORT = "Rewrite it instead: where every other wording fails, a text needs this one."
_EACH_TEXT = "each text that has it is checked, which is slower. One that fails gets another wording."

_log = logging.getLogger(__name__)


def list_lines(system: GroundedSystem, usage: Sequence[Usage]) -> list[Line]:
    """A line for each wording in `usage`, then one for each other wording that is edited or that a plain text uses."""
    statements, edits = Unstruck.of(system.statements, system.edits), system.edits
    plain = {use.key: use for use in _plain_uses(system, statements)}
    rest = plain | {key: edit.use for key, edit in edits.items()}
    counted = {each.use.key for each in usage}
    usage = [*usage, *(Usage(use, 0, 0) for key, use in rest.items() if key not in counted)]
    lines = []
    for (use, texts, _), covered in zip(usage, shares_covered(usage), strict=True):
        edit = edits.get(use.key)
        shown = rewritten(use, edit.wording, statements) if edit and edit.wording != STRUCK else use
        is_struck, original = bool(edit and edit.wording == STRUCK), "" if shown is use else use.wording
        example = statements.agreement(shown.facts).agreed(shown.sentence).text
        lines.append(Line(shown.wording, is_struck, texts, covered, example, use.key in plain, original, use.to_json()))
    return lines


def edits_after(system: GroundedSystem, sheet: Sequence[Marked]) -> tuple[Edits, list[SaybackError]]:
    """The model's edits after applying the sheet, and an error for each line that cannot be applied."""
    edits, errors = dict(system.edits), list[SaybackError]()
    first: dict[str, Marked] = {}
    for line in sheet:
        use = Use.from_json(line.about)
        if (other := first.setdefault(use.key, line)).wording != line.wording:
            cause = f"the same wording is edited in another way at {other.place}"
            errors.append(SaybackError(cause, "Keep one of the two.", *line.place))
        elif line.wording == use.wording:
            edits.pop(use.key, None)
        else:
            wording = re.sub(r"(?<=[\w}])$", ".", line.wording)
            if use.key not in edits or edits[use.key].wording != wording:
                edits[use.key] = Edit(use, wording)
    places = {key: line.place for key, line in first.items()}
    needed = {use.key for use in _plain_uses(system, Unstruck.of(system.statements, {}).last_resort)}
    for key in (key for key in places if key in edits):
        fault = _fault(edits[key], system, needed)
        if not fault and edits[key].wording != STRUCK:
            fault = _unverified(system, edits[key], places[key])
        errors += [fault.at(*places[key])] if fault else []
    errors += _struck_again(edits, places)
    return edits, sorted(errors, key=lambda error: error.line or 0)


def _plain_uses(system: GroundedSystem, statements: Unstruck) -> Iterator[Use]:
    facts = []
    for name in system.fields:
        field = statements.field(name)
        if isinstance(system, TripleSystem):
            facts.append(Fact(name, NAMES[1], NAMES[0]))
        elif name not in (ACT, statements.learned.subject):
            unit = "" if field.implied_units else next(iter(field.units), "")
            own = statements.given.get(name, "")
            values = field.values or (
                [f"12 {unit}".strip() if field.kind == "number" else NAMES[1]] if isinstance(own, str) else own
            )
            facts += [Fact(name, value) for value in values if value]
    return statements.uses(facts, NAMES[0])


def _fault(edit: Edit, system: GroundedSystem, needed: set[str]) -> SaybackError | None:
    use, wording = edit
    if unknown := [fact.field for fact in use.facts if not system.accepts(fact, to_write=True)]:
        return SaybackError(f"this model has no field {unknown[0]!r}", "Apply the sheet to the model that it lists.")
    if wording == STRUCK:
        if use.key in needed:
            return SaybackError(f"{excerpt(use.wording)} cannot be struck out", _LAST_RESORT)
        return None
    old, new = (set(NAMED_SLOT.findall(each)) for each in (use.wording, wording))
    subject = {fact.field for fact in use.facts if fact.field == system.learned.subject}
    slots = ", ".join(f"{{{name}}}" for name in use.values)
    remedy = f"Keep just these slots: {slots}." if slots else "This wording has no slots."
    if invented := new - old - subject:
        return SaybackError(f"the rewrite invents the slot {{{min(invented)}}}", remedy)
    if re.search("[{}]", NAMED_SLOT.sub("", wording)):
        return SaybackError("the rewrite has a stray brace", remedy)
    if dropped := old - new - (subject if use.facts[1:] else set()):  # a sentence may leave its subject to another
        return SaybackError(f"the rewrite drops the slot {{{min(dropped)}}}", remedy)
    return None


def _struck_again(edits: Edits, places: dict[str, Place]) -> Iterator[SaybackError]:
    """An error for each rewrite that reintroduces a struck wording."""
    for key, edit in edits.items():
        for sentence in split_at_gaps(edit.wording):
            other = key_of(sentence)
            if other in edits and edits[other].wording == STRUCK:
                cause = f"{excerpt(sentence)} is struck out, but is also the rewrite of {excerpt(edit.use.wording)}"
                yield SaybackError(cause, "Undo one of the two.", *places.get(key) or places[other])


def _unverified(system: GroundedSystem, edit: Edit, place: Place) -> SaybackError | None:
    """An error if the judge fails the rewrite. The scores of its trials are left with the model, for `generate`."""
    rewrite = Rewrite(*edit, system.witnesses(BATCH_SIZE), system.scores)
    if fault := rewrite.fault():
        sample, problems = fault
        reasons = " ".join(dict.fromkeys(str(problem.message) for problem in problems))
        remedy = "State the same facts and no more, in words that hold for any values."
        cause = f"{excerpt(sample.sentence, 200)} is not verified"
        return SaybackError(cause, f"{reasons} {remedy if system.judge else 'With no judge, new words cannot pass.'}")
    if not rewrite.is_tested():
        _log.warning("%s: the rewrite cannot be checked alone, so %s", place, _EACH_TEXT)
    elif unfit := rewrite.unfit():
        values = excerpt(", ".join(unfit), 200)
        _log.warning("%s: the rewrite is not verified with the values %s. With those, %s", place, values, _EACH_TEXT)
    return None
