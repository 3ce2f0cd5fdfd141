import pytest

from cued.engine import handle
from cued.features.capture import unreviewed
from cued.features.capture.rules import rules_in
from cued.workspace.events import ToolCall

RULE = "From now on, always run the linter before you commit."
BLOCK = f"<cued-notes>\nnote: Lint before each commit\nquote: {RULE}\n</cued-notes>"


@pytest.mark.parametrize(
    "sentence",
    [
        RULE,
        "never push to main",
        "Please always use pnpm here.",
        "No, we don't use classes in this repo.",
        "no, use uv, not pip",
        "You should never edit the generated files!",
        "Going forward, write tests first.",
        "In the future please ask before deleting things.",
        "Don\u2019t ever touch the vendor folder.",
        "Stop adding comments to every line.",
        "I told you to keep the commits small.",
        "Remember that prices are in cents.",
        "Can you always pass --frozen?",
        "Whenever you change the schema, add a migration.",
        "以后都用中文回答。",
    ],
)
def test_a_standing_instruction_is_noticed(sentence):
    assert rules_in(f"Thanks.\n{sentence}\nNow fix the build.") == [sentence]


@pytest.mark.parametrize(
    "prompt",
    [
        "never mind, go ahead",
        "The test always fails on CI.",
        "always returns null, see why",
        "never worked for me",
        "Why do we always use a lock here?",
        "Do you remember what we configured?",
        "Don't commit that file yet.",
        "We might improve this in future.",
        "It fails, so try it again",
        'The log says "never call this from a thread".',
        "Fix this:\n```\n# Always close the file\n```",
        "Implement this plan:\n" + "Some step.\n" * 100 + "Always validate input.\n" + "Some step.\n" * 100,
    ],
)
def test_other_prompts_raise_no_alarm(prompt):
    assert rules_in(prompt) == []


def test_a_rule_is_asked_about_at_once_and_comes_back_once_in_the_users_words(shop):
    assert "<cued-notes>" in shop.prompt(f"Fix the total. {RULE}", attended=True)
    assert shop.send("stop", text=f"Fixed.\n{BLOCK}", attended=True).ask == ""
    assert RULE not in shop.prompt("Now the logo", attended=True)
    told = shop.send("session-start", session="two").context
    assert (told.count(RULE), "user-said" in told, "Lint before" in told) == (1, True, False)
    assert "<cued-notes>" not in shop.prompt(RULE, session="two")


def test_headless_the_answer_is_taken_from_before_a_tool_call(shop):
    assert "never in the final answer" in shop.prompt(RULE)
    handle(shop.workspace, shop.event("post-tool", call=ToolCall("other")), lambda event: [BLOCK])
    shop.send("stop", text="Fixed.")
    assert [note["kind"] for note in shop.json("list")] == ["directive"]
    assert unreviewed.waiting(shop.workspace) == []


def test_headless_with_no_answer_the_rule_waits_for_review(shop):
    shop.prompt(RULE)
    shop.send("stop", text="Understood.")
    assert [(each.text, each.kind) for each in unreviewed.waiting(shop.workspace)] == [(RULE, "directive")]


def test_what_no_person_typed_is_no_rule(shop):
    assert shop.send("prompt", text=RULE).context == ""


def test_by_default_no_amount_of_reading_brings_a_question(shop):
    shop.prompt("Survey the retries", attended=True)
    call = ToolCall("read", paths=("src/retry.py",), output="x" * 400)
    assert not any(shop.send("post-tool", call=call).context for _ in range(30))
    assert shop.send("stop", text="Done.", attended=True).ask + shop.send("pre-compaction").context == ""
