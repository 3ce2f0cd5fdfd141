"""Changing the words in any file that cued holds, and nothing else in it."""

import json
import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Any

from cued.features.failures import names as failures
from cued.features.upkeep.holdings import HOLDINGS, Holding
from cued.notes.note import Cue, Note
from cued.notes.note_file import format_note, parse_note
from cued.notes.store import Store
from cued.recall.vectors import drop_unused_vectors
from cued.workspace.database import locked
from cued.workspace.errors import CuedError
from cued.workspace.files import read_text, remove, write_atomic
from cued.workspace.paths import Workspace, user_folder
from cued.workspace.records import RecordFile
from cued.workspace.redaction import secrets_in, without_known

Edit = Callable[[str], str]

FORGOTTEN = "[forgotten]"
_WORDLESS_CACHES = ("vectors-", "clients-", "claims", "trees", "config.")
_CACHES_OF_CODE = ("search@", "verdicts-")
# Under these keys stand ids, places and fixed words, by which a record is found and understood.
_NOT_WORDS = frozenset(
    "id keys kind status evidence by purpose outcome action client session sessions fix_session agent call_id calls "  # noqa: SIM905
    "root cwd worktree transcript branch commit base created date code time seen captured decisions "
    "trees first_commit edit_commit sizes places last_branch source".split()
)
_LONGEST_VALUE = 2000  # of a task or a note; a label must not take one past it


def edited(holding: Holding, content: str, edit: Edit, file_stem: str = "") -> str:
    """The very same content if no word changes, or if it is not what it should be."""
    if holding.form == "lines":
        return "\n".join(_edited_json(line, edit) or _edited_torn_line(line, edit) for line in content.split("\n"))
    if holding.form == "source":
        return edit(content)
    if holding.form == "json":
        return _edited_json(content, edit) or content
    with suppress(CuedError):
        if (new := edited_note(old := parse_note(content, file_stem), edit)) != old:
            parse_note(rewritten := format_note(new, content), file_stem)
            return rewritten
    return content


def edited_note(note: Note, edit: Edit) -> Note:
    fields: dict[str, Any] = {name: edit(getattr(note, name)) for name in ("verify", "quote", "revoked", "question")}
    # Paragraph by paragraph, since each of a conclusion's has its own anchors.
    text = "\n\n".join(map(edit, note.text.split("\n\n"))) if note.passages else edit(note.text)
    return note._replace(text=text, cues=tuple(_edited_cue(cue, edit) for cue in note.cues), **fields)


def would_change(holding: Holding, file: RecordFile, edit: Edit) -> bool:
    with suppress(CuedError, FileNotFoundError):
        return edited(holding, content := _read(holding, file.path), edit, _stem(file.path)) != content
    return False


def rewrite_file(workspace: Workspace, holding: Holding, file: RecordFile, edit: Edit) -> bool:
    """Says whether it changed. The file keeps its time, by which the journal is ordered."""
    with locked(workspace, holding.lock), suppress(CuedError, FileNotFoundError):
        with open(file.path, "rb") as before:
            status = os.fstat(before.fileno())
            content = before.read().decode("utf-8", "replace") if holding.form == "lines" else read_text(file.path)
            if (new := edited(holding, content, edit, _stem(file.path))) == content:
                return False
            if os.name == "nt":  # which cannot replace an open file
                before.close()
            write_atomic(file.path, new, private=file.place != "shared")
            if holding.form == "lines" and not before.closed and (late := before.read()):
                with open(file.path, "ab") as after:  # a hook appended this meanwhile
                    after.write(late)
            elif holding.form == "lines":
                os.utime(file.path, ns=(status.st_atime_ns, status.st_mtime_ns))
        return True
    return False


def drop_rows(path: str, must_go: Callable[[str, str], bool]) -> None:
    """From every table, the rows with a column and a text that `must_go` accepts."""
    if not path.endswith(".db"):
        return
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
        database.create_function("must_go", 2, lambda column, value: isinstance(value, str) and must_go(column, value))
        query = "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'"
        for table, column in database.execute(query).fetchall():
            database.execute(f'DELETE FROM "{table}" WHERE must_go(?, "{column}")', (column,))
        if database.total_changes:
            database.execute("VACUUM")  # free pages still hold the rows


