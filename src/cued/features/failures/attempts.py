"""Which commands are worth remembering, and when one run says something about another."""

from cued.features.failures.names import key
from cued.shell.arguments import program_of
from cued.shell.patterns import essence
from cued.shell.quoting import in_folder, quoted
from cued.shell.selection import FILTERING_FLAGS, FILTERS, includes
from cued.shell.wrappers import Words
from cued.workspace.activity import Activity, Invocation, Outcome
from cued.workspace.lean.typing import TYPE_CHECKING
from cued.workspace.tuples import NamedTuple

if TYPE_CHECKING:
    from cued.features.failures.records import Failure

_NARROWING = (
    *FILTERS, *FILTERING_FLAGS, "-m", "--select", "--exit-zero", "--passWithNoTests", "--dry-run", "-DskipTests",
    "--help", "-h", "--version",
)  # fmt: skip


class Attempt(NamedTuple):
    """A program that an agent ran, or several, when only their common exit code is known."""

    words: Words
    command: str  # as it could be typed again at the root; not yet redacted
    folder: str
    purpose: str
    outcome: Outcome
    reported_success: bool = False

    @property
    def key(self) -> str:
        return key("command", self.folder, *self.words)

    @property
    def program_key(self) -> str:
        return key("program", self.words[0])

    @property
    def is_inline_script(self) -> bool:
        """Its words do not tell one script from the next."""
        return program_of(self.words).role == "interpreter" and self.words[1:2] in ((), ("-",), ("-c",), ("-e",))

    def start_of(self, command: str) -> list[str]:
        """How a form of this command starts its program: with which variables and wrappers, and from where."""
        program, words = self.words[0].rpartition("/")[2], command.split()
        return words[: next((at + 1 for at, word in enumerate(words) if program in word), len(words))]


def attempts_in(activity: Activity) -> list[Attempt]:
    """The last run of each command that is worth remembering."""
    notable = [invocation for invocation in activity.invocations if invocation.purpose or not _is_everyday(invocation)]
    runs = list({run.key: run for run in map(_run, notable)}.values())
    blamed = any(invocation.outcome == "failed" for invocation in activity.invocations)
    if len(runs) > 1 and not blamed:
        words = tuple(word for run in runs for word in ("&&", *run.words))[1:]
        alike = all(run.folder == runs[0].folder for run in runs)
        text = " && ".join(quoted(i.written) if alike else f"({_run(i).command})" for i in notable)
        outcome = (
            "unknown" if activity.outcome == "passed" and {r.outcome for r in runs} != {"passed"} else activity.outcome
        )
        purpose = next((run.purpose for run in runs if run.purpose), "")
        return [
            *runs,
            Attempt(words, in_folder(runs[0].folder, text) if alike else text, runs[0].folder, purpose, outcome),
        ]
    return runs


def covers(run: Attempt, failure: "Failure") -> bool:
    """Whether `run` does all that the failed command did, as `pytest tests` does for `pytest tests/a.py -k x`."""
    if run.key in failure.keys:
        return True
    same_tool = (run.words[:1], run.purpose, run.folder) == (failure.words[:1], failure.purpose, failure.folder)
    return same_tool and not failure.setup and includes(run.words, failure.words, run.purpose)


def stands_in_for(run: Attempt, failure: "Failure") -> bool:
    """Whether `run` is another way to do what the failed command was for, and not merely less of it."""
    added = [word for word in run.words if word not in failure.words]
    if "&&" in (*run.words, *failure.words) or any(word.partition("=")[0] in _NARROWING for word in added):
        return False
    if _names(_paths(run.words)) != _names(_paths(failure.words)) or run.is_inline_script:
        return False
    same_operands = _operands(run.words) == _operands(failure.words)
    if not failure.setup:
        return same_operands and (run.words[:1], run.purpose, run.folder) == (
            failure.words[:1],
            failure.purpose,
            failure.folder,
        )
    # The same program asked another way, or the same command without a wrapper that refused it.
    mistyped = not failure.purpose and (run.words[:1] == failure.words[:1] or run.words == failure.words[1:])
    same_work = bool(run.purpose) and (run.purpose == failure.purpose or mistyped)
    return same_work or (
        bool(_operands(run.words)) and _names(_operands(run.words)) == _names(_operands(failure.words))
    )


def _run(invocation: Invocation) -> Attempt:
    is_commit = invocation.words[:2] == ("git", "commit")  # its message is long, and no part of how it fails
    command = in_folder(invocation.folder, quoted(invocation.words[:2] if is_commit else invocation.written))
    words, outcome = essence(invocation.words), invocation.outcome
    return Attempt(words, command, invocation.folder, invocation.purpose, outcome, invocation.reported_success)


def _is_everyday(invocation: Invocation) -> bool:
    return program_of(invocation.words).role in ("scaffolding", "everyday", "relay")


def _operands(words: Words) -> list[str]:
    return [word for word in words[1:] if not word.startswith("-")]


def _paths(words: Words) -> list[str]:
    return [
        word
        for word in _operands(words)
        if "/" in word or "." in word or (word in ("tests", "src") and "run" not in words)
    ]


def _names(paths: list[str]) -> list[str]:
    return sorted(path.rpartition("/")[2] for path in paths)
