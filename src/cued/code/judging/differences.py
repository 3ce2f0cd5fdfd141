"""How a piece of code differs from what it was, line by line, with what cannot alter its behaviour set apart."""

from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import pairwise

from cued.code.anchors import DiffLine
from cued.code.judging.version import Version
from cued.code.words import LOCAL, LOG, TYPE, Word
from cued.workspace.redaction import redact_source
from cued.workspace.tuples import NamedTuple

_MOST_LINES = 1200  # of one side; difflib is quadratic
_MOST_WORDS = 600  # of one hunk, likewise
_MOST_KEPT, _CONTEXT = 250, 2  # lines; of a longer diff only the changes are kept, with this many around each
_WIDEST = 400
_MOST_HELPERS = 8
# What it takes to call a helper, as against running its body in place.
_PLUMBING = frozenset("( ) { } : = := . & ? return self this await const let var Ok".split())  # noqa: SIM905


class Side(NamedTuple):
    """The old or the new code. `helper` finds a definition that it uses, by its name."""

    version: Version
    first_line: int
    last_line: int
    helper: Callable[[str], "Side | None"] = lambda name: None

    def words(self) -> list[Word]:
        return self.version.parsed.words(self.first_line, self.last_line) if self.version.parsed else []

    def shown(self) -> list[str]:
        lines = "\n".join(self.version.between(self.first_line, self.last_line))
        return redact_source(lines, self.version.path).text.split("\n")

    def body(self) -> list[Word]:
        """Of a function. Only its name and parameters are left out, with whatever stands before them."""
        words, depth = self.words(), 0
        for at, word in enumerate(words):
            depth += (word.text == "(") - (word.text == ")")
            if word.text == ")" and not depth and (at + 2 >= len(words) or words[at + 2].text != "("):
                return words[at + 1 :]
        return words[next((at for at, word in enumerate(words) if word.text == "="), 0) :]


def compare(old: Side, new: Side, source: str = "") -> list[DiffLine]:
    """`source` names the definition, if it is not the anchored one. Empty where the code is too long to compare."""
    if max(old.last_line - old.first_line, new.last_line - new.first_line) > _MOST_LINES:
        return []
    before, after = _telling(old.words()), _telling(new.words())
    renamed = _renamed_locals(before, after)
    before = [word._replace(text=renamed.get(word.text, word.text)) if word.role == LOCAL else word for word in before]
    removed, added = _differing(before, after)
    gone, come = _helpers(old, removed, after), _helpers(new, added, before)
    if (gone or come) and _expanded(removed, gone) == _expanded(added, come):
        removed, added, come = [], [], {}
    lines = _aligned(old, new, removed, added, source)
    for name, helper in come.items():  # code that now runs as part of it
        body = helper.body()
        lines += [DiffLine("+", text, words, name) for text, words in _lines_with(helper, _telling(body)) if words]
    return lines


def _telling(words: list[Word]) -> list[Word]:
    kept = [word for word in words if word.role not in (TYPE, LOG)]
    # The end of an indented block belongs to its last line that counts.
    return [word._replace(line=kept[at - 1].line) if word.role == "end" else word for at, word in enumerate(kept)]


def _renamed_locals(before: list[Word], after: list[Word]) -> dict[str, str]:
    """Names that have gone altogether, each with a new one that stands in its place."""
    old_names, new_names = ({word.text for word in words if word.role == LOCAL} for words in (before, after))
    if not old_names - new_names or not new_names - old_names:
        return {}
    ours, theirs = (
        [word._replace(text="") if word.role == LOCAL and word.text not in both else word for word in words]
        for words, both in ((before, new_names), (after, old_names))
    )
    renamed: dict[str, str] = {}
    for one, other in _same_places(ours, theirs):
        if before[one].text != after[other].text and after[other].text not in renamed.values():
            renamed.setdefault(before[one].text, after[other].text)
    return renamed


