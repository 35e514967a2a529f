from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import signsight
from signsight.cli import options, output


def detect(
    paths: options.Pictures,
    model: options.Model = "shipped",
    detector: options.Detector = "shipped",
    min_confidence: options.MinConfidence = 0.5,
    save: Annotated[
        Path | None, Option(metavar="DIR", help="Save each picture with its boxes drawn.")
    ] = None,
    geojson: Annotated[
        Path | None,
        Option(metavar="FILE", help="Save a point a sign, at its photo's GPS position."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Find every sign in each picture."""
    results = signsight.Recognizer(model, detector, fork=True).detect_many(paths, min_confidence)
    if save:
        from signsight.recognition.annotation import save_scenes

        results = save_scenes(results, save, paths)
    counts = Counter[type]()

    def printed() -> Iterator[signsight.Scene | signsight.Failure]:
        for result in results:
            counts[type(result)] += 1
            if as_json:
                output.print_json(result)
            if isinstance(result, signsight.Failure):
                output.print_error(f"{result.source}: {result.error}")
            elif not as_json:
                output.print_scene(result)
            yield result

    if geojson:
        mapped = signsight.write_geojson(printed(), geojson)
        if counts[signsight.Scene]:
            output.print_mapped(mapped, geojson, "in photos with no GPS position")
    else:
        deque(printed(), maxlen=0)
    if save and counts[signsight.Scene]:
        output.print_status(f"Saved {output.counted(counts[signsight.Scene], 'picture')} in {save}")
    raise Exit(1 if counts[signsight.Failure] else 0)
