"""What a session did between a failure and the run that passed."""

from cued.features.failures.records import Failure
from cued.recall.situation import Situation
from cued.session.runs import Run
from cued.shell.arguments import git_command, program_of
from cued.shell.quoting import quoted
from cued.workspace.tuples import NamedTuple

# A program with one of these among its first arguments changes what later commands run on.
_CHANGING = (
    "install", "uninstall", "i", "ci", "add", "remove", "sync", "update", "upgrade", "get", "tidy", "clean", "generate",
    "migrate", "up", "start", "restart", "venv", "rebuild", "build", "lock",
)  # fmt: skip
_SCRATCH = (".log", ".out", ".tmp")


class Meanwhile(NamedTuple):
    edits: list[str]
    commands: list[str]


def since(situation: Situation, failure: Failure) -> Meanwhile:
    """Of a failure in an earlier session, only this session's part is known."""
    works = situation.fold.works
    step = failure.step if failure.sessions[-1:] == (situation.event.session,) else 0
    commands = [quoted(run.invocation.written) for run in works.runs_since(step) if _changes_things(run)]
    return Meanwhile([path for path in works.edits_since(step) if not path.endswith(_SCRATCH)], commands)


def is_stashed(situation: Situation, commands: list[str]) -> bool:
    """Whether the work was put aside for this run, to see how the code did without it."""
    stashes = [command.split() for command in commands if command.startswith("git stash")][-1:]
    stashes += [list(each.words) for each in situation.activity.invocations if each.words[:2] == ("git", "stash")]
    return any(not {"pop", "apply", "list", "show"} & set(words) for words in stashes)


def _changes_things(run: Run) -> bool:
    words, program = run.invocation.words, program_of(run.invocation.words)
    if run.invocation.outcome == "failed":
        return False
    if words[0] == "git":
        is_aside = {"list", "show", "-b", "-c"} & set(git_command(words)[0])
        return program.edits in ("tree", "patch") and not is_aside
    verbs = {part for word in words[1:4] for part in word.split(":")}
    is_work = program.role not in ("scaffolding", "everyday", "relay") and not run.is_check
    is_formatter = run.writes_unnamed_files and bool(program.formats)
    return words[0] == "chmod" or is_formatter or ((is_work or "build" in verbs) and not verbs.isdisjoint(_CHANGING))
