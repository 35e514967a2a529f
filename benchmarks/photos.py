"""How `predict` does on labelled web photos: python -m benchmarks.photos FOLDER [MODEL]

FOLDER holds a labels.csv with the columns file, gtsrb_id, stvo and framing.
"""

import csv
import sys
from pathlib import Path

import numpy as np

import signsight
from signsight.catalog import GTSRB


def labelled(folder: Path) -> list[dict[str, str]]:
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def best_guess_share(folder: Path, model: Path) -> float:
    """Of the classifier alone, on the whole of each picture of the 43."""
    recognizer, rows = signsight.Recognizer(model), [r for r in labelled(folder) if r["gtsrb_id"]]
    wholes = np.array([recognizer.prepare(folder / row["file"]) for row in rows])
    guesses = recognizer.classifier.probabilities(wholes).argmax(1)
    return float(np.mean(guesses == [int(row["gtsrb_id"]) for row in rows]))


def outcomes(folder: Path, recognizer: signsight.Recognizer) -> dict[str, dict[str, bool]]:
    """For each question, the answer on each picture that it applies to."""
    rows = [(row, recognizer.predict(folder / row["file"])) for row in labelled(folder)]
    inside = [(row, sign) for row, sign in rows if row["gtsrb_id"]]
    outside = [(row, sign) for row, sign in rows if not row["gtsrb_id"]]
    right = {row["file"]: sign.class_id == int(row["gtsrb_id"]) for row, sign in inside}
    return {
        "of the 43, right": right,
        "  not tightly cropped": {
            row["file"]: right[row["file"]] for row, _ in inside if row["framing"] != "tight"
        },
        "outside the 43, given none of their names": {
            row["file"]: sign.class_id not in range(len(GTSRB)) for row, sign in outside
        },
        "  with a known number, right": {
            row["file"]: sign.code == row["stvo"] for row, sign in outside if row["stvo"]
        },
    }


if __name__ == "__main__":
    for title, hits in outcomes(Path(sys.argv[1]), signsight.Recognizer(*sys.argv[2:])).items():
        count = sum(hits.values())
        print(f"{title}: {count} of {len(hits)} ({count / len(hits):.1%})")
