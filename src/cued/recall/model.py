"""The embedding model: finding it, getting it, and loading it. Importing this module is cheap."""

import os
import threading
from contextlib import suppress
from functools import lru_cache

from cued.recall.model_files import (
    NETWORKS,
    PREPARED,
    RULES,
    TOKENIZER,
    ModelFiles,
    Progress,
    cache_folder,
    local_folder,
    network_in,
    runtime_folder,
)
from cued.workspace.config import Config
from cued.workspace.errors import CuedError
from cued.workspace.lean.typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cued.recall.embedding import Model

__all__ = ["Progress", "download", "find", "load", "load_ahead", "status"]

_NO_RUNTIME = (
    "onnxruntime is not installed; install cued with its `model` extra, "
    "if onnxruntime has a release for this Python and system"
)
_loading = threading.Lock()


def download(config: Config, progress: Progress | None = None) -> None:
    """Fetch the model unless it is here and works, and prepare it to load quickly. `progress` counts bytes."""
    if not config.model:
        return
    if not has_runtime():
        raise CuedError(_NO_RUNTIME)
    from cued.recall.model_setup import set_up

    if not (load(config) and os.path.isdir(cache_folder(config))):
        set_up(config, progress)


def load(config: Config) -> "Model | None":
    """The model, or None if it is switched off, absent or damaged. Never uses the network."""
    files = find(config)
    try:
        return _opened(files) if files else None
    except CuedError:
        return None


def load_ahead(config: Config, text: str) -> None:
    """Start to load the model, and to embed a text. That is mostly native code, which runs beside the caller's."""

    def work() -> None:
        with suppress(Exception):  # the caller meets the same fault when it asks
            if (model := load(config)) and model.can_read(text):
                model.embed(text)

    if find(config):
        with suppress(ImportError, RuntimeError):  # `load` then does it all, or finds the same fault
            import cued.recall.embedding  # it sets variables, which is not safe beside another thread

            threading.Thread(target=work).start()
            import cued.recall.tokenizing  # noqa: F401


def status(config: Config) -> tuple[bool, str]:
    """Whether matching works as configured, and a line that says how it works."""
    if not config.model:
        return True, "prompts are matched by their words alone, because the `model` setting is empty"
    if not has_runtime():
        return False, f"prompts are matched by their words alone, because {_NO_RUNTIME}"
    if not (files := find(config)):
        cause = f"holds none of {', '.join(NETWORKS)}" if local_folder(config) else "is not here; run `cued init`"
        return False, f"prompts are matched by their words alone, because {config.model} {cause}"
    try:
        _opened(files)
    except CuedError as error:
        return False, f"prompts are matched by their words alone: {error}"
    line = f"prompts are matched by meaning, with {config.model}"
    if config.model != Config().model and not config.similarity_floor:
        line += f"; the floor was fitted for {Config().model}, so another model may need `similarity_floor`"
    return True, line


def find(config: Config) -> ModelFiles | None:
    if not config.model or not has_runtime():
        return None
    folder = cache_folder(config)
    key = os.path.basename(folder)
    if os.path.isfile(prepared := os.path.join(folder, PREPARED)):
        rules = os.path.join(folder, RULES)
        return ModelFiles(key, rules if os.path.isfile(rules) else os.path.join(folder, TOKENIZER), prepared)
    network = network_in(source := local_folder(config))
    return ModelFiles(key, os.path.join(source, TOKENIZER), network) if network else None


def has_runtime() -> bool:
    return bool(runtime_folder())


def _opened(files: ModelFiles) -> "Model":
    with _loading:
        return _opened_once(files)


@lru_cache(maxsize=1)
def _opened_once(files: ModelFiles) -> "Model":
    try:
        from cued.recall.embedding import Model

        return Model(files)
    except ImportError as error:  # on Windows, a missing Visual C++ runtime shows like this
        raise CuedError(f"onnxruntime cannot be loaded ({error}); install it again") from None
