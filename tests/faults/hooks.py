"""Every hook of every client as a real process, and a project in which each kind of stored file exists."""

import itertools
import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil

import cued
from cued.features.capture import unreviewed
from cued.features.tasks.lifecycle import start_task
from cued.features.tasks.task import Update
from cued.notes.lifecycle import share
from cued.notes.note import Author, Cue, Note
from cued.notes.store import open_store
from cued.workspace.paths import Workspace
from tests.adapters.samples import captured
from tests.support.shop import BACKOFF, CLAIM, save

FILE = "src/retry.py"
PROMPT = "Why does backoff stop so early?"
RED = "FAILED tests/test_retry.py::test_limit - AssertionError"
# Root ignores file modes, unless it gives up that right.
HEEDING_MODES = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.getuid() == 0 else []
DISK_FULL = ["sh", "-c", 'ulimit -f 0 && exec "$@"', "sh"]
# The hook ends itself with 1 if the machine is so busy that even its watchdog is late.
LAST_RESORT = 1
_NUMBERS = itertools.count()


class Sandboxed(Workspace):
    is_sandboxed = True


def lived_in(shop):
    """Returns the id of a private note about FILE."""
    note = save(shop, CLAIM, anchors=[BACKOFF], verify="pytest tests/test_retry.py")
    save(shop, "Answer in British English", kind="directive")
    save(shop, "Never publish", cues=(Cue(command="npm publish"),), guard="block")
    share(open_store(shop.workspace), save(shop, "Jitter adds a tenth", anchors=[f"{FILE}::jitter"]))
    shop.write(".git/cued/config.toml", "trail_limit = 100")
    start_task(shop.workspace, Author("user"), Update(goal="Retry less often", validate="pytest", scope=("src",)))
    unreviewed.keep(shop.workspace, Note("Unsure"), "it has no anchor")
    work(shop, "earlier")
    shop.commit()
    return note


def work(shop, session):
    """A short session, in this process. Returns all that the model was told."""
    told = [shop.send("session-start", session=session).context, shop.prompt(PROMPT, session=session)]
    told += [shop.shell("grep -rn jitter src", output=f"{FILE}:10:def jitter", session=session)]
    told += [shop.read(FILE, session=session), shop.shell("pytest", 1, RED, session=session)]
    told += [shop.edit("src/cart.py", "def ", "def a", session=session)]
    told += [shop.shell("pytest tests/test_retry.py", session=session)]
    return "\n".join(told + [shop.send(kind, session=session).context for kind in ("post-compaction", "stop")])


def payloads(client, root, session="s"):
    """By name. `read` is the one that brings the notes of FILE, and `ran` has a command's OUTPUT."""
    return {name: json.dumps(payload) for name, payload in _BUILDERS[client](str(root), session).items()}


def _recorded(client, root, session, **changes):
    return lambda name, **more: captured(client)[name] | {"cwd": root, "session_id": session} | changes | more


def _claude_code(root, session):
    like = _recorded("claude-code", root, session, transcript_path="")
    file, run = {"file_path": f"{root}/{FILE}"}, {"command": "pytest"}
    plain = ("SessionStart.startup", "SubagentStart", "SubagentStop", "PreCompact.auto", "PostCompact.auto")
    return {name: like(name) for name in (*plain, "SessionStart.compact", "Stop", "SessionEnd")} | {
        "prompt": like("UserPromptSubmit", prompt=PROMPT),
        "edit": like("PreToolUse.Edit", tool_input=file),
        "read": like("PostToolUse.Read", tool_input=file),
        "ran": like("PostToolUseFailure.Bash", tool_input=run, error="Exit code 1\nOUTPUT"),
    }


def _codex(root, session):
    like = _recorded("codex", root, session, transcript_path="")
    plain = ("session-start", "subagent-start", "subagent-stop", "pre-compact", "stop", "session-end")
    return {name: like(name) for name in plain} | {
        "prompt": like("user-prompt-submit", prompt=PROMPT),
        "edit": like("pre-tool-use-apply-patch", tool_input={"command": f"*** Update File: {FILE}\n"}),
        "read": like("post-tool-use-bash", tool_input={"command": f"cat {FILE}"}),
        "ran": like("post-tool-use-bash", tool_input={"command": "pytest"}, tool_response="OUTPUT"),
    }


def _gemini_cli(root, session):
    def hook(name, **more):
        return {"hook_event_name": name, "session_id": session, "cwd": root} | more

    ran = {"tool_name": "run_shell_command", "tool_input": {"command": "pytest"}}
    return {name: hook(name) for name in ("SessionStart", "AfterAgent", "SessionEnd")} | {
        "prompt": hook("BeforeAgent", prompt=PROMPT),
        "edit": hook("BeforeTool", tool_name="replace", tool_input={"file_path": FILE}),
        "read": hook("AfterTool", tool_name="read_file", tool_input={"file_path": FILE}),
        "ran": hook("AfterTool", **ran, tool_response={"llmContent": "OUTPUT"}),
    }


