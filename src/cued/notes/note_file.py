"""The note file: Markdown under TOML front matter."""

import re

from cued.notes.note import Note
from cued.notes.records import ID_PATTERN, from_record, to_record
from cued.workspace.errors import CuedError
from cued.workspace.toml_text import parse_toml

MAX_FILE_BYTES = 256_000
_FENCE = "+++"
# The front matter of the last new file, and what it says. Indexing it then needs no parser, which is slow to import.
_just_formatted: dict[str, dict[str, object]] = {}


def parse_note(content: str, file_stem: str = "") -> Note:
    """A note that was written by hand may leave out every key. Its id is then its file's name."""
    front, text = _split(content)
    try:
        record = _just_formatted.get(front) or parse_toml(front)
    except ValueError as error:
        raise CuedError(f"its front matter is not valid TOML: {error}") from None
    note = from_record({**record, "text": text})
    if not note.id and not re.fullmatch(ID_PATTERN, file_stem.lower()):
        raise CuedError('it has no id; add a line such as id = "my-note"')
    return note._replace(id=note.id or file_stem.lower())


def format_note(note: Note, existing: str = "") -> str:
    """The file for a note. Comments, order and foreign keys in `existing` content are kept."""
    import tomli_w

    record = to_record(note)
    if not existing:
        return f"{_FENCE}\n{tomli_w.dumps(record)}{_FENCE}\n{note.text}\n"
    import tomlkit

    before = to_record(parse_note(existing, note.id))
    document = tomlkit.parse(_split(existing)[0])
    for name in [*record, *(before.keys() - record.keys())]:
        if before.get(name) == record.get(name):
            continue
        written = next((key for key in document if key.lower().replace("-", "_") == name), name)
        if name in record:
            document[written] = record[name]
        else:
            document.pop(written, None)
    return f"{_FENCE}\n{tomlkit.dumps(document).strip()}\n{_FENCE}\n{note.text}\n"


def format_new_note(note: Note) -> str:
    """The file for a note that is about to be written and indexed."""
    content = format_note(note)
    _just_formatted.clear()
    _just_formatted[content.removeprefix(_FENCE).partition(f"\n{_FENCE}\n")[0] + "\n"] = to_record(note)
    return content


def _split(content: str) -> tuple[str, str]:
    lines = content.lstrip().split("\n")
    fences = [number for number, line in enumerate(lines) if line.strip() == _FENCE]
    if len(fences) < 2 or fences[0] != 0:
        raise CuedError(f"it must begin with TOML front matter between two {_FENCE} lines")
    if any(line.startswith(("<<<<<<< ", ">>>>>>> ")) for line in lines):
        raise CuedError("it holds an unresolved merge conflict; resolve it")
    # The blank first line makes the parser's line numbers those of the file.
    return "\n".join(["", *lines[1 : fences[1]], ""]), "\n".join(lines[fences[1] + 1 :])
