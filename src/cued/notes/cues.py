"""The cues that a note really has, once its defaults are filled in, and the keys that find them."""

from collections.abc import Mapping

from cued.code.anchors import Ref, parse_ref
from cued.notes.note import CONCLUSION, Cue, Note
from cued.workspace.globs import has_wildcard
from cued.workspace.lean import re

# As a cue's `semantic`, stands for the note's own text.
OWN_TEXT = "(its own text)"
WINDOW_EVENTS = ("session-start", "post-compaction", "subagent-start")
_FILE_EVENTS = ("read", "pre-edit")
_ON_OWN_COMMANDS = ("finding", "gotcha", "decision", "reference")
_WRITTEN_ON_PURPOSE = ("", "answer", "compaction")  # as a note's `source`; any other is a file that was imported
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}

Trigger = tuple[str, str]


def effective_cues(note: Note, moved: Mapping[str, str] | None = None, with_commands: bool = True) -> list[Cue]:
    """Every way that the note can fire. `moved` maps a ref to where its code is now, and cues follow it.

    Finding the commands that its text names takes imports, which an event with no command can do without.
    """
    if note.kind == CONCLUSION:
        return []  # it is matched as a whole, and a read of its code is too late to save that read
    refs = [parse_ref(anchor.ref) for anchor in note.anchors]
    cues = [filled for cue in note.cues or (Cue(),) for filled in _filled(cue, note.kind, refs)]
    if with_commands and not note.guard and note.kind in _ON_OWN_COMMANDS and note.source in _WRITTEN_ON_PURPOSE:
        cues += _on_own_commands(note)
    for anchor, old in zip(note.anchors, refs, strict=True):
        if moved and anchor.ref in moved:
            cues += [_followed(cue, old, parse_ref(moved[anchor.ref])) for cue in cues]
            cues = list(dict.fromkeys(cues))
    return cues


def bare_name(symbol: str) -> str:
    """The word that someone looking for this symbol would use. For `Lock.__enter__` that is the class."""
    names = symbol.replace("::", ".").removesuffix("()").split(".")
    is_implicit = names[-1] in ("constructor", "new") or names[-1][:2] == names[-1][-2:] == "__"
    return names[-2] if len(names) > 1 and is_implicit else names[-1]


def duration_seconds(text: str) -> int | None:
    """`90s`, `30m`, `2h`, `1d`, `1w`, or several together such as `1h30m`."""
    compact = text.lower().replace(" ", "")
    if not re.fullmatch(r"(?:\d{1,9}[smhdw])+", compact):
        return None
    return sum(int(number) * _SECONDS[unit] for number, unit in re.findall(r"(\d+)(\w)", compact))


def triggers(note: Note) -> set[Trigger]:
    """The index keys of a note. Each cue is filed under its most selective condition."""
    found = {("kind", note.kind), *(("supersedes", other) for other in note.supersedes)}
    if note.kind == CONCLUSION:
        return found
    if note.verify:
        found.add(("verify", _check_key(note.verify)))
    if note.source:
        found.add(("source", note.source))
    if note.guard:
        found.add(("guard", ""))
    for anchor in note.anchors:
        path = parse_ref(anchor.ref).path
        found.update([("anchor", path), ("file-name", path.rpartition("/")[2])])
    for cue in effective_cues(note):
        if cue.symbol:
            found.add(("symbol", bare_name(cue.symbol)))
        elif cue.command:
            found.update(("command", word) for word in _command_keys(cue.command))
        elif cue.path:
            found.add(("path", _pattern_key(cue.path)))
        elif not cue.semantic:
            found.add(("event", cue.event))
    return found


def _filled(cue: Cue, kind: str, refs: list[Ref]) -> list[Cue]:
    """A cue that holds only limits narrows the defaults, and a bare file event means the anchored files."""
    if cue.path or cue.symbol or cue.command or cue.semantic:
        return [cue]
    on_files = [cue._replace(path=f"/{path}") for path in dict.fromkeys(ref.path for ref in refs)]
    if cue.event:
        return on_files if refs and cue.event in _FILE_EVENTS else [cue]
    if kind == "directive":
        return [cue._replace(event=event) for event in WINDOW_EVENTS]
    if kind == "episode":
        return [cue._replace(semantic=OWN_TEXT)]
    on_symbols = [cue._replace(symbol=ref.symbol) for ref in refs if ref.symbol]
    return [*on_files, *on_symbols, cue._replace(semantic=OWN_TEXT)]


def _on_own_commands(note: Note) -> list[Cue]:
    """A note that names a command is about running it. Like the other defaults, this yields to a cue that was given."""
    from cued.shell.mentions import commands_in

    limits = [cue for cue in note.cues or (Cue(),) if not any(cue[: Cue._fields.index("unless")])]
    return [cue._replace(command=command) for cue in limits for command in commands_in(note.text)]


def _followed(cue: Cue, old: Ref, new: Ref) -> Cue:
    if cue.path.lstrip("/") == old.path:
        cue = cue._replace(path=f"/{new.path}")
    if cue.symbol and old.symbol and new.symbol and bare_name(cue.symbol) == bare_name(old.symbol):
        cue = cue._replace(symbol=new.symbol)
    return cue


def _pattern_key(pattern: str) -> str:
    """The literal start of a pattern, else its literal name or extension, else `*`."""
    names = pattern.removeprefix("./").strip("/").split("/")
    literal = next((depth for depth, name in enumerate(names) if has_wildcard(name)), len(names))
    if literal and "/" in pattern.rstrip("/"):
        return "/" + "/".join(names[:literal])
    if not has_wildcard(names[-1]):
        return names[-1]
    extension = names[-1].rpartition(".")[2]
    return "*" if has_wildcard(extension) or "]" in extension else f"*.{extension}"


def _check_key(command: str) -> str:
    """A check's last word, which is never a wrapper and is usually the most particular; `*` if it is not plain."""
    words = [word for word in command.split() if not word.startswith("-")]
    is_plain = words and re.fullmatch(r"[\w./:= -]+", command)
    return words[-1].rstrip("/").rpartition("/")[2] if is_plain else "*"


def _command_keys(pattern: str) -> set[str]:
    """Any word could be the program, since wrappers may come first."""
    words = [word.strip("\"'();").rpartition("/")[2] for word in pattern.split()]
    return {"*" if has_wildcard(word) else word for word in words if not word.startswith("-")}
