"""A saved note reaches the model in the real Claude Code, unasked, on the source of a real package."""

import shutil
from pathlib import Path

import jinja2
import pytest

from tests.clients.script import Compact, Edit, Read, Say, Shell, Subagent, heading_of

pytestmark = pytest.mark.client

DIRECTIVE = "Write changelog entries in the past tense."
CLAIM = "A full cache evicts exactly one entry, so lowering its capacity never shrinks it."
FILE = "src/jinja2/utils.py"
FULL = "            elif len(self._mapping) == self.capacity:"


def test_a_note_arrives_when_it_applies_with_its_freshness(project, claude):
    source = Path(jinja2.__file__).parent
    shutil.copytree(source, project.root / "src/jinja2", ignore=shutil.ignore_patterns("__pycache__"))
    project.commit()
    project.remember(DIRECTIVE, "--kind", "directive")
    note = project.remember(CLAIM, "--anchor", f"{FILE}::LRUCache.__setitem__")

    unrelated, read, again = Read("src/jinja2/optimizer.py"), Read(FILE), Shell("cd src && cat jinja2/utils.py")
    edit, compact = Edit(FILE, FULL, FULL.replace("==", ">=")), Compact()
    subagent_read = Read(FILE)
    subagent = Subagent("Survey the helpers.", (subagent_read, Say("Surveyed.")))
    run = claude.run("Go ahead.", unrelated, read, again, edit, Shell("true"), compact, subagent, Say("Done."))

    assert run.first.count(DIRECTIVE) == 1
    assert "class Optimizer" in run.after(unrelated)
    assert run.after(unrelated).count("Project memory") == run.first.count("Project memory") == 1

    assert CLAIM not in run.before(read)
    assert heading_of(CLAIM, run.after(read)).startswith(f"{note} fresh")
    assert run.after(again).count(CLAIM) == 1

    assert heading_of(CLAIM, run.after(edit)).startswith(f"{note} CHANGED")

    new_window = run.after(compact)
    assert compact.summary in new_window
    assert (new_window.count(DIRECTIVE), new_window.count(CLAIM)) == (1, 1)
    assert heading_of(CLAIM, new_window).startswith(f"{note} CHANGED")

    assert run.before(subagent_read).count(DIRECTIVE) == 1
    assert run.after(subagent_read).count(CLAIM) == 1
    assert heading_of(CLAIM, run.after(subagent_read)).startswith(f"{note} CHANGED")
    assert "Surveyed." in run.after(subagent)
    assert (run.status, run.stdout.strip()) == (0, "Done.")


def test_a_note_reaches_a_session_begun_in_a_subfolder_or_a_linked_worktree(project, claude):
    project.write("src/retry.py", "def attempts():\n    return 3\n")
    project.commit()
    project.remember(CLAIM, "--anchor", "src/retry.py::attempts")
    project.git("worktree", "add", "../linked")
    project.replace("../linked/src/retry.py", "3", "5")

    below, linked = Shell("cat retry.py"), Shell("cat src/retry.py")
    assert "fresh" in heading_of(CLAIM, claude.run("Look.", below, Say(), cwd="src").after(below))
    assert "CHANGED" in heading_of(CLAIM, claude.run("Look.", linked, Say(), cwd="../linked").after(linked))


def test_a_resumed_session_is_not_told_the_same_again(project, claude):
    project.write("src/retry.py", "def attempts():\n    return 3\n")
    project.remember(DIRECTIVE, "--kind", "directive")
    project.remember(CLAIM, "--anchor", "src/retry.py::attempts")
    claude.run("Look.", Read("src/retry.py"), Say())

    again = Shell("cat src/retry.py")
    seen = claude.run("Again.", again, Say(), resume=True).after(again)
    assert (seen.count(DIRECTIVE), seen.count(CLAIM)) == (1, 1)


def test_notes_return_after_a_manual_compaction_and_after_a_clear(project, claude):
    project.write("src/retry.py", "def attempts():\n    return 3\n")
    project.remember(DIRECTIVE, "--kind", "directive")
    project.remember(CLAIM, "--anchor", "src/retry.py::attempts")
    claude.run("Look.", Read("src/retry.py"), Say())
    claude.run("Thanks.", Say(), resume=True)
    project.replace("src/retry.py", "3", "5")

    claude.run("/compact", Say("<summary>It was looked at.</summary>"), resume=True)
    compacted = claude.run("Again.", Say(), resume=True).first
    assert "It was looked at." in compacted
    assert (compacted.count(DIRECTIVE), compacted.count(CLAIM)) == (1, 1)
    assert "CHANGED" in heading_of(CLAIM, compacted)

    claude.run("/clear", resume=True)
    cleared = claude.run("Look at @src/retry.py now.", Say(), resume=True).first
    assert "It was looked at." not in cleared
    assert (cleared.count(DIRECTIVE), cleared.count(CLAIM)) == (1, 1)


def test_a_note_on_a_command_grants_no_permission(project, claude):
    project.remember(CLAIM, "--command", "python")
    claude.allowed = "Read"
    command = Shell("python -m venv --without-pip made")
    run = claude.run("Go ahead.", command, Say(), arguments=("--permission-mode", "default"))
    assert CLAIM in run.after(command)
    assert not (project.root / "made").exists()
