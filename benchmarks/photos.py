"""Models on pictures from the web: python -m benchmarks.photos FOLDER [MODEL...]

FOLDER holds the pictures and a labels.csv with the columns file, gtsrb_id and framing.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import signsight


def tally(folder: Path, model: str | Path) -> dict[str, list[bool]]:
    recognizer = signsight.Recognizer(model)
    outcomes = defaultdict(list)
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            result = recognizer.predict(folder / row["file"])
            if not row["gtsrb_id"]:
                outcomes["other signs called unknown"].append(result.class_id is None)
                continue
            truth = int(row["gtsrb_id"])
            outcomes["best guess right"].append(result.top[0].class_id == truth)
            for group in ("all", "tight" if row["framing"] == "tight" else "loose"):
                outcomes[f"right, {group}"].append(result.class_id == truth)
    return outcomes


if __name__ == "__main__":
    for name in sys.argv[2:] or ["shipped"]:
        for what, found in sorted(tally(Path(sys.argv[1]), name).items()):
            right, count = sum(found), len(found)
            print(f"| {name} | {what} | {right} of {count} | {right / count:.1%} |")
