"""Results and refusals as HTTP responses."""

import json
from collections.abc import Mapping

from starlette.responses import Response

from signsight.recognition.results import Failure


def answer(result: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """A dataclass in the form that `--json` gives it."""
    return Response(json.dumps(result, default=vars), status, headers, "application/json")


def failure(status: int, error: str, source: str | None = None) -> Response:
    return answer(Failure(source, error), status)


def busy(source: str | None = None) -> Response:
    result = Failure(source, "the server is busy; try again in a moment")
    return answer(result, 503, {"Retry-After": "1"})
