"""Which programs of a command were checks, by name, definition or what was printed, and what they reported."""

from functools import cached_property

from cued.shell.arguments import git_command, program_of
from cued.shell.purposes import PURPOSES, is_idle, named_purpose, purpose_of, targets_of
from cued.shell.reading import view_of
from cued.shell.steps import ShellStep
from cued.shell.wrappers import Words, unwrap
from cued.workspace.config import Config
from cued.workspace.events import ToolCall
from cued.workspace.lean.typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cued.shell.reports import ReportLine

_MANAGING = ("install", "i", "ci", "add", "remove", "sync", "update", "logs", "ls", "list", "info", "view", "why")
_ECHO_MARKS = ("$ ", "> ")  # before a script that a package manager is about to run
_ECHOED_LINES = 12


class Checks:
    """The steps of one command against its output. Steps are known by their position."""

    def __init__(self, steps: list[ShellStep], call: ToolCall, config: Config) -> None:
        self._steps, self._call = steps, call
        named = {at: purpose_of(step.words, step.written, config) for at, step in enumerate(steps) if step.words}
        self.purposes = {at: purpose for at, purpose in named.items() if purpose}
        self._working = [at for at in named if at in self.purposes or _may_check(steps[at].words)]
        if self._working and call.output:
            self._recognise()
        for at in self._working if call.output or call.exit_code is not None else ():
            if not named[at] and _is_runner(steps[at].words) and not _manages(steps[at].words):
                self._look_up(at)

    def failed(self, undecided: set[int]) -> set[int]:
        """The steps whose failure is there to read. A report that either of two may have printed counts for neither."""
        printers = (self._printers(report, undecided) for report in self._reports if report.verdict == "failed")
        unstarted = [at for at in self._working if at in undecided and self._did_not_start(self._steps[at])]
        return {*unstarted[:1], *(found[0] for found in printers if len(found) == 1)}

    def reported_success(self, at: int) -> bool:
        """Whether a run whose exit code is hidden said that all was well, or said nothing where that is its way."""
        among = set(self._working)
        if any(report.verdict == "failed" and at in self._printers(report, among) for report in self._reports):
            return False
        passes = [report for report in self._reports if report.verdict == "passed"]
        # That the tests compiled does not say that they passed.
        telling = [r for r in passes if self.purposes[at] != "test" or r.purpose == "test" or "mvn" in r.programs]
        return any(self._printers(report, among) == [at] for report in telling) or self._was_silent(at)

    @cached_property
    def _text(self) -> str:
        from cued.shell.reports import plain_output

        return plain_output(self._call.output)

    @cached_property
    def _reports(self) -> "list[ReportLine]":
        if not self._working or not self._call.output:
            return []
        from cued.shell.reports import reports_in  # most commands only look around, and never pay for this

        return reports_in(self._text)

    def _printers(self, report: "ReportLine", among: set[int]) -> list[int]:
        """The steps that may have printed a report: its own tool, or else those that can have started that tool."""
        working = [at for at in self._working if at in among]
        own = [at for at in working if self._steps[at].words[0].rpartition("/")[2] in report.programs.split()]
        others = [at for at in working if _starts_others(self._steps[at].words)]
        found = own or [at for at in others if at in self.purposes or not self._shows_other_text]
        alike = [at for at in found if self.purposes.get(at) == report.purpose]
        return alike or [at for at in found if at in self.purposes] or found

    @cached_property
    def _shows_other_text(self) -> bool:
        """Whether the output may be an old log, or that of a run elsewhere."""
        written = {file for step in self._steps for file in step.streams.outputs}
        written.update(word for step in self._steps if step.words[:1] == ("tee",) for word in step.words)
        shown = [step for step in self._steps if step.words and step.streams.shown]
        views = filter(None, (view_of(step.words) for step in shown))
        return any(set(view.files) - written for view in views) or any(
            program_of(step.words).role == "relay" for step in shown
        )

    def _recognise(self) -> None:
        """Give a purpose to the one step of unknown purpose that can account for what was printed."""
        # `check` is the tests to make, and anything at all in a package's scripts.
        vague = [at for at in self.purposes if _is_runner(self._steps[at].words) and "check" in self._steps[at].words]
        unknown = [at for at in self._working if at not in self.purposes or at in vague]
        unknown = [
            at for at in unknown if _starts_others(self._steps[at].words) and not _manages(self._steps[at].words)
        ]
        runners = [at for at in unknown if _is_runner(self._steps[at].words)]
        programs = runners or [at for at in unknown if self._steps[at].words[0] != "git"] or unknown[:1]
        if len(programs) != 1 or self._shows_other_text:
            return
        named = {at for at in self.purposes if at not in vague}
        found = {report.purpose for report in self._reports if not self._printers(report, named)}
        if runners and not named:
            found.update(map(named_purpose, self._echoed()))
        if purpose := next((purpose for purpose in PURPOSES if purpose in found), ""):
            self.purposes[programs[0]] = purpose

    def _look_up(self, at: int) -> None:
        from cued.shell.targets import defined_purposes

        step = self._steps[at]
        defined = defined_purposes(step.words, step.folder) if step.folder and not is_idle(step.words) else set()
        if purpose := next((each for each in PURPOSES if each in defined or each == self.purposes.get(at)), ""):
            self.purposes[at] = purpose

    def _echoed(self) -> list[Words]:
        """The commands that a runner says it is starting."""
        opening = self._text.split("\n", _ECHOED_LINES)[:-1]
        opening = [line.partition("] ")[2] if line.startswith("task: [") else line for line in opening]
        lines = [line for line in opening if "  " not in line and ": " not in line]
        commands = (part for line in lines for part in line.lstrip("$> ").split(" && "))
        return [words for part in commands if (words := unwrap(tuple(part.split()))) and words[0] != "build"]

    def _did_not_start(self, step: ShellStep) -> bool:
        end, names = self._call.output[-2000:] + "\n", {step.words[0], step.written[0]}
        signs = ("{}: command not found", "{}: not found\n", "command not found: {}", "Failed to spawn: `{}`")
        names.update([""] * _is_runner(step.words))  # whatever its script starts
        is_missing = any(sign.format(name) in end for sign in signs for name in names)
        return is_missing or f": No module named {step.words[0]}" in end or f": {step.written[0]}: No such file" in end

    def _was_silent(self, at: int) -> bool:
        """Silence counts only if errors would have been shown, and the command has finished."""
        words, command = self._steps[at].words, " ".join(self._call.command.split())
        lines = [line for line in self._call.output.splitlines() if line.strip()]
        said = [line for line in lines if not line.startswith(_ECHO_MARKS)]
        is_one_command = len(said) == 1 and _is_runner(words) and any(map(named_purpose, self._echoed()))
        only_echo = _is_runner(words) and bool(lines) and (not said or (is_one_command and said == lines))
        return (
            (only_echo or (program_of(words).quiet and not lines))
            and self._call.exit_code == 0
            and ("2>&1 | tail" in command or "2>&1 | head" in command)
            and not {"timeout", "&", ">"} & set(command.split())
        )


def _may_check(words: Words) -> bool:
    if words[0] == "git":
        return git_command(words)[0][0] in ("git commit", "git push")  # their hooks do
    return program_of(words).role not in ("scaffolding", "everyday", "relay") and "logs" not in words[1:4]


def _starts_others(words: Words) -> bool:
    from cued.shell.reports import has_own_reports

    opens_up = program_of(words).role in ("runner", "interpreter") or words[0] in ("cmake", "ninja", "pre-commit")
    return not is_idle(words) and (opens_up or not has_own_reports(words[0]))


def _is_runner(words: Words) -> bool:
    return program_of(words).role == "runner"


def _manages(words: Words) -> bool:
    """Whether a package manager is about its own business. `npm ci` is, and `just ci` and `npm run ci` are not."""
    is_manager = program_of(words).wraps is not None or words[0] == "pip"
    return is_manager and "run" not in words and next(iter(targets_of(words)), "") in _MANAGING
