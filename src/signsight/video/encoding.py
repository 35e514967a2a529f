"""Write video that browsers play: H.264 in MP4, 4:2:0, with the index first."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from signsight.errors import SignsightError, UsageError
from signsight.files import replacing
from signsight.video.decoding import open_file

_MARK = "Annotated by signsight"
_TICK = Fraction(1, 90_000)
_BT601, _LIMITED_RANGE = 6, 1


def check_video_name(path: Path, source: str | None) -> None:
    if path.suffix.lower() != ".mp4":
        raise UsageError(f"{path} must end in .mp4")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    if source and Path(source).exists() and path.samefile(source):
        raise UsageError(f"saving would overwrite {path}, the video to read")
    with suppress(SignsightError), open_file(str(path)) as container:
        if container.metadata.get("comment") == _MARK:
            return
    raise UsageError(f"{path} exists and is not signsight's; choose another name")


@contextmanager
def recording(path: Path) -> Iterator[Callable[[Image.Image, float], None]]:
    """Yield a function of a picture and its time. The first picture sets the size."""
    with ExitStack() as stack:
        encoder: _Encoder | None = None

        def write(picture: Image.Image, time: float) -> None:
            nonlocal encoder
            if encoder is None:
                encoder = _Encoder(stack.enter_context(replacing(path)), picture.size)
                stack.callback(encoder.close)
            encoder.write(picture, time)

        try:
            yield write
            stack.close()
        except av.FFmpegError as error:
            raise SignsightError(f"{path} cannot be written: {error.strerror}") from None


class _Encoder:
    def __init__(self, path: Path, size: tuple[int, int]) -> None:
        self._container = av.open(
            f"file:{path.absolute()}", "w", "mp4", container_options={"movflags": "+faststart"}
        )
        self._container.metadata["comment"] = _MARK
        # Without B-frames, uneven frame times come through exactly.
        options = {"preset": "superfast", "crf": "23", "bf": "0"}
        self._stream = stream = self._container.add_stream("h264", 30, options)
        stream.codec_context.width, stream.codec_context.height = (
            length + length % 2 for length in size
        )
        stream.codec_context.pix_fmt = "yuv420p"
        stream.time_base = stream.codec_context.time_base = _TICK
        stream.codec_context.colorspace = _BT601
        stream.codec_context.color_range = _LIMITED_RANGE
        self._reformatter, self._tick, self._step = VideoReformatter(), -1, 3000

    def write(self, picture: Image.Image, time: float) -> None:
        frame = av.VideoFrame.from_numpy_buffer(np.asarray(picture), "rgb24")
        frame = self._reformatter.reformat(
            frame, self._stream.codec_context.width, self._stream.codec_context.height, "yuv420p"
        )
        tick = max(self._tick + 1, round(time / _TICK))
        self._step = tick - self._tick if self._tick >= 0 else self._step
        frame.pts = self._tick = tick
        frame.time_base = _TICK
        self._encode(frame)

    def close(self) -> None:
        with self._container:
            self._encode(None)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._step  # It counts only for the last frame.
            self._container.mux(packet)
