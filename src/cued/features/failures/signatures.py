"""The lines of a command's output that say what went wrong, in a form that is the same when it happens again."""

import re

from cued.code.languages import language_of
from cued.features.failures.refusals import is_refusal
from cued.features.failures.violations import violations_in
from cued.recall.situation import Situation
from cued.shell.reports import plain_output
from cued.workspace.privacy import holds_secrets, is_ignored
from cued.workspace.redaction import excerpt, secrets_in, without_known
from cued.workspace.tuples import NamedTuple

_MOST_ERRORS = 4
_MOST_TELLING = 16  # each is a key in a file name
_LONGEST_ERROR = 200


class Signature(NamedTuple):
    errors: tuple[str, ...]  # redacted, without line numbers, temporary paths or timings
    telling: tuple[str, ...]  # those that identify the error whatever command meets it
    setup: bool  # about how the command was started, not about the code
    files: tuple[str, ...]


# Tool, text that must occur (which saves compiling the pattern), and the error: the pattern's groups, joined.
_RULES = (
    ("pytest", "\nFAILED ", r"^(FAILED \S+::.*)"),
    ("pytest", "\nERROR ", r"^(ERROR \S+\.py\b.*)"),
    ("pytest", "\nE   ", r"^E {3,12}([\w.]*(?:Error|Exception|Failed)\b:? .*|fixture .* not found)"),
    ("unittest", "\n=======", r"^={70}\n((?:FAIL|ERROR): \w+ \(.*)"),
    ("python", "Traceback (", r"^  File .*\n(?:    .*\n){0,9}((?:\w+\.)*[A-Z]\w+(?::.*)?)$"),
    ("tsc", "error TS", r"^(?:(\S+?)(?:\(\d+,\d+\):|:\d+:\d+ -) )?(error TS\d+: .*)"),
    (
        "mypy, gcc, clang, javac",
        " error: ",
        r"^(\S+?):\d+(?::\d+)?: ((?:fatal )?error: .*)(?:\n.*\n.*\n +(symbol: .*))?",
    ),
    ("pyright", " - error: ", r"^ +(\S+?):\d+:\d+ - (error: .*)"),
    ("linker", "undefined reference", r"(undefined reference to .*)"),
    ("ruff", "--> ", r"^(?P<last>(?:[A-Z]+\d+|[a-z]+(?:-[a-z]+)+:) .*)\n *--> (\S+?):\d+"),
    ("ruff, flake8, pylint", ".py:", r"^(\S+?\.py):\d+:\d+: ((?:[A-Z]+\d+:?|[a-z]+(?:-[a-z]+)+:) .*)"),
    ("eslint", "  error  ", r"^(\S+)\n(?: +\d+:\d+ +warning .*\n){0,50} +\d+:\d+ +(error  .*)"),
    ("jest", "● ", r"^ +● ((?!Console$).*)\n\n +(\S.*)"),
    ("vitest", " FAIL  ", r"^ FAIL  (\S.*)\n(\w*Error: .*)?"),
    ("bun", "(fail) ", r"^\(fail\) (.*?)(?: \[[\d.]+m?s\])?$"),
    ("playwright", " › ", r"^ +\d+\) (?:\[[^\]\n]+\] › )?(\S+?):\d+:\d+ › (.*?)[ ─]*$"),  # noqa: RUF001
    ("node", "not ok ", r"^ *(not ok) \d+ - (.*)"),
    ("cargo", "--> ", r"^(?P<last>error(?:\[E\d+\])?: .*)\n *--> (\S+?):\d+"),
    ("cargo", " panicked at ", r"^thread ('.*')(?: \(\d+\))? (panicked at \S+?):\d+:\d+:\n(.*)"),
    ("cargo", "... FAILED", r"^(test \S+ \.\.\. FAILED)"),
    ("go", "--- FAIL: ", r"^ *--- (FAIL: \S+).*(?:\n +(\S+\.go):\d+: (.*))?"),
    ("go", ".go:", r"^(?:vet: )?(?:\./)?(\S+\.go):\d+:\d+: (.*)"),
    ("go", "panic: ", r"^(panic: .*)"),
    ("maven", "[ERROR] ", r"^\[ERROR\] (\S+?\.(?:java|kt|scala)):\[\d+,\d+\] (.*)(?:\n(?:\[ERROR\])? +(symbol: .*))?"),
    ("maven", "[ERROR]   ", r"^\[ERROR\] {3}(?:Run \d+: )?(\w+[.>]\w+\S* .*)"),
    ("gradle", " FAILED\n", r"^(\S.{0,200} > .* FAILED)\n +(\S+)"),
    ("kotlin", "\ne: ", r"^e: (?:file://)?(\S+?\.kts?):\d+:\d+:? (.*)"),
    ("rspec", "\nrspec ", r"^rspec (\S+?):\d+ # (.*)"),
    ("dotnet", ": error CS", r"^ *(\S+?)\(\d+,\d+\): (error CS\d+: [^[\n]*)"),
)
# Tried in turn when no rule above finds anything.
_FALLBACKS = (
    ("maven", "[ERROR] Failed", r"^\[ERROR\] (Failed to execute goal .*)"),
    ("gradle", "What went wrong", r"^\* What went wrong:\n(.*)(?:\n> (.*))?"),
    ("python", ": No module named", r"^\S+: (No module named .*)"),
    ("zsh", "no matches found: ", r"(no matches found: .*)"),
    ("shell", "not found", r"(?:^|: )([^\s:]+: (?:command )?not found)$|(command not found: \S+)"),
    (
        "any",
        "",
        r"(?i)^(.{0,200}?(?:error\b|\bfatal\b|\berr!|exception\b|\bcannot\b|\bdenied\b|no such |no module ).*)",
    ),
    ("any", "", r"(?i)^(.{0,200}?\b(?:fail(?:ed|ure)?|unknown|invalid|missing|unable|refused|no rule)\b.*)"),
    ("any", "", r"^(.*\S)\s*\Z"),
)
_TEMPORARY = r"(?<![\w.-])(?:(?:/private)?(?:/var)?/tmp/|(?:/private)?/var/folders/|\w:\\\S*\\Temp\\)"
# Text of which some must occur, what differs from run to run, and what stands for it.
_VARYING = (
    (("/tmp/", "/var/folders/", "\\Temp\\"), _TEMPORARY + r"[^\s'\":,)]*", "<tmp>"),
    (("0x",), r"\b0x[0-9a-fA-F]{6,}", "<address>"),
    (("-",), r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b\d{4}-\d\d-\d\d[T ][\d:_.,]+Z?", "<varies>"),
    ((":", "("), r"(\.[A-Za-z]\w*|<tmp>|\))(?:(?::\d+)+\b(?!\.\d)|\(\d+,\d+\))|\b\d\d:\d\d:\d\d(?:\.\d+)?", r"\1"),
    (("line ", "pid "), r"\b(line|pid) \d+", r"\1 N"),
    (("s", "min"), r"\b\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds|min)\b", "<time>"),
)  # fmt: skip
# A runner's last word, a count, a banner, a hint, a test that did not fail or a quoted line of source:
# the same whatever went wrong.
_CLOSING = (
    r"(?i)exit(?:ed)?(?: with)?(?: non-zero)?(?: exit)? (?:code|status)|exited \(\d"
    r"|^make\S*: \*\*\*|^npm (?:error|err!)|failed to run task|elifecycle|err_pnpm_rec"
    r"|\b(?:task|recipe|script|target|command|job|hook|session|step|build|run|check|test|evaluation|lint)s?"
    r"(?: \S+)?:? (?:has |have )?failed\W*(?:$|on line|with |in \d|\(|to rerun)"
    r"|^\W*(?:found )?\d+ (?:\w+, \d+ )*(?:error|problem|fail)|^\[(?:started|completed|failed|skipped)\]|^[$>] |^\W*$"
    r"|^\s*(?:\d+ +)+[|│] |^\s*(?:[✓✔i]|- +\d+) |^# unhandled error between tests|s were emitted while"
)
_SHORTEST_TELLING = 24
# Every test suite or shell prints these, so they say nothing of which failure it is.
_COMMONPLACE = (
    "AssertionError",
    "Failed: ",
    "Found ",
    "error: could not compile",
    "rm: ",
    "ls: ",
    "cat: ",
    "mv: ",
    "cp: ",
)


def signature_of(output: str, root: str) -> Signature:
    text = shown_text(output, root)
    by_rule = [_found(rule, text) for rule in _RULES]
    # The first few of each, which leaves room for another rule's view of the same failure.
    lines = [line for found in by_rule for line in found[: _MOST_ERRORS - 1]]
    lines += [line for found in by_rule for line in found[_MOST_ERRORS - 1 :]]
    if not lines:
        broken = (each for each in violations_in(text) if each.is_error)
        lines = [f"{each.path}: {each.rule} {each.message}" for each in broken]
        text = "\n".join(line for line in text.split("\n") if not _is_closing(line))
    for position, rule in enumerate(() if lines else _FALLBACKS):
        if lines := _found(rule, text)[:1]:
            if position == len(_FALLBACKS) - 1:
                return Signature((_steady(lines[0]),), (), is_refusal(lines[0]), ())
            break
    every = tuple(dict.fromkeys(map(_steady, lines[:_MOST_TELLING])))
    errors = every[:_MOST_ERRORS]
    telling = tuple(
        e for e in every if (len(e) >= _SHORTEST_TELLING or is_refusal(e)) and not e.startswith(_COMMONPLACE)
    )
    return Signature(errors, telling, any(map(is_refusal, errors)), _files_among(" ".join(errors).split()))


def storable_output(situation: Situation) -> str:
    """What a command printed, less the secrets that it was given. Nothing, if it showed a file that is private."""
    call, paths = situation.event.call, [read.path for read in situation.activity.reads]
    if call is None or any(holds_secrets(path) or is_ignored(situation.config, path) for path in paths):
        return ""
    return without_known(call.output, secrets_in(call.command))


def shown_text(output: str, root: str) -> str:
    """Plain output with paths from the root. A key's body goes before its lines are parted."""
    text = plain_output(output).replace(root + "/", "")
    return f"\n{excerpt(text, len(text))}\n" if "PRIVATE KEY" in text else text


def _files_among(words: list[str]) -> tuple[str, ...]:
    """The words that look like source files of the checkout."""
    names = (word.strip("'\"(),").partition(":")[0].removeprefix("./") for word in words)
    return tuple(dict.fromkeys(n for n in names if "." in n and not n.startswith(("/", "-", "..")) and language_of(n)))


def _is_closing(line: str) -> bool:
    return bool(re.search(_CLOSING, line)) and not is_refusal(line)


def _found(rule: tuple[str, str, str], text: str) -> list[str]:
    _, marker, pattern = rule
    lines: list[str] = []
    for match in re.finditer(pattern, text, re.MULTILINE) if marker in text else ():
        parts = [part for part in match.groups() if part]
        lines.append(": ".join(parts[::-1] if "last" in match.groupdict() else parts))
        if len(lines) == _MOST_TELLING:
            break
    return lines


def _steady(line: str) -> str:
    line = excerpt(line, 1000)
    for markers, pattern, replacement in _VARYING:
        if any(marker in line for marker in markers) and (replacement == "<tmp>" or any(map(str.isdigit, line))):
            line = re.sub(pattern, replacement, line)
    line = " ".join(line.replace("[*] ", "").split())
    return line if len(line) <= _LONGEST_ERROR else line[: _LONGEST_ERROR - 1] + "…"
