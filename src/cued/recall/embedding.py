"""From a text to its vector."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from cued.recall.arithmetic import Vector, packed, unit
from cued.recall.model_files import PREPARED, ModelFiles, runtime_folder
from cued.recall.model_library import LibraryNetwork
from cued.workspace.errors import CuedError
from cued.workspace.lean import sqlite3
from cued.workspace.lean.typing import Protocol

# Both are read as the libraries load. onnxruntime otherwise keeps a device id and sends telemetry, which a hook may
# not; and numpy's BLAS starts threads that spin for longer than all our arithmetic takes.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_MAX_CHARACTERS = 4096  # spares the tokenizer what would be cut anyway
_LAST_LATIN = "\u024f"
_MULTILINGUAL_VOCABULARY = 100_000  # English ones have 30,000 to 50,000 entries


class Network(Protocol):
    inputs: list[str]

    def run(self, inputs: Mapping[str, Sequence[int]]) -> tuple[Sequence[float], int]: ...


class Model:
    """A sentence encoder exported to ONNX, whose token vectors are averaged."""

    def __init__(self, files: ModelFiles, save_prepared_in: str = "") -> None:
        self.key = files.key
        self.embed = lru_cache(maxsize=8)(self._embed)  # a prompt is compared with conclusions, and then with notes
        try:
            self._network = _open_network(files.network, save_prepared_in)
            from cued.recall.tokenizing import open_tokenizer  # only now, as `load_ahead` imports it meanwhile

            self._tokenizer = open_tokenizer(files.tokenizer)
        except (OSError, ValueError, sqlite3.DatabaseError) as error:
            cause = " ".join(str(error).split())[:200]
            raise CuedError(f"the model cannot be loaded ({cause}); `cued init` sets it up again") from None
        if not {"input_ids"} <= set(self._network.inputs) <= {"input_ids", "attention_mask", "token_type_ids"}:
            raise CuedError(f"{files.network} is not a sentence encoder; change the `model` setting")

    def can_read(self, text: str) -> bool:
        """An English model spells other scripts out letter by letter, so any two texts in one of them look alike."""
        letters = [character for character in text[:_MAX_CHARACTERS] if character.isalpha()]
        is_latin = sum(letter > _LAST_LATIN for letter in letters) < len(letters) / 4
        return is_latin or self._tokenizer.size > _MULTILINGUAL_VOCABULARY

    def packed(self, text: str) -> bytes:
        return packed(self.embed(text))

    def _embed(self, text: str) -> Vector:
        """A vector of length 1. There are no batches: an int8 network scales one as a whole, which mixes its texts."""
        ids = self._tokenizer.ids(text[:_MAX_CHARACTERS].encode("utf-8", "replace").decode())
        offered = {"input_ids": ids, "attention_mask": [1] * len(ids), "token_type_ids": [0] * len(ids)}
        tokens, size = self._network.run({name: offered[name] for name in self._network.inputs})
        return unit([sum(tokens[dimension::size]) for dimension in range(size)])


def _open_network(path: str, save_prepared_in: str) -> Network:
    if os.path.basename(path) == PREPARED:
        with suppress(OSError):  # the package may manage, as in a build that comes without the library
            return LibraryNetwork(runtime_folder(), path)
    from cued.recall.model_package import PackageNetwork

    return PackageNetwork(path, save_prepared_in)
