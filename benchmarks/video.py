"""Speed and memory of `track`: python -m benchmarks.video [CLIP] [--seconds N] [--minutes N]

The videos are H.264 at 30 frames/s: a drawn drive, or the start of CLIP, scaled and repeated.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from benchmarks.process import python, row, signsight

if TYPE_CHECKING:
    from av import VideoFrame

FPS, LOOP = 30, 90
SIZES = {"720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}

# In a process of its own, because this one must stay small.
_WRITE = "import sys; from benchmarks.video import write; write(*sys.argv[1:])"
_TRACK = """
import sys, time, signsight
recognizer = signsight.Recognizer()
started = time.perf_counter()
list(recognizer.track(sys.argv[1], save=sys.argv[2] or None))
print(time.perf_counter() - started)
"""


def drive(width: int, height: int) -> Iterator["VideoFrame"]:
    """Two signs on a post come nearer, while a third never leaves the view."""
    import av
    import numpy as np
    from PIL import Image

    from signsight.datasets.artwork import sign_face

    random = np.random.default_rng(0)
    scenery = Image.fromarray(random.integers(70, 170, (90, 200, 3), np.uint8))
    for frame in range(LOOP):
        view = frame * 40 / LOOP, 0, 160 + frame * 40 / LOOP, 90
        picture = scenery.resize((width, height), Image.Resampling.BILINEAR, view)
        size = round(width / (80 - 70 * frame / LOOP))
        for code, side, x, y in [
            ("274-70", size, width // 2 + 4 * size, height // 2 - 2 * size),
            ("101", size, width // 2 + 4 * size, height // 2 - size),
            ("206", width // 30, width // 8, height // 3),
        ]:
            face = sign_face(code).resize((side, side))
            picture.paste(face, (x, y), face)
        yield av.VideoFrame.from_image(picture)


def write(path: str, size: str, frames: str, clip: str) -> None:
    """Encode a few seconds once, and repeat their packets."""
    import av

    with av.open(path, "w") as container:
        stream = container.add_stream("h264", FPS, {"preset": "veryfast", "bf": "0"})
        stream.codec_context.width, stream.codec_context.height = SIZES[size]
        source = av.open(clip).decode(video=0) if clip else drive(*SIZES[size])
        packets = []
        for number, frame in enumerate(islice(source, min(LOOP, int(frames)))):
            frame.pts, frame.time_base = number, 1 / stream.codec_context.framerate
            packets += stream.encode(frame)
        packets += stream.encode()
        for number in range(int(frames)):
            original = packets[number % len(packets)]
            packet = av.Packet(bytes(original))
            packet.stream, packet.is_keyframe = stream, original.is_keyframe
            packet.time_base = 1 / stream.codec_context.framerate
            packet.pts = packet.dts = number
            packet.duration = 1
            container.mux(packet)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", nargs="?", default="")
    parser.add_argument("--seconds", type=float, default=20, help="of each timed video")
    parser.add_argument("--minutes", type=float, default=10, help="of the long video; 0 skips it")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        video, frames = Path(folder, "video.mp4"), round(options.seconds * FPS)
        for size in SIZES:
            python("-c", _WRITE, video, size, frames, options.clip)
            for option, save in [("", ""), (" --save", Path(folder, "saved.mp4"))]:
                run = python("-c", _TRACK, video, save)
                rate = frames / float(run.output)
                row(f"`track{option}`, {size}", f"{rate:.0f} frames/s, {run.megabytes:.0f} MB")
        for minutes in (options.minutes / 10, options.minutes) if options.minutes else ():
            python("-c", _WRITE, video, "720p", round(minutes * 60 * FPS), options.clip)
            run = signsight("track", video, "--json")
            row(f"`track`, {minutes:g} min of 720p", f"{run.seconds:.0f} s, {run.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
