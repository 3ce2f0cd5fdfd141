"""The gate's decision: whether an event can be recorded and ended without the engine.

It may send the engine an event that brings nothing, but never keeps back one that would. It has no matcher of its own:
it asks the index whether any cue is filed under the event's keys, and the watch whether any feature is awake.
`json`, `sqlite3`, `re` and `typing` would double its time, so it imports none of them.
"""

import os
import sys
import time

from cued.clients.glance import Glance, glance_at
from cued.code.newness import changed_since
from cued.recall.keys import path_keys
from cued.session.watch import ANY_COMMAND, TRIES_AT_ANY_EVENT, Watch, backlog_files, load_watch, words_in
from cued.workspace.files import append_line, file_name_for, read_text, signature
from cued.workspace.lean import json

MAX_PAYLOAD_BYTES = 32_000_000
_LARGEST_GLANCE = 2_000_000


def is_settled(arguments: list[str], payload: bytes) -> bool:
    """True once nothing more is to be done. In any doubt the engine decides, and reports what is wrong."""
    if len(payload) > _LARGEST_GLANCE or os.environ.get("CUED_PROBE"):
        return False
    try:
        fields = json.loads(payload)
        if (
            "--user" in arguments
            and b"cued:remember" not in payload
            and _is_left_alone(fields.get("cwd") or os.getcwd())
        ):
            return True
        glance = glance_at(arguments[0], fields)
        return glance is not None and _is_silent(glance)
    except Exception:  # noqa: BLE001
        return False


def _is_silent(glance: Glance) -> bool:
    place = os.path.realpath(os.path.join(glance.cwd, glance.path))
    root, store = _checkout_of(place)
    watch = load_watch(store, root, glance.session, glance.agent)
    path = place[len(root) + 1 :].replace(os.sep, "/") if glance.path else ""
    if watch is None or glance.signal not in watch.quiet or backlog_files(store, TRIES_AT_ANY_EVENT):
        return False
    if any(os.path.exists(os.path.join(store, *names)) for names in (["off"], ["cache", "claims", "twice"])):
        return False
    if os.environ.get("CUED") or (
        glance.path and (_may_be_respelt(root, path) or _may_hold_moved_code(watch, glance, path))
    ):
        return False
    if _may_speak_of_command(watch, glance.command) if glance.command else _may_speak_of_file(watch, glance, path):
        return False
    append_line(os.path.join(store, "journal", f"{file_name_for(glance.session)}.jsonl"), _entry(watch, glance, path))
    return True


def _is_left_alone(folder: str) -> bool:
    """Whether a hook for all repositories has nothing to do here, because this one was never set up."""
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser(os.path.join("~", ".config"))
    root, store = _checkout_of(os.path.realpath(folder))
    # A submodule or a linked worktree has a file in place of its git folder, and the engine knows their rules.
    is_plain = os.path.isdir(os.path.join(root, ".git")) and not os.path.exists(os.path.join(root, ".cued"))
    return is_plain and not (os.path.exists(store) or os.path.exists(os.path.join(config, "cued", "everywhere")))


def _checkout_of(place: str) -> tuple[str, str]:
    """The root and the store of a plain git checkout. The engine leaves a watch only where it finds the same."""
    while not os.path.lexists(git_dir := os.path.join(place, ".git")):
        if place == os.path.dirname(place):
            raise FileNotFoundError(git_dir)
        place = os.path.dirname(place)
    if os.path.isfile(git_dir):
        git_dir = os.path.join(place, read_text(git_dir).removeprefix("gitdir:").strip())
    if os.path.isfile(pointer := os.path.join(git_dir, "commondir")):
        git_dir = os.path.join(git_dir, read_text(pointer).strip())
    return place, os.path.join(git_dir, "cued")


def _may_be_respelt(root: str, path: str) -> bool:
    """The engine goes by a name as it is on disk, which may differ in letter case or in its Unicode form."""
    folder, name = os.path.split(os.path.join(root, path))
    return not path.isascii() or (sys.platform == "darwin" and name not in os.listdir(folder))


def _may_hold_moved_code(watch: Watch, glance: Glance, path: str) -> bool:
    is_read = glance.signal == "after-read"
    return not path or path in watch.moved_into or (is_read and changed_since(watch.root, path, watch.looked_for_moves))


def _wakes_a_feature(watch: Watch, words: set[str]) -> bool:
    return any(words.intersection(waking_words) for _, waking_words in watch.asleep.values())


def _may_speak_of_file(watch: Watch, glance: Glance, path: str) -> bool:
    is_read = glance.signal == "after-read"
    if not is_read and _wakes_a_feature(watch, {os.path.splitext(path)[1]}):
        return True
    keys = [("event", "read" if is_read else "pre-edit"), *(("path", key) for key in path_keys(path))]
    return _has_cue(watch, [*keys, ("anchor", path), ("relies", path)] if glance.signal == "after-edit" else keys)


def _may_speak_of_command(watch: Watch, command: str) -> bool:
    from cued.shell.waking import may_edit_or_be_risky

    words = words_in(command)
    if words is None or may_edit_or_be_risky(command) or _wakes_a_feature(watch, words):
        return True
    words.add(ANY_COMMAND)
    # Loading SQLite is a quarter of the gate's time.
    if words.isdisjoint(watch.command_words) and signature(watch.index) == watch.index_mark != "absent":
        return False
    return _has_cue(watch, [("event", "pre-run"), *(("command", word) for word in words)])


def _has_cue(watch: Watch, keys: list[tuple[str, str]]) -> bool:
    from cued.workspace.lean import sqlite3

    if not os.path.isfile(watch.index):
        return True
    query = "SELECT 1 FROM json_each(?) JOIN triggers ON kind = json_extract(json_each.value, '$[0]')"
    query += " AND triggers.value = json_extract(json_each.value, '$[1]') LIMIT 1"
    database = sqlite3.connect(watch.index, timeout=0)
    try:
        return database.execute(query, (json.dumps(keys),)).fetchone() is not None
    finally:
        database.close()


def _entry(watch: Watch, glance: Glance, path: str) -> str:
    """The line that the engine would have written. It holds no free text, so there is nothing to redact."""
    when, _, action = glance.signal.partition("-")
    entry: dict[str, object] = {"time": round(time.time(), 6), "kind": "pre-tool" if when == "before" else "post-tool"}
    entry |= {"client": glance.client, "session": glance.session, "agent": glance.agent, "root": watch.root}
    entry |= {"action": action, "branch": watch.head[0], "commit": watch.head[1]}
    if when == "after":
        entry["seen"] = [(path, signature(os.path.join(watch.root, path)))]
    if glance.signal == "after-read":
        from binascii import crc32

        shown = glance.output.encode("utf-8", "replace")
        entry["activity"] = {"reads": [(path, *glance.lines)]}
        entry |= {"result_tokens": -(-len(shown) // 4), "result_digest": crc32(shown)}
    elif glance.signal == "after-edit":
        entry["activity"] = {"edits": [path]}
    elif "cd " in glance.command or "pushd " in glance.command:
        entry |= {"call_id": glance.call, "cwd": glance.cwd}
    return json.dumps({name: value for name, value in entry.items() if value}, separators=(",", ":"))
