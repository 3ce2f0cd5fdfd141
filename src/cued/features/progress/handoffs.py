"""A handoff: one session's Work on one branch, with the trees that it saw. And the form that it has in a file."""

from cued.features.progress.sightings import END, ENDED_TASKS, START, label_at
from cued.features.progress.tree import Tree
from cued.session.last_words import LastWords
from cued.session.runs import Run, is_routine
from cued.session.work import Touch, Work
from cued.workspace.activity import Invocation
from cued.workspace.errors import CuedError
from cued.workspace.events import PlanStep
from cued.workspace.files import read_text
from cued.workspace.lean import json
from cued.workspace.lean.typing import Any
from cued.workspace.tuples import NamedTuple

FORMAT = 1
_MOST_TREES = 8
_LARGEST_FILE = 4_000_000


class Handoff(NamedTuple):
    work: Work
    trees: dict[str, Tree]  # by the labels of `sightings`

    @property
    def kind(self) -> str:
        """Each kind has its own room, so that sessions which only looked do not crowd out the rest."""
        if self.work.edits or self.work.has_steps_left or self.changed_by_commands:
            return "edited"
        return "checked" if any(run.invocation.purpose for run in self.work.runs.values()) else "looked"

    @property
    def changed_by_commands(self) -> list[str]:
        """What changed, uncommitted, while the session ran programs that may write anything."""
        start, end = self.trees.get(START), self.trees.get(END)
        if start is None or end is None or not any(map(may_write, self.work.runs.values())):
            return []
        return [path for path, now in end.files.items() if start.files.get(path) != now and path not in self.work.edits]

    @property
    def progress(self) -> tuple[object, ...]:
        """Differs once the session has done more than read."""
        return (self.work.acted, self.work.last_edit, self.work.words, self.work.plan)


def may_write(run: Run) -> bool:
    return run.writes_unnamed_files or not (is_routine(run) or run.invocation.purpose == "test")


def with_trees(work: Work, trees: dict[str, Tree]) -> Handoff:
    checks = [label_at(run.time) for run in work.runs.values() if run.invocation.purpose][-_MOST_TREES:]
    return Handoff(work, {label: trees[label] for label in (START, END, ENDED_TASKS, *checks) if label in trees})


def dump_handoff(handoff: Handoff) -> str:
    work: dict[str, object] = vars(handoff.work) | {"searches": [], "busy": []}
    return json.dumps({"format": FORMAT, "work": work, "trees": handoff.trees}, separators=(",", ":")) + "\n"


def read_handoff(path: str) -> Handoff | None:
    """None for a file that is gone, damaged or too new."""
    try:
        record = json.loads(read_text(path, _LARGEST_FILE))
        trees = {label: Tree(str(commit), dict(files)) for label, (commit, files) in record["trees"].items()}
        return Handoff(_work(record["work"]), trees) if record["format"] == FORMAT else None
    except (FileNotFoundError, CuedError, ValueError, TypeError, LookupError, AttributeError):
        return None


def _work(fields: dict[str, Any]) -> Work:
    work = Work()
    plain = {name: fields[name] for name, blank in vars(work).items() if isinstance(blank, str | int | float)}
    vars(work).update({name: type(getattr(work, name))(value) for name, value in plain.items()})
    work.edits, work.reads = ({path: _touch(*each) for path, each in fields[n].items()} for n in ("edits", "reads"))
    work.runs = {key: _run(*each) for key, each in fields["runs"].items()}
    steps, question, rejected, ending = fields["words"]
    work.words = LastWords(tuple(steps), question, tuple(rejected), ending)
    work.plan = tuple(PlanStep(*step) for step in fields["plan"])
    return work


def _touch(first_time: float, time: float, step: int, agents: list[str], ranges: list[list[int]]) -> Touch:
    return Touch(first_time, time, step, tuple(agents), tuple((first, last) for first, last in ranges))


def _run(*fields: Any) -> Run:
    (words, written, *rest), *others = fields
    return Run(Invocation(tuple(words), tuple(written), *rest), *others)
