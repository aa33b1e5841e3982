"""The routes of a rating study. No answer names a system, so the rating is blind."""

from typing import Annotated

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, StrictInt, ValidationError

from sayback.errors import SaybackError
from sayback.scoring.rating.design import QUESTIONS
from sayback.scoring.rating.study import Study, UnknownRater
from sayback.web.replies import Refusal, receive, reply
from sayback.web.site import complete

_BODY = 100_000  # bytes


class _Sent(BaseModel):
    rater: Annotated[str, Field(pattern="^[0-9a-f]+$")]
    item: Annotated[StrictInt, Field(gt=0, lt=2**31)] | None = None
    answers: list[dict[str, StrictInt]] = []


def create_app(study: Study, *, api_key: str | None = None, local_name: str | None = "localhost") -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.get("/study")
    def about() -> Response:
        return reply({"id": study.id, "questions": QUESTIONS, "pages": study.per_rater, "texts": len(study.systems)})

    @app.post("/join")
    def join() -> Response:
        return reply({"rater": study.join()})

    @app.post("/page")
    async def page(request: Request) -> Response:
        """Save any answers, and return the rater's next page. It has `discarded` if other answers were saved first."""
        try:
            sent = _Sent.model_validate_json(await receive(request, _BODY, "Use the study's page."))
            counts = sent.item is None or await run_in_threadpool(study.rate, sent.rater, sent.item, sent.answers)
            following = await run_in_threadpool(study.page, sent.rater)
            return reply(following if counts else following | {"discarded": True})
        except ValidationError:
            raise SaybackError("the request is not what the page sends", "Load the page again.") from None
        except UnknownRater as error:
            raise Refusal(404, error.cause, error.remedy) from None

    complete(app, "rating", api_key, local_name, "Open the study's page.")
    return app
