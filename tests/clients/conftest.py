import pytest

from tests.clients.drivers import driver_for


@pytest.fixture
def claude(project):
    """The real Claude Code, with cued installed in `project`."""
    driver = driver_for("claude-code", project)
    driver.install("--no-mcp")
    return driver


@pytest.fixture
def codex(project):
    driver = driver_for("codex", project)
    driver.install("--no-mcp")
    return driver
