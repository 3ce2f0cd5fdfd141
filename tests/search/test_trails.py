import json
import sys
from pathlib import Path

import pytest

from cued.notes.store import open_store
from cued.workspace.events import ToolCall
from tests.clients.drivers import driver_for
from tests.clients.script import Mcp, Read, Say, Shell

QUESTION = "How long do we wait after a failed upload?"
GREP = "grep -rn backoff_delay ."


@pytest.fixture(autouse=True)
def settings(project):
    project.write(".git/cued/config.toml", "trail_limit = 300\n")


def run(project, command, **fields):
    return project.shell(command, output=project.run("sh", "-c", command, status=None).stdout, **fields)


def trails(project):
    return [stored.note for stored in open_store(project.workspace).all(("trail",))]


def refs(project):
    return [note.anchors[0].ref for note in trails(project)]


def look_up(project, command=GREP, path="shop/retry.py", session="one"):
    project.prompt(QUESTION, session=session)
    run(project, command, session=session)
    project.read(path, session=session)
    project.send("stop", session=session)


@pytest.mark.parametrize(
    "command",
    [GREP, "git grep -l 'def backoff'", "grep -rniE 'sleep|nap' shop", "find . -name '*backoff*' -o -name 'retry*'"],
)
def test_a_search_and_a_read_leave_an_observed_trail(shop, command):
    look_up(shop, command)
    (trail,) = trails(shop)
    assert (trail.anchors[0].ref, trail.evidence) == ("shop/retry.py::backoff_delay", "observed")


def test_the_same_search_later_brings_the_current_line_and_then_the_caveat(shop):
    look_up(shop)
    shop.replace("shop/retry.py", "MAX_ATTEMPTS = 3\n", "MAX_ATTEMPTS = 3\n\n\n")
    told = run(shop, GREP, session="two")
    assert "fresh, observed" in told
    assert "shop/retry.py:6 backoff_delay" in told
    assert run(shop, GREP, session="two") == ""
    shop.replace("shop/retry.py", "60", "90")
    assert "CHANGED" in run(shop, GREP, session="three")


def test_the_same_question_brings_it_and_another_does_not(shop):
    look_up(shop)
    assert "shop/retry.py:4 backoff_delay" in shop.prompt(QUESTION, session="two")
    assert shop.prompt("Rename the ledger class to journal", session="three") == ""


@pytest.mark.usefixtures("model")
def test_a_similar_question_brings_it(shop):
    look_up(shop)
    assert "shop/retry.py:4" in shop.prompt("what is the waiting time when uploading fails", session="two")


def test_a_plain_word_brings_it_in_a_search_but_not_in_a_prompt(shop):
    look_up(shop, "grep -rn attempt shop")
    assert shop.prompt("Make another attempt at the changelog", session="two") == ""
    assert "ended here" in run(shop, "grep -rniE 'attempt|close' shop", session="two")


def test_a_trail_stays_out_of_a_result_that_already_points_there(shop, ask):
    look_up(shop)
    assert run(shop, "grep -rn 'def backoff_delay' shop", session="two") == ""
    assert shop.read("shop/retry.py", session="two") == ""
    assert ask("locate", "backoff_delay").as_json()["notes"] == []


def test_a_trail_follows_a_rename_that_locate_cannot(shop, ask):
    look_up(shop)
    shop.replace("shop/retry.py", "backoff_delay", "cool_off")
    assert "shop/retry.py:4 cool_off" in ask("locate", "backoff_delay").text


def test_trails_come_after_notes(shop):
    look_up(shop)
    shop.remember("The delay is capped at a minute.", "--anchor", "shop/retry.py::backoff_delay")
    told = run(shop, GREP, session="two")
    assert told.index("capped at a minute") < told.index("ended here")


@pytest.mark.parametrize(
    ("command", "path"),
    [("grep -rn zebra .", "shop/retry.py"), ("grep -rn MAX_ATTEMPTS .", "shop/net.py"), ("ls", "shop/net.py")],
)
def test_a_read_that_no_search_led_to_leaves_nothing(shop, command, path):
    look_up(shop, command, path)
    assert trails(shop) == []


def test_the_lines_that_were_read_decide_the_symbol(shop):
    run(shop, "grep -rn close shop")
    shop.read("shop/net.py", 15, 18)
    shop.send("stop")
    assert refs(shop) == ["shop/net.py::Client.send"]


def test_an_edit_outweighs_a_later_look_and_the_trail_is_of_the_edited_code(shop):
    run(shop, "grep -rn close shop")
    shop.read("shop/orders.py", 4, 6)
    shop.edit("shop/orders.py", "pass", "return 1")
    shop.read("shop/net.py")
    shop.send("stop")
    assert refs(shop) == ["shop/orders.py::Ledger.close"]
    assert "fresh" in run(shop, "grep -rn close shop", session="two")


def test_an_interrupted_turn_leaves_its_trail_at_the_next_prompt(shop):
    shop.prompt(QUESTION)
    run(shop, GREP)
    shop.read("shop/retry.py")
    assert shop.prompt("Never mind, look at backoff_delay in the docs") == ""
    assert QUESTION in trails(shop)[0].text


