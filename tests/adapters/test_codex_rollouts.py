"""Rollouts as Codex wrote them up to version 0.145, archived ones, and files that cannot be read."""

import json

import pytest

from cued.clients import load
from tests.adapters.samples import write_rows

CODEX = load("codex")
PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** End Patch\n"


def meta(cwd="/repo"):
    return {"type": "session_meta", "payload": {"id": "s", "cwd": cwd}}


def message(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def exchange(call_id, name, arguments, output, between=()):
    kind = "custom_tool_call" if isinstance(arguments, str) else "function_call"
    given = {"input": arguments} if isinstance(arguments, str) else {"arguments": json.dumps(arguments)}
    return [
        {"type": "response_item", "payload": {"type": kind, "name": name, "call_id": call_id, **given}},
        *between,
        {"type": "response_item", "payload": {"type": f"{kind}_output", "call_id": call_id, "output": output}},
    ]


def read(tmp_path, *rows):
    return list(CODEX.read_transcript(write_rows(tmp_path / "r.jsonl", [meta(), *rows])))[1:]


def test_an_old_rollout_has_its_prompt_calls_and_answer(tmp_path):
    ended = "Wall time: 0.1 seconds\nProcess exited with code {}\nOutput:\n{}"
    prompt, *calls, stop = read(
        tmp_path,
        message("user_message", message="Fix it"),
        *exchange("1", "exec_command", {"cmd": "make", "workdir": "src"}, ended.format(3, "Exit code: 9\n")),
        *exchange("2", "shell_command", {"command": "ls"}, "Exit code: 0\nWall time: 0 seconds\nOutput:\na.py\n"),
        *exchange("3", "shell", {"command": ["bash", "-lc", "pwd"]}, '{"output": "/", "metadata": {"exit_code": 0}}'),
        *exchange("4", "exec_command", {"cmd": "pytest"}, "Process running with session ID 7\nOutput:\nfirst "),
        *exchange("5", "write_stdin", {"session_id": 7}, ended.format(1, "second")),
        *exchange("6", "apply_patch", PATCH, "Exit code: 0\nOutput:\nSuccess."),
        *exchange("7", "apply_patch", PATCH, "apply_patch verification failed"),
        message("task_complete", last_agent_message="Fixed."),
    )
    assert (prompt.text, prompt.typed, stop.text) == ("Fix it", True, "Fixed.")
    assert [(each.call.command, each.call.exit_code, each.call.output, each.cwd) for each in calls[:4]] == [
        ("make", 3, "Exit code: 9\n", "/repo/src"),
        ("ls", 0, "a.py\n", "/repo"),
        ("pwd", 0, "/", "/repo"),
        ("pytest", 1, "first second", "/repo"),
    ]
    assert [(each.call.paths, each.call.failed) for each in calls[4:]] == [(("a.py",), False), (("a.py",), True)]


@pytest.mark.parametrize("polled", [False, True])
def test_a_call_that_is_also_summed_up_counts_once(tmp_path, polled):
    item = message("item_completed", item={"type": "CommandExecution", "id": "1", "command": "make", "exit_code": 2})
    ended = "Process exited with code 2\nOutput:\n"
    rows = exchange("1", "exec_command", {"cmd": "make"}, ended, between=[item])
    if polled:
        rows = exchange("1", "exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n")
        rows += exchange("2", "write_stdin", {"session_id": 7}, ended, between=[item])
    assert [event.call.exit_code for event in read(tmp_path, *rows)] == [2]


def test_an_archived_rollout_is_found(project, home):
    path = write_rows(home / ".codex/archived_sessions/rollout-1.jsonl", [meta(str(project.root))])
    assert CODEX.find_transcripts(str(project.root)) == [path]


def test_a_transcript_that_cannot_be_read_is_named(project, home):
    rows = [meta(str(project.root)), {"type": "of-a-later-version"}]
    path = write_rows(home / ".codex/sessions/rollout-1.jsonl", rows)
    assert f"Left out {path}" in project.cued("report", "--transcripts", status=None).stderr
