"""Change a value or a function that a real conclusion quotes, and count how often it is still called fresh.

python -m benchmarks.conclusions REPOSITORY [REPOSITORY ...] [--unseen] [--verbose]

The conclusions come from replayed sessions. What each one quotes is found here by regular expressions over the files
that the transcript says were read, with none of cued's parsers, anchor finder or journal.
"""

import argparse
import random
import re
import shutil
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from benchmarks.replay.player import INIT, isolated_player
from benchmarks.replay.records import RecordedSession
from benchmarks.replay.sessions import load_sessions
from benchmarks.replay.tables import share
from benchmarks.support import print_table
from cued.code.anchors import Anchor, parse_ref
from cued.code.checker import Checker
from cued.features import FEATURES
from cued.features.conclusions.record import passages_of
from cued.notes.note import CONCLUSION, Note
from cued.notes.store import Store
from cued.workspace.database import closing_caches
from cued.workspace.events import Event, Reply
from cued.workspace.paths import Workspace

_CODE = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".rs", ".go", ".py")
_SETTING = r"""\b([A-Za-z_]\w{3,})(?:: \w+)? ?(?::=|[:=]) ?(\d[\d_]*\b|true\b|false\b|'[^'\n]{2,40}'|"[^"\n]{2,40}")"""
_FUNCTION = (
    r"(?:\b(?:function|fn|def|func(?: \([^)]*\))?) (\w+)\b"
    r"|^(?:export )?const (\w+) = (?:async )?\(|^ {2,4}(?:(?:async|private|public|static) )+(\w+)\()"
)
_STRING = r"""'[^'\n]+'|"[^"\n]+\""""
_LINE_NUMBERS = r"(?i)(?:lines? ~?|\w:|\bL)\d+(?:(?: ?[-\u2013] ?|, ?| and )\d+)*"
_FEATURES = tuple(each for each in FEATURES if each.module.startswith("conclusions."))  # the others only take time
_PER_KIND = 3  # changes tried for each conclusion


class Mutation(NamedTuple):
    kind: str
    paragraph: str  # of the conclusion, which quotes it
    path: str
    line: int
    new_text: str


class Trial(NamedTuple):
    conclusion: str
    is_unseen: bool
    mutation: Mutation
    is_passage_fresh: bool
    is_conclusion_fresh: bool


def mutations(text: str, files: dict[str, list[str]]) -> Iterator[Mutation]:
    """Only what the files hold exactly once is taken to be quoted, so that there is no doubt about which is meant."""
    code = [
        (path, at, line)
        for path, lines in files.items()
        for at, line in enumerate(lines)
        if not line.lstrip().startswith(("//", "*", "/*", "#", "{/*", "<path")) and len(line) < 300
    ]
    settings = [(path, at, found) for path, at, line in code for found in re.finditer(_SETTING, line.split(" // ")[0])]
    numbers = [
        (p, at, found) for p, at, line in code for found in re.finditer(r"(?<![\w.])\d{2,}\b", line.split(" // ")[0])
    ]
    functions = [(path, at, found) for path, at, line in code if (found := re.search(_FUNCTION, line))]
    counts = Counter(found.groups() or found[0] for _, _, found in settings + numbers)
    defined = Counter(found[found.lastindex or 0] for _, _, found in functions)
    for paragraph in text.split("\n\n"):
        prose = re.sub(_LINE_NUMBERS, " ", paragraph)
        for path, at, found in settings:
            if counts[found.groups()] == 1 and _stands_in(prose, found[1], found[2]):
                yield Mutation("a named value", paragraph, path, at, _with_another_value(files[path][at], found, 2))
        for path, at, found in numbers:
            if counts[found[0]] == 1 and re.search(rf"(?<![\w.#/-]){found[0]}(?![\w/-]|\.\d|\. )", prose):
                yield Mutation("a bare number", paragraph, path, at, _with_another_value(files[path][at], found, 0))
        for quoted in dict.fromkeys(re.findall(r"`['\"]?([^`'\"\n]{4,80})['\"]?`", paragraph)):
            holders = [(path, at, line) for path, at, line in code if quoted in line]
            if len(holders) == 1 and (changed := _with_another_text(holders[0][2], quoted)):
                yield Mutation("a piece of a string", paragraph, *holders[0][:2], changed)
        for path, at, found in functions:
            name = found[found.lastindex or 0]
            is_quoted = re.search(
                rf"`{name}[`(]|\b{name}\(" + rf"|(?<![\w/]){name}(?![\w.])" * _is_compound(name), prose
            )
            if defined[name] == 1 and is_quoted and (body := _start_of_body(files[path], at)) is not None:
                yield Mutation("a function", paragraph, path, body, _with_a_statement(path, files[path][body]))


