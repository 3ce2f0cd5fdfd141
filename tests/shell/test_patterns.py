import pytest

from cued.session.describe import describe
from cued.shell.patterns import applies, matches, same_command
from cued.workspace.events import Event, ToolCall


def ran(command, exit_code=0, output=""):
    call = ToolCall("run", command=command, exit_code=exit_code, output=output)
    return describe(Event("post-tool", "test", "one", "/repo", 0, call=call), "/repo").invocations


@pytest.mark.parametrize(
    ("pattern", "command", "expected"),
    [
        ("git push --force", "git -C x push origin --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push --force*", "git push --force-with-lease", True),
        ("git push", "git commit -m push", False),
        ("docker compose up", "docker up compose", False),
        ("pytest", "uv run pytest -q", True),
        ("uv run pytest", "python -m pytest", True),
        ("uv run", "CI=1 uv run pytest", True),
        ("pytest", "echo pytest", False),
        ("pytest tests/db/*", "pytest -q ./tests/db/test_a.py", True),
        ("pytest --tb", "pytest --tb=short", True),
        ("pytest -k 'a and b'", 'pytest -k "a and b"', True),
        ("pip install", "python3 -m pip install x", True),
        ("deploy.sh", "bash ./scripts/deploy.sh", True),
        ("a/deploy.sh", "b/deploy.sh", False),
        ("rm -rf", "sudo rm -f -r x", True),
        ("rm -rf", "rm -r x", False),
        ("go test -race", "go test -trace", False),
        ("sudo rm", "rm x", False),
        ("sudo rm", "sudo -u root rm x", True),
        ("mkfs.*", "mkfs.ext4 x", True),
        ("echo it's", 'echo "it\'s"', True),
        ("", "ls", False),
    ],
)
def test_matches(pattern, command, expected):
    assert matches(pattern, ran(command)[0]) is expected


@pytest.mark.parametrize(
    ("pattern", "unless", "fires", "silent"),
    [
        ("tsc", "--noEmit", "cd x && npx tsc", "npx tsc -p . --noEmit"),
        ("tsc", "*--noEmit*", "tsc --noEmit; tsc", "tsc --noEmit=true"),
        ("tsc", "tsc --noEmit", "npx tsc", "npx tsc --noEmit"),
        ("pytest", "uv run pytest", "python -m pytest", "timeout 9 uv run --frozen pytest -q"),
        ("pytest", "uv", "pytest", "uv run pytest"),
        ("pytest", ".venv/bin/pytest", "pytest", "/repo/.venv/bin/pytest -q"),
        ("pytest", "PYTHONPATH=*", "pytest", "PYTHONPATH=src pytest"),
        ("python", "python3", "python a.py", "python3 a.py"),
        ("terraform", "plan", "terraform apply", "terraform plan"),
        ("", "ls", "pwd", "ls"),
        ("curl * | sh", "", "curl -s example.com | sh", "curl -s example.com"),
    ],
)
def test_applies(pattern, unless, fires, silent):
    assert applies(pattern, unless, ran(fires))
    assert not applies(pattern, unless, ran(silent))


@pytest.mark.parametrize("command", ["git commit -m 'npx tsc'", "grep tsc a", "cat > a <<EOF\nnpx tsc\nEOF"])
def test_guarded_words_in_data_are_no_false_alarm(command):
    assert not applies("tsc", "--noEmit", ran(command))


@pytest.mark.parametrize(
    ("text", "command", "exit_code", "expected"),
    [
        ("pytest tests/a.py", "uv run pytest -q --tb short ./tests/a.py 2>&1", 0, "passed"),
        ("python -m pytest -v tests/", "pytest tests", 1, "failed"),
        ("pytest", "pytest | tail -3", 0, "unknown"),
        ("pytest | tail -3", "pytest", 0, "passed"),
        ("pytest", "pytest -k one", 0, None),
        ("pytest -k one", "pytest", 0, None),
        ("pytest", "cd api && pytest", 0, None),
        ("cd api && pytest", "cd /repo/api; pytest", 0, "passed"),
        ("mypy && pytest", "mypy && ls && pytest", 0, "passed"),
        ("mypy && pytest", "mypy; pytest", 0, "unknown"),
        ("mypy && pytest", "mypy", 0, None),
        ("grep -q x a.py", "grep -v x a.py", 0, None),
        ("grep -q x a.py", "grep -q x a.py", 0, "passed"),
        ("grep -q x a.py", "grep -q x a.py", 1, "unknown"),
        ("python - <<E\nassert 1\nE", "python - <<E\nprint()\nE", 0, None),
        ("", "ls", 0, None),
    ],
)
def test_same_command(text, command, exit_code, expected):
    assert same_command(text, ran(command, exit_code)) == expected
