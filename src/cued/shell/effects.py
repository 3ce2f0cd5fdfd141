"""From a shell command to an Activity."""

import os
from functools import cache, partial
from itertools import islice

from cued.shell.arguments import git_command
from cued.shell.checks import Checks
from cued.shell.editing import ANY_FILE, edits_of
from cued.shell.outcomes import overall, step_outcomes
from cued.shell.places import place
from cued.shell.programs import known
from cued.shell.reading import WHOLE, Span, narrow, view_of
from cued.shell.searching import search_of
from cued.shell.steps import Plan, ShellStep
from cued.shell.walk import plan
from cued.shell.words import Glob, Unknown
from cued.shell.wrappers import Words
from cued.workspace.activity import Activity, Invocation, Read, Search
from cued.workspace.config import Config
from cued.workspace.events import Event, ToolCall
from cued.workspace.paths import LONGEST_PATH

MOST_FILES = 200  # that one glob stands for
_MOST_SPANS = 50
_LARGEST_COUNTED = 2_000_000  # bytes of a file whose lines are counted, for `tail`


def describe_command(event: Event, call: ToolCall, root: str, config: Config) -> Activity:
    planned = plan(call.command, event.cwd, root)
    if event.kind == "post-tool":
        planned = _from_true_start(planned, call, event.cwd, root)
    exit_code = None if call.failed and not call.exit_code else call.exit_code
    seen = Checks(planned.steps, call, config)
    outcomes = step_outcomes(planned, exit_code, call.output, seen)
    failed = {at for at, outcome in enumerate(outcomes) if outcome == "failed"}
    effects = _Effects(planned.steps, root)
    invocations: dict[int, Invocation] = {}
    for at, step in enumerate(planned.steps):
        if step.requires & failed:
            continue
        effects.add(at, failed=at in failed)
        if step.words:
            words, written = tuple(map(str, step.words)), tuple(map(str, step.written))
            folder = place(step.folder, "", root) if step.folder else "?"
            invocations[at] = Invocation(words, written, folder, outcomes[at], seen.purposes.get(at, ""))
    checks = [at for at, invocation in invocations.items() if invocation.purpose]
    outcome = overall(planned, outcomes, checks, exit_code)
    for at in checks if event.kind == "post-tool" and outcome != "failed" and exit_code in (0, None) else ():
        if outcomes[at] == "unknown" and seen.reported_success(at):
            invocations[at] = invocations[at]._replace(reported_success=True)
    return Activity(
        tuple(dict.fromkeys(effects.reads)),
        tuple(dict.fromkeys(effects.searches)),
        tuple(dict.fromkeys(effects.edits)),
        tuple(invocations.values()),
        outcome,
        effects.edits_unknown_files,
    )


def _from_true_start(planned: Plan, call: ToolCall, cwd: str, root: str) -> Plan:
    """Some clients report the folder that a command ended in. Plan again from its start, if that fits better."""
    cwd = os.path.normpath(cwd)
    if planned.folder in (None, cwd) or (call.exit_code and "cd:" in call.output[:2000]):
        return planned
    if os.path.splitdrive(str(planned.folder))[0].lower() != os.path.splitdrive(cwd)[0].lower():
        return planned  # no relative path leads to another drive
    moved = os.path.relpath(str(planned.folder), cwd).split(os.sep)
    down = [name for name in moved if name != os.pardir]
    if down and cwd.split(os.sep)[-len(down) :] != down:
        return planned
    start = os.path.join(cwd, *[os.pardir] * len(down), *["_"] * (len(moved) - len(down)))
    other = plan(call.command, start, root)
    if other.folder != cwd:
        return planned
    return other if (down and not os.path.isdir(str(planned.folder))) or _found(other) > _found(planned) else planned


def _found(planned: Plan) -> int:
    """How many of a plan's words are files that exist."""
    steps = [step for step in planned.steps if step.folder]
    return sum(os.path.isfile(os.path.join(str(step.folder), word)) for step in steps for word in step.words[1:20])


