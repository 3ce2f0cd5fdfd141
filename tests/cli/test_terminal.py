"""What a person sees at a terminal of 80 columns."""

import re
import sys

from tests.support.project import CUED
from tests.support.shop import BACKOFF, CLAIM, save

_IN_A_TERMINAL = "import pty, sys; pty.spawn(sys.argv[1:])"


def at_terminal(project, *words, **environment):
    settings = {"COLUMNS": "80", "TERM": "xterm"} | environment
    return project.run(sys.executable, "-c", _IN_A_TERMINAL, CUED, *words, env=settings).stdout


def test_a_narrow_terminal_splits_no_word_or_anchor(shop):
    note = save(shop, CLAIM, anchors=[BACKOFF])
    shown = at_terminal(shop, "list", NO_COLOR="1")
    assert not re.search(r"\x1b\[[\d;]*3\dm", shown)
    lines = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", shown).strip().splitlines()
    assert [line.rstrip() for line in lines] == [f"{note}  fresh  finding  user-said  {BACKOFF}", f"    {CLAIM}"]


def test_a_wide_terminal_gets_a_coloured_table(shop):
    save(shop, CLAIM, anchors=[BACKOFF])
    shown = at_terminal(shop, "list", COLUMNS="160")
    assert "evidence" in shown
    assert re.search(r"\x1b\[32mfresh", shown)


def test_imported_notes_leave_the_screen_to_the_users_own(shop):
    shop.write("CLAUDE.md", "".join(f"- Point {number} is agreed\n" for number in range(20)) + "- `jitter()` is pure")
    shop.cued("import")
    save(shop, CLAIM)
    shop.replace("src/retry.py", "def jitter(delay):\n    return delay * 1.1\n", "")
    shown = at_terminal(shop, "list")
    assert all(part in shown for part in (CLAIM, "is pure", "20 imported notes", "--all"))
    assert "Point" not in shown
    assert at_terminal(shop, "list", "--all").count("Point") == shop.cued("list").stdout.count("Point") == 20
