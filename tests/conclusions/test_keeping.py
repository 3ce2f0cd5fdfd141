import json
import random
import time

import pytest

from cued import Memory
from cued.code.judging.version import Version
from cued.workspace.errors import OutOfTimeError
from cued.workspace.events import ToolCall
from cued.workspace.paths import Workspace
from tests.conclusions.support import ANSWER, QUESTION, SIMILAR, conclusions, delegate, investigate, read, states
from tests.support.shop import stored_bytes


def test_an_answer_after_reading_is_kept_with_no_turn_and_no_output(shop):
    assert not any(investigate(shop, attended=True))
    [note] = conclusions(shop)
    assert (note.question, note.text, note.evidence, note.session) == (QUESTION, ANSWER, "agent-claimed", "one")
    assert (note.cost_calls, note.cost_tokens) == (1, 1000)
    assert {anchor.ref for anchor in note.anchors} == {
        f"shop/retry.py::{n}" for n in ("charge", "backoff", "MAX_ATTEMPTS")
    }


@pytest.mark.parametrize(
    "answer",
    [
        "You're welcome! Tell me if there is anything else that I can do for you today.",
        "That is a matter of taste, and honestly either colour would look lovely on the poster.",
        "Done. I ran everything, and shop/retry.py is committed and pushed to the branch.",
        "I'll look at `backoff` in shop/retry.py next, and then report what I have found.",
        "The review agent is working on `backoff` in shop/retry.py, and on how `charge` calls it.",
        "## No tools\n\nCannot generate a diagram of `charge` in shop/retry.py, as the tool for that is absent.",
        "Yes.",
    ],
)
def test_small_talk_and_progress_are_not_kept(shop, answer):
    investigate(shop, answer)
    assert conclusions(shop) == []


@pytest.mark.parametrize("question", ["/status payments", "Check the review comments on PR #12"])
def test_an_answer_about_the_state_of_things_elsewhere_is_not_kept(shop, question):
    investigate(shop, question=question)
    assert conclusions(shop) == []


def test_too_little_reading_or_an_edit_keeps_nothing(shop):
    shop.prompt(QUESTION)
    read(shop, "shop/retry.py", tokens=100)
    shop.send("stop", text=ANSWER)
    shop.prompt(QUESTION)
    read(shop, "shop/retry.py")
    shop.edit("shop/retry.py", "2**", "3**")
    shop.send("stop", text=ANSWER)
    assert conclusions(shop) == []


@pytest.mark.parametrize("setting", ["conclusion_limit = 0", "capture = false", "conclusion_after_tokens = 5000"])
def test_it_can_be_turned_off(shop, setting):
    shop.write(".cued/config.toml", setting)
    investigate(shop)
    assert conclusions(shop) == []


def test_a_subagents_report_is_kept_once_under_its_assignment(shop):
    shop.prompt("Look into payments")
    delegate(shop, QUESTION, "helper")
    read(shop, "shop/retry.py", agent="helper")
    shop.send("subagent-stop", agent="helper", text=ANSWER)
    shop.send("post-tool", call=ToolCall("delegate", query=QUESTION, output=f"{ANSWER} (agent 7 is done)"))
    assert [(note.question, note.text) for note in conclusions(shop)] == [(QUESTION, ANSWER)]
    assert shop.prompt(SIMILAR) == ""


def test_a_report_that_comes_only_as_a_calls_result_is_kept(shop):
    call = ToolCall("delegate", query=QUESTION)
    shop.send("pre-tool", call=call)
    read(shop, "shop/retry.py")
    shop.send("post-tool", call=call._replace(output=ANSWER))
    assert [note.question for note in conclusions(shop)] == [QUESTION]


def test_the_python_api_keeps_and_delivers(shop):
    memory = Memory(shop.root)
    memory.prefetch(QUESTION)
    memory.after_tool(ToolCall("read", paths=("shop/retry.py",), output="x" * 4000))
    memory.finish(ANSWER)
    assert ANSWER in Memory(shop.root).prefetch(SIMILAR)


