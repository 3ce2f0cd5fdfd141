"""Payloads captured from the real clients, and a way to damage them."""

import json
from pathlib import Path

_JUNK = (None, True, -1, 0, 10**30, 1.5, "", "\0", "\ud800", "Exit code x", [], [None], [[]], {}, {"text": 1})


def captured(client):
    return json.loads((Path(__file__).parent / "captured" / f"{client}.json").read_text(encoding="utf-8"))


def damaged(value, random):
    """A JSON value with some of its parts dropped, or replaced by values of other types."""
    if random.random() < 0.08:
        return random.choice(_JUNK)
    if isinstance(value, dict):
        return {key: damaged(item, random) for key, item in value.items() if random.random() > 0.05}
    return [damaged(item, random) for item in value] if isinstance(value, list) else value


def assert_well_formed(event):
    assert all(isinstance(part, str) for part in (event.session, event.cwd, event.agent, event.text, event.transcript))
    assert (event.call is not None) == (event.kind in ("pre-tool", "post-tool"))
    if call := event.call:
        assert all(isinstance(part, str) for part in (call.id, call.query, call.command, call.output, *call.paths))
        assert isinstance(call.exit_code, int | None)
        assert "\0" not in "".join(call.paths) + event.cwd


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return str(path)
