"""Work that one client began and left failing is taken up by another."""

import pytest

from tests.clients.drivers import driver_for
from tests.clients.script import Edit, Read, Say, Shell

pytestmark = pytest.mark.client

CHECK = "python -m unittest test_tokenizer"
TEST = """\
import unittest
from tokenizer import split


class Tabs(unittest.TestCase):
    def test_tabs(self):
        self.assertEqual(split("a\\tb"), ["a", "b"])
"""
LESSON = "Callers rely on split never returning empty tokens."


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("claude-code", "codex"),
        ("codex", "claude-code"),
        ("gemini-cli", "opencode"),
        ("opencode", "hermes"),
        ("hermes", "gemini-cli"),
    ],
)
def test_a_task_begun_and_failed_in_one_client_is_finished_in_the_other(project, first, second):
    written, wrong, right = '    return text.split(" ")', '    return text.split("  ")', "    return text.split()"
    project.write(".gitignore", "__pycache__/\n")
    project.write("tokenizer.py", f"def split(text):\n{written}\n")
    project.write("test_tokenizer.py", TEST)
    project.commit()
    begins, continues = driver_for(first, project), driver_for(second, project)
    begins.install()
    continues.install()

    begins.run(
        "Make the tokenizer accept tabs",
        Shell(f"cued task start 'Tabs separate tokens' --next 'try a bare split' --validate '{CHECK}'"),
        Read("tokenizer.py"),
        Edit("tokenizer.py", written, wrong),
        Shell(CHECK),
        Shell(f"cued remember '{LESSON}' --anchor tokenizer.py::split"),
        Say("It still fails."),
    )
    [failure] = project.json("failures")
    assert failure["status"] == "open"

    read = Read("tokenizer.py")
    run = continues.run("Carry on", read, Edit("tokenizer.py", wrong, right), Shell(CHECK), Say("Fixed."))

    for fact in ("Tabs separate tokens", "try a bare split", "tokenizer.py", CHECK, failure["id"], "AssertionError"):
        assert fact in run.first
    assert run.after(read).count(LESSON) == 1
    assert run.stdout.strip() == "Fixed."
    assert [each["status"] for each in project.json("failures")] == ["resolved"]
