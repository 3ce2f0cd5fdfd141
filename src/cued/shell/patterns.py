"""Command patterns, as cues, guards and tasks write them."""

import os
from collections.abc import Sequence
from itertools import pairwise

from cued.shell.wrappers import Words, is_assignment, layers, program_name, unwrap
from cued.workspace.activity import Invocation, Outcome

_OPERATORS = ("&&", "||", "|", ";")
_PRIVILEGED = ("sudo", "doas")  # `sudo rm` is no pattern for a plain `rm`
_MESSAGE_OPTIONS = ("-m", "-am", "--message", "--grep", "--title", "--body")
_JOINING_FLAGS = ("rm", "cp", "git", "chmod", "chown", "ls", "ln", "grep", "tar", "sed", "rsync")
# They change what is printed, not what is checked.
_OUTPUT_OPTIONS = frozenset({
    "-q", "-qq", "-v", "-vv", "-vvv", "--quiet", "--verbose", "--silent", "--no-header", "--no-color", "--no-summary",
    "--disable-warnings", "-ra", "-rA", "-rf", "--nocapture", "--pretty", "--no-pretty", "--batch-mode",
    "--no-progress",
})  # fmt: skip
_OUTPUT_SETTINGS = ("--tb", "--color", "--colors", "--reporter", "--output-format", "--durations", "--console")
_PLUMBING = ("cd", "pushd", "popd", "echo", "printf", "set", "source", ".", "true", "tail", "head", "tee", "cat")


def matches(pattern: str, invocation: Invocation) -> bool:
    """Whether the pattern names the invocation's program, and its other words occur in order."""
    return _matches(_split(pattern), invocation)


def applies(pattern: str, unless: str, invocations: Sequence[Invocation]) -> bool:
    """Whether some invocation matches `pattern` and not `unless`. An empty pattern matches any.

    The parts of a pattern such as `curl * | sh` must match invocations in that order.
    """
    parts: list[Words] = [()]
    for word in _split(pattern):
        parts[-1:] = [parts[-1], ()] if word in _OPERATORS else [(*parts[-1], word)]
    left = (invocation for invocation in invocations if not (unless and _excuses(unless, invocation)))
    return all(any(not part or _matches(part, found) for found in left) for part in list(filter(None, parts)) or [()])


def same_command(text: str, invocations: Sequence[Invocation]) -> Outcome | None:
    """How the command `text` went, if these invocations ran all of it. Wrappers and verbosity do not count."""
    outcomes: set[Outcome] = set()
    for wanted, folder in _checks_in(text):
        runs = [run for run in invocations if essence(run.words) == essence(wanted) and run.folder == folder]
        outcomes.add(runs[-1].outcome if runs else "unknown")
        if not runs and "failed" not in outcomes:
            return None
    if not outcomes:
        return None
    return "failed" if "failed" in outcomes else "unknown" if "unknown" in outcomes else "passed"


def essence(words: Words) -> Words:
    """A command without the options that only change what it prints."""
    if words[:2] == ("git", "commit"):
        return words[:2]  # its hooks check the same whatever the message
    kept = list(words[:1])
    for before, word in pairwise(words):
        is_setting = word.partition("=")[0] in _OUTPUT_SETTINGS
        is_value = before in _OUTPUT_SETTINGS and before not in ("--color", "--colors")
        # To grep, `-v` is no matter of output.
        if words[0].endswith(("grep", "rg")) or not (word in _OUTPUT_OPTIONS or is_setting or is_value):
            kept.append(word.removeprefix("./").rstrip("/") or word)
    return tuple(kept)


def _checks_in(text: str) -> list[tuple[Words, str]]:
    """The programs that a check command is about, each with its folder."""
    if not any(character in text for character in "&|;<>()$`\\\n{#~") and not text.lstrip().startswith(("bash", "sh")):
        return [(words, ".")] if (words := unwrap(_split(text))) else []
    from cued.shell.walk import plan

    root = os.path.abspath(os.path.join(os.sep, "root"))
    steps = [step for step in plan(text, root, root).steps if step.words]
    if any(step.streams.input_text for step in steps):
        return []  # an invocation does not keep its heredoc, so another script would look the same
    work = [step for step in steps if step.words[0] not in _PLUMBING] or steps
    return [(step.words, _from_root(step.folder or os.sep, root)) for step in work]