def _opencode(root, session):
    def hook(name, given=None, output=None):
        return {"hook": name, "directory": root, "input": {"sessionID": session} | (given or {}), "output": output}

    plain = (
        "event:session.created",
        "experimental.session.compacting",
        "event:session.compacted",
        "event:session.idle",
    )
    failed = {"tool": "read", "state": {"status": "error", "input": {"filePath": "gone"}, "error": "No such file"}}
    return {name: hook(name) for name in plain} | {
        "failed": hook("event:message.part.updated", {"properties": {"part": failed}}),
        "prompt": hook("chat.message", output={"parts": [{"type": "text", "text": PROMPT}]}),
        "edit": hook("tool.execute.before", {"tool": "edit"}, {"args": {"filePath": FILE}}),
        "read": hook("tool.execute.after", {"tool": "read", "args": {"filePath": FILE}}, {"output": "…"}),
        "ran": hook("tool.execute.after", {"tool": "bash", "args": {"command": "pytest"}}, {"output": "OUTPUT"}),
    }


def _hermes(root, session):
    def hook(name, **more):
        return {"hook": name, "session_id": session, "cwd": root, "call": "1", "process": 1} | more

    return {name: hook(name) for name in ("start", "compacting", "compacted", "stop", "end")} | {
        "prompt": hook("prompt", text=PROMPT),
        "edit": hook("pre-tool", tool="patch", args={"path": FILE}),
        "read": hook("post-tool", tool="read_file", args={"path": FILE}, result="{}"),
        "ran": hook("post-tool", tool="terminal", args={"command": "pytest"}, result='{"output": "OUTPUT"}'),
    }


def _copilot(root, session):
    def hook(**more):
        return {"sessionId": session, "cwd": root} | more

    def used(tool, arguments, shown):
        return hook(toolName=tool, toolArgs=arguments, toolResult={"textResultForLlm": shown})

    return {
        "start": hook(source="new"),
        "subagent-start": hook(agentName="explore", agentId="a"),
        "subagent-stop": hook(response="Done.", agentId="a"),
        "compacting": hook(trigger="auto"),
        "stop": hook(stopReason="end_turn"),
        "end": hook(reason="complete"),
        "prompt": hook(prompt=PROMPT),
        "edit": hook(toolName="edit", toolArgs={"path": FILE}),
        "read": used("view", {"path": FILE}, "…"),
        "ran": used("bash", {"command": "pytest"}, "OUTPUT"),
    }


_BUILDERS = {
    "copilot": _copilot,
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini-cli": _gemini_cli,
    "opencode": _opencode,
    "hermes": _hermes,
}


def hook_words(client):
    return [sys.executable, "-I", "-S", str(Path(cued.__file__).with_name("gate.py")), client]


_HARMLESS = {"hookSpecificOutput", "systemMessage", "context", "notice", "additionalContext"}


def fire(project, client, stdin, under=(), env=None):
    """What the hook printed, which is checked to block nothing. It has no `|| true` to hide behind."""
    done = subprocess.run(
        [*under, *hook_words(client)],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        cwd=project.root,
        env=project.env | {"TMPDIR": str(project.home)} | (env or {}),
        capture_output=True,
        timeout=40,
        check=False,
    )
    was_late = (done.returncode, done.stderr[:7], done.stdout) == (LAST_RESORT, b"Timeout", b"")
    assert was_late or (done.returncode, done.stderr) == (0, b""), done
    printed = done.stdout.decode()
    for reply in [json.loads(line) for line in printed.splitlines() if printed.startswith("{")]:
        is_progress_line = client == "copilot" and set(reply) == {"type", "message"} and reply["type"] == "progress"
        assert is_progress_line or set(reply) <= _HARMLESS
        assert set(reply.get("hookSpecificOutput", {})) <= {"hookEventName", "additionalContext"}
    return printed


def fire_all(project, client, at_once=1, **options):
    with ThreadPoolExecutor(at_once) as pool:
        return list(
            pool.map(lambda sent: fire(project, client, sent, **options), payloads(client, project.root).values())
        )


def delivered(project, client, text, **options):
    """Whether a read brings this text. A busy machine can make a hook give up, so it gets several tries."""
    reads = (payloads(client, project.root, f"reading-{next(_NUMBERS)}")["read"] for _ in range(8))
    return any(text in fire(project, client, read, **options) for read in reads)


def notices(printed):
    return [each for each in printed if "cued skipped an event" in each]


def faults(printed):
    """The notices, less those that only a busy machine caused."""
    return [each for each in notices(printed) if "of time" not in each and "in time" not in each]


def forget_notices(project):
    for marker in [*project.home.rglob("cued-told-*"), *Path(project.workspace.store).glob("cued-told-*")]:
        marker.unlink()


def processes_in(project):
    found = psutil.process_iter(["cwd", "cmdline"])
    return [each.info["cmdline"] for each in found if (each.info["cwd"] or "").startswith(str(project.root))]


def files_in(folder):
    return {path: path.read_bytes() for path in sorted(Path(folder).rglob("*")) if path.is_file()}


@contextmanager
def store_locked(project):
    store = Path(project.workspace.store)
    with ExitStack() as held:
        for path in [*store.rglob("*.db"), *store.glob("*.lock")]:
            held.enter_context(closing(sqlite3.connect(path, isolation_level=None))).execute("BEGIN EXCLUSIVE")
        yield


def with_a_hanging_git(project):
    """A PATH whose git waits for a child of its own, and leaves `git.asked` in the home folder."""
    git = project.write(project.home / "git", '#!/bin/sh\necho >> "$0.asked"\nsleep 50\nexit 1\n')
    git.chmod(0o755)
    return f"{git.parent}:{project.env['PATH']}"
