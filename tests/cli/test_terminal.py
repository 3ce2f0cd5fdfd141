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
