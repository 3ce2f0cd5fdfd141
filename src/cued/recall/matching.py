"""Whether a cue holds at an occurrence, and why. Nothing here touches a file."""

from collections.abc import Iterable, Mapping

from cued.notes.cues import OWN_TEXT, bare_name
from cued.notes.note import Cue
from cued.workspace.activity import Invocation
from cued.workspace.globs import matches_path
from cued.workspace.lean import re
from cued.workspace.text import timestamp
from cued.workspace.tuples import NamedTuple

# How much each kind of match says that the note is wanted now.
_QUALIFIED, _COMMAND, _SYMBOL, _FILE, _PATTERN, _EVENT = 1.2, 1.0, 0.9, 0.7, 0.6, 0.5


class Occurrence(NamedTuple):
    """One thing that is happening, in the terms that cues use. A shell command can be several."""

    event: str
    time: float
    paths: tuple[str, ...] = ()  # read, edited, or named in a prompt
    nearby: tuple[str, ...] = ()  # searched or passed to a command; these only narrow another condition
    names: frozenset[str] = frozenset()  # searched for, or named in a prompt
    invocations: tuple[Invocation, ...] = ()
    shown: str = ""  # the tool's result
    similar: Mapping[tuple[str, str], float] = {}


class Match(NamedTuple):
    relevance: float  # 0 when the cue does not hold
    reason: str


def best_match(note_id: str, cues: Iterable[Cue], occurrences: Iterable[Occurrence]) -> tuple[Match, Cue] | None:
    """Any one cue fires a note. Among equals, one with no cooldown is preferred."""
    held = [
        (found, cue)
        for occurrence in occurrences
        for cue in cues
        if (found := match(note_id, cue, occurrence)).relevance
    ]
    return max(held, key=lambda pair: (not pair[1].cooldown, pair[0].relevance), default=None)


def match(note_id: str, cue: Cue, occurrence: Occurrence) -> Match:
    """All of a cue's conditions must hold. The reason names them, or the first that fails."""
    if cue.not_before and cue.not_before > timestamp(occurrence.time):
        return Match(0, f"it waits until {cue.not_before}")
    held = []
    for condition in (_event, _path, _symbol, _command, _semantic):
        if result := condition(note_id, cue, occurrence):
            if not result.relevance:
                return result
            held.append(result)
    return Match(max((each.relevance for each in held), default=0), " and ".join(each.reason for each in held))


def _event(note_id: str, cue: Cue, occurrence: Occurrence) -> Match | None:
    if not cue.event:
        return None
    if cue.event == occurrence.event:
        return Match(_EVENT, f"the event is {cue.event}")
    return Match(0, f"it fires at {cue.event}, not at {occurrence.event}")


def _path(note_id: str, cue: Cue, occurrence: Occurrence) -> Match | None:
    if not cue.path:
        return None
    narrows = cue.symbol or cue.command or cue.event in ("pre-run", "failure")
    pattern = cue.path.lstrip("/")
    for path in occurrence.paths + occurrence.nearby if narrows else occurrence.paths:
        if matches_path(cue.path, path):
            return (
                Match(_FILE, f"the file is {path}") if path == pattern else Match(_PATTERN, f"{path} is in {pattern}")
            )
    return Match(0, f"no file is {pattern}")


def _symbol(note_id: str, cue: Cue, occurrence: Occurrence) -> Match | None:
    if not cue.symbol:
        return None
    name = bare_name(cue.symbol)
    # Many classes have a `close`, so the one that is spelled out comes first.
    if "." in cue.symbol and (qualified := ".".join(cue.symbol.split(".")[-2:])) in occurrence.names:
        return Match(_QUALIFIED, f"{qualified} is named")
    if name in occurrence.names:
        return Match(_SYMBOL, f"{name} is named")
    if cue.path and name in occurrence.shown and re.search(rf"\b{re.escape(name)}\b", occurrence.shown):
        return Match(_SYMBOL, f"{name} is in view")
    return Match(0, f"{name} is not named")


def _command(note_id: str, cue: Cue, occurrence: Occurrence) -> Match | None:
    if not cue.command and not (cue.unless and occurrence.invocations):
        return None
    if not occurrence.invocations:
        return Match(0, f"no command is `{cue.command}`")
    from cued.shell.patterns import applies

    if applies(cue.command, cue.unless, occurrence.invocations):
        return Match(_COMMAND, f"the command is `{cue.command}`") if cue.command else None
    if cue.unless and applies(cue.command, "", occurrence.invocations):
        return Match(0, f"the command is excepted by `{cue.unless}`")
    return Match(0, f"no command is `{cue.command}`")


def _semantic(note_id: str, cue: Cue, occurrence: Occurrence) -> Match | None:
    if not cue.semantic:
        return None
    own = cue.semantic == OWN_TEXT
    target = "the note" if own else f"“{cue.semantic}”"
    if score := occurrence.similar.get((note_id, "" if own else cue.semantic)):
        return Match(score, f"the prompt resembles {target} ({score:.2f})")
    return Match(0, f"no prompt resembles {target} enough")