def drop_program_names(workspace: Workspace) -> None:
    """A password that was pasted at a shell is the name of a program that failed. The next failure lists them anew."""
    remove(workspace.in_store(failures.FOLDER, failures.BY_PROGRAM))


def purge_caches(store: Store, of_code_too: bool = False) -> None:
    """No cache keeps what its source has lost. The costly ones are cleaned, and the others are made again."""
    workspace = store.workspace
    store.index.purge()
    drop_unused_vectors(store)
    # Outside any repository, personal notes are indexed here.
    if not workspace.store.startswith(outside := os.path.realpath(os.path.join(user_folder("cache"), "personal"))):
        shutil.rmtree(outside, ignore_errors=True)
    spared = (os.path.basename(store.index.path), *_WORDLESS_CACHES, *(() if of_code_too else _CACHES_OF_CODE))
    for holding in HOLDINGS:
        for file in holding.files(workspace) if holding.form == "cache" else ():
            if not os.path.relpath(file.path, workspace.in_store("cache")).startswith(spared):
                with suppress(PermissionError):  # on Windows, one that is open
                    remove(file.path)


def _read(holding: Holding, path: str) -> str:
    if holding.form != "lines":
        return read_text(path)
    with open(path, "rb") as file:
        return file.read().decode("utf-8", "replace")


def _stem(path: str) -> str:
    return os.path.basename(path).rpartition(".")[0]


def _edited_cue(cue: Cue, edit: Edit) -> Cue:
    return cue._replace(command=edit(cue.command), semantic=edit(cue.semantic), unless=edit(cue.unless))


def _edited_json(content: str, edit: Edit) -> str:
    """Empty if it is not JSON."""
    try:
        old = json.loads(content)
        new = _edited_value(_without_echoes(old, edit), "", edit)
    except (ValueError, RecursionError):
        return ""
    if new == old:
        return content
    if content.startswith("{\n"):
        return json.dumps(new, ensure_ascii=False, indent=1) + "\n"
    return json.dumps(new, ensure_ascii=False, separators=(",", ":")) + "\n" * content.endswith("\n")


def _without_echoes(record: Any, edit: Edit) -> Any:
    """A secret that the edit takes out of a command also stands among its words and errors, with no sign beside it."""
    command = record.get("command") or record.get("text") if isinstance(record, dict) else None
    parts = [name for name in ("activity", "words", "errors") if isinstance(command, str) and name in record]
    if not command or not parts or (cleaned := edit(command)) == command:
        return record
    known = {secret: label for secret, label in secrets_in(command).items() if secret not in cleaned}
    return record | {name: _edited_value(record[name], name, partial(without_known, secrets=known)) for name in parts}


def _edited_torn_line(line: str, edit: Edit) -> str:
    """No reader takes it, so it can go."""
    return line if edit(line) == line else ""


def _edited_value(value: Any, key: str, edit: Edit) -> Any:
    if key in _NOT_WORDS:
        return value
    if isinstance(value, str):
        return edit(value)[: _LONGEST_VALUE if len(value) <= _LONGEST_VALUE else None]
    if isinstance(value, dict) and key == "runs":  # by their commands
        return {edit(name): _edited_value(item, "run", edit) for name, item in value.items()}
    if isinstance(value, dict):
        return {name: _edited_value(item, name, edit) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    if key == "words" and all(isinstance(word, str) for word in value):
        # Joined first, because a secret is often known only by the word before it.
        joined, apart = edit(" ".join(value)), [edit(word) for word in value]
        return apart if joined == " ".join(apart) else joined.split(" ")
    if key == "invocation":  # two lists of words, then fixed ones
        return [_edited_value(item, "words" if isinstance(item, list) else "kind", edit) for item in value]
    inner = "invocation" if key in ("invocations", "run") else ""
    return [_edited_value(item, inner if isinstance(item, list) else "", edit) for item in value]
