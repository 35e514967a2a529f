from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import signsight
from signsight.cli import options, output


@output.in_bursts()
def predict(
    paths: options.Pictures,
    model: options.Model = "shipped",
    detector: options.Detector = "shipped",
    top_k: Annotated[int, Option(min=1, metavar="N", help="How many guesses to list.")] = 5,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Save each picture beside its probability bars.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Name the main sign in each picture."""
    if plot:
        from signsight.drawing import check_picture_name
        from signsight.images import find_pictures
        from signsight.recognition.plot import MOST_PICTURES, save_predictions

        check_picture_name(plot)
        if plot.exists() and plot.resolve() in (Path(p).resolve() for p in find_pictures(paths)):
            raise signsight.UsageError(
                f"--plot would overwrite {plot}, one of the pictures to read"
            )

    plotted: list[tuple[str, signsight.Prediction]] = []
    answered = failed = 0
    for result in signsight.Recognizer(model, detector, fork=True).predict_many(paths, top_k):
        if as_json:
            output.print_json(result)
        if isinstance(result, signsight.Failure):
            failed += 1
            output.print_error(f"{result.source}: {result.error}")
            continue
        answered += 1
        if not as_json:
            output.print_prediction(result, guesses=top_k > 1)
        if plot and answered <= MOST_PICTURES:
            plotted.append((str(result.source), result))

    if plot and plotted:
        save_predictions(plotted, plot)
        part = f" with the first {len(plotted)} of {answered:,}" if answered > len(plotted) else ""
        output.print_status(f"Saved {plot}{part}")
    raise Exit(1 if failed else 0)
