"""The real embedding model, for the few tests that need it. It is downloaded once, into .ci/tools/."""

import fcntl
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from tests.support.project import OUTER_ENVIRONMENT

CACHE = Path(__file__).resolve().parents[2] / ".ci" / "tools" / "model-cache"
EXPORT = CACHE / "export"  # the same model as its hub has it
_DOWNLOAD = """
import os, sys
from cued.recall.model import download
from cued.recall.model_files import NETWORKS, TOKENIZER
from cued.workspace.config import Config
download(Config())
for name in (TOKENIZER, NETWORKS[0]):
    if not os.path.isfile(os.path.join(sys.argv[1], name)):
        from huggingface_hub import hf_hub_download
        hf_hub_download(Config().model, name, local_dir=sys.argv[1])
"""


@cache
def download_problem():
    """Why the model cannot be had, or "". Another process gets it, with the environment that the tests clear."""
    environment = OUTER_ENVIRONMENT | {"XDG_CACHE_HOME": str(CACHE), "HF_HOME": str(CACHE / "hub")}
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # parallel test workers share the folder
        command = [sys.executable, "-c", _DOWNLOAD, EXPORT]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return (done.stderr.strip() or "the download crashed").splitlines()[-1] if done.returncode else ""


@pytest.fixture
def model(project, monkeypatch):
    """Gives the default model to this process and to those that `project` starts."""
    if problem := download_problem():
        (pytest.fail if OUTER_ENVIRONMENT.get("CI") == "true" else pytest.skip)(f"no embedding model: {problem}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(CACHE))
    project.env["XDG_CACHE_HOME"] = str(CACHE)
