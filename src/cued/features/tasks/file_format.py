"""The task file: JSON that holds some of a task's changes."""

import json
from collections.abc import Iterable

from cued.features.tasks.task import DROP, LIST_FIELDS, SINGLE_FIELDS, STATUSES, TaskChange
from cued.workspace.errors import CuedError
from cued.workspace.files import read_text
from cued.workspace.lean.typing import Any
from cued.workspace.text import well_formed

FORMAT = 1
LONGEST_VALUE = 2000
MAX_FILE_BYTES = 4_000_000
_LATEST_TIME = 32_000_000_000  # the year 2984; some platforms cannot show a later date


def dump_changes(changes: Iterable[TaskChange]) -> str:
    return json.dumps({"format": FORMAT, "changes": [_record(c) for c in changes]}, ensure_ascii=False, indent=1) + "\n"


def read_changes(path: str) -> list[TaskChange]:
    text = read_text(path, MAX_FILE_BYTES)
    try:
        document = json.loads(text)
        if document.get("format", FORMAT) > FORMAT:
            raise CuedError(f"{path} was written by a newer cued; upgrade to read it")
        return [_change(record) for record in document["changes"]]
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise CuedError(f"{path} is not a task file ({type(error).__name__}: {error}); repair or delete it") from None


def _record(change: TaskChange) -> dict[str, object]:
    values: dict[str, Any] = {}
    for field, text in change.values:
        values[field] = text if field in SINGLE_FIELDS else [*values.get(field, ()), text]
    return change._asdict() | {"values": values}


def _change(record: dict[str, Any]) -> TaskChange:
    moment = float(record.get("time", 0))
    if not 0 <= moment < _LATEST_TIME:
        raise ValueError("`time` is out of range")
    values = tuple(pair for field, value in record["values"].items() for pair in _values(field, value))
    evidence = record["evidence"] if record.get("evidence") in ("user-said", "observed") else "agent-claimed"
    return TaskChange(
        str(record["id"]), int(record.get("step", 0)), moment, evidence, values, str(record.get("session", ""))
    )


def _values(field: str, value: Any) -> list[tuple[str, str]]:
    if field not in (*SINGLE_FIELDS, *LIST_FIELDS, DROP):
        raise ValueError(f"there is no field `{field}`")
    items = value if isinstance(value, list) and field not in SINGLE_FIELDS else [value]
    if not all(isinstance(item, str) and len(item) <= LONGEST_VALUE for item in items):
        raise ValueError(f"`{field}` takes text of up to {LONGEST_VALUE:,} characters")
    if field == "status":
        items = [items[0].strip().lower()]
        if items[0] not in STATUSES:
            raise ValueError(f"`status` is one of {', '.join(STATUSES)}")
    return [(field, well_formed(item)) for item in items]
