"""Work on uploads off the event loop, and turn away what would have to wait long."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from starlette.requests import Request
from starlette.responses import Response

from signsight.errors import SignsightError
from signsight.images import stored_size
from signsight.web.answers import answer, busy, failure
from signsight.web.limits import Limits
from signsight.web.uploads import Upload, receive

Work = Callable[[Upload], object]


class _FullError(Exception):
    pass


class Workers:
    """Only the event loop touches the counts, so they need no lock."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1), "signsight")
        self._large_pool = ThreadPoolExecutor(1, "signsight-large")
        self._pictures = self._large_pictures = self._bytes = 0

    async def respond(self, request: Request, work: Work) -> Response:
        """The result of `work` on the request's picture, or the reason why there is none."""
        if self._pictures >= self._limits.pictures:
            return busy()
        held = 0

        def hold(size: int) -> None:
            nonlocal held
            if self._bytes + size > self._limits.held_bytes:
                raise _FullError
            held, self._bytes = held + size, self._bytes + size

        try:
            # An upload takes its place only once it is here, so slow senders keep no one out.
            return await self._in_turn(await receive(request, self._limits, hold), work)
        except _FullError:
            return busy()
        finally:
            self._bytes -= held

    async def _in_turn(self, upload: Upload, work: Work) -> Response:
        if self._pictures >= self._limits.pictures:
            return busy(upload.name)
        self._pictures += 1
        try:
            loop = asyncio.get_running_loop()
            response = await loop.run_in_executor(self._pool, self._unless_large, upload, work)
            return response or await self._alone(upload, work)
        finally:
            self._pictures -= 1

    def _unless_large(self, upload: Upload, work: Work) -> Response | None:
        limits, (width, height) = self._limits, stored_size(upload.content)
        if width * height > limits.pixels or max(width, height) > limits.side:
            limit = f"{limits.pixels / 1e6:g} megapixels and {limits.side:,} pixels a side"
            return failure(413, f"the picture is larger than the limit of {limit}", upload.name)
        return None if width * height > limits.large_pixels else _attempt(upload, work)

    async def _alone(self, upload: Upload, work: Work) -> Response:
        if self._large_pictures >= self._limits.large_pictures:
            return busy(upload.name)
        self._large_pictures += 1
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._large_pool, _attempt, upload, work)
        finally:
            self._large_pictures -= 1


def _attempt(upload: Upload, work: Work) -> Response:
    # An error that crossed to the event loop would keep the picture alive in its traceback.
    try:
        return answer(work(upload))
    except SignsightError as error:
        return failure(422, str(error), upload.name)
    except MemoryError:
        return busy(upload.name)
