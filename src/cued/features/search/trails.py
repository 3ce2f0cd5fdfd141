"""Watching for searches that lead somewhere. Tool events only take notes; trails are written when a turn ends."""

import binascii
import os
import re
from typing import NamedTuple

from cued.features import TURN_ENDS
from cued.features.search import PENDING_SEARCHES
from cued.recall.situation import Said, Situation
from cued.workspace.database import transaction
from cued.workspace.redaction import excerpt
from cued.workspace.text import count_tokens

_MOST_SEARCHES = 12
_MOST_VISITS = 6
_MOST_FILES = 100  # a search that names more has not pointed anywhere yet
_MOST_CALLS = 10  # after which a visit no longer comes of the search
_LONGEST_QUERY = 200
_OUTPUT_CHARACTERS = 30_000
_OWN_HEADING = "Results for “"


class Visit(NamedTuple):
    path: str
    first_line: int
    last_line: int | None
    edited: bool = False


class Pending(NamedTuple):
    """A search, and the files from its result that the agent then went to."""

    query: str
    files: list[int]  # checksums of the names, so that no part of a tool's result is stored
    visits: list[Visit]
    calls: int
    tokens: int


def heading_for(query: str) -> str:
    """How cued's own answers begin. For a call over MCP, this is all that a hook sees of the question."""
    return f"{_OWN_HEADING}{query.encode()[:_LONGEST_QUERY].decode(errors='ignore')}”:"


def observe(situation: Situation) -> Said:
    saved = _observe(situation) if situation.event.kind != "session-start" else ()
    return Said(
        saved=saved, sleeps_on="" if situation.ledger.get(PENDING_SEARCHES) else f"{TURN_ENDS} after-read after-edit"
    )


def _observe(situation: Situation) -> tuple[str, ...]:
    """Takes a finished tool call, or any event that ends a turn. Returns the ids of the trails that it kept."""
    session = situation.ledger
    if not situation.config.trail_limit or not (_queries(situation) or session.get(PENDING_SEARCHES)):
        return ()
    is_ending = situation.event.kind != "post-tool"
    with transaction(session.database):  # hooks for parallel tool calls run at once
        stored = session.get(PENDING_SEARCHES, [])
        searches = [Pending(query, files, [Visit(*v) for v in visits], *cost) for query, files, visits, *cost in stored]
        session.put(PENDING_SEARCHES, [] if is_ending else _after(searches, situation))
    if not is_ending or not any(search.visits for search in searches):
        return ()
    from cued.features.search.settling import keep_trails

    return keep_trails(situation, searches)


def _queries(situation: Situation) -> list[str]:
    call = situation.event.call
    if call and call.own:
        return re.findall(f"{_OWN_HEADING}(.+?)”:", call.output[: 2 * _LONGEST_QUERY])[:1]
    return [search.query for search in situation.activity.searches if search.query]


def _after(searches: list[Pending], situation: Situation) -> list[Pending]:
    activity, call = situation.activity, situation.event.call
    output = call.output if call else ""
    if queries := _queries(situation):
        searched = [path for search in activity.searches for path in search.paths] if output.strip() else []
        names = dict.fromkeys([*map(os.path.basename, searched), *_file_names(output)])
        files = [_checksum(name) for name in list(names)[:_MOST_FILES]]
        searches += [Pending(excerpt(query, _LONGEST_QUERY), files, [], 0, 0) for query in queries]
    visits = [Visit(*read) for read in activity.reads] + [Visit(path, 1, None, True) for path in activity.edits]
    visits = [visit for visit in visits if not os.path.isabs(visit.path)]
    updated = [_visited(search, visits, count_tokens(output)) for search in searches]
    return [search for search in updated if search.visits or search.calls < _MOST_CALLS][-_MOST_SEARCHES:]


def _visited(search: Pending, visits: list[Visit], tokens: int) -> Pending:
    if search.calls >= _MOST_CALLS:
        return search
    found = [visit for visit in visits if _checksum(os.path.basename(visit.path)) in search.files]
    kept = list(dict.fromkeys(search.visits + found))[-_MOST_VISITS:]
    return search._replace(visits=kept, calls=search.calls + 1, tokens=search.tokens + tokens)


def _file_names(output: str) -> list[str]:
    """Search tools start a line with the path, and end that with a colon, a context line's dash, or nothing."""
    lines = output[:_OUTPUT_CHARACTERS].replace("\\n", "\n").splitlines()
    heads = (line.strip().removeprefix("File: ").replace(":\\", "/").partition(":")[0][:300] for line in lines)
    names = (re.split(r"-\d+-", head, maxsplit=1)[0].replace("\\", "/").rpartition("/")[2] for head in heads)
    return [name.removeprefix("? ").strip('"') for name in names if "." in name]


def _checksum(name: str) -> int:
    return binascii.crc32(name.encode("utf-8", "replace"))
