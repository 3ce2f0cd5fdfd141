import os
import random

import pytest
from hypothesis import settings

from tests.support.project import Project, clean_environment

pytest_plugins = ["tests.support.model", "tests.support.shop"]

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def seeded_ids(monkeypatch):
    """Ids break ties in rank, so a test in this process gets the same ones on every run."""
    monkeypatch.setattr("cued.notes.writing._any_of", random.Random(0).choice)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test runs with an empty home, and with nothing inherited from a client's shell."""
    folder = tmp_path_factory.mktemp("home")
    environment = clean_environment(folder)
    for name in os.environ.keys() - environment.keys() - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return folder


@pytest.fixture
def project(tmp_path, home):
    """An empty git repository on `main`, with cued's store in place and no hooks installed."""
    return Project.create(tmp_path / "repo", home)
