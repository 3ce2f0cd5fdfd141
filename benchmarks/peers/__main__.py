"""Measures cued, vectr and aictx in one run: hook time, memory, fixed tokens, and verdicts after changes to the code.

Everything runs in temporary repositories with a temporary home. The first run downloads gigabytes of torch.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.hook_repository import commit_all, copy_sources, notes_for
from benchmarks.peers import events
from benchmarks.peers.changes import CHANGES, Subject, is_right
from benchmarks.peers.timing import context, megabytes, time_hooks
from benchmarks.peers.tool import Note, Tool
from benchmarks.peers.tools import TOOLS
from benchmarks.support import clean_environment, execute, install_cued, print_table
from cued.workspace.text import count_tokens

PEERS = {"vectr": "1.12.0", "aictx": "7.0.1"}
NAMES = [tool.name for tool in TOOLS]
SUBJECTS = [Subject(number) for number in range(len(CHANGES))]
_UNRELATED_PROMPT = "Add a licence file."


def install(cache: Path, interpreter: str) -> None:
    install_cued(cache / "cued", interpreter)
    for name, version in PEERS.items():
        subprocess.run(["uv", "venv", "--quiet", "--allow-existing", "--python", interpreter, cache / name], check=True)
        command = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", cache / name / "bin" / "python"]
        subprocess.run([*command, f"{name}=={version}"], check=True)


@contextmanager
def running(cache: Path, write_files: Callable[[Path], None], with_code_index: bool) -> Iterator[list[Tool]]:
    """Each tool in its own copy of a repository."""
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        tools = []
        for kind in TOOLS:
            folder = Path(scratch, kind.name).resolve()
            environment, root = clean_environment(folder / "home"), folder / "repository"
            root.mkdir()
            write_files(root)
            commit_all(root, environment)
            tools.append(kind(cache, root, environment, stack))
            tools[-1].set_up(with_code_index)
        yield tools


def report_costs(cache: Path, sizes: list[int], rounds: int) -> None:
    with running(cache, copy_sources, with_code_index=False) as tools:
        records = notes_for(tools[0].root, sizes[-1])
        notes = [Note(each["text"], *"".join(each.get("anchors", ())).split("::")) for each in records]
        for stored, size in zip([0, *sizes], sizes, strict=False):
            for tool in tools:
                tool.remember(notes[stored:size])
            cells, unit = time_hooks(tools, notes[:size], rounds)
            _table([f"{size:,} notes (unit: {unit:.1f} ms)", *NAMES], cells)
        _table([f"MB at {sizes[-1]:,} notes", *NAMES], _transposed([megabytes(tool, notes) for tool in tools]))


def report_behaviour(cache: Path) -> None:
    def write_files(root: Path) -> None:
        for subject in SUBJECTS:
            (root / subject.note.path).write_text(subject.source())

    with running(cache, write_files, with_code_index=True) as tools:
        for tool in tools:
            tool.remember([subject.note for subject in SUBJECTS])
        _table(["Tokens", *NAMES], _transposed([fixed_tokens(tool) for tool in tools]))
        columns = {way: words for tool in tools for way, words in verdicts(tool).items()}
    marks = {way: list(map(is_right, (change.should for change in CHANGES), words)) for way, words in columns.items()}
    rows = {
        change.name: [change.should, *(columns[way][row] + ("" if marks[way][row] else " ✗") for way in columns)]
        for row, change in enumerate(CHANGES)
    }
    rows["**Right**"] = ["", *(f"{sum(right)} of {len(CHANGES)}" for right in marks.values())]
    _table(["Change", "A tool should", *columns], rows)


def verdicts(tool: Tool) -> dict[str, list[str]]:
    """A word for each change, in each way that the tool can tie a note to code."""
    for subject in SUBJECTS:
        if set((before := tool.verdicts(subject.note)).values()) != {"fresh"}:
            raise SystemExit(f"A note was in doubt before its code was touched: {before}")
    for change, subject in zip(CHANGES, SUBJECTS, strict=True):
        change.apply(subject, tool.root)
    tool.catch_up()
    return _transposed([tool.verdicts(subject.note) for subject in SUBJECTS])


def fixed_tokens(tool: Tool) -> dict[str, str]:
    """What a session is sent when no note applies."""
    guidance, schemas = tool.root / "CLAUDE.md", tool.server.tools()
    opening = events.hooks_run(tool, events.session_start() + events.prompt(_UNRELATED_PROMPT))
    parts = {
        "Instructions in CLAUDE.md": guidance.read_text() if guidance.exists() else "",
        "MCP tool schemas": tool.server.instructions + json.dumps(schemas, separators=(",", ":"), ensure_ascii=False),
        "Hooks at session start and a first prompt": context(execute(opening, tool.root, tool.environment).stdout),
    }
    tokens = {name: count_tokens(text) for name, text in parts.items()}
    tokens["**Fixed tokens**"] = sum(tokens.values())
    tokens["Then the call that its instructions require"] = count_tokens(tool.required_call(_UNRELATED_PROMPT))
    tokens["Number of MCP tools"] = len(schemas)
    return {name: f"{count:,}" for name, count in tokens.items()}


def _transposed(records: list[dict[str, str]]) -> dict[str, list[str]]:
    return {name: [record[name] for record in records] for name in records[0]}


def _table(headings: list[str], rows: dict[str, list[str]]) -> None:
    print_table(headings, [[name, *cells] for name, cells in rows.items()])
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep environments and models for the next run")
    parser.add_argument("--python", default="3.14", help="the interpreter for all three, as uv takes it")
    parser.add_argument("--only", choices=("costs", "behaviour"), help="time and memory, or tokens and verdicts")
    parser.add_argument("--notes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--rounds", type=int, default=21)
    given = parser.parse_args()
    if min(given.notes) < 10 or given.rounds < 1:
        parser.error("it takes at least 10 notes and 1 round")
    with tempfile.TemporaryDirectory() as scratch:
        install(cache := (given.cache or Path(scratch)).resolve(), given.python)
        if given.only != "behaviour":
            report_costs(cache, sorted(given.notes), given.rounds)
        if given.only != "costs":
            report_behaviour(cache)


if __name__ == "__main__":
    main()