def _from_root(folder: str, root: str) -> str:
    try:
        return os.path.relpath(folder, root).replace(os.sep, "/")
    except ValueError:  # it is on another drive
        return folder


def _split(pattern: str) -> Words:
    if "'" not in pattern and '"' not in pattern:
        return tuple(pattern.split())
    import shlex

    try:
        return tuple(shlex.split(pattern))
    except ValueError:  # a lone quote is part of a word
        return tuple(pattern.split())


def _matches(wanted: Words, invocation: Invocation) -> bool:
    if not wanted:
        return False
    forms = [wanted] if set(_PRIVILEGED) & set(wanted) else [wanted, unwrap(wanted)]
    commands = [invocation.words, *layers(invocation.written)]
    return any(_fits(form, command) for form in forms for command in commands)


def _excuses(unless: str, invocation: Invocation) -> bool:
    """Unlike a pattern, `unless` means its wrappers: `uv run pytest` does not excuse a bare `pytest`."""
    wanted = _split(unless)
    if not wanted:
        return False
    if wanted[0].startswith(("-", "*")) or is_assignment(wanted[0]):
        written = _without_messages(invocation.written)
        return _in_order(wanted, written, invocation.words[0]) or _is_like(unless.strip(), " ".join(written))
    if "/" in wanted[0] or program_name(wanted[0]) != wanted[0]:
        # `.venv/bin/pytest` and `python3` are named to tell them from `pytest` and `python`.
        ending = "/" + wanted[0].removeprefix("./")
        return any(_fits(wanted, layer) for layer in layers(invocation.written) if f"/{layer[0]}".endswith(ending))
    commands = [invocation.words, *layers(invocation.written)]
    return any(_fits(wanted, command) for command in commands) or _in_order(wanted, invocation.words[1:], "")


def _fits(wanted: Words, command: Words) -> bool:
    if not wanted or not command:
        return False
    name, program = program_name(wanted[0]), program_name(command[0])
    same = _is_like(name, program) or _is_like(f"*/{name}", program) or _is_like(wanted[0], command[0])
    return same and _in_order(wanted[1:], _without_messages(command)[1:], program)


def _without_messages(command: Words) -> Words:
    if "git" not in command and "gh" not in command:
        return command
    return tuple(word for before, word in zip(("", *command), command, strict=False) if before not in _MESSAGE_OPTIONS)


def _in_order(wanted: Words, words: Words, program: str) -> bool:
    joins = program in _JOINING_FLAGS
    letters = {letter for word in words if _is_short_flags(word) for letter in word[1:]}
    rest = iter(words)
    return all(
        want == "*"
        or (joins and _is_short_flags(want) and letters.issuperset(want[1:]))
        or any(_is_word(want, word) for word in rest)
        for want in wanted
    )


def _is_short_flags(word: str) -> bool:
    return word.startswith("-") and word[1:].isalpha()


def _is_word(want: str, word: str) -> bool:
    if word.startswith("--") and word.partition("=")[0] == want:
        return True
    return _is_like(want, word) or _is_like(want.removeprefix("./").rstrip("/"), word.removeprefix("./").rstrip("/"))


def _is_like(pattern: str, text: str) -> bool:
    if pattern == text:
        return bool(text)
    if "?" not in pattern and "[" not in pattern and pattern.count("*") < 2:
        # The usual cases, without the cost of compiling a regular expression.
        start, star, end = pattern.partition("*")
        return bool(star) and text.startswith(start) and text[len(start) :].endswith(end)
    from fnmatch import fnmatchcase

    return fnmatchcase(text, pattern)
