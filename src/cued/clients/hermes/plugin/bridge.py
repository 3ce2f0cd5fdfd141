"""Takes a payload to cued and brings back its reply, or nothing on any failure."""

import importlib.util
import json
import logging
import os
import subprocess
import sys
from typing import Any

_CLIENT = "hermes"
_SETTINGS = os.path.join(os.path.dirname(__file__), "cued.json")
_SECONDS = 3.5  # a first prefetch makes two calls, and Hermes waits 8 s for it


def send(hook: str, **details: Any) -> dict[str, str]:
    """The parts of cued's Reply that are not empty."""
    try:
        payload = {"hook": hook, "process": os.getpid(), **_surroundings(), **details}
        printed = _in_process(payload) if _has_cued() else _in_own_python(payload)
        reply: dict[str, str] = dict(json.loads(printed or "{}"))
    except Exception:
        logging.getLogger(__name__).warning("cued gave no answer to %s; run `cued doctor`", hook, exc_info=True)
        return {}
    if (notice := reply.get("notice")) and not details.get("unheard"):
        print(notice, file=sys.stderr)
    return reply


def _surroundings() -> dict[str, str]:
    from agent.runtime_cwd import resolve_agent_cwd
    from hermes_constants import get_hermes_home

    return {"cwd": os.path.abspath(resolve_agent_cwd()), "home": str(get_hermes_home())}


def _has_cued() -> bool:
    found = importlib.util.find_spec("cued")
    return bool(found and found.origin)  # any folder of that name would pass for a namespace package


def _in_process(payload: dict[str, Any]) -> str:
    from cued import Memory, Reply
    from cued.clients import load
    from cued.workspace.opting import should_answer
    from cued.workspace.paths import find_workspace

    harness = load(_CLIENT)
    events = harness.events(payload, os.environ)
    if events and not should_answer(find_workspace(events[-1].cwd), events[-1], b"", user_wide=False):
        return ""
    replies = [Memory(e.cwd, client=e.client, session=e.session, agent=e.agent).handle(e) for e in events]
    return harness.respond(events[-1], Reply.joined(replies)) if events else ""


def _in_own_python(payload: dict[str, Any]) -> bytes:
    """cued's compiled libraries belong to its own environment, so from another one it is started as a hook."""
    with open(_SETTINGS, encoding="utf-8") as file:
        command = json.load(file)["command"]
    sent = json.dumps(payload, default=str).encode()
    return subprocess.run(command, input=sent, capture_output=True, timeout=_SECONDS, check=True).stdout
