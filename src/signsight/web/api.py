"""The routes for programs, and their description in OpenAPI."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from signsight.recognition.recognizer import MIN_CONFIDENCE, Recognizer
from signsight.recognition.results import Failure, Prediction, Scene
from signsight.web.limits import Limits
from signsight.web.uploads import Upload
from signsight.web.workers import Workers

TopK = Annotated[int, Query(ge=1, description="How many guesses to list.")]
MinConfidence = Annotated[
    float, Query(ge=0, le=1, description="Leave out signs under this confidence.")
]

_FOREIGN: dict[int | str, dict[str, Any]] = {
    403: {"model": Failure, "description": "A foreign Host header, or another site's request"}
}
_REFUSALS = _FOREIGN | {
    status: {"model": Failure, "description": description}
    for status, description in {
        400: "A damaged multipart body, or more than one file",
        408: "The upload took too long",
        413: "Too many bytes or pixels",
        415: "Not a multipart body",
        422: "No file, not a picture, or a wrong parameter",
        503: "Busy; try again after Retry-After",
    }.items()
}
# Written out, because FastAPI would read a declared file whole, and to disk, before any check.
_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {
                "schema": {
                    "type": "object",
                    "required": ["file"],
                    "properties": {"file": {"type": "string", "format": "binary"}},
                },
                "encoding": {"file": {"contentType": "image/*"}},
            }
        },
    }
}


@dataclass(frozen=True)
class Health:
    status: str
    classes: int
    max_upload_bytes: int
    max_pixels: int


@dataclass(frozen=True)
class SignClass:
    class_id: int
    code: str | None
    name: str
    name_de: str | None


def routes(recognizer: Recognizer, workers: Workers, limits: Limits) -> APIRouter:
    router = APIRouter(generate_unique_id_function=lambda route: route.name)

    @router.post("/predict", response_model=Prediction, responses=_REFUSALS, openapi_extra=_BODY)
    async def predict(request: Request, top_k: TopK = 5) -> Response:
        """Name the main sign of a picture. For "unknown", class_id, code and name are null."""

        def work(upload: Upload) -> Prediction:
            return replace(recognizer.predict(upload.content, top_k), source=upload.name)

        return await workers.respond(request, work)

    @router.post("/detect", response_model=Scene, responses=_REFUSALS, openapi_extra=_BODY)
    async def detect(
        request: Request, min_confidence: MinConfidence = MIN_CONFIDENCE, top_k: TopK = 5
    ) -> Response:
        """Find every sign of a picture. Boxes are pixels of the upright picture."""

        def work(upload: Upload) -> Scene:
            scene = recognizer.scene(upload.content, min_confidence, top_k)
            return replace(scene, source=upload.name)

        return await workers.respond(request, work)

    @router.get("/classes", responses=_FOREIGN)
    async def classes() -> list[SignClass]:
        """The classes of the model, by id."""
        return [SignClass(i, x.code, x.name, x.name_de) for i, x in enumerate(recognizer.labels)]

    @router.get("/health", responses=_FOREIGN)
    async def health() -> Health:
        """Answers while the server runs, however busy it is."""
        return Health("ok", len(recognizer.labels), limits.upload_bytes, limits.pixels)

    return router
