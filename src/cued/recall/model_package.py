"""Running a network through onnxruntime's Python package, which takes any export and can prepare it."""

import os
from collections.abc import Mapping, Sequence

import numpy as np
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as runtime

from cued.recall.model_files import PREPARED

_FATAL_ONLY = 4
_UNUSABLE = (
    runtime.Fail,
    runtime.InvalidArgument,
    runtime.InvalidGraph,
    runtime.InvalidProtobuf,
    runtime.NoSuchFile,
    runtime.NotImplemented,
    runtime.RuntimeException,
)


class PackageNetwork:
    """Raises ValueError for a file that it cannot load."""

    def __init__(self, path: str, save_prepared_in: str = "") -> None:
        options = _options(os.path.basename(path) == PREPARED, save_prepared_in)
        try:
            self._session = onnxruntime.InferenceSession(
                path, options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
        except _UNUSABLE as error:
            raise ValueError(str(error)) from None
        self.inputs: list[str] = [each.name for each in self._session.get_inputs()]

    def run(self, inputs: Mapping[str, Sequence[int]]) -> tuple[Sequence[float], int]:
        """The first output as one flat row, and its last dimension."""
        output = self._session.run(None, {name: np.array([row], np.int64) for name, row in inputs.items()})[0]
        return output.ravel().tolist(), output.shape[-1]


def _options(is_prepared: bool, save_prepared_in: str) -> onnxruntime.SessionOptions:
    onnxruntime.disable_telemetry_events()  # for the Windows builds that ignore the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    # Rearranging the weights takes as long as it would save over some twenty texts, and a hook has only a few.
    options.add_session_config_entry("session.disable_prepacking", "1")
    # Higher levels suit only the processor that they ran on, and a home folder may be shared.
    levels = onnxruntime.GraphOptimizationLevel
    options.graph_optimization_level = levels.ORT_DISABLE_ALL if is_prepared else levels.ORT_ENABLE_EXTENDED
    if save_prepared_in:
        options.optimized_model_filepath = os.path.join(save_prepared_in, PREPARED)
        # Weights in a file of their own are mapped, not parsed.
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "weights.bin")
    return options
