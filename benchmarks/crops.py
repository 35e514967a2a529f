"""Default `predict`, over all classes, on GTSRB's files: python -m benchmarks.crops DATA [SPLIT]"""

import sys

import numpy as np

import signsight
from signsight.datasets.loading import load_dataset, open_data
from signsight.evaluation.calibration import calibration_error, reliability

if __name__ == "__main__":
    recognizer = signsight.Recognizer()
    dataset = load_dataset(sys.argv[1], recognizer.classifier.info.size)
    split = dataset.split([*sys.argv, "test"][2])
    with open_data(sys.argv[1]) as tree:
        signs = list(recognizer.predict_many(tree.files[name]() for name in split.names.tolist()))
    named = np.array([sign.class_id is not None for sign in signs])
    best_is_right = np.array([sign.top[0].class_id for sign in signs]) == split.class_ids
    bins = reliability(np.array([sign.confidence for sign in signs]), best_is_right)
    print(
        f"{np.mean(named & best_is_right):.2%} right, {np.sum(named & ~best_is_right)} misnamed, "
        f"{np.sum(~named)} unknown; calibration error {calibration_error(bins):.2%}"
    )
