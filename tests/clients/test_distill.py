"""`cued distill` with no setting, through each real client that it can ask."""

import json
import os
import shutil
import tomllib

import pytest
import tomli_w

from tests.clients.drivers import driver_for
from tests.clients.script import Say
from tests.importing.test_importers import ERROR, past_session
from tests.support.project import CUED
from tests.support.shop import BACKOFF, CLAIM


def as_the_users_own(driver, url):
    """The environment of a user whose only client this is, with the driver's settings in their usual place."""
    home = driver.project.home
    words, environment = driver.launch(url, "", resume=False)
    if driver.name == "codex":
        settings = [words[at + 1] for at, word in enumerate(words) if word == "-c"]
        file = home / ".codex/config.toml"
        installed = tomllib.loads(file.read_text()) if file.exists() else {}
        file.write_text(tomli_w.dumps(tomllib.loads("\n".join(settings)) | installed))
    (folder := home / "bin").mkdir()
    for program in (driver.program, shutil.which("node"), shutil.which("git"), shutil.which("sh")):
        (folder / os.path.basename(program)).symlink_to(program)
    return environment | {"PATH": str(folder), "GEMINI_MODEL": "gemini-2.5-pro"}


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini-cli", "opencode", "copilot"])
def test_the_users_own_client_answers_and_its_run_is_not_recorded(shop, client):
    past_session(shop)
    driver = driver_for(client, shop)
    driver.install("--everywhere", "--no-mcp")
    shop.remember("Answer in British English", "--personal", "--kind", "directive")

    class Distilling(type(driver)):
        def launch(self, url, prompt, resume):
            return [str(CUED), "distill", "--yes", "--json"], as_the_users_own(driver, url)

        def aside(self, path, body):
            """A driver takes a request that offers no tools for a title, and this one offers none on purpose."""
            is_the_request = "<record>" in json.dumps(body) and not body.get("tools") and "count" not in path.lower()
            return None if is_the_request and client != "gemini-cli" else super().aside(path, body)

    run = Distilling(shop).run("", Say(f"<cued-notes>\nnote: {CLAIM}\nanchor: {BACKOFF}\n</cued-notes>"))
    assert run.status == 0, run.stderr
    assert [note["text"] for note in json.loads(run.stdout)["saved"]] == [CLAIM]
    assert ERROR in run.requests[0]
    assert "British" not in run.requests[0]
    assert client in ("codex", "gemini-cli") or not run.bodies[0].get("tools")
    assert not [*shop.root.glob(".git/cued/journal/*"), *shop.home.rglob("journal/*.jsonl")]
