"""Everything that cued keeps for a repository, in one table.

Forgetting, the scrub, the outbox's collection and the threat model all follow it. A test fails on a file that is
missing here, and on a threat model that says otherwise.
"""

import importlib
import os
from functools import partial
from glob import glob
from typing import Literal, NamedTuple

from cued.notes.store import Store
from cued.workspace.files import list_files
from cued.workspace.paths import Workspace, user_folder
from cued.workspace.records import FAILURES, NOTES, TASKS, UNREVIEWED, RecordFile, RecordFolder

# How words can be taken out of it. A `wordless` file holds no sentence or command.
Form = Literal["note", "json", "lines", "source", "table", "cache", "wordless"]


class Holding(NamedTuple):
    what: str
    where: str  # patterns from the top of the store, with spaces between them
    form: Form
    holds: str
    kept: str
    records: RecordFolder | None = None  # where it may also be shared, or wait in the outbox
    adopter: str = ""  # the module whose `adopt(store, path)` takes in a file from the outbox
    is_authored: bool = False  # someone wrote it on purpose, so a mere guess at a secret does not change it
    is_log: bool = False  # a trace of events, and no record that anyone lists or edits
    is_personal: bool = False  # kept in the user's config folder, for all repositories

    @property
    def lock(self) -> str:
        return "notes" if self.form == "note" else self.where.partition("/")[0]

    def name_of(self, path: str) -> str:
        name = os.path.basename(path).partition(".")[0]
        return f"{self.what} {name.partition('-')[0] if self.what == 'failure' else name}"

    def files(self, workspace: Workspace) -> list[RecordFile]:
        if self.records:
            return self.records.files(workspace)
        top = user_folder("config") if self.is_personal else workspace.store
        paths = (
            os.path.join(top, name) for pattern in self.where.split() for name in sorted(glob(pattern, root_dir=top))
        )
        return [RecordFile(path, "private") for path in paths if os.path.isfile(path) and not os.path.islink(path)]


_FOR_GOOD = "Until you forget it"
HOLDINGS = (
    Holding(
        "note",
        "notes/*.md",
        "note",
        "Its text, anchors, cues and check, and a quote of yours",
        _FOR_GOOD,
        NOTES,
        "cued.features.upkeep.adopting",
        is_authored=True,
    ),
    Holding(
        "personal note",
        "notes/*.md",
        "note",
        "The same, for all of your repositories",
        _FOR_GOOD,
        is_authored=True,
        is_personal=True,
    ),
    Holding(
        "set-aside note",
        "archive/*.md originals/*.md",
        "note",
        "A pruned note, or your version of one that an agent changed",
        "Until you restore or forget it",
        is_authored=True,
    ),
    Holding(
        "conclusion",
        "conclusions/*.md",
        "note",
        "A question, and the agent's answer to it",
        "The most useful `conclusion_limit` (300)",
    ),
    Holding(
        "trail",
        "trails/*.md episodes/*.md",
        "note",
        "A search or the start of a prompt, and the files that it led to",
        "Off by default; the latest `trail_limit`, and 300 episodes",
    ),
    Holding(
        "task",
        "tasks/*.json",
        "json",
        "What you or the agent wrote in it",
        _FOR_GOOD,
        TASKS,
        "cued.features.tasks.store",
        is_authored=True,
    ),
    Holding(
        "failure",
        "failures/*.json",
        "json",
        "A failed command, a few lines of its error, and its fix",
        "The latest 500",
        FAILURES,
        "cued.features.failures.records",
    ),
    Holding(
        "change log",
        "failures/*.jsonl",
        "lines",
        "Edited paths and install commands, from earlier releases",
        "At most 200 kB",
        is_log=True,
    ),
    Holding(
        "unsaved answer",
        "unreviewed/*.json",
        "json",
        "A note of the agent's that could not be saved",
        "Until you review it; at most 200",
        UNREVIEWED,
        is_authored=True,
    ),
    Holding(
        "journal",
        "journal/*.jsonl",
        "lines",
        "8,000 characters of a prompt, 600 of a command, the end of an answer, plans, paths and searches",
        "The latest `journal_megabytes` (200 MB)",
        is_log=True,
    ),
    Holding(
        "handoff",
        "handoffs/*/*.json handoffs/filed.json",
        "json",
        "A session's request, files, commands, plan and open steps",
        "The latest 10 on each of 300 branches",
        is_log=True,
    ),
    Holding(
        "how-to",
        "howto.json",
        "json",
        "Commands that check the code, the start of refused ones, and lint messages",
        "The latest 80 of each",
        is_log=True,
    ),
    Holding(
        "unfinished event",
        "backlog/*.json",
        "json",
        "An answer, or a failed command with the start and end of its output",
        "Until a hook has finished with it, usually at once",
        is_log=True,
    ),
    Holding("snapshot", "snapshots/*", "source", "A copy of an anchored file", "While a note is anchored to it"),
    Holding("check result", "checks/*.json", "json", "A note's check, and whether it passed", "As long as its note"),
    Holding("ledger", "ledger-*.db*", "table", "Which session was told what, by id", "30 days; use counts stay"),
    Holding("error report", "last-error.json", "json", "The last fault of a hook", "Until the next one"),
    Holding(
        "cache",
        "cache/* cache/*/*",
        "cache",
        "Indexes of notes and of code, vectors, verdicts, summaries of the journal, and which prompts no one typed",
        "As long as what they came from; safe to delete",
    ),
    Holding("hush list", "hushed/*", "wordless", "A short checksum of each word that you marked as private", "7 days"),
    Holding(
        "bookkeeping",
        "approvals/* declined/* replaced/* binding/* imported/* concluded/* distilled/* sources/* "
        "failures/by-* reviewed scrubbed installed.json config.toml off *.lock cued-told-*",
        "wordless",
        "Ids, hashes, times, paths, the names of programs that failed, and your settings",
        "Until you delete the store",
    ),
)


def collect(store: Store) -> None:
    """Move in all that sandboxed shells left in the outbox."""
    workspace = store.workspace
    for holding in HOLDINGS:
        records = holding.records
        if records and holding.adopter and list_files(os.path.join(workspace.outbox, records.name), records.suffix):
            records.collect(workspace, partial(importlib.import_module(holding.adopter).adopt, store))
