"""Run a model file on pictures that already have its size."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from signsight.errors import SignsightError
from signsight.files import PathLike
from signsight.images import Pixels
from signsight.recognition.model_file import INPUT_NAME, ModelInfo, find_model

BATCH_SIZE = 64


class Classifier:
    def __init__(self, model: PathLike = "shipped") -> None:
        path = find_model(model)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Threads that spin between batches take the cores that decode the next pictures.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(
                path.read_bytes(), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            raise SignsightError(f"{path} cannot be read as an ONNX model") from error
        metadata = self._session.get_modelmeta().custom_metadata_map
        self.info = ModelInfo.from_metadata(metadata, path)

    def probabilities(self, pictures: Pixels) -> NDArray[np.float32]:
        """(n, size, size, 3) RGB in, (n, classes) out."""
        result = np.empty((len(pictures), len(self.info.labels)), np.float32)
        for start in range(0, len(pictures), BATCH_SIZE):
            batch = slice(start, start + BATCH_SIZE)
            result[batch] = self._session.run(None, {INPUT_NAME: pictures[batch]})[0]
        return result
