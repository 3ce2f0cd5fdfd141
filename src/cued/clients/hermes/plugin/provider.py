"""cued as Hermes's memory provider, which sees turns but no tools."""

from typing import Any

from agent.memory_provider import MemoryProvider

from .bridge import send


class CuedProvider(MemoryProvider):  # type: ignore[misc]  # Hermes is not installed where types are checked
    def __init__(self) -> None:
        self._session = self._platform = ""
        self._started = False

    @property
    def name(self) -> str:
        return "cued"

    def is_available(self) -> bool:
        return True

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return []

    def initialize(self, session_id: str, platform: str = "", **_: Any) -> None:
        self._session, self._platform, self._started = session_id, platform, False

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        # Only now can cued tell whether the plugin's hooks already serve this session.
        if not self._started:
            self._started = True
            self._send("start", session_id)
        return self._send("prompt", session_id, text=query)

    def sync_turn(self, user_content: str, assistant_content: str, *, session_id: str = "", **_: Any) -> None:
        self._send("stop", session_id, text=assistant_content)

    def on_pre_compress(self, messages: list[dict[str, Any]]) -> str:
        return self._send("compacting")

    def on_session_switch(self, new_session_id: str, reason: str = "", **_: Any) -> None:
        self._session = new_session_id
        if reason == "compression":
            self._send("compacted")
        else:
            self._started = False

    def _send(self, hook: str, session: str = "", **details: Any) -> str:
        who = {"session_id": session or self._session, "platform": self._platform, "provider": True}
        return send(hook, **who, **details).get("context", "")