def _stands_in(text: str, name: str, value: str) -> bool:
    """Whether the value follows the name closely, and whole."""
    written = rf"[`'\"]{re.escape(value[1:-1])}[`'\"]" if value[0] in "'\"" else rf"(?<![\w.]){re.escape(value)}(?!\w)"
    return bool(re.search(rf"\b{name}\b[^\n]{{0,40}}{written}", text))


def _is_compound(name: str) -> bool:
    return bool(re.search(r"[a-z][A-Z]|\w_\w", name))


def _with_another_value(line: str, found: re.Match[str], group: int) -> str:
    old = found[group]
    new = {"true": "false", "false": "true"}.get(old) or (f"{old}7" if old[0].isdigit() else f"{old[:-1]}x{old[-1]}")
    return line[: found.start(group)] + new + line[found.end(group) :]


def _with_another_text(line: str, quoted: str) -> str:
    """Empty unless it stands whole in a string, and is neither a file's name nor a module's."""
    if re.search(r"\b(?:import|from|require)\b", line) or re.search(r"\.[a-z]{2,4}$|/$", quoted):
        return ""
    for string in re.finditer(_STRING, line.split(" // ")[0]):
        if found := re.search(rf"(?<![\w./-]){re.escape(quoted)}(?![\w/-])", string[0]):
            return f"{line[: string.start() + found.end() - 1]}x{line[string.start() + found.end() - 1 :]}"
    return ""


def _start_of_body(lines: list[str], at: int) -> int | None:
    for line in range(at, min(at + 15, len(lines))):
        if re.search(r"\)[^()]*[{:]$", lines[line].rstrip()):
            return line
        if lines[line].rstrip().endswith((";", "}")) and line == at:
            break
    return None


def _with_a_statement(path: str, line: str) -> str:
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    return f"{line}\n{indent}changed_here()" + ";" * (not path.endswith((".py", ".go")))


@closing_caches()
def _is_fresh(workspace: Workspace, anchors: tuple[Anchor, ...]) -> bool:
    checker = Checker(workspace)
    with checker.batch():
        return all(checker.judge(anchor).state in ("fresh", "moved") for anchor in anchors)


def try_mutations(root: Path, note: Note, read: set[str], is_unseen: bool = False) -> Iterator[Trial]:
    """On a copy of the files, so that the replay never sees a change."""
    files = {
        path: (root / path).read_text(errors="replace").split("\n") for path in sorted(read) if (root / path).is_file()
    }
    found = list(mutations(note.text, files))
    random.Random(note.text).shuffle(found)
    chosen = [
        each for kind in sorted({m.kind for m in found}) for each in [m for m in found if m.kind == kind][:_PER_KIND]
    ]
    needed = {parse_ref(anchor.ref).path for anchor in note.anchors}
    needed |= {path for anchor in note.anchors for stamp in anchor.stamps for path in stamp.imports}
    with tempfile.TemporaryDirectory() as temporary:
        copy = Path(temporary).resolve()
        for path in filter(lambda path: (root / path).is_file(), needed | files.keys()):
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / path, copy / path)
        workspace = Workspace(str(copy), str(copy / "no-store"))
        anchors = {passage.text: passage.anchors for passage in passages_of(note)}
        # A passage that is doubtful already would pass for nothing.
        for each in [each for each in chosen if _is_fresh(workspace, anchors[each.paragraph])]:
            lines = files[each.path]
            (copy / each.path).write_text("\n".join([*lines[: each.line], each.new_text, *lines[each.line + 1 :]]))
            is_fresh = _is_fresh(workspace, anchors[each.paragraph])
            yield Trial(note.id, is_unseen, each, is_fresh, is_fresh and _is_fresh(workspace, note.anchors))
            shutil.copyfile(root / each.path, copy / each.path)


