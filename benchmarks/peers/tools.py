"""How each tool is set up, given notes and asked about them."""

import json
import re
import socket
import time
from collections.abc import Sequence

from benchmarks.peers.mcp_client import Connection, get, over_http
from benchmarks.peers.tool import Note, Tool

_SECONDS_TO_SETTLE = 900
_BY_SYMBOL = "vectr, symbol trigger"


class Cued(Tool):
    name = "cued"
    settings = ".claude/settings.local.json"

    def set_up(self, with_code_index: bool) -> None:
        self.environment["XDG_CACHE_HOME"] = str(self.cache / "models")
        self.run("init", "--harness", "claude-code")
        if any(each["topic"] == "model" and each["level"] != "ok" for each in json.loads(self.run("doctor", "--json"))):
            raise SystemExit("cued's embedding model is not here, so the figures would flatter it.")
        self.start_server(self.programs / "python", "-E", "-P", "-m", "cued.mcp")

    def remember(self, notes: Sequence[Note]) -> None:
        records = [
            {"text": note.text} | ({"anchors": [f"{note.path}::{note.symbol}"]} if note.path else {"kind": "directive"})
            for note in notes
        ]
        self.run("import", "-", "--by", "user", stdin="\n".join(map(json.dumps, records)))

    def recall(self, query: str) -> str:
        return self.server.call("recall", query=query)

    def verdicts(self, note: Note) -> dict[str, str]:
        [state] = [each["state"] for each in json.loads(self.run("list", "--json")) if each["text"] == note.text]
        return {"cued": state}


class Vectr(Tool):
    """A `gotcha` is the kind that it delivers when a file is touched."""

    name = "vectr"

    def set_up(self, with_code_index: bool) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self._url, self._has_index, self._ids = f"http://127.0.0.1:{port}", with_code_index, {}
        store = self.root.with_name("vectr-cache")
        store.mkdir()
        (models := self.cache / "models" / "vectr").mkdir(parents=True, exist_ok=True)
        (store / "models").symlink_to(models)
        self.environment |= {"VECTR_CACHE_DIR": str(store), "VECTR_PORT": str(port), "ANONYMIZED_TELEMETRY": "False"}
        self.stack.callback(self.run, "stop", self.root)
        mode = [] if with_code_index else ["--memory-only"]
        self.resident = json.loads(self.run("start", self.root, "--strict-port", "--json", *mode))["pid"]
        self._settle()
        self.run("init", "--path", self.root, "--hooks")
        self.server = Connection(over_http(f"{self._url}/mcp"))

    def remember(self, notes: Sequence[Note]) -> None:
        """With a code index, a note can hang on a symbol instead of a file, so both are tried."""
        for note in notes:
            ties = {"vectr, file anchor": {"kind": "gotcha", "anchors": [note.path]}}
            if self._has_index:
                ties[_BY_SYMBOL] = {"kind": "gotcha", "triggers": [{"symbol": note.symbol}]}
            for way, tie in ties.items() if note.path else [("", {"kind": "directive"})]:
                saved = self.server.call("vectr_remember", content=note.text, **tie)
                self._ids.setdefault(note, {})[way] = int(re.findall(r"#(\d+)", saved)[0])

    def recall(self, query: str) -> str:
        return self.server.call("vectr_recall", query=query)

    def catch_up(self) -> None:
        """While a file is being indexed again its symbols are absent, and a note on one would pass for fresh."""
        self.run("index", "--path", self.root)
        self._settle(quiet_seconds=15)

    def verdicts(self, note: Note) -> dict[str, str]:
        shown = {way: self.server.call("vectr_recall", note_id=number) for way, number in self._ids[note].items()}
        if not all(note.text in text for text in shown.values()):
            raise SystemExit(f"vectr did not show the note: {shown}")
        words = {way: "stale" if "[STALE]" in text else "fresh" for way, text in shown.items()}
        return words | ({_BY_SYMBOL: "moved"} if words[_BY_SYMBOL] == "fresh" and self._finds_elsewhere(note) else {})

    def _finds_elsewhere(self, note: Note) -> bool:
        """A trigger on a name follows that name to any file, though vectr has no word for it."""
        homes = [file.name for file in self.root.glob("*.py") if f"def {note.symbol}(" in file.read_text()]
        return any(home != note.path and home in self.server.call("vectr_locate", name=note.symbol) for home in homes)

    def _settle(self, quiet_seconds: int = 3) -> None:
        """Until the model is loaded, and the watcher and the index have caught up."""
        busy = (
            "watcher_pending_files",
            "watcher_batch_running",
            "reindex_in_progress",
            "symbol_graph_rebuild_in_progress",
        )
        quiet = 0
        for _ in range(_SECONDS_TO_SETTLE):
            time.sleep(1)
            try:
                status = get(f"{self._url}/v1/status")
            except OSError:  # it is not listening yet
                continue
            is_idle = status["fully_ready"] and status["embedder_ready"] and not any(status[key] for key in busy)
            if (quiet := quiet + 1 if is_idle else 0) == quiet_seconds:
                return
        raise SystemExit(f"vectr was not ready within {_SECONDS_TO_SETTLE} s.")


class Aictx(Tool):
    """Its nearest thing to a note is a decision, which can name files."""

    name = "aictx"

    def set_up(self, with_code_index: bool) -> None:
        self.run("install", "--yes")
        self.run("init", "--yes")
        server = json.loads((self.root / ".mcp.json").read_text())["mcpServers"]["aictx"]
        self.start_server(server["command"], *server["args"])

    def remember(self, notes: Sequence[Note]) -> None:
        for note in notes:
            files = [note.path] if note.path else []
            self.server.call("aictx_record_decision", title=note.text[:60], decision=note.text, files=files)

    def recall(self, query: str) -> str:
        return self.server.call("aictx_resume", task=query)

    def required_call(self, task: str) -> str:
        return self.run("resume", "--repo", ".", "--task", task, "--json")

    def verdicts(self, note: Note) -> dict[str, str]:
        """Its quality report judges the latest eight decisions, where its brief holds fewer."""
        items = json.loads(self.server.call("aictx_continuity_quality"))["continuity_quality"]["loaded_items"]
        [state] = {item["staleness_status"] for item in items if item["summary"] == note.text}
        return {"aictx": state}


TOOLS = (Cued, Vectr, Aictx)
