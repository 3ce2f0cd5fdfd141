"""Transcripts of Claude Code and Codex. tests/clients reads those that the real clients write."""

import gzip
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from cued.clients import load
from cued.clients.transcripts import detect, find_transcripts, read_transcript
from cued.workspace.errors import CuedError
from tests.adapters.samples import assert_well_formed, damaged, write_rows


def row(kind, second, parts, **more):
    stamp = f"2026-01-01T00:00:{second:02}Z"
    known = {"parentUuid": None, "type": kind, "sessionId": "s", "cwd": "/repo", "timestamp": stamp}
    return known | {"message": {"content": parts}} | more


def use(call_id, name, **arguments):
    return [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}]


def result(call_id, output, **more):
    return [{"type": "tool_result", "tool_use_id": call_id, "content": output, **more}]


def item(kind, **fields):
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": kind, "id": "c", **fields}}}


SESSION = [
    {"type": "queue-operation"},
    row("user", 1, "Fix it"),
    row("user", 1, "A reminder", isMeta=True),
    row("assistant", 2, [{"type": "text", "text": "Let me look."}]),
    row("assistant", 2, use("1", "Bash", command="cd src && make")),
    row("user", 3, result("1", "Exit code 2\nboom", is_error=True), cwd="/repo/src"),
    row("assistant", 4, use("2", "Agent", prompt="Look")),
    row("user", 9, result("2", [{"type": "text", "text": "Seen."}])),
    row("system", 10, None, subtype="compact_boundary"),
    row("user", 10, "Continued.\nSummary:\nHalf done.", isCompactSummary=True),
    row("assistant", 11, [{"type": "text", "text": "Fixed."}]),
    row("user", 12, "<task-notification>done</task-notification>"),
]
SUBAGENT = [
    row("user", 5, "Look", agentId="a"),
    row("assistant", 6, use("3", "Read", file_path="/repo/a.py", offset=10, limit=5), agentId="a"),
    row("user", 7, result("3", "10\tx = 1"), agentId="a"),
    row("assistant", 8, [{"type": "text", "text": "Seen."}], agentId="a"),
]
ROLLOUT = [
    {"type": "session_meta", "timestamp": "2026-01-01T00:00:00Z", "payload": {"id": "s", "cwd": "/repo"}},
    item("UserMessage", content=[{"text": "Fix it"}]),
    item("CommandExecution", command=["/bin/zsh", "-lc", "make"], cwd="file:///repo/a%20b", exit_code=2),
    item("FileChange", changes={"/repo/a.py": {"move_path": "/repo/b.py"}}),
    {"type": "compacted", "payload": {"message": "A preamble:\nHalf done."}},
    item("AgentMessage", content=[{"text": "Fixed."}]),
    {"type": "event_msg", "payload": {"type": "task_complete", "last_agent_message": "Fixed."}},
]
SAMPLES = {"claude-code": SESSION, "codex": ROLLOUT}


def story(path, skipped=None):
    return [event._replace(transcript="") for event in read_transcript(str(path), skipped)]


def test_a_session_with_its_subagent_in_order_of_time(tmp_path):
    write_rows(tmp_path / "s/subagents/agent-a.jsonl", SUBAGENT)
    skipped = Counter()
    events = story(write_rows(tmp_path / "s.jsonl", SESSION), skipped)
    assert [(event.kind, event.agent, event.call.output if event.call else event.text) for event in events] == [
        ("session-start", "", ""),
        ("prompt", "", "Fix it"),
        ("post-tool", "", "boom"),
        ("subagent-start", "a", "Look"),
        ("post-tool", "a", "10\tx = 1"),
        ("subagent-stop", "a", "Seen."),
        ("post-tool", "", "Seen."),
        ("post-compaction", "", ""),
        ("summary", "", "Half done."),
        ("stop", "", "Fixed."),
        ("prompt", "", "<task-notification>done</task-notification>"),
    ]
    assert [event.text for event in events if event.typed] == ["Fix it"]
    assert (events[2].cwd, events[2].call.exit_code) == ("/repo", 2)
    assert (events[4].call.first_line, events[4].call.last_line) == (10, 14)
    assert not skipped


def test_stream_json_tells_agents_apart_by_the_call_that_started_them(tmp_path):
    def streamed(kind, parts, parent=None, **more):
        return {"type": kind, "message": {"content": parts}, "parent_tool_use_id": parent, "session_id": "s", **more}

    rows = [
        {"type": "system", "subtype": "init", "cwd": "/repo", "session_id": "s"},
        streamed("assistant", use("1", "Task", prompt="Look")),
        streamed("assistant", use("2", "Read", file_path="/repo/a.py"), "1"),
        streamed("user", result("2", "x"), "1", timestamp="2026-01-01T00:00:00Z"),
        streamed("user", result("1", "Seen.")),
        {"type": "system", "subtype": "compact_boundary", "session_id": "s"},
        streamed("user", [{"type": "text", "text": "Summary:\nHalf done."}], isSynthetic=True),
        streamed("assistant", [{"type": "text", "text": "Fixed."}]),
        {"type": "result", "session_id": "s"},
    ]
    events = story(write_rows(tmp_path / "run.jsonl", rows))
    kinds = "session-start subagent-start1 post-tool1 post-tool post-compaction summary stop"
    assert " ".join(event.kind + event.agent for event in events) == kinds
    assert {(event.session, event.cwd, event.time) for event in events} == {("s", "/repo", 1767225600.0)}


