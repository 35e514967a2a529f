"""The ASGI application: the API and the page, behind the guard."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from signsight.recognition.recognizer import Recognizer
from signsight.recognition.results import Failure
from signsight.web import api, site
from signsight.web.answers import answer, failure
from signsight.web.guard import Guard
from signsight.web.limits import Limits
from signsight.web.workers import Workers


def create_app(
    recognizer: Recognizer, *, local_only: bool = True, limits: Limits | None = None
) -> FastAPI:
    """With `local_only`, a request must name this machine in its Host header."""
    limits = limits or Limits()
    app = FastAPI(
        title="signsight",
        summary="Recognise traffic signs in pictures.",
        version=version("signsight"),
        # FastAPI's own documentation pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    workers = Workers(limits)
    app.include_router(api.routes(recognizer, workers, limits))
    app.include_router(site.routes(recognizer, workers))
    app.add_middleware(Guard, local_only=local_only)

    @app.exception_handler(HTTPException)
    async def refused(_request: Request, error: HTTPException) -> Response:
        return answer(Failure(None, error.detail), error.status_code, error.headers)

    @app.exception_handler(RequestValidationError)
    async def wrong_call(_request: Request, error: RequestValidationError) -> Response:
        return failure(422, "; ".join(f"{e['loc'][-1]}: {e['msg']}" for e in error.errors()))

    return app
