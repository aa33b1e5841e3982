"""The answer to `GET /model`."""

import hashlib
import math
from typing import Any

import sayback
from sayback.api.model import Model
from sayback.checking.problems import ALLOWABLE
from sayback.web import limits, transfers
from sayback.web.tasks import Served


def describe(served: Served) -> dict[str, Any]:
    """Describe the model, if there is one, and the service's checks, formats and upload limit.

    `fingerprint` differs between services whose verdicts may differ, so the page can tell when its stored ones are
    stale.
    """
    about: dict[str, Any] = {"model": False, "fields": [], "triples": False, "log": [], "report": []}
    identity: list[object] = [sayback.__version__, served.checked_by, served.config]
    if isinstance(served, Model):
        identity.append(served.training)
        about = {
            "model": True,
            "fields": [{"name": name} | field for name, field in served.schema.items()],
            "triples": served.takes_triples,
            "log": list(map(_losses, served.log)),
            "report": served.training.get("report", []),
        }
    return about | {
        "writer": served.writer_settings.writer is not None,
        "checked_by": served.checked_by,
        "fingerprint": hashlib.sha256(ascii(identity).encode()).hexdigest()[:16],
        "allowable": ALLOWABLE,
        "formats": [*transfers.MEDIA_TYPES],
        "upload_limit": limits.UPLOAD,
    }


def _losses(entry: dict[str, Any]) -> dict[str, Any]:
    """Return a log entry without its infinite and NaN losses, which JSON cannot hold."""
    finite = {key: {name: loss for name, loss in entry[key].items() if math.isfinite(loss)} for key in ("train", "dev")}
    return {"stage": entry["stage"], "step": entry["step"]} | finite
