"""The classic networks and their ablations: python -m benchmarks.classic DATA --out DIR

Finished runs in DIR are kept and stopped ones resumed, so this can be interrupted.
"""

import argparse
from pathlib import Path
from statistics import mean, stdev

import signsight
from benchmarks.photos import best_guess_share

# Each row's recipe, overrides and number of seeds.
ROWS = {
    "lenet": ("lenet", {}, 1),
    "lenet-dropout": ("lenet-dropout", {}, 3),
    "lenet-multiscale": ("lenet-multiscale", {}, 1),
    "lenet-multiscale-by-frame": ("lenet-multiscale", {"data.split_by": "frame"}, 1),
    "alexnet": ("alexnet", {}, 1),
    # All 35 epochs take two hours on two cores without bfloat16.
    "googlenet": ("googlenet", {"schedule.epochs": 21}, 1),
    "no-dropout": ("lenet-dropout", {"network.dropout": 0}, 3),
    "batch-256": ("lenet-dropout", {"schedule.batch_size": 256}, 3),
    "rate-0.01": ("lenet-dropout", {"optimiser.rate": 0.01}, 3),
}


def spread(shares: list[float]) -> str:
    return f"{100 * mean(shares):.1f}" + (
        f" ± {100 * stdev(shares):.1f}" if len(shares) > 1 else ""
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--photos", type=Path, help="a folder as benchmarks.photos takes")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    print("| Row | Train | Validation | Test | Web photos | Time |\n" + "| --- " * 6 + "|")
    for name in options.rows:
        recipe, settings, seeds = ROWS[name]
        folders = [options.out / f"{name}-{seed}" for seed in range(seeds)]
        runs = [
            signsight.train(
                options.data, recipe, out=out, seed=seed, settings=settings, resume=True
            )
            for seed, out in enumerate(folders)
        ]
        cells = [
            spread([signsight.evaluate(options.data, run, split=split).accuracy for run in runs])
            for split in ("train", "validation", "test")
        ]
        shares = [best_guess_share(options.photos, run.folder) for run in runs if options.photos]
        photos = spread(shares) if shares else "-"
        seconds = mean(run.seconds for run in runs)
        print(f"| {name} | {' | '.join(cells)} | {photos} | {seconds:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
