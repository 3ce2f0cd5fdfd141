"""The parts of the comparison that judge. The peers themselves are not installed here."""

import ast
import json

import pytest

from benchmarks.peers.changes import CHANGES, FOLLOW, QUIET, WARN, Subject, is_right
from benchmarks.peers.timing import delivers
from benchmarks.peers.tool import Note, hooks_for


@pytest.mark.parametrize(
    ("should", "right"),
    [(QUIET, {"fresh"}), (WARN, {"stale", "changed", "missing"}), (FOLLOW, {"moved", "stale", "changed", "missing"})],
)
def test_a_verdict_is_right_by_one_rule_in_any_tools_words(should, right):
    words = ("fresh", "moved", "stale", "changed", "missing", "unchecked")
    assert {word for word in words if is_right(should, word)} == right


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change.name)
def test_each_change_does_to_the_function_what_its_expected_verdict_assumes(change, tmp_path):
    def functions():
        nodes = [(file.name, node) for file in tmp_path.iterdir() for node in ast.parse(file.read_text()).body]
        return {"".join(map(ast.dump, [node.args, *node.body])): (path, node.name) for path, node in nodes}

    subject = Subject(0)
    place = (subject.note.path, subject.note.symbol)
    (tmp_path / subject.note.path).write_text(subject.source())
    [code] = [code for code, where in functions().items() if where == place]
    change.apply(subject, tmp_path)
    assert {None: WARN, place: QUIET}.get(functions().get(code), FOLLOW) == change.should
    assert [file.read_text() for file in tmp_path.iterdir()] != [subject.source()] or functions()[code] != place


def test_only_the_hooks_that_a_tool_registered_for_an_event_are_timed():
    groups = [{"matcher": matcher, "hooks": [{"command": matcher}]} for matcher in ("Edit|Write", "Bash", "*")]
    settings = {"hooks": {"PreToolUse": groups}}
    assert hooks_for(settings, {"hook_event_name": "PreToolUse", "tool_name": "Edit"}) == ["Edit|Write", "*"]
    assert hooks_for(settings, {"hook_event_name": "PreToolUse", "tool_name": "TodoWrite"}) == ["*"]
    assert hooks_for(settings, {"hook_event_name": "PostToolUse", "tool_name": "Edit"}) == []


def test_a_delivery_counts_only_if_the_note_is_in_the_context_of_some_reply():
    notes = [Note('The "lock" is released on scope exit.')]
    said = json.dumps({"hookSpecificOutput": {"additionalContext": f"- {notes[0].text}"}})
    assert delivers(f"{{}}\n{said}\n", notes)
    assert not delivers(said, [Note("Retries stop after 3 attempts.")])
    assert not delivers(json.dumps({"systemMessage": notes[0].text}), notes)
    assert not delivers("", notes)
