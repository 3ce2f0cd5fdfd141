"""How little of an event is kept: no secret, nothing marked private, and no more than a feature needs."""

from collections.abc import Mapping

from cued.workspace.activity import Invocation
from cued.workspace.lean.typing import Any, TypeVar
from cued.workspace.redaction import excerpt, secrets_in, without_known
from cued.workspace.tuples import NamedTuple

Record = TypeVar("Record", bound=NamedTuple)

_LONGEST_PROMPT = 8000  # a quote can be checked only against what is kept
_LONGEST_TEXT = 2000
_LONGEST_COMMAND = 600
_LONGEST_WORD = 300
_MOST_ITEMS = 100
# cued or the client made these, and they are looked up as they are.
_NAMES = frozenset({"kind", "client", "session", "agent", "root", "cwd", "branch", "commit", "key", "id", "seen"})
_NAMES |= {"call_id", "captured", "state", "suppressed", "outcome", "purpose", "status", "action"}
_PATHS = ("reads", "edits")
# These say nothing that a feature reads, and a secret is often what they print.
_PRINTERS = ("echo", "printf")


def discreet(entry: Record) -> Record:
    """A journal entry as it may be written. A field that is added later is redacted without being named here."""
    fields: dict[str, Any] = entry._asdict()
    text, activity = fields["text"], fields["activity"]
    known = secrets_in(text) if activity.invocations or activity.searches else {}
    longest = _LONGEST_PROMPT if fields["typed"] else _LONGEST_TEXT
    if activity.invocations:
        invocations = tuple(map(_lean, activity.invocations))
        if any(map(_holds_words, invocations)):
            text = "; ".join(" ".join(each.words) for each in invocations)
        fields |= {"text": _without_bodies(text), "activity": activity._replace(invocations=invocations)}
        longest = _LONGEST_COMMAND
    return entry._make(
        value if name in _NAMES else _cleaned(value, known, longest if name == "text" else _LONGEST_WORD)
        for name, value in fields.items()
    )


def _cleaned(value: Any, known: Mapping[str, str], limit: int) -> Any:
    if isinstance(value, str):
        return excerpt(without_known(value, known), limit)
    if isinstance(value, Invocation):
        # Joined first, because a secret is often known only by the word before it.
        joined = {each: _cleaned(" ".join(each), known, _LONGEST_WORD) for each in {value.words, value.written}}
        words, written = (
            each if joined[each] == " ".join(each) else tuple(joined[each].split(" "))
            for each in (value.words, value.written)
        )
        return value._replace(words=words, written=written)
    if not isinstance(value, tuple) or not value:
        return value
    if names := getattr(value, "_fields", None):
        items = zip(names, value, strict=True)
        return type(value)(
            *(
                item if name in _NAMES else _cleaned(item, {} if name in _PATHS else known, limit)
                for name, item in items
            )
        )
    return tuple(_cleaned(item, known, limit) for item in value[:_MOST_ITEMS])


def _lean(invocation: Invocation) -> Invocation:
    kept = 2 if _holds_words(invocation) else 1 if invocation.words[0] in _PRINTERS else 0
    return invocation._replace(words=invocation.words[:kept], written=()) if kept else invocation


def _holds_words(invocation: Invocation) -> bool:
    """A note's words belong in its own file alone, and what is to be forgotten belongs nowhere."""
    return invocation.words[:2] in (("cued", "remember"), ("cued", "edit"), ("cued", "forget"))


def _without_bodies(command: str) -> str:
    """A here-document is a file's content, which no feature reads."""
    if "<<" not in command:
        return command
    kept, closing = [], ""
    for line in command.split("\n"):
        if closing and line.strip() != closing:
            continue
        kept += ["…", line] if closing else [line]
        marker = "" if closing else line.replace("<<<", "").partition("<<")[2].lstrip("- '\"\\")
        closing = marker.translate(dict.fromkeys(b"'\";|&)>", " ")).partition(" ")[0]
        closing = closing if closing.isidentifier() else ""
    return "\n".join(kept)
