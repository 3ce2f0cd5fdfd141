"""A note as plain data: the one layout of front matter, exports and imports, checked at the edge."""

import datetime
import re
from collections.abc import Mapping, Sequence

from cued.code.anchors import Anchor, Stamp, parse_ref
from cued.notes.cues import duration_seconds
from cued.notes.note import AUTOMATIC_KINDS, EVENTS, EVIDENCE, GUARDS, KINDS, Cue, Note
from cued.workspace.errors import CuedError
from cued.workspace.lean.typing import Any
from cued.workspace.text import well_formed

FORMAT = 1
MAX_ITEMS = 50  # anchors, depends files or cues of one note
MAX_FIELD_CHARACTERS = 2000
MAX_CONCLUSION_CHARACTERS = 12_000  # it is delivered by the passage, so it may be longer than other notes
ID_PATTERN = r"[a-z0-9][a-z0-9_-]{0,39}"

_LISTS = ("anchors", "depends", "cues", "supersedes", "loaded_by", "passages")
_SCALARS = [name for name in Note._fields if name not in (*_LISTS, "text")]
_CHOICES = {
    "kind": KINDS + AUTOMATIC_KINDS,
    "evidence": EVIDENCE,
    "guard": GUARDS,
    "by": ("user", "agent", "cued"),
    "event": (*EVENTS, "search"),  # a trail's plain word counts in a search, but not in a prompt
}


def to_record(note: Note) -> dict[str, Any]:
    """Everything but the text, leaving out what is empty."""
    stamps = dict.fromkeys((anchor.ref, stamp) for anchor in note.anchors + note.depends for stamp in anchor.stamps)
    record = {
        "format": FORMAT,
        **{name: getattr(note, name) for name in _SCALARS},
        "supersedes": list(note.supersedes),
        "loaded_by": list(note.loaded_by),
        "passages": list(note.passages),
        "anchors": [anchor.ref for anchor in note.anchors],
        "depends": [anchor.ref for anchor in note.depends],
        "cues": [_set_fields(cue._asdict()) for cue in note.cues],
        "stamps": [_set_fields({"ref": ref, **stamp._asdict()}) for ref, stamp in stamps],
    }
    return _set_fields(record)


def from_record(data: Mapping[str, object]) -> Note:
    """Check a record from outside. Keys that cued does not know are passed over."""
    record = _with_plain_keys(data)
    version = _number("format", record.get("format", FORMAT))
    if version > FORMAT:
        raise CuedError(f"it has format {version}, newer than this cued reads ({FORMAT}); upgrade cued")
    text = record.get("text")
    if not isinstance(text, str) or not text.strip():
        raise CuedError("it has no text; a note needs its claim")
    fields: dict[str, Any] = {name: _field(name, record[name]) for name in _SCALARS if name in record}
    stamps = _stamps(_items("stamps", record.get("stamps"), MAX_ITEMS * 20))
    for name in ("anchors", "depends"):
        refs = dict.fromkeys(_ref(ref) for ref in _items(name, record.get(name)))
        fields[name] = tuple(Anchor(ref, tuple(stamps.get(ref, ()))) for ref in refs)
    cues = tuple(checked_cue(_table("cues", cue)) for cue in _items("cues", record.get("cues")))
    # Beside other cues, an empty one keeps the defaults.
    fields["cues"] = cues if any(map(any, cues)) else ()
    fields["supersedes"] = tuple(_field("id", other) for other in _items("supersedes", record.get("supersedes")))
    for name in ("loaded_by", "passages"):
        fields[name] = tuple(_field(name, item) for item in _items(name, record.get(name)))
    return Note(well_formed(text).replace("\r\n", "\n").strip(), **fields)


def checked(note: Note) -> Note:
    """The note as it would be read back, or the reason that it could not be."""
    return from_record({**to_record(note), "text": note.text})


