"""Whether a change to code bears on a claim about it, and which lines do. It compares words, and doubt means yes."""

import re
from collections.abc import Iterable, Sequence

from cued.code.anchors import DiffLine, Verdict
from cued.workspace.terms import STOP_WORDS, terms

LOUD, QUIET = "loud", "quiet"
_FEW_CHANGES = 4  # lines
_ENDINGS = ("ations", "ation", "ing", "ies", "ed", "es", "s", "e", "y")
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBERS)} | {"once": "1", "twice": "2"}
_QUANTITY = r"(?i)%|\b(?:\d+ ?(?:[mn]?s|[kmg]i?b|h)|(?:milli)?seconds?|minutes?|hours?|days?|weeks?|percent|\w*bytes)\b"
_LOGGING = r"(?i)\b(?:log|logs|logged|logg?ing|logger|console|print\w*|warn\w*|debug)\b"
_PRIMITIVES = frozenset({"int", "float", "str", "string", "bool", "list", "dict", "tuple", "number", "bytes"})


def strength_of(claim: str, verdict: Verdict) -> str:
    """Empty if the code is unchanged."""
    if verdict.state in ("fresh", "moved"):
        return ""
    if verdict.state not in ("changed", "suspect") or not verdict.lines:
        return LOUD
    # Words cannot clear a change to the code itself: one added line breaks a claim about a list or an absence.
    if any(line.words and not line.source for line in verdict.lines):
        return LOUD
    untouched = " ".join(line.text for line in verdict.lines if not line.source)
    if alters_behaviour(verdict) and _stems(claim).isdisjoint(_stems(f"{verdict.ref} {untouched}")):
        return LOUD  # nothing shows that it is about the rest of the code
    # Naming the anchored symbol says nothing about which part of it is meant.
    for name in verdict.ref.partition("::")[2].split("."):
        claim = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "", claim) if name else claim
    return LOUD if _names_what_has_gone(claim, verdict.lines) or _may_be_broken(claim, verdict.lines) else QUIET


def alters_behaviour(verdict: Verdict) -> bool:
    return any(line.words for line in verdict.lines)


def telling_lines(claim: str, verdict: Verdict, most: int) -> list[list[DiffLine]]:
    """At most that many changed lines, in runs. The run that has most to do with the claim comes first."""
    wanted = _stems(claim)

    def worth(line: DiffLine) -> int:
        return 3 * len(wanted & _stems(line.words)) + len(wanted & _stems(line.text)) + bool(line.words)

    runs: list[list[DiffLine]] = [[]]
    for before, line in zip([None, *verdict.lines], verdict.lines, strict=False):
        if line.sign == " " or (before and before.source != line.source):
            runs.append([])
        if line.sign != " " and re.search(r"\w", line.text) and (line.words or not alters_behaviour(verdict)):
            runs[-1].append(line)
    shown: list[list[DiffLine]] = []
    for run in sorted(filter(None, runs), key=lambda run: (max(map(worth, run)), not run[0].source), reverse=True):
        best = sorted(range(len(run)), key=lambda at: -worth(run[at]))
        # The best line of each sign goes before the second best of either.
        firsts = [
            next(at for at in best if run[at].sign == sign) for sign in dict.fromkeys(run[at].sign for at in best)
        ]
        if (room := most - sum(map(len, shown))) > 0:
            shown.append([run[at] for at in sorted(list(dict.fromkeys(firsts + best))[:room])])
    return shown


def _names_what_has_gone(claim: str, lines: Sequence[DiffLine]) -> bool:
    """Even a harmless change matters to a claim about that very name, type or log message."""
    changed = [line for line in lines if line.sign != " "]
    if re.search(_LOGGING, claim) and any(re.search(_LOGGING, line.text) for line in changed):
        return True
    gone = _words(line.text for line in changed) - _words(line.text for line in lines if line.sign != "-")
    named = {word for word in _words([claim]) if not word.islower() or not word.isalpha() or word in _PRIMITIVES}
    return not gone.isdisjoint(named | _words(re.findall(r"`[^`]*`", claim)))


def _may_be_broken(claim: str, lines: Sequence[DiffLine]) -> bool:
    """By a change to the helpers and constants that its code uses."""
    if not (changed := [line for line in lines if line.words]):
        return False
    wanted, own = _stems(claim), [line for line in lines if not line.source]
    sources = {line.source for line in changed}
    if any(_shares_words(wanted, source, lines) for source in sources):
        return True
    if not sources.isdisjoint(_words([claim])):
        return True
    if re.search(_QUANTITY, claim) and any(re.search(r"\b\d", line.words) for line in changed):
        return True
    return any(wanted & _stems(line.text) for line in own if _words([line.text]) & _constants(changed))


def _shares_words(wanted: set[str], source: str, lines: Sequence[DiffLine]) -> bool:
    """In a large change to a helper that was there before, one word in common is chance."""
    inside = [line for line in lines if line.source == source]
    changed = [line for line in inside if line.words]
    is_large = len(changed) > _FEW_CHANGES and any(line.sign != "+" for line in inside)
    return len(wanted & {word for line in changed for word in _subject(line)}) >= (2 if is_large else 1)


def _constants(changed: Sequence[DiffLine]) -> set[str]:
    """The definitions in which the very line that names them has a new value."""
    return {line.source for line in changed if re.search(rf"\b{re.escape(line.source)}\b[^(]*=", line.text)}


def _subject(line: DiffLine) -> set[str]:
    """What a changed line is about. An operator, a number or a `not` means nothing without the rest of the line."""
    has_name = _stems(re.sub(r"\b(?:\d\w*|[Tt]rue|[Ff]alse|None|nil|null)\b", "", line.words))
    return _stems(line.words if has_name else f"{line.words} {line.text}") - {"return"}


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+", text)}


def _stems(text: str) -> set[str]:
    words = (_DIGITS.get(word, word) for word in terms(text))
    return {_stem(word) for word in words if word not in STOP_WORDS and (len(word) > 1 or word.isdigit())}


def _stem(word: str) -> str:
    ending = next((each for each in _ENDINGS if word.endswith(each) and len(word) - len(each) >= 3), "")
    return word.removesuffix(ending)[:7]
