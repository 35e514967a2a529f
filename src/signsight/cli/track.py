from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import signsight
from signsight.cli import options, output


def track(
    video: Annotated[
        str,
        Argument(metavar="VIDEO", help="A video file, a folder of frames or a camera's number."),
    ],
    model: options.Model = "shipped",
    detector: options.Detector = "shipped",
    min_confidence: options.MinConfidence = 0.5,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Save the video with its signs marked, as .mp4.")
    ] = None,
    crops: Annotated[
        Path | None, Option(metavar="DIR", help="Save each sign's best picture.")
    ] = None,
    geojson: Annotated[
        Path | None, Option(metavar="FILE", help="Save a point a sign, at the camera's position.")
    ] = None,
    gpx: Annotated[
        Path | None,
        Option(metavar="FILE", help="The drive's GPS trace. Needs --start or --offset."),
    ] = None,
    start: Annotated[
        str | None,
        Option(metavar="TIME", help="When the video began, such as 2025-06-01T14:30:00+02:00."),
    ] = None,
    offset: Annotated[
        float | None,
        Option(metavar="SECONDS", help="How long after the trace, or --start, the video began."),
    ] = None,
    fps: Annotated[
        float | None, Option(metavar="N", help="The frame rate of a folder of frames (10).")
    ] = None,
    max_side: Annotated[
        int, Option(metavar="PIXELS", help="Reduce larger frames to this longer edge.")
    ] = 1920,
    as_json: options.Json = False,
) -> None:
    """List each physical sign in a video once."""
    if geojson and not gpx and not Path(video).is_dir():
        raise signsight.UsageError("--geojson needs the positions of a GPS trace; give --gpx too")
    recognizer = signsight.Recognizer(model, detector)

    def printed() -> Iterator[signsight.Track]:
        for sign in recognizer.track(
            video, min_confidence, save=save, crops=crops, gpx=gpx, start=start, offset=offset,
            fps=fps, max_side=max_side, progress=True,
        ):  # fmt: skip
            (output.print_json if as_json else output.print_track)(sign)
            yield sign

    try:
        if geojson:
            mapped = signsight.write_geojson(printed(), geojson)
            reason = "at times that the trace does not cover" if gpx else "in frames with no GPS"
            output.print_mapped(mapped, geojson, reason)
            count = mapped.points + mapped.unplaced
        else:
            count = sum(1 for _ in printed())
    except signsight.UsageError:
        raise
    except signsight.SignsightError as error:
        if as_json:
            output.print_json(signsight.Failure(video, str(error)))
        output.print_error(f"{video}: {error}")
        raise Exit(1) from None
    saved = " and ".join(str(path) for path in (save, crops if count else None) if path)
    output.print_status(f"Found {output.counted(count, 'sign')}" + (saved and f"; saved {saved}"))
