"""Fetching a model, and saving it in the form that loads quickest."""

import io
import os
import shutil
import tempfile
from typing import Any

from cued.recall.embedding import Model
from cued.recall.model_files import NETWORKS, TOKENIZER, ModelFiles, Progress, cache_folder, local_folder, network_in
from cued.recall.tokenizing import prepare_tokenizer
from cued.workspace.config import Config
from cued.workspace.errors import CuedError

_ANSWER_SECONDS = 10
# The similarity floor was fitted to these very weights.
_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}


def set_up(config: Config, progress: Progress | None) -> None:
    """The model's folder appears in one step, so a hook never sees half of it."""
    target = cache_folder(config)
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with tempfile.TemporaryDirectory(dir=os.path.dirname(target)) as scratch:
            source = local_folder(config) or _fetched(config.model, os.path.join(scratch, "fetched"), progress)
            _prepare(source, draft := os.path.join(scratch, "prepared"))
            shutil.rmtree(target, ignore_errors=True)
            os.rename(draft, target)
    except OSError as error:
        raise CuedError(f"cannot save the model ({error}); set XDG_CACHE_HOME to a folder with room") from None


def _prepare(source: str, draft: str) -> None:
    tokenizer, network = os.path.join(source, TOKENIZER), network_in(source)
    if not (network and os.path.isfile(tokenizer)):
        raise CuedError(f"{source} holds no model; it needs {TOKENIZER} and one of {', '.join(NETWORKS)}")
    os.mkdir(draft)
    Model(ModelFiles("", tokenizer, network), save_prepared_in=draft)
    prepare_tokenizer(tokenizer, draft)


def _fetched(name: str, folder: str, progress: Progress | None) -> str:
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    revision = _REVISIONS.get(name)
    try:
        # A download retries for a long time, so one plain request first finds out whether the hub answers.
        get_hf_file_metadata(hf_hub_url(name, TOKENIZER, revision=revision), timeout=_ANSWER_SECONDS)
        hf_hub_download(name, TOKENIZER, revision=revision, local_dir=folder, tqdm_class=_bar(None))
        for network in NETWORKS:
            try:
                hf_hub_download(name, network, revision=revision, local_dir=folder, tqdm_class=_bar(progress))
            except errors.EntryNotFoundError as error:
                if isinstance(error, errors.LocalEntryNotFoundError):
                    raise
            else:
                return folder
    except errors.HFValidationError:
        raise CuedError(f"`{name}` is neither a Hugging Face name nor an absolute path; change `model`") from None
    except errors.OfflineModeIsEnabled:
        raise CuedError(f"cannot download {name} while HF_HUB_OFFLINE is set; unset it and run `cued init`") from None
    except (OSError, httpx.HTTPError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:200] or type(error).__name__
        raise CuedError(f"cannot download {name} ({cause}); check the name and network, then run `cued init`") from None
    except (
        ImportError,
        ValueError,
        httpx.InvalidURL,
    ) as error:  # as for a SOCKS proxy, which the hub's client cannot use
        cause = str(error).partition("\n")[0].partition(". ")[0][:200]
        raise CuedError(f"cannot download {name} ({cause}); check the proxy settings, then run `cued init`") from None
    raise CuedError(f"{name} has no ONNX export; set `model` to one that has")


def _bar(progress: Progress | None) -> Any:
    """The hub reports progress only to a tqdm class. This one draws nothing and passes the count on."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if progress:
                progress(int(self.n), int(self.total or self.n))

    return Bar