class Watcher:
    """Tries each conclusion as soon as a replayed event has kept it."""

    def __init__(self) -> None:
        self.trials: list[Trial] = []
        self.seconds: list[float] = []
        self.session = RecordedSession("", "", [])
        self._known: set[str] = set()
        self._since = time.process_time()

    def __call__(self, event: Event, reply: Reply, workspace: Workspace) -> None:
        spent = time.process_time() - self._since
        if event.kind in ("stop", "subagent-stop"):
            store = Store(workspace)
            for stored in store.load(set(store.index.triggered("kind", [CONCLUSION])) - self._known):
                self._known.add(stored.note.id)
                self.seconds.append(spent)
                read = self._read_before(event)
                self.trials += try_mutations(Path(workspace.root), stored.note, read, self.session.is_unseen)
        self._since = time.process_time()

    def _read_before(self, event: Event) -> set[str]:
        steps = [step for step in self.session.steps if step.time <= event.time]
        reads = (step.path for step in steps if step.tool == "Read" and event.agent in ("", step.agent))
        return {path for path in reads if path.endswith(_CODE) and not path.startswith("/")}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.conclusions", description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, help="with an Entire history; bare or not")
    parser.add_argument("--unseen", action="store_true", help="include the newest third of the sessions")
    parser.add_argument("--verbose", action="store_true", help="print each change that left its passage fresh")
    options = parser.parse_args()
    watcher = Watcher()
    with mock.patch("cued.features.waking.FEATURES", _FEATURES):
        for source in options.repositories:
            _replay(source.resolve(), options.unseen, watcher)
    _report(watcher, options.verbose)


def _replay(source: Path, with_unseen: bool, watcher: Watcher) -> None:
    if sessions := load_sessions(source, with_unseen):
        with tempfile.TemporaryDirectory() as name, isolated_player(source, Path(name), Path(name, "cache")) as player:
            player.set_up(sessions[0], [[*INIT, "--no-model"]])
            player.after_event = watcher
            for watcher.session in sessions:
                player.play(watcher.session)


def _report(watcher: Watcher, verbose: bool) -> None:
    trials = watcher.trials
    for trial in (trial for trial in trials if trial.is_passage_fresh and verbose):
        kind, paragraph, path, line, new_text = trial.mutation
        print(f"{kind}, {path}:{line + 1}: {new_text.strip()}\n{paragraph}\n")
    print(f"{len(watcher.seconds)} conclusions kept.")
    _print_trials("All sessions", trials)
    if unseen := [trial for trial in trials if trial.is_unseen]:
        _print_trials("The unseen sessions alone", unseen)
    if watcher.seconds:
        median, slow = statistics.median(watcher.seconds), sum(each > 0.3 for each in watcher.seconds)
        print(f"Warm CPU of the stop: median {median:.2f} s, longest {max(watcher.seconds):.2f} s, {slow} over 0.3 s")


def _print_trials(title: str, trials: list[Trial]) -> None:
    tried, missed = {t.conclusion for t in trials}, {t.conclusion for t in trials if t.is_conclusion_fresh}
    print(f"\n{title}: {len(tried)} conclusions quote something, and some change left {len(missed)} of them fresh.\n")
    rows = []
    for kind in (*sorted({trial.mutation.kind for trial in trials}), "all"):
        own = [trial for trial in trials if kind in ("all", trial.mutation.kind)]
        counts = sum(t.is_passage_fresh for t in own), sum(t.is_conclusion_fresh for t in own)
        rows.append([kind, len(own), *(share(count, len(own)) for count in counts)])
    print_table(["Change", "Tried", "Passage left fresh", "Conclusion left fresh"], rows)


if __name__ == "__main__":
    main()
