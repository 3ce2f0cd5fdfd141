import pytest

from cued.clients.instructions import clients_loading, instruction_files
from cued.code.mentions import Mentions
from cued.code.stale_mentions import StaleFinder
from tests.code.judging.support import RETRY


@pytest.fixture
def history(project):
    """A repository in which a file, a folder and a function once existed."""
    project.write("src/net/retry.py", RETRY + "\n\ndef give_up_now():\n    pass\n")
    for path in ("src/net/pool.py", "scripts/release.sh", "docs/guide.md", "src/app/main.py", "src/cli/main.py"):
        project.write(path, f"# {len(path)}\n")
    project.write(".gitignore", "/src/generated/\n.env\n")
    project.commit()
    project.git("rm", "--quiet", "-r", "scripts", "src/net/pool.py")
    project.write("src/net/retry.py", RETRY)
    project.commit()
    return project


def stale(project, text, folder=""):
    return [each.text for each in StaleFinder(project.workspace).find(text, folder)]


@pytest.mark.parametrize(
    ("text", "gone"),
    [
        ("Connections are pooled in `src/net/pool.py`.", "src/net/pool.py"),
        ("Connections are pooled in src/net/pool.py.", "src/net/pool.py"),
        ("Connections are pooled in `pool.py`.", "pool.py"),
        ("Connections are pooled in `net/pool.py`.", "net/pool.py"),
        ("Never edit `src/net/pool.py:12` by hand.", "src/net/pool.py:12"),
        ("Tools are in `scripts/`.", "scripts/"),
        ("```sh\n./scripts/release.sh --dry-run\n```", "./scripts/release.sh"),
        ("Read [the manual](docs/manual.md#start) first.", "docs/manual.md"),
        ("Routing lives in `src/net/router.py`.", "src/net/router.py"),
        ("See `src/net/retry.py::wait_time`.", "src/net/retry.py::wait_time"),
        ("Always call `give_up_now()` on failure.", "give_up_now()"),
        ("`Client.disconnect` closes it.", "Client.disconnect"),
        ("Use `wait_time()` in `src/net/retry.py`.", "wait_time()"),
        ("\ufeffPooled in `src/net/pool.py`.\r\n", "src/net/pool.py"),
    ],
)
def test_what_is_gone_is_reported(history, text, gone):
    assert stale(history, text) == [gone]


def test_what_exists_or_was_never_meant_to_is_passed_over(history):
    text = """
        Retries are in `src/net/retry.py`, also known as `retry.py` or `net/retry.py::Client.connect`.
        `Client.connect()` calls `open_channel` and respects `MAX_ATTEMPTS`. See [the guide](docs/guide.md).
        `src/net/pool.py` was removed; do not look for it.
        Put a new driver in `src/net/my_driver.py`, e.g. `src/net/redis.py`.
        The build writes `src/generated/schema.py`, and `.env` holds the keys.
        Use `os.path.join`, `functools.lru_cache` and `useEffect`, and/or Node.js, with `application/json`.
        See https://example.com/docs/intro.md and [the site](https://example.com/a.md).
        Settings: `~/.config/app.toml`, `/etc/hosts`.
        Tests match `src/**/*_test.py` or `src/<name>/main.py`; the branch is `origin/main`.
        `../other/lib.py` is theirs.
    """
    assert stale(history, text) == []


def test_paths_count_from_the_folder_of_the_text(history):
    assert stale(history, "See `retry.py`, `../app/main.py` and `pool.py`.", "src/net") == ["pool.py"]


def test_a_symbol_that_moved_is_pointed_to(history):
    history.write("src/net/waiting.py", "def wait_time():\n    pass\n")
    (found,) = StaleFinder(history.workspace).find("See `src/net/retry.py::wait_time`.")
    assert found.now == "src/net/waiting.py::wait_time"


@pytest.mark.parametrize(
    ("text", "refs"),
    [
        ("`backoff()` in retry.py doubles the wait.", ["src/net/retry.py::backoff"]),
        ("`Client.connect` blocks; see docs/guide.md.", ["src/net/retry.py::Client.connect", "docs/guide.md"]),
        ("Start from `main.py`, then `connect` and `src/net/pool.py`.", []),
        ("All of `src/net` is old.", []),
    ],
)
def test_a_text_gives_refs_only_for_what_it_names_beyond_doubt(history, text, refs):
    assert Mentions(history.workspace).refs(text) == refs


def test_instruction_files_are_found_once_each_even_when_ignored(project):
    for path in ("AGENTS.md", "web/claude.md", "CLAUDE.local.md", ".cursor/rules/a.mdc", "vendor/x/AGENTS.md", "A.md"):
        project.write(path, "Words.\n")
    project.write(".gitignore", "CLAUDE.local.md\n")
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (project.root / "GEMINI.md").symlink_to(project.write("../outside.md", "Words.\n"))
    assert instruction_files(project.workspace) == [
        "AGENTS.md",
        "CLAUDE.local.md",
        "web/claude.md",
        ".cursor/rules/a.mdc",
    ]
    assert "codex" in clients_loading("web/AGENTS.md")
