"""The files of an embedding model, and where they are kept."""

import binascii
import os
from collections.abc import Callable
from functools import cache
from importlib.machinery import PathFinder

from cued.workspace.config import Config
from cued.workspace.paths import user_folder
from cued.workspace.tuples import NamedTuple

Progress = Callable[[int, int], None]

TOKENIZER = "tokenizer.json"
RULES = "rules.json"  # a tokenizer without its vocabulary
PREPARED = "prepared.onnx"
# Where exports keep the network, the smallest first.
NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class ModelFiles(NamedTuple):
    key: str  # differs between models, so that their vectors are never mixed
    tokenizer: str
    network: str


@cache
def runtime_folder() -> str:
    """That of the onnxruntime package. Empty if it is not installed."""
    spec = PathFinder.find_spec("onnxruntime")
    return next(iter(spec.submodule_search_locations or ()), "") if spec else ""


def local_folder(config: Config) -> str:
    """The folder that the setting names, if it names one. A relative path could lead into a cloned repository."""
    path = os.path.expanduser(config.model)
    return path if os.path.isabs(path) else ""


def network_in(folder: str) -> str:
    paths = [os.path.join(folder, name) for name in NETWORKS if folder]
    return next(filter(os.path.isfile, paths), "")


def cache_folder(config: Config) -> str:
    identity = config.model
    if network := network_in(local_folder(config)):
        identity += f":{os.path.getsize(network)}:{os.path.getmtime(network)}"
    return os.path.join(user_folder("cache"), "models", f"{binascii.crc32(os.fsencode(identity)):08x}")