@pytest.mark.parametrize("over_mcp", [False, True])
def test_cueds_own_search_leaves_a_trail(shop, ask, over_mcp):
    shop.prompt(QUESTION)
    text = ask("search", "sleep after a failed upload").text
    own = ToolCall("other", output=json.dumps([{"text": text}], ensure_ascii=False) if over_mcp else text, own=True)
    shop.tool(own) if over_mcp else shop.shell("cued search 'sleep after a failed upload'", output=text)
    shop.edit("shop/retry.py", "60", "90")
    shop.send("stop")
    assert refs(shop) == ["shop/retry.py::backoff_delay"]
    assert "backoff_delay" in shop.prompt(QUESTION, session="two")


def test_a_repeated_search_replaces_its_trail_and_the_number_is_bounded(shop):
    Path(shop.workspace.in_store("config.toml")).write_text("trail_limit = 2\n")
    look_up(shop)
    shop.replace("shop/retry.py", "60", "90")
    look_up(shop, session="two")
    assert len(trails(shop)) == 1
    assert "fresh" in run(shop, GREP, session="three")
    for name in ("place_order", "Ledger"):
        look_up(shop, f"grep -rn {name} shop", "shop/orders.py", session=name)
    assert len(trails(shop)) == 2
    assert "shop/orders.py::Ledger" in refs(shop)


def test_one_place_has_one_trail_whatever_led_there(shop):
    look_up(shop)
    shop.prompt("Where is the exponential growth capped at sixty?", session="two")
    run(shop, "grep -rn 'Seconds to sleep' .", session="two")
    shop.read("shop/retry.py", session="two")
    shop.send("stop", session="two")
    assert len(trails(shop)) == 1
    assert "shop/retry.py:4" in run(shop, GREP, session="three")
    assert "shop/retry.py:4" in shop.prompt(QUESTION, session="four")


def test_a_search_that_ends_elsewhere_replaces_its_trail(shop):
    look_up(shop, "grep -rn close shop", "shop/net.py")
    shop.prompt("Which books are closed after an order?", session="two")
    run(shop, "grep -rn close shop", session="two")
    shop.read("shop/orders.py", session="two")
    shop.send("stop", session="two")
    assert refs(shop) == ["shop/orders.py::Ledger.close"]


def test_a_limit_of_zero_keeps_none(shop):
    Path(shop.workspace.in_store("config.toml")).write_text("trail_limit = 0\n")
    look_up(shop)
    assert trails(shop) == []


def test_a_forgotten_trail_does_not_come_back(shop):
    look_up(shop)
    shop.cued("forget", trails(shop)[0].id)
    look_up(shop, session="two")
    assert trails(shop) == []


def test_no_secret_in_a_search_or_its_result_is_stored(shop):
    token = "ghp_" + "a1B2" * 9
    shop.shell(f"grep -rnE 'backoff_delay|{token}' .", output=f"shop/retry.py:4:{token}\n{token}.py\n")
    shop.read("shop/retry.py")
    shop.send("stop")
    assert refs(shop) == ["shop/retry.py::backoff_delay"]
    stored = b"".join(file.read_bytes() for file in Path(shop.workspace.store).rglob("*") if file.is_file())
    assert token.encode() not in stored
    assert not any("redacted" in cue.symbol + cue.semantic for cue in trails(shop)[0].cues)


def test_watching_a_search_loads_no_parser_and_no_index(shop):
    program = """
import sys, time
from cued.engine import handle
from cued.workspace.events import Event, ToolCall
from cued.workspace.paths import find_workspace
for call in ToolCall("search", query="backoff", output="shop/retry.py"), ToolCall("read", paths=("shop/retry.py",)):
    handle(find_workspace("."), Event("post-tool", "test", "one", ".", time.time(), call=call))
print(*sorted(name for name in sys.modules if name.startswith(("tree_sitter", "cued.features.search."))))
"""
    assert shop.run(sys.executable, "-c", program).stdout.split() == []


@pytest.mark.client
@pytest.mark.parametrize(
    "search", [Shell(GREP), Mcp("search", {"question": "sleep after a failed upload"})], ids=["grep", "mcp"]
)
def test_with_claude_code_a_search_and_read_is_recalled_in_the_next_session(shop, search):
    claude = driver_for("claude-code", shop)
    claude.install()
    first = claude.run(QUESTION, search, Read("shop/retry.py"), Say("Up to a minute."))
    assert "def backoff_delay" in first.after(search)
    assert "ended here" not in first.first
    shop.replace("shop/retry.py", "MAX_ATTEMPTS = 3\n", "MAX_ATTEMPTS = 3\n\n\n")
    second = claude.run(QUESTION, Say("Up to a minute."))
    assert "shop/retry.py:6 backoff_delay" in second.first
    if isinstance(search, Shell):
        third = claude.run("Tidy the module", search, Say())
        assert "ended here" not in third.before(search)
        assert "shop/retry.py:6 backoff_delay" in third.after(search)
