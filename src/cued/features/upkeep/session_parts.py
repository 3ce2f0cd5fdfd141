"""Which part of a JSON file came from one session. What other sessions share stays, without that one's id."""

import json
from typing import Any

from cued.features.failures.names import session_key
from cued.features.upkeep.holdings import Holding
from cued.workspace.files import file_name_for

_Record = dict[str, Any]


def without_session(holding: Holding, session: str, times: set[float], content: str) -> str:
    """Empty if nothing is left. `times` are those of the session's events, for a log that names no session."""
    if holding.form == "lines":
        return "".join(f"{line}\n" for line in content.splitlines() if round(json.loads(line)[0], 6) not in times)
    record = json.loads(content)
    rest = _BY_HOLDING.get(holding.what, _whole)(record, session)
    if rest == record:
        return content
    return json.dumps(rest, ensure_ascii=False, indent=1 if content.startswith("{\n") else None) + "\n" if rest else ""


def _whole(record: _Record, session: str) -> _Record:
    return {} if record.get("event", record).get("session") == session else record


def _task(record: _Record, session: str) -> _Record:
    own = [change for change in record["changes"] if change.get("session") == session]
    if own and own == record["changes"]:
        return {}
    kept = (each for each in record["changes"] if each not in own or "goal" in each["values"])  # it is nothing without
    return record | {"changes": [each | {"session": ""} if each in own else each for each in kept]}


def _failure(record: _Record, session: str) -> _Record:
    if record.get("sessions") == [session]:
        return {}
    if record.get("fix_session") == session:
        record = {name: value for name, value in record.items() if not name.startswith("fix_")}
        record |= {"status": "cleared"} if record.get("status") == "resolved" else {}
    return _unlisted(record, session)


def _handoff(record: _Record, session: str) -> _Record:
    if "work" in record:
        return {} if record["work"]["session"] == session else record
    journal = f"{file_name_for(session)}.jsonl"  # this is the list of the journals that were filed
    return {part: {name: value for name, value in each.items() if name != journal} for part, each in record.items()}


def _how_to(record: _Record, session: str) -> _Record:
    name = session_key(session)
    return _unlisted(record, name) | {
        part: [_unlisted(each, name) for each in record.get(part, []) if each["sessions"] != [name]]
        for part in ("commands", "rules", "slips")
    }


def _unlisted(record: _Record, session: str) -> _Record:
    listed = record.get("sessions", [])
    return record | {"sessions": [each for each in listed if each != session]} if session in listed else record


_BY_HOLDING = {"task": _task, "failure": _failure, "handoff": _handoff, "how-to": _how_to}
