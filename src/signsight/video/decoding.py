"""Decode a video file or a camera's stream, and notice damage."""

from collections.abc import Generator, Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image

from signsight.errors import SignsightError
from signsight.images import MAX_PIXELS, fitted_size
from signsight.video.frames import Frame

# Naming the formats keeps out playlists and the like, which make FFmpeg open other files or URLs.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,h264,hevc,m4v,ivf,yuv4mpegpipe,gif,dv,mxf"
)
_STATE_THEIR_LENGTH = {"mov", "matroska", "avi"}
_TURNS = {
    90: Image.Transpose.ROTATE_90,
    180: Image.Transpose.ROTATE_180,
    270: Image.Transpose.ROTATE_270,
}


def open_file(name: str) -> InputContainer:
    path = Path(name)
    if not path.is_file():
        raise SignsightError("no such file; give a video file, a folder or a camera's number")
    if not path.stat().st_size:
        raise SignsightError("the file is empty")
    try:
        container = av.open(
            f"file:{path.absolute()}",  # Without the prefix, FFmpeg takes "a:b.mp4" for a URL.
            "r",
            container_options={"format_whitelist": _FORMATS, "protocol_whitelist": "file"},
        )
    except PermissionError as error:
        raise SignsightError(error.strerror) from None
    except av.FFmpegError:
        raise SignsightError(
            "not a video in a format that signsight reads, or cut off before its index"
        ) from None
    if not container.streams.video or container.streams.video[0].codec_context is None:
        container.close()
        raise SignsightError("the file holds no video that signsight can decode")
    return container


def seconds(container: InputContainer) -> float | None:
    """The length that the file claims."""
    stream = container.streams.video[0]
    if container.format.name == "avi" and stream.time_base:
        # FFmpeg shortens a cut-off AVI's duration to fit, but not its count of frames.
        return float(stream.frames * stream.time_base) or None
    return container.duration / av.time_base if container.duration else None


def frames(container: InputContainer, max_side: int) -> Generator[Frame, None, None]:
    """Closes the container. Damage is skipped where that is possible, and raised at the end."""
    with container:
        stream = container.streams.video[0]
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        step = 1 / float(stream.guessed_rate or 25)
        stretch = float(stream.sample_aspect_ratio or 1)
        reformatter, number, time, origin, damaged_at = VideoReformatter(), 0, -step, None, None
        for decoded in _decoded(container, step):
            if damaged_at is None and (decoded is None or decoded.is_corrupt):
                damaged_at = max(time, 0)
            if decoded is None:
                continue
            if decoded.time is None:
                time += step
            else:
                # The clock starts again where recordings were joined.
                if origin is None or decoded.time - origin < time - 1:
                    origin = decoded.time - (time + step)
                time = max(decoded.time - origin, time + 1e-4, 0) if number else 0.0
            width = decoded.width * stretch
            size = fitted_size((width, decoded.height), max_side)
            yield Frame(number, time, _upright(decoded, size, reformatter), width / size[0])
            number += 1
    if not number:
        raise SignsightError("no frame of the video can be decoded")
    if damaged_at is not None:
        raise SignsightError(f"the video is damaged or cut off at {damaged_at:.1f} s")


def _decoded(container: InputContainer, step: float) -> Iterator[av.VideoFrame | None]:
    """The frames, and None wherever something is missing."""
    stream, reached = container.streams.video[0], 0.0
    try:
        for packet in container.demux():
            # The sound counts too, as the file's length is that of its longest stream.
            if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                reached = max(reached, float((stamp + (packet.duration or 0)) * packet.time_base))
            # An empty packet ends the decoding, which only the last, unstamped one may do.
            if packet.stream is stream and (packet.size or stamp is None):
                try:
                    yield from stream.decode(packet)
                except av.FFmpegError:
                    yield None
                if packet.is_corrupt:
                    yield None
    except av.FFmpegError:
        yield None
    is_stated = container.format.name.split(",")[0] in _STATE_THEIR_LENGTH
    if is_stated and reached < (seconds(container) or 0) - max(0.2, 2 * step):
        yield None


def _upright(
    decoded: av.VideoFrame, size: tuple[int, int], reformatter: VideoReformatter
) -> Image.Image:
    try:
        plane = reformatter.reformat(decoded, *size, "rgb24").planes[0]
    except av.FFmpegError as error:
        raise SignsightError(f"a frame cannot be turned into RGB: {error.strerror}") from None
    # VideoFrame.to_image takes 5 ms at 720p, and this 0.4.
    picture = Image.frombytes("RGB", size, memoryview(plane), "raw", "RGB", plane.line_size)
    turn = _TURNS.get(round(decoded.rotation / 90) % 4 * 90)
    return picture if turn is None else picture.transpose(turn)
