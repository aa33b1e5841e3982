"""Loading the judge and any local writer at the start, so that `/health` can say when no request waits for them."""

import logging
from functools import partial

from sayback.api.model import Model
from sayback.web.answers import Status
from sayback.web.batcher import Batcher

_log = logging.getLogger(__name__)


class Readiness:
    """Has the model's thread warm up before any request, since weights are loaded on first use."""

    def __init__(self, model: Model, batcher: Batcher) -> None:
        self._trial = batcher.call(partial(_warm_up, model))

    @property
    def status(self) -> Status:
        return ("ok" if self._trial.result() else "failed") if self._trial.done() else "loading"


def _warm_up(model: Model) -> bool:
    try:
        model.warm_up(with_writer=True)
    except Exception as error:
        _log.error("The service cannot get ready: %s", error)
        return False
    return True
