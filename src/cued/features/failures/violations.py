"""The lint and type rules that a command's output says were broken."""

import os
import re

from cued.workspace.redaction import excerpt
from cued.workspace.text import shortened
from cued.workspace.tuples import NamedTuple

COMMIT_MESSAGE = "(commit message)"  # in the place of a file
TYPE_CHECKERS = ("tsc", "mypy", "pyright")
_LONGEST_MESSAGE = 72
_MOST_VIOLATIONS = 300


class Violation(NamedTuple):
    tool: str
    rule: str
    message: str  # redacted, and without the names that are particular to one place
    path: str = ""  # empty if the line that gave it was cut off
    is_error: bool = True


_PLACE = r"(?P<path>[^\s:]+):\d+(?::\d+)?"
_RUST = r"^(?P<level>error|warning): (?P<message>.*)\n *--> " + _PLACE + r"\n(?:[ .\d].*\n){0,40}? *= "
# Tool, text that must occur, and a pattern. Of two that find the same rule in a file, the first is taken.
_FORMS = (
    ("tsc", "error TS", r"^(?:(?P<path>.+?)(?:\(\d+,\d+\):|:\d+:\d+ -) )?error (?P<rule>TS\d+): (?P<message>.*)"),
    ("mypy", "]\n", rf"^(?=\S+\.pyi?:){_PLACE}: error: (?P<message>.*?)  \[(?P<rule>[a-z-]+)\]$"),
    (
        "pyright",
        "(report",
        rf"^ +{_PLACE} - (?P<level>error|warning): (?P<message>.*?)"
        r"(?:\n[ \xa0]{3}.*?){0,9} \((?P<rule>report\w+)\)$",
    ),
    ("pylint", ".py:", rf"^{_PLACE}: [A-Z]\d{{4}}: (?P<message>.*) \((?P<rule>[a-z-]+)\)$"),
    ("ruff", "--> ", rf"^(?P<rule>[A-Z]+\d{{3,4}}) (?:\[\*\] )?(?P<message>.*)\n *--> {_PLACE}"),
    ("ruff", "--> ", rf"^(?P<rule>[a-z]+(?:-[a-z]+)+): (?:\[\*\] )?(?P<message>.*)\n *--> (?=\S+\.py){_PLACE}"),
    ("ruff", ".py:", rf"^{_PLACE}: (?P<rule>[A-Z]+\d{{3,4}}) (?:\[\*\] )?(?P<message>.*)"),
    ("ruff", ".py:", rf"^(?=\S+\.py:){_PLACE}: (?P<rule>[a-z]+(?:-[a-z]+)+): (?:\[\*\] )?(?P<message>.*)"),
    ("markdownlint", " MD0", rf"^{_PLACE} (?:error )?(?P<rule>MD\d{{3}})/\S+ (?P<message>[^[\n]*(?:\[Expected: \d+)?)"),
    ("commitlint", "✖   ", r"^✖   (?P<message>.*) \[(?P<rule>[a-z-]+)\]$"),
    ("clippy", "rust-clippy/", _RUST + r"help: for further information visit \S+#(?P<rule>\w+)"),
    ("rustc", "#[deny(", _RUST + r"note: `#\[deny\((?P<rule>\w+)\)\]`"),
    ("golangci", ".go:", rf"^(?=\S+\.go:){_PLACE}: (?P<message>.*) \((?P<rule>\w+)\)$"),
    ("rubocop", ".rb:", rf"^{_PLACE}: [CWEF]: (?:\[Correctable\] )?(?P<rule>\w+/[\w/]+): (?P<message>.*)"),
    ("shellcheck", " SC", r"^In (?P<path>.+) line \d+:\n.*\n *\^\S* (?P<rule>SC\d{4})(?: \(\w+\))?: (?P<message>.*)"),
    ("biome", " lint/", rf"^{_PLACE} (?P<rule>lint/\w+/\w+) .*\n\n +(?P<level>\S) (?P<message>.*)"),
    ("oxlint", "): ", rf"^ +(?P<level>\S) [\w-]+\((?P<rule>[\w/-]+)\): (?P<message>.*)\n +\S+?\[{_PLACE}\]"),
    ("oxlint", "): ", rf"^{_PLACE}: (?P<level>error|warning) [\w-]+\((?P<rule>[\w/-]+)\): (?P<message>.*)"),
    ("dotnet", "): error ", r"^ *(?P<path>\S+?)\(\d+,\d+\): error (?P<rule>(?:CA|IDE|SA)\d+): (?P<message>[^[\n]*)"),
    # gcc and clang with -Werror, clang-tidy, and the many linters that print as they do.
    ("", "]\n", rf"^{_PLACE}: (?P<level>error|warning): (?P<message>.*?) +\[(?:-Werror[=,])?(?P<rule>[\w.=-]+)[,\]]"),
)
# ESLint, stylelint and `next lint` name a file once, then list its findings. A message may run over several lines.
_LISTED = r"^ *\d+:\d+ +(?P<level>error|warning|Error:|Warning:|✖|⚠) +(?P<message>.*?)(?:  (?P<rule>[@a-z][\w@/-]+))?$"
_LISTED_SIGNS = ("  error  ", "  warning  ", "  Error: ", "  Warning: ", "  ✖  ", "  ⚠  ")
_WARNINGS = ("warning", "Warning:", "⚠", "!", "i", "\u2139")
_STYLE_SHEETS = (".css", ".scss", ".less")


