"""The words that wake the engine must cover all that the table of programs calls an edit or a risk."""

import random
import re
import subprocess
import sys

import pytest

from cued.features.guards.risky import find_risk
from cued.session.describe import describe
from cued.shell import programs
from cued.shell.powershell import CMDLETS
from cued.shell.programs import PROGRAMS
from cued.shell.waking import WAKING_WORDS, may_edit_or_be_risky
from cued.workspace.config import Config
from cued.workspace.events import Event, ToolCall

TAILS = ("", "a.py", "a.py b.py", "-i s/a/b/ a.py", "-i inplace 1 a.py", "of=a.py", "--hard", "-delete", "-- a.py")


def matters(command):
    activity = describe(Event("pre-tool", "test", "one", "/repo", 0, call=ToolCall("run", command=command)), "/repo")
    return bool(activity.edits or activity.edits_unknown_files or find_risk(activity.invocations, Config()))


def commands_from_the_table():
    for name, program in PROGRAMS.items():
        forms = [f"{each.verb} {option}" for each in program.formats for option in each.needs.split() or [""]]
        yield from (f"{name} {tail}" for tail in (*TAILS, *forms, *(f"{risk} x" for risk, _ in program.risks)))
    yield from (f"{cmdlet.title()} a.py b.py" for cmdlet in CMDLETS)
    for call in ("open('a','w').write(x)", "Path('a').write_text(x)", "json.dump(x, open('a','w'))"):
        yield f'python -c "{call}"'


def test_each_program_has_one_row():
    assert len(PROGRAMS) == sum(len(names.split(", ")) for names in programs._ROWS)


def test_every_edit_and_risk_in_the_table_has_a_waking_word():
    found = list(filter(matters, commands_from_the_table()))
    assert len(found) > 300
    assert [command for command in found if WAKING_WORDS.isdisjoint(re.findall(r"\w+", command.lower()))] == []
    assert [command for command in found if not may_edit_or_be_risky(command)] == []


def test_wrappers_quotes_and_redirections_hide_nothing():
    rng, commands, seen = random.Random(3), list(commands_from_the_table()), 0
    forms = ("{}", "uv run {}", "/usr/bin/{}", "\\{}", "ls;{} 2>&1|tail", "bash -c '{}'", "{} >&2x", "{} >/dev/nullx")
    for _ in range(1500):
        command = rng.choice(commands)
        command = rng.choice(forms).format(rng.choice([command, f'{command[0]}""{command[1:]}']))
        if matters(command):
            seen += 1
            assert may_edit_or_be_risky(command), command
    assert seen > 200


@pytest.mark.parametrize(
    "command",
    ["git status && git log -3", "sed -n 1,40p a.py", "uv run pytest -q 2>&1 | tail", "ls x 2>/dev/null; npm test"],
)
def test_ordinary_commands_sleep(command):
    assert not may_edit_or_be_risky(command)


def test_it_imports_nothing():
    code = "import sys; before = set(sys.modules); import cued.shell.waking; print(*sorted(set(sys.modules) - before))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "cued cued.shell cued.shell.waking\n"
