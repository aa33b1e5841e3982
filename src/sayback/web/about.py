"""The answer to `GET /model`."""

import hashlib
import math
from collections.abc import Mapping
from typing import Any, cast

import sayback
from sayback.api.model import Model
from sayback.checking.problems import ALLOWABLE
from sayback.web import limits, transfers
from sayback.web.answers import FieldDescription, ModelDescription, Validation
from sayback.web.tasks import ALLOW, THRESHOLD, use_on_page


def describe(model: Model, defaults: Mapping[str, Any]) -> ModelDescription:
    """Describe the model, and the service's checks, defaults, formats and upload limit.

    `fingerprint` differs between services that may find different problems, so the page can tell when its stored
    verdicts are stale. What is allowed changes no finding.
    """
    identity = [sayback.__version__, model.checked_by, model.config, model.training, defaults.get(THRESHOLD)]
    return {
        "model": model.is_trained,
        "fields": [_field(name, about) for name, about in model.schema.items()],
        "triples": model.takes_triples,
        "log": list(map(_validation, model.log)),
        "report": model.training.get("report", []),
        "writer": model.writer_settings.writer is not None,
        "use": use_on_page(model),
        "checked_by": model.checked_by,
        "threshold": defaults.get(THRESHOLD),
        "allow": defaults.get(ALLOW),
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