def _differing(before: list[Word], after: list[Word]) -> tuple[list[Word], list[Word]]:
    same = _same_places(before, after)
    ours, theirs = {one for one, _ in same}, {other for _, other in same}
    return [w for at, w in enumerate(before) if at not in ours], [w for at, w in enumerate(after) if at not in theirs]


def _same_places(before: list[Word], after: list[Word]) -> list[tuple[int, int]]:
    """Whole lines are matched first, and then the words of what is left between them."""
    (old_lines, old_starts), (new_lines, new_starts) = _by_line(before), _by_line(after)
    same: list[tuple[int, int]] = []
    for kind, a, b, c, d in SequenceMatcher(None, old_lines, new_lines, autojunk=False).get_opcodes():
        ours, theirs = range(old_starts[a], old_starts[b]), range(new_starts[c], new_starts[d])
        if kind == "equal":
            same += zip(ours, theirs, strict=True)
        elif kind == "replace" and max(len(ours), len(theirs)) <= _MOST_WORDS:
            texts = [before[at].text for at in ours], [after[at].text for at in theirs]
            for one, other, size in SequenceMatcher(None, *texts, autojunk=False).get_matching_blocks():
                same += zip(ours[one : one + size], theirs[other : other + size], strict=True)
    return same


def _by_line(words: list[Word]) -> tuple[list[tuple[str, ...]], list[int]]:
    starts = [at for at, word in enumerate(words) if not at or word.line != words[at - 1].line or word.role == "end"]
    starts.append(len(words))
    return [tuple(word.text for word in words[a:b]) for a, b in pairwise(starts)], starts


def _helpers(side: Side, changed: list[Word], other: list[Word]) -> dict[str, Side]:
    """The definitions that only this side uses."""
    known = {word.text for word in other}
    names = dict.fromkeys(w.text for w in changed if not w.role and w.text.isidentifier() and w.text not in known)
    return dict([(name, helper) for name in names if (helper := side.helper(name))][:_MOST_HELPERS])


def _expanded(words: list[Word], helpers: dict[str, Side]) -> list[str]:
    """With each helper's body in place of its name, and without the variables and marks that only pass values on."""
    inner = (
        each for word in words for each in (_telling(helpers[word.text].body()) if word.text in helpers else [word])
    )
    return [word.text for word in inner if not word.role and word.text not in _PLUMBING]


def _lines_with(side: Side, words: list[Word]) -> list[tuple[str, str]]:
    """Each line as it may be shown, with those of these words that stand on it. One that was redacted is a `?`."""
    on_line: dict[int, list[str]] = {}
    for word in words:
        on_line.setdefault(word.line, []).append(word.text.strip().partition("\n")[0][:_WIDEST])
    return [
        (text[:_WIDEST].rstrip(), " ".join(each if each and each in text else "?" for each in on_line.get(number, ())))
        for number, text in enumerate(side.shown(), side.first_line)
    ]


def _aligned(old: Side, new: Side, removed: list[Word], added: list[Word], source: str) -> list[DiffLine]:
    ours, theirs = _code_only(old, removed), _code_only(new, added)
    lines: list[DiffLine] = []
    old_keys, new_keys = (
        [(text.strip(), words and sign) for text, words in side] for side, sign in ((ours, "-"), (theirs, "+"))
    )
    for kind, a, b, c, d in SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes():
        lines += [DiffLine(" " if kind == "equal" else "-", *line, source) for line in ours[a:b]]
        lines += [DiffLine("+", *line, source) for line in theirs[c:d] if kind != "equal"]
    if len(lines) > _MOST_KEPT:
        near = {
            at + step for at, line in enumerate(lines) if line.sign != " " for step in range(-_CONTEXT, _CONTEXT + 1)
        }
        lines = [line for at, line in enumerate(lines) if at in near]
    return lines if len(lines) <= _MOST_KEPT else []


def _code_only(side: Side, changed: list[Word]) -> list[tuple[str, str]]:
    numbers = {word.line for word in side.words()}
    return [line for number, line in enumerate(_lines_with(side, changed), side.first_line) if number in numbers]
