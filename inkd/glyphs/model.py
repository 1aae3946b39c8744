"""Running a trained model. This is the one module that imports onnxruntime."""

import functools
import hashlib
import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from inkd_protocols.errors import InkError

WEIGHTS = Path(__file__).with_name("weights")


class Model:
    def __init__(self, path: Path) -> None:
        # It reports usage to its makers otherwise, and reads this only as it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the other cores are the pen's
        options.log_severity_level = 4
        options.enable_cpu_mem_arena = False  # which would keep the largest run's memory
        try:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256")
            # By name, since it would keep bytes for good.
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise InkError(f"{path} cannot be read as a model: {error}") from None
        # What is stored from a model's output holds only for that model.
        self.fingerprint = digest.hexdigest()[:16]
        self.facts: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        return outputs


@functools.cache
def shipped(name: str) -> Model:
    return Model(WEIGHTS / f"{name}.onnx")
