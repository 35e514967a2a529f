"""Open a camera by its number."""

import sys

import av
from av.container import InputContainer

from signsight.errors import SignsightError


def open_camera(number: int) -> InputContainer:
    try:
        if sys.platform == "darwin":
            return av.open(f"{number}:none", "r", "avfoundation", {"framerate": "30"})
        if sys.platform == "win32":
            devices = [d for d in av.enumerate_input_devices("dshow") if "video" in d.media_types]
            return av.open(f"video={devices[number].name}", "r", "dshow")
        # The driver answers with the nearest size that it has.
        return av.open(f"/dev/video{number}", "r", "v4l2", {"video_size": "1280x720"})
    except (av.FFmpegError, IndexError) as error:
        reason = getattr(error, "strerror", "there is none")
        raise SignsightError(f"camera {number} cannot be opened: {reason}") from None