def test_a_file_that_changed_after_it_was_read_is_never_stamped_as_fresh(shop):
    shop.prompt(QUESTION)
    read(shop, "shop/retry.py")
    time.sleep(0.03)
    shop.replace("shop/retry.py", "= 3", "= 5")
    shop.send("stop", text=ANSWER)
    assert states(shop) == ["unchecked"]
    assert "UNCHECKED" in shop.prompt(SIMILAR, session="two")


def test_a_look_at_another_part_does_not_renew_what_was_read_before_a_change(shop):
    shop.prompt(QUESTION)
    read(shop, "shop/retry.py")
    time.sleep(0.03)
    shop.replace("shop/retry.py", "= 3", "= 5")
    read(shop, "shop/retry.py", 20, 23)
    shop.send("stop", text=ANSWER)
    assert states(shop) == ["unchecked"]


@pytest.mark.parametrize(("new", "state"), [(None, "fresh"), ("= 5", "unchecked")])
def test_work_that_a_deadline_cut_off_is_finished_later(shop, monkeypatch, new, state):
    def run_out(*arguments):
        raise OutOfTimeError("cut off")

    with monkeypatch.context() as patched:
        patched.setattr("cued.features.conclusions.live.stamped", run_out)
        investigate(shop)
    assert conclusions(shop) == []
    if new:
        time.sleep(0.03)
        shop.replace("shop/retry.py", "= 3", new)
    shop.send("session-start", session="two")
    assert states(shop) == [state]


def test_a_hook_that_has_no_time_to_parse_leaves_the_next_one_less_to_do(shop, monkeypatch):
    def run_out(version):
        raise OutOfTimeError("no time to parse")

    with monkeypatch.context() as patched:
        patched.setattr(Version, "symbols", property(run_out))
        investigate(shop)
        assert conclusions(shop) == []
        patched.setattr(Workspace, "time_left", lambda workspace: 1.4)
        shop.send("session-start", session="two")
    assert [anchor.ref for anchor in conclusions(shop)[0].anchors] == ["shop/retry.py"]
    assert states(shop) == ["fresh"]
    shop.replace("shop/retry.py", "= 3", "= 5")
    assert states(shop) == ["changed"]


def test_a_later_answer_to_the_same_question_replaces_the_earlier(shop):
    investigate(shop)
    shop.replace("shop/retry.py", "= 3", "= 5")
    investigate(shop, ANSWER.replace("3", "5"), session="two")
    assert ([note.text for note in conclusions(shop)], states(shop)) == ([ANSWER.replace("3", "5")], ["fresh"])


def test_the_same_answer_to_a_question_in_other_words_replaces_the_earlier(shop):
    investigate(shop)
    shop.replace("shop/retry.py", "= 3", "= 5")
    investigate(shop, ANSWER.replace("3", "5"), "What if the bank says no?", session="two")
    other = "`describe` in shop/retry.py shows only the last four digits of a card, for receipts."
    investigate(shop, other, "What do receipts show?", session="three")
    assert {note.text for note in conclusions(shop)} == {ANSWER.replace("3", "5"), other}


def test_a_quick_check_of_a_changed_answer_replaces_it(shop):
    investigate(shop)
    shop.replace("shop/retry.py", "= 3", "= 5")
    assert "CHANGED" in shop.prompt(SIMILAR, session="two")
    read(shop, "shop/retry.py", tokens=150, session="two")
    shop.send("stop", text=ANSWER.replace("3", "5"), session="two")
    assert ([note.cost_tokens for note in conclusions(shop)], states(shop)) == ([1000], ["fresh"])


def test_an_answer_that_repeats_a_changed_one_unread_is_not_fresh(shop):
    investigate(shop)
    shop.replace("shop/retry.py", "= 3", "= 5")
    investigate(shop, f"{ANSWER} `total` in shop/cart.py sums it.", SIMILAR, ["shop/cart.py"], session="two")
    assert "fresh" not in states(shop)


