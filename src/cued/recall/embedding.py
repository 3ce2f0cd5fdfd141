"""Running the model. Importing this module is most of what a prompt hook costs."""

import os
import sqlite3
from typing import TYPE_CHECKING

# Both are read as the libraries load. onnxruntime otherwise keeps a device id and sends telemetry, which a hook may
# not; and numpy's BLAS starts threads that spin for longer than all our arithmetic takes.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as runtime

from cued.recall.model_files import PREPARED, ModelFiles
from cued.recall.tokenizing import open_tokenizer
from cued.workspace.errors import CuedError

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["Model", "np"]  # numpy is taken from here, so that it loads after the settings above

_MAX_CHARACTERS = 4096  # spares the tokenizer what would be cut anyway
_LAST_LATIN = "\u024f"
_MULTILINGUAL_VOCABULARY = 100_000  # English ones have 30,000 to 50,000 entries
_FATAL_ONLY = 4
_UNUSABLE = (
    OSError,
    ValueError,
    sqlite3.DatabaseError,
    runtime.Fail,
    runtime.InvalidArgument,
    runtime.InvalidGraph,
    runtime.InvalidProtobuf,
    runtime.NoSuchFile,
    runtime.NotImplemented,
    runtime.RuntimeException,
)


class Model:
    """A sentence encoder exported to ONNX, whose token vectors are averaged."""

    def __init__(self, files: ModelFiles, save_prepared_in: str = "") -> None:
        self.key = files.key
        options = _options(os.path.basename(files.network) == PREPARED, save_prepared_in)
        try:
            self._tokenizer = open_tokenizer(files.tokenizer)
            self._session = onnxruntime.InferenceSession(
                files.network, options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
        except _UNUSABLE as error:
            cause = " ".join(str(error).split())[:200]
            raise CuedError(f"the model cannot be loaded ({cause}); `cued init` sets it up again") from None
        self._inputs = [each.name for each in self._session.get_inputs()]
        if not {"input_ids"} <= set(self._inputs) <= {"input_ids", "attention_mask", "token_type_ids"}:
            raise CuedError(f"{files.network} is not a sentence encoder; change the `model` setting")

    def can_read(self, text: str) -> bool:
        """An English model spells other scripts out letter by letter, so any two texts in one of them look alike."""
        letters = [character for character in text[:_MAX_CHARACTERS] if character.isalpha()]
        is_latin = sum(letter > _LAST_LATIN for letter in letters) < len(letters) / 4
        return is_latin or self._tokenizer.size > _MULTILINGUAL_VOCABULARY

    def packed(self, text: str) -> bytes:
        """The text's direction, at a byte a dimension."""
        vector = self.embed(text)
        return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8))

    def embed(self, text: str) -> "NDArray[np.float32]":
        """A vector of length 1. There are no batches: an int8 network scales one as a whole, which mixes its texts."""
        encodable = text[:_MAX_CHARACTERS].encode("utf-8", "replace").decode()
        ids = np.array([self._tokenizer.ids(encodable)], np.int64)
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: offered[name] for name in self._inputs})[0]
        vector: NDArray[np.float32] = tokens.reshape(-1, tokens.shape[-1]).mean(axis=0)
        return vector / np.linalg.norm(vector)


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
