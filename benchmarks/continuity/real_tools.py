"""Run real tools behind real runners and a pipe. Is each run recognised, and is its rule named before the next trip?

python -m benchmarks.continuity.real_tools

A tool or a runner that is not on the PATH is left out, and named.
"""

import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from benchmarks.continuity.tools import TOOLS, Runner, Tool, runners
from benchmarks.support import print_table
from cued.session.describe import describe
from cued.workspace.events import ToolCall
from tests.support.project import Project

_SESSIONS = ("first", "second", "third")


def write(project: Project, path: str, text: str, session: str) -> str:
    call = ToolCall("edit", paths=(path,))
    before = project.send("pre-tool", call=call, session=session).context
    project.write(path, text)
    return before + project.send("post-tool", call=call, session=session).context


def check(project: Project, command: str, session: str) -> tuple[str, bool]:
    """The purpose that cued saw, and whether it saw a failure."""
    done = project.run("sh", "-c", command, status=None, env={"MISE_YES": "1", "MISE_OFFLINE": "1"})
    call = ToolCall("run", command=command, exit_code=done.returncode, output=done.stdout + done.stderr)
    project.tool(call, session=session)
    run = describe(project.event("post-tool", call=call), str(project.root)).invocations[0]
    return run.purpose, run.outcome == "failed"


def trial(project: Project, tool: Tool, runner: Runner) -> Counter[str]:
    """Each session makes the mistake and runs the check. The first also mends it and runs the check again."""
    for path, text in (*tool.settings, (runner.path, runner.text), (tool.path, tool.good)):
        project.write(path, text)
    project.commit()
    counts, command = Counter[str](), f"{runner.command} 2>&1 | tail -40"
    for session in _SESSIONS if tool.rule else _SESSIONS[:1]:
        told = write(project, tool.path, tool.bad, session)
        counts[session] = any(name in told for name in tool.rule)
        if session != _SESSIONS[-1]:
            counts.update(runs=1, right=check(project, command, session) == (tool.purpose, True))
        write(project, tool.path, tool.good, session)
        if session == _SESSIONS[0]:
            counts.update(runs=1, right=check(project, command, session) == (tool.purpose, False))
    return counts


def main() -> None:
    rows, total = [], Counter[str]()
    for number, tool in enumerate(TOOLS):
        usable = [runner for runner in runners(tool.command) if shutil.which(runner.command.split()[0])]
        if not shutil.which(name := tool.command.split()[0]):
            print(f"{name} is not installed")
            continue
        runner = usable[number % len(usable)]
        with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, HOME=folder):
            counts = trial(Project.create(Path(folder, "repo"), folder), tool, runner)
        named = [("no", "yes")[counts[session]] if tool.rule else "" for session in _SESSIONS[1:]]
        rows.append([f"`{tool.command}`", f"`{runner.command}`", f"{counts['right']} of {counts['runs']}", *named])
        total.update(counts, rules=bool(tool.rule))
    sums = [f"{total[session]} of {total['rules']}" for session in _SESSIONS[1:]]
    rows.append(["All", "", f"{total['right']} of {total['runs']}", *sums])
    print_table(["Tool", "Runner", "Runs read rightly", "Named after one trip", "After two"], rows)


if __name__ == "__main__":
    main()
