"""Lint rules whose breach shows in the text, so that they are named only when an edit has just written such text."""

from collections.abc import Iterator, Sequence

from cued.features.howto.record import KnownRule, kind_of
from cued.shell.targets import settings_text
from cued.workspace.git import git
from cued.workspace.lean import re
from cued.workspace.paths import Workspace

_SHORTEST_LIMIT = 40  # of a line's length; a smaller number in a message is something else
_CODE = r"^(?![ \t]*(?://|/?\*|#))"  # at the start of a line that is no comment
# A rule that a formatter mends by itself is left out.
_SIGNS_OF = {
    "E501 line-too-long max-len lll Layout/LineLength": r"^.{LIMIT}.+",
    "MD013": r"^(?!\|).{LIMIT}.* ",
    "MD033": r"^[^`\n]*<[a-zA-Z]+[ />]",
    "MD034": r"^(?:[^`\n]* )?https?://",
    "MD036": r"(?<=\n\n)(\*\*|__)[^*\n]*[^*.,;:!?\n]\1(?=\n\n)",
    "MD040": r"^ *```$",
    "MD059": r"(?i)\[(?:click here|here|link|more)\]\(",
    "MD060": r"^\|:?-+:?\|",
    "no-explicit-any noExplicitAny": _CODE + r".*(?:: |\bas |<|, )any\b",
    "no-console noConsole noConsoleLog": _CODE + r".*\bconsole\.log\(",
    "no-img-element noImgElement": _CODE + r".*<img\b",
    "no-require-imports no-var-requires": _CODE + r".*\brequire\(",
    "ban-ts-comment noTsIgnore": r"@ts-(?:ignore|nocheck)\b",
    "no-non-null-assertion noNonNullAssertion": _CODE + r".*[\w)\]]![.;,)[]",
    "no-var noVar": r"^[ \t]*var \w",
    "eqeqeq noDoubleEquals": _CODE + r".* [=!]= (?!null\b)",
    "E722 bare-except": r"^[ \t]*except:",
    "T201": r"^[ \t]*print\(",
    "B006 dangerous-default-value": r"^[ \t]*(?:async )?def .*= ?(?:\[\]|\{\})",
    "G004 logging-fstring-interpolation": r"\blog\w*\.\w+\(\s*f[\"']",
    "collapsible_if": r"^[ \t]*if .*\{\n[ \t]*if ",
    "ptr_arg": r"\w: &(?:Vec<|String\b|PathBuf\b)",
    "unwrap_used": _CODE + r".*\.unwrap\(\)",
}
_SIGNS = {name: sign for names, sign in _SIGNS_OF.items() for name in names.split()}
_FENCED = r"(?ms)^( *```[^\n]*\n)(.*?^ *```)"


def sign_of(rule: KnownRule) -> str:
    """A pattern for text that may break the rule. Empty if there is none."""
    sign = _SIGNS.get(rule.rule) or _SIGNS.get(rule.rule.rpartition("/")[2], "")
    if "LIMIT" not in sign:
        return sign
    limits = [int(number) for number in re.findall(r"\d+", rule.message) if int(number) >= _SHORTEST_LIMIT]
    return sign.replace("LIMIT", str(min(limits))) if limits else ""


def spotted(workspace: Workspace, path: str, rules: Sequence[KnownRule]) -> Iterator[tuple[KnownRule, int]]:
    """Each rule whose sign is on a line that the last commit does not have, with the number of that line."""
    text = _linted(path, settings_text(workspace.inside(path)) if workspace.relative(path) else "")
    found = {rule: list(re.finditer(sign_of(rule), text, re.MULTILINE)) for rule in rules}
    if not any(found.values()):
        return
    committed = set(_linted(path, git(workspace, "cat-file", "blob", f"HEAD:{path}") or "").split("\n"))
    for rule, matches in found.items():
        for match in matches:
            lines = text[text.rfind("\n", 0, match.start()) + 1 : text.find("\n", match.end()) + 1 or None]
            if not committed.issuperset(lines.splitlines()):
                yield rule, text.count("\n", 0, match.end()) + 1
                break


def _linted(path: str, text: str) -> str:
    """What a fence holds is not Markdown. Its lines stay, empty."""
    if kind_of(path) != ".md":
        return text
    return re.sub(_FENCED, lambda fence: fence[1] + "\n" * fence[2].count("\n"), text)
