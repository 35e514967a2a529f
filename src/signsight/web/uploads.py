"""Take one file out of a multipart request, in memory and within the limits."""

import asyncio
import sys
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from signsight.web.limits import Limits

_HOW = "send the picture as the multipart field 'file', as in: curl -F file=@sign.jpg"


@dataclass(frozen=True)
class Upload:
    name: str | None
    """The client's word. It goes back as `source`, and is never used as a path."""
    content: bytes


class _InMemory(MultiPartParser):
    spool_max_size = sys.maxsize  # Past this, Starlette moves an upload to a temporary file.


async def receive(request: Request, limits: Limits, hold: Callable[[int], None]) -> Upload:
    """`hold` is told the size of each piece as it arrives, and may raise to refuse it."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, _HOW)
    _check_size(int(request.headers.get("content-length", 0)), limits)

    async def pieces() -> AsyncGenerator[bytes, None]:
        size = 0
        async for piece in request.stream():
            _check_size(size := size + len(piece), limits)
            hold(len(piece))
            yield piece

    try:
        async with asyncio.timeout(limits.upload_seconds):
            form = await _InMemory(request.headers, pieces(), max_files=1, max_fields=16).parse()
    except TimeoutError:
        raise HTTPException(408, f"the upload took over {limits.upload_seconds:g} s") from None
    except ClientDisconnect:
        raise HTTPException(400, "the upload broke off") from None
    except (MultiPartException, ValueError) as error:
        raise HTTPException(400, f"the multipart body cannot be read: {error}") from None
    try:
        if not isinstance(file := form.get("file"), UploadFile):
            raise HTTPException(422, f"no file came; {_HOW}")
        return Upload(file.filename or None, await file.read())
    finally:
        await form.close()


def _check_size(size: int, limits: Limits) -> None:
    if size > limits.upload_bytes:
        limit = limits.upload_bytes / 1e6
        raise HTTPException(413, f"the upload is larger than the limit of {limit:g} MB")
