"""The routes for the page. They change with it, so OpenAPI leaves them out."""

from functools import partial
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response

from signsight.recognition.recognizer import Recognizer
from signsight.web import samples, views
from signsight.web.workers import Workers

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
# Read once, so that nothing a client sends is ever looked up on the disk.
_FILES = {
    path.name: (path.read_bytes(), _TYPES[path.suffix])
    for path in (Path(__file__).parent / "page").iterdir()
    if path.suffix in _TYPES
}


def routes(recognizer: Recognizer, workers: Workers) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def index() -> Response:
        return await asset("index.html")

    @router.get("/page/{name}")
    async def asset(name: str) -> Response:
        if name not in _FILES:
            raise HTTPException(404)
        content, media_type = _FILES[name]
        return Response(content, media_type=media_type)

    @router.get("/page/samples/{name}.jpg")
    def sample(name: str) -> Response:
        if name not in samples.NAMES:
            raise HTTPException(404)
        return Response(samples.jpeg(name), media_type="image/jpeg")

    @router.post("/page/api/view")
    async def view(request: Request) -> Response:
        return await workers.respond(request, partial(views.view, recognizer))

    @router.post("/page/api/heat")
    async def heat(request: Request) -> Response:
        return await workers.respond(request, partial(views.heat, recognizer))

    return router