def test_a_rollout(tmp_path):
    start, prompt, run, edit, compaction, summary, stop = story(write_rows(tmp_path / "r.jsonl", ROLLOUT))
    assert (start.kind, start.session, prompt.typed) == ("session-start", "s", True)
    assert (run.call.command, run.call.exit_code, run.cwd) == ("make", 2, "/repo/a b")
    assert edit.call.paths == ("/repo/a.py", "/repo/b.py")
    assert (compaction.kind, summary.text, stop.text) == ("post-compaction", "Half done.", "Fixed.")


@pytest.mark.parametrize("client", SAMPLES)
@pytest.mark.parametrize(
    "save",
    [gzip.compress, lambda data: b"\xef\xbb\xbf" + data, lambda data: data.replace(b"\n", b"\r\n\r\n"), bytes.strip],
    ids=["gzip", "bom", "crlf", "no-last-newline"],
)
def test_a_transcript_reads_the_same_however_it_was_saved(tmp_path, client, save):
    clean = Path(write_rows(tmp_path / "clean.jsonl", SAMPLES[client]))
    (tmp_path / "other").write_bytes(save(clean.read_bytes()))
    skipped = Counter()
    assert detect(str(tmp_path / "other")).name == client
    assert story(tmp_path / "other", skipped) == story(clean)
    assert not skipped


@pytest.mark.parametrize("client", SAMPLES)
def test_broken_and_unknown_rows_are_skipped_and_counted(tmp_path, client):
    clean = Path(write_rows(tmp_path / "clean.jsonl", SAMPLES[client]))
    junk = b'{"type": "new-in-version-9"}\n[1]\n\xff\xfe\x00\n' + b"[" * 100_000 + b"\n"
    (tmp_path / "dirty").write_bytes(junk + clean.read_bytes() + b'{"type": "user", "mess')
    skipped = Counter()
    assert story(tmp_path / "dirty", skipped) == story(clean)
    assert skipped == {"unknown": 1, "broken": 4}


def test_an_archive_that_was_cut_short_gives_what_it_has(tmp_path):
    rows = [row("user", 1, f"Prompt {number**7}") for number in range(3000)]
    packed = gzip.compress("".join(f"{json.dumps(one)}\n" for one in rows).encode())
    (tmp_path / "cut.gz").write_bytes(packed[: len(packed) // 2])
    skipped = Counter()
    assert 1000 < len(story(tmp_path / "cut.gz", skipped)) < 3000
    assert skipped == {"broken": 1}


@pytest.mark.parametrize("client", SAMPLES)
def test_damaged_rows_give_well_formed_events(tmp_path, client):
    chance = random.Random(3)
    path = write_rows(tmp_path / "t.jsonl", [damaged(one, chance) for one in SAMPLES[client] * 400])
    events = list(load(client).read_transcript(path))
    assert len(events) > 500
    for event in events:
        assert_well_formed(event)


@pytest.mark.parametrize("data", [b"", b"# Notes\n", b'{"text": "a note"}\n', b"\x1f\x8b junk"])
def test_another_kind_of_file_is_refused(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(CuedError, match="not a transcript"):
        detect(str(tmp_path / "file"))


def test_the_models_recent_replies(project, tmp_path):
    write_rows(tmp_path / "s/subagents/agent-a.jsonl", SUBAGENT)
    event = project.event("pre-compaction", transcript=write_rows(tmp_path / "s.jsonl", SESSION))
    claude, codex = load("claude-code"), load("codex")
    assert claude.replies(event) == ["Let me look.", "Fixed."]
    assert claude.replies(event._replace(agent="a")) == ["Seen."]
    assert codex.replies(event._replace(transcript=write_rows(tmp_path / "r.jsonl", ROLLOUT))) == ["Fixed."]
    assert claude.replies(event._replace(transcript="")) == codex.replies(event._replace(transcript="gone")) == []


def test_finding_a_repositorys_sessions_and_not_its_namesakes(project, home):
    def claude_folder(cwd):
        return home / ".claude/projects" / re.sub(r"\W|_", "-", str(cwd))

    def sessions(cwd, name):
        meta = {"type": "session_meta", "payload": {"cwd": str(cwd)}}
        return {
            write_rows(claude_folder(cwd) / f"{name}.jsonl", [row("user", 1, "Hi", cwd=str(cwd))]),
            write_rows(home / f".codex/sessions/2026/01/01/{name}.jsonl", [meta]),
        }

    project.commit()
    project.git("worktree", "add", "../linked")
    ours = sessions(project.root, "a") | sessions(project.root / "web", "b")
    ours |= sessions(project.root.parent / "linked", "c")
    sessions(f"{project.root}-web", "d")
    assert {path for _, path in find_transcripts(project.workspace)} == ours
