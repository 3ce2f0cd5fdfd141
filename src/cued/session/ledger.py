"""What each context window has been told, and which notes were of use. It outlives the caches."""

from cued.workspace.database import open_database, transaction
from cued.workspace.lean import json
from cued.workspace.paths import Workspace

_SCHEMA = """
CREATE TABLE ledger(session, agent, window, key, state, time, PRIMARY KEY(session, agent, window, key)) WITHOUT ROWID;
CREATE INDEX ledger_by_key ON ledger(key, time);
CREATE INDEX ledger_by_time ON ledger(time);
CREATE TABLE windows(session, agent, number, opening, time, PRIMARY KEY(session, agent)) WITHOUT ROWID;
CREATE TABLE uses(note PRIMARY KEY, count) WITHOUT ROWID;
"""


class Ledger:
    """For one agent in one session. Losing this data costs a repeated note, never a fact."""

    def __init__(self, workspace: Workspace, session: str, agent: str, now: float) -> None:
        self.database = open_database(workspace, workspace.in_store("ledger-1.db"), _SCHEMA)
        self._who = (session, agent)
        self._now = now
        query = "SELECT number, opening FROM windows WHERE session = ? AND agent = ?"
        row = self.database.execute(query, self._who).fetchone() or (0, "")
        self.window: int = row[0]
        self.opening: str = row[1]  # the event that opened the window, until what is due then has gone out

    def start_window(self) -> None:
        self.window += 1
        self._keep_window()

    def set_opening(self, opening: str) -> None:
        if opening != self.opening:
            self.opening = opening
            self._keep_window()

    def delivered(self, window: int | None = None) -> dict[str, str]:
        """Each key delivered in a window, this one by default, with the state that it had. Latest first."""
        query = "SELECT key, state FROM ledger WHERE session = ? AND agent = ? AND window = ? ORDER BY time DESC"
        return dict(self.database.execute(query, (*self._who, self.window if window is None else window)))

    def charge(self, key: str, state: str = "") -> bool:
        """Enter a delivery in the ledger. False if this window already has it in that state."""
        statement = (
            "INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT(session, agent, window, key)"
            " DO UPDATE SET state = excluded.state, time = excluded.time WHERE state != excluded.state"
        )
        return self.database.execute(statement, (*self._who, self.window, key, state, self._now)).rowcount > 0

    def last_delivery(self, key: str, state: str = "") -> float | None:
        """When any session last received `key`, in this state if one is given."""
        query = "SELECT max(time) FROM ledger WHERE key = ? AND ? IN ('', state)"
        moment: float | None = self.database.execute(query, (key, state)).fetchone()[0]
        return moment

    def sessions_told(self, key: str) -> int:
        """How many other sessions have received `key`."""
        query = "SELECT count(DISTINCT session) FROM ledger WHERE key = ? AND session != ?"
        return int(self.database.execute(query, (key, self._who[0])).fetchone()[0])

    def count_use(self, note_id: str) -> None:
        """Record a sign that a note helped: its check was run, or the model cited it."""
        self.database.execute("INSERT INTO uses VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1", (note_id,))

    def uses(self, note_ids: list[str]) -> dict[str, int]:
        query = "SELECT note, count FROM uses WHERE note IN (SELECT value FROM json_each(?))"
        return dict(self.database.execute(query, (json.dumps(note_ids),)))

    def doubts(self, note_ids: list[str]) -> dict[str, list[float]]:
        """When each session last had each note with a loud caveat. A quiet one has another state."""
        query = (
            "SELECT key, max(time) FROM ledger WHERE key IN (SELECT value FROM json_each(?))"
            " AND state IN ('changed', 'missing', 'suspect') GROUP BY key, session"
        )
        times: dict[str, list[float]] = {}
        for note_id, time in self.database.execute(query, (json.dumps(note_ids),)):
            times.setdefault(note_id, []).append(time)
        return times

    def drop_older_than(self, time: float) -> None:
        with transaction(self.database):
            for table in ("ledger", "windows"):
                self.database.execute(f"DELETE FROM {table} WHERE time < ?", (time,))

    def _keep_window(self) -> None:
        row = (*self._who, self.window, self.opening, self._now)
        self.database.execute("REPLACE INTO windows VALUES (?, ?, ?, ?, ?)", row)
