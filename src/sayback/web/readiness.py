"""Loading the judge when the service starts, so that `/health` can say when requests no longer wait for it."""

import logging
from functools import partial

from sayback.web.answers import Status
from sayback.web.batcher import Batcher
from sayback.web.tasks import Served

_log = logging.getLogger(__name__)


class Readiness:
    """Has the model's thread check one text before any request, since a judge is loaded on first use."""

    def __init__(self, served: Served, batcher: Batcher) -> None:
        self._trial = batcher.call(partial(_try_judge, served))

    @property
    def status(self) -> Status:
        return ("ok" if self._trial.result() else "failed") if self._trial.done() else "loading"


def _try_judge(served: Served) -> bool:
    try:
        served.warm_up()
    except Exception as error:
        _log.error("No text can be checked: %s", error)
        return False
    return True
