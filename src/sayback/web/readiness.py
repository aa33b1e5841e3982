"""Loading the judge when the service starts, so that `/health` can say when requests no longer wait for it."""

import logging
from functools import partial

from sayback.api.model import Model
from sayback.errors import SaybackError
from sayback.files.item import Item, Place
from sayback.records import Fact, Record
from sayback.text.language import ENGLISH
from sayback.web.answers import Status
from sayback.web.batcher import Batcher
from sayback.web.tasks import Served

_WORDS = 30  # enough to tell a language by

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
        if _can_check(served):
            served.check([_sample(served)])
    except Exception as error:
        _log.error("No text can be checked: %s", error)
        return False
    return True


def _can_check(served: Served) -> bool:
    _ = served.checked_by  # a fault in finding the judge must not pass for the one below
    try:
        served.check([])
    except SaybackError:  # it was trained only to parse
        return False
    return True


def _sample(served: Served) -> Item:
    """A record that the model accepts, with a text in the service's language that only the judge can pass on."""
    schema, subject = served.schema, "A" if isinstance(served, Model) and served.takes_triples else None
    facts = tuple(Fact(name, next(filter(None, about["values"]), "1"), subject) for name, about in schema.items())
    language = served.writer_settings.text_language or ENGLISH
    text = " ".join(sorted(language.function_words)[:_WORDS])
    return Item(Record(facts or (Fact("name", "1"),)), text, Place("the judge's trial"))