def violations_in(text: str) -> list[Violation]:
    """Each rule once for each file. `text` is plain output, with paths from the root."""
    found = _listed(text) if any(sign in text for sign in _LISTED_SIGNS) else []
    for tool, sign, pattern in _FORMS:
        matches = re.finditer(pattern, text, re.MULTILINE) if sign in text else ()
        found += (_violation(tool, match.groupdict()) for match in matches)
    kept: dict[tuple[str, str], Violation] = {}
    for violation in found[:_MOST_VIOLATIONS]:
        kept.setdefault((violation.rule, violation.path), violation)
    return [each._replace(message=_general(each.message)) for each in kept.values()]


def _listed(text: str) -> list[Violation]:
    found, path = [], ""
    unfinished: dict[str, str] = {}
    for line in text.split("\n"):
        if match := re.match(_LISTED, line):
            unfinished = match.groupdict("")
        elif unfinished and (end := re.search(r"\S  (@?[a-z][\w-]*/[\w/-]+)$", line)):
            unfinished["rule"] = end[1]
        elif not unfinished and os.path.splitext(line)[1][1:].isalnum() and not line.startswith((" ", "$", ">")):
            path = line
        if unfinished and (unfinished["rule"] or unfinished["message"].startswith("Parsing error")):
            tool = "stylelint" if path.endswith(_STYLE_SHEETS) else "eslint"
            found += [_violation(tool, {**unfinished, "path": path})] if unfinished["rule"] else []
            unfinished = {}
    return found


def _violation(tool: str, parts: dict[str, str]) -> Violation:
    path = COMMIT_MESSAGE if tool == "commitlint" else (parts["path"] or "").removeprefix("./")
    return Violation(tool, parts["rule"][:80], parts["message"], path, parts.get("level") not in _WARNINGS)


def _general(message: str) -> str:
    # A line's limit is kept, since a later edit is held against it.
    message = excerpt(message, 400).replace("[Expected: ", "over ").replace(". Maximum allowed is ", ", over ")
    sentence = re.split(r"(?<=\w{3})\. | help: ", message.removeprefix("Error: "))[0]
    quoted = r"(?<!\w)(?:(['\"`])(?:(?!\1).)+\1|\u2018.+?\u2019)(?!\w)"
    return shortened(re.sub(quoted, "…", sentence).rstrip(". "), _LONGEST_MESSAGE)