class _Effects:
    def __init__(self, steps: list[ShellStep], root: str) -> None:
        self.reads: list[Read] = []
        self.searches: list[Search] = []
        self.edits: list[str] = []
        self.edits_unknown_files = False
        self._steps = steps
        self._root = root
        self._piped_into = {step.streams.source: at for at, step in reversed(list(enumerate(steps)))}

    def add(self, at: int, *, failed: bool) -> None:
        step = self._steps[at]
        self._edit([file for file in step.streams.outputs if not isinstance(file, Unknown)], step.folder)
        if not step.words:
            return
        words, folder = step.words, step.folder
        if words[0] == "git":
            words, folders = git_command(words)
            folder = None if any(isinstance(f, Unknown) for f in folders) else folder and os.path.join(folder, *folders)
        self._search(step, words, folder)
        if words[0] == "find":
            self._follow_find(step)
        if not failed:
            self._read(at)
        changed = edits_of(words, self._given(step), lambda path: os.path.isdir(os.path.join(folder or "", path)))
        self._edit([*changed, ANY_FILE] if "xargs" in step.written and words[0] == "rm" else changed, folder)

    def _read(self, at: int) -> None:
        step = self._steps[at]
        view = view_of(step.words)
        paths = self._files(view.files or [step.streams.input_file], step.folder) if view else []
        stages = self._stages_shown(at) if paths else []
        for path in paths if stages else ():
            spans, length = [WHOLE], cache(partial(self._length, path))
            for inner in stages:
                narrowed = (narrow(a, b, length) for a in spans for b in inner)
                spans = list(islice(filter(None, narrowed), _MOST_SPANS))
            self.reads += [Read(path, *span) for span in spans]

    def _stages_shown(self, at: int) -> list[list[Span]]:
        """The lines that each program of a pipeline lets through. Nothing, if the agent never sees the text."""
        step = self._steps[at]
        view = view_of(step.words) if step.words else None
        if not step.streams.shown or not (view or (step.words and known(step.words[0]).views == "input")):
            return []
        own = [view.spans if view else [WHOLE]]
        if at not in self._piped_into:
            return own
        later = self._stages_shown(self._piped_into[at])
        return later and own + later

    def _search(self, step: ShellStep, words: Words, folder: str | None) -> None:
        search = search_of(words)
        if search is None:
            return
        where = list(search.paths) or [step.streams.input_file or "."]
        if not search.paths and known(step.words[0]).searches == "content" and "xargs" not in step.written:
            if step.streams.input_text:
                return
            if step.streams.source is not None:
                # It searches files only if they are what is piped in; otherwise it filters some output.
                source = self._steps[step.streams.source]
                view = view_of(source.words) if source.words else None
                if not (view and view.files):
                    return
                where, folder = view.files, source.folder
        self.searches.append(search._replace(query=str(search.query), paths=tuple(self._files(where, folder))))

    def _follow_find(self, step: ShellStep) -> None:
        """What `find` does with the files that it finds."""
        start = next((at + 1 for at, word in enumerate(step.words) if word in ("-exec", "-execdir")), len(step.words))
        inner = tuple(ANY_FILE if word == "{}" else word for word in step.words[start:] if word not in (";", "+"))
        if "-delete" in step.words or (inner and edits_of(inner, "", lambda path: False)):
            self._edit([ANY_FILE], step.folder)
        if inner and (search := search_of(inner)):
            self.searches.append(Search(str(search.query), self.searches[-1].paths))

    def _edit(self, files: list[str], folder: str | None) -> None:
        for file in files:
            paths = self._files([file], folder)
            self.edits += [path for path in paths if path != "."]
            outside = os.path.isabs(os.path.join(folder or "", file)) and os.path.isabs(
                place(file, folder or "", self._root)
            )
            if not outside and (not paths or "." in paths) and file not in ("", "-"):
                self.edits_unknown_files = True

    def _given(self, step: ShellStep) -> str:
        source = step.streams.source
        return step.streams.input_text if source is None else self._steps[source].streams.input_text

    def _files(self, words: list[str], folder: str | None) -> list[str]:
        """The files that these words name for certain."""
        paths: list[str] = []
        for word in words:
            if isinstance(word, Unknown) or word in ("", "-", "{}") or word.startswith("/dev/"):
                continue
            if "\0" in word or len(word) + len(folder or "") > LONGEST_PATH:
                continue
            if folder is not None or os.path.isabs(word):
                paths += _matching(word, folder or "") if isinstance(word, Glob) else [word]
        return [place(path, folder or "", self._root) for path in paths]

    def _length(self, path: str) -> int | None:
        file = os.path.join(self._root, path)
        if os.path.isabs(path) or not os.path.isfile(file) or not os.access(file, os.R_OK):
            return None
        if os.path.getsize(file) > _LARGEST_COUNTED:
            return None
        with open(file, "rb") as lines:
            return sum(1 for _ in lines)


def _matching(pattern: str, folder: str) -> list[str]:
    import glob

    found = sorted(islice(glob.iglob(pattern, root_dir=folder or None), MOST_FILES))
    # The shell passes on a pattern that matches nothing, and `[id].tsx` is a real name.
    return found or ([] if "*" in pattern or "?" in pattern else [pattern])
