"""Run a video through detector, classifier and tracker, and save what was asked for."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from PIL import Image

from signsight.errors import SignsightError, UsageError
from signsight.files import PathLike
from signsight.progress import progress_bar
from signsight.recognition.annotation import annotate
from signsight.recognition.gallery import Gallery
from signsight.recognition.locating import Locate
from signsight.recognition.pool import in_order
from signsight.recognition.results import Track
from signsight.recognition.sightings import Sightings
from signsight.recognition.tracker import Tracker
from signsight.video.encoding import check_video_name, recording
from signsight.video.footage import Footage
from signsight.video.frames import Frame

Sight = Callable[[Image.Image], Sightings]


@dataclass(frozen=True)
class Outputs:
    video: Path | None
    crops: Gallery | None

    @classmethod
    def checked(cls, footage: Footage, save: PathLike | None, crops: PathLike | None) -> Self:
        if save is not None:
            check_video_name(Path(save), footage.name)
        if crops and footage.paths and Path(crops).resolve() == Path(str(footage.name)).resolve():
            raise UsageError(f"the crops would be mixed with the frames in {crops}")
        return cls(None if save is None else Path(save), None if crops is None else Gallery(crops))


def follow(
    footage: Footage,
    sight: Sight,
    tracker: Tracker,
    locate: Locate,
    outputs: Outputs,
    workers: int | None,
    progress: bool,
) -> Iterator[Track]:
    def searched(frame: Frame) -> tuple[Frame, Sightings]:
        return frame, sight(frame.picture)

    def completed(track: Track, crop: Image.Image) -> Track:
        track = replace(track, position=locate(track))
        if outputs.crops is None:
            return track
        origin = None if footage.live else footage.name
        video = Path(origin).resolve().stem[:40] if origin else "camera"
        name = f"{video}-{track.track_id:04}-{track.code or track.name}.jpg"
        return replace(track, crop=str(outputs.crops.save(crop, name, origin)))

    damage: list[SignsightError] = []
    bar = progress_bar()
    shown = progress and not bar.disable
    task = bar.add_task("Tracking", total=footage.seconds)
    with ExitStack() as stack:
        write = stack.enter_context(recording(outputs.video)) if outputs.video else None
        frames = _until_damage(stack.enter_context(closing(footage.frames)), damage)
        # Frames that wait for a worker would be a camera's lag.
        sighted = (
            map(searched, frames)
            if footage.live
            else stack.enter_context(closing(in_order(searched, frames, workers)))
        )
        if shown:
            stack.enter_context(bar)
        try:
            for frame, found in sighted:
                if left := tracker.update(frame, found):
                    if shown:
                        bar.stop()  # The caller may print.
                    yield from (completed(*sign) for sign in left)
                    if shown:
                        bar.start()
                if write:
                    labels = {n: (box, f"#{n} {best.name}") for box, n, best in tracker.in_view}
                    write(annotate(frame.picture, labels), frame.time)
                if shown:
                    bar.update(task, completed=frame.time, description=f"Frame {frame.number:,}")
        except (KeyboardInterrupt, GeneratorExit) as stop:
            # A camera has no other end, and its video cannot be made again.
            if not footage.live:
                raise
            if isinstance(stop, GeneratorExit):
                return
    yield from (completed(*sign) for sign in tracker.finish())
    if damage:
        raise damage[0]


def _until_damage(frames: Iterator[Frame], damage: list[SignsightError]) -> Iterator[Frame]:
    try:
        yield from frames
    except SignsightError as error:
        damage.append(error)
