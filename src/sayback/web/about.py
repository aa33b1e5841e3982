"""The answer to `GET /model`."""

import hashlib
import math
from typing import Any, cast

import sayback
from sayback.checking.problems import ALLOWABLE
from sayback.web import limits, transfers
from sayback.web.answers import FieldDescription, ModelDescription, Validation
from sayback.web.tasks import Served, use_on_page


def describe(served: Served) -> ModelDescription:
    """Describe the model, if there is one, and the service's checks, formats and upload limit.

    `fingerprint` differs between services whose verdicts may differ, so the page can tell when its stored ones are
    stale.
    """
    model = served if served.is_trained else None
    identity = [sayback.__version__, served.checked_by, served.config, *([model.training] if model else [])]
    return {
        "model": model is not None,
        "fields": [_field(name, about) for name, about in model.schema.items()] if model else [],
        "triples": bool(model and model.takes_triples),
        "log": list(map(_validation, model.log)) if model else [],
        "report": model.training.get("report", []) if model else [],
        "writer": served.writer_settings.writer is not None,
        "use": use_on_page(served),
        "checked_by": served.checked_by,
        "fingerprint": hashlib.sha256(ascii(identity).encode()).hexdigest()[:16],
        "allowable": {name: list(kinds) for name, kinds in ALLOWABLE.items()},
        "formats": list(transfers.MEDIA_TYPES),
        "upload_limit": limits.UPLOAD,
    }


def _field(name: str, about: dict[str, Any]) -> FieldDescription:
    return cast(FieldDescription, {"name": name} | about)


def _validation(entry: dict[str, Any]) -> Validation:
    """Return a log entry without its infinite and NaN losses, which JSON cannot hold."""
    train, dev = ({name: loss for name, loss in entry[key].items() if math.isfinite(loss)} for key in ("train", "dev"))
    return {"stage": entry["stage"], "step": entry["step"], "train": train, "dev": dev}