def checked_cue(data: Mapping[str, object]) -> Cue:
    record = _with_plain_keys(data)
    # A misspelt condition would silently widen the cue.
    if unknown := record.keys() - set(Cue._fields):
        raise CuedError(f"a cue has no condition `{min(unknown)}`; use {', '.join(Cue._fields)}")
    cue = Cue(**{name: _field(name, value) for name, value in record.items()})
    if cue.cooldown and duration_seconds(cue.cooldown) is None:
        raise CuedError(f"`{cue.cooldown}` is not a cooldown; write it like 30m, 2h or 1d")
    return cue._replace(not_before=_moment("not_before", cue.not_before))


def _set_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in record.items() if value}


def _with_plain_keys(data: Mapping[str, object]) -> dict[str, object]:
    return {key.strip().lower().replace("-", "_"): value for key, value in data.items() if value not in (None, "")}


def _field(name: str, value: object) -> Any:
    if name.startswith("cost_"):
        return _number(name, value)
    if isinstance(value, datetime.date):
        value = value.isoformat()
    if not isinstance(value, str):
        raise CuedError(f"`{name}` must be text, not {type(value).__name__}; put it in quotes")
    if len(value) > MAX_FIELD_CHARACTERS:
        raise CuedError(f"`{name}` is over the limit of {MAX_FIELD_CHARACTERS:,} characters; shorten it")
    value = well_formed(value).strip()
    if name in _CHOICES:
        value = value.lower().replace("_", "-")
        if value not in _CHOICES[name]:
            choices = KINDS if name == "kind" else _CHOICES[name]
            raise CuedError(f"`{value}` is not a valid {name}; use one of {', '.join(choices)}")
    if name == "id" and not re.fullmatch(ID_PATTERN, value := value.lower()):
        raise CuedError(f"`{value}` is not an id; use up to 40 letters, digits and dashes")
    return _moment(name, value) if name in ("created", "revoked_on") else value


def _moment(name: str, text: str) -> str:
    """A date as it is, or a time in UTC, so that either compares as text."""
    if not text:
        return ""
    try:
        moment = datetime.datetime.fromisoformat(text)
        if len(text) <= len("2026-01-31"):
            return moment.date().isoformat()
        return moment.astimezone(datetime.UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    except (ValueError, OverflowError):
        raise CuedError(f"`{text}` is not a date for {name}; write it like 2026-01-31 or 2026-01-31T09:00Z") from None


def _number(name: str, value: object) -> int:
    digits = str(value).strip().removesuffix(".0")  # as data frames export whole numbers
    if not re.fullmatch(r"[0-9]{1,15}", digits):
        raise CuedError(f"`{name}` must be a whole number, not `{str(value)[:40]}`")
    return int(digits)


def _items(name: str, value: object, limit: int = MAX_ITEMS) -> Sequence[object]:
    items = value if isinstance(value, list) else [] if value is None else [value]
    if len(items) > limit:
        raise CuedError(f"it has {len(items)} {name}, over the limit of {limit}; split the note")
    return items


def _table(name: str, value: object) -> Mapping[str, object]:
    if not isinstance(value, dict):
        raise CuedError(f"each of `{name}` must be a table of keys and values")
    return value


def _ref(value: object) -> str:
    ref = parse_ref(_field("anchors", value))
    if not ref.path or "\0" in ref.path:
        raise CuedError("an anchor has no usable path; write path, path::Name or path:10-20")
    return str(ref._replace(path=ref.path.replace("\\", "/").removeprefix("./")))


def _stamps(tables: Sequence[object]) -> dict[str, list[Stamp]]:
    stamps: dict[str, list[Stamp]] = {}
    for item in tables:
        table = _with_plain_keys(_table("stamps", item))
        fields: dict[str, Any] = {name: _stamp_field(name, table[name]) for name in Stamp._fields if name in table}
        stamps.setdefault(_ref(table.get("ref", "")), []).append(Stamp(**fields))
    return stamps


def _stamp_field(name: str, value: object) -> object:
    default = Stamp._field_defaults[name]
    if isinstance(default, tuple) and isinstance(value, list) and all(isinstance(item, str) for item in value):
        return tuple(value)
    if type(value) is not type(default):
        raise CuedError(f"the stamp field `{name}` is damaged; delete that stamp and run `cued confirm`")
    return value