def test_a_restatement_of_what_was_delivered_is_not_kept(shop):
    investigate(shop)
    [first] = conclusions(shop)
    investigate(shop, f"In short: {ANSWER}", SIMILAR, session="two")
    assert conclusions(shop) == [first]


def test_the_least_useful_go_first(shop):
    shop.write(".cued/config.toml", "conclusion_limit = 2")
    now = time.time()
    investigate(shop)
    shipping = "Heavy parcels cost more, because `shipping` in shop/cart.py goes by weight."
    investigate(shop, shipping, "What is the postage?", ["shop/cart.py"], session="two", time=now + 10)
    assert shop.prompt(SIMILAR, session="three")
    theme = "The colours are dark, as `THEME` in shop/settings.py has it for every page."
    investigate(shop, theme, "Which colour scheme applies?", ["shop/settings.py"], session="four", time=now + 20)
    assert [note.text for note in conclusions(shop)] == [ANSWER, theme]


def test_secrets_and_private_turns_stay_out(shop):
    key = "ghp_" + "a1B2" * 9
    investigate(shop, f"{ANSWER} It logs in with {key}.", f"{QUESTION} My key is {key}")
    assert len(conclusions(shop)) == 1
    assert key.lower().encode() not in stored_bytes(shop)
    shop.write(".env", "PIN=7\n")
    other = "Heavy parcels cost more, because `shipping` in shop/cart.py goes by weight."
    investigate(shop, other, "What is the postage?", ["shop/cart.py", ".env"], session="two")
    investigate(shop, other, "Postage for <private>Ann</private>?", ["shop/cart.py"], session="three")
    assert len(conclusions(shop)) == 1


def test_an_answer_of_any_size_or_shape_never_fails(shop):
    chance = random.Random(7)
    pieces = [
        "```",
        "\n",
        "\n\n",
        "# ",
        "- ",
        "`",
        "|",
        "shop/retry.py",
        ":8",
        "(14)",
        "backoff",
        "+++",
        "\0",
        "\ud800",
    ]
    pieces += ["line 999999", "../../etc/passwd", "/", "<<<<<<< x", "重试", "**", "3", " ", "a.b." * 50, "\r\n", "::"]
    answers = ["".join(chance.choices(pieces, k=size)) for size in (30, 30, 100, 100, 300, 300, 3000)]
    answers += [ANSWER * 20_000, "x" * 1_000_000, f"{ANSWER}\n\n" * 3000, "`" * 50_000, "(" * 50_000, "1," * 50_000]
    for number, answer in enumerate(answers):
        investigate(shop, answer, f"{QUESTION} {number}", session=f"s{number}")
    assert conclusions(shop)
    assert all(len(note.text) <= 12_000 for note in conclusions(shop))
    assert "Traceback" not in shop.cued("list", "--all").stderr


def test_the_commands_know_conclusions(shop, tmp_path):
    investigate(shop)
    [listed] = shop.json("list", "--kind", "conclusion")
    assert (listed["kind"], listed["state"]) == ("conclusion", "fresh")
    assert QUESTION in shop.cued("show", listed["id"]).stdout
    assert shop.json("why", listed["id"], "--prompt", SIMILAR)[0]["fires"]
    assert not shop.json("why", listed["id"], "--prompt", "Make the logo bigger")[0]["fires"]
    assert not shop.json("why", listed["id"], "--file", "shop/retry.py")[0]["fires"]
    assert [each["id"] for each in shop.json("why", "--prompt", SIMILAR)] == [listed["id"]]
    (tmp_path / "notes.jsonl").write_text(exported := shop.cued("export").stdout)
    assert json.loads(exported)["question"] == QUESTION
    before = conclusions(shop)
    (shop.root / ".git/cued/conclusions" / f"{listed['id']}.md").unlink()
    assert shop.prompt(SIMILAR, session="two") == ""
    shop.cued("import", tmp_path / "notes.jsonl", "--by", "user")
    assert conclusions(shop) == before
    shop.cued("forget", listed["id"])
    assert shop.prompt(SIMILAR, session="three") == ""
    investigate(shop, session="four")
    assert conclusions(shop) == []
