"""Conclusions from a past session. Each is stamped on the code as that session saw it, and so judged like any other."""

import os
import tempfile
from collections.abc import Mapping, Sequence

from cued.code.anchors import Anchor, parse_ref
from cued.code.checker import Checker
from cued.code.judging.snapshots import save_snapshot
from cued.code.judging.version import Version
from cued.features.conclusions.answers import FinalAnswer, answer_in
from cued.features.conclusions.drafting import anchored_passages, draft_of, parts_of
from cued.features.conclusions.past_files import Glimpses, PastFile, PastFiles
from cued.features.conclusions.roots import without_roots
from cued.features.conclusions.saving import save_conclusion, stamped
from cued.features.conclusions.sources import CitableFiles, Seen
from cued.notes.note import Author, Note
from cued.notes.store import Store
from cued.session.fold import Fold
from cued.session.hits import hits_in
from cued.session.journal import entry_for
from cued.session.ledger import Ledger
from cued.session.turns import Shown
from cued.workspace.activity import Activity
from cued.workspace.config import Config
from cued.workspace.events import Event
from cued.workspace.files import write_atomic
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_ignored
from cued.workspace.redaction import redact


class PastSession:
    """Takes the events of one session in order."""

    def __init__(self, store: Store, config: Config, root: str) -> None:
        """`root` is where the checkout was when the session ran."""
        self._store, self._config, self._root = store, config, root
        self.fold = Fold()
        self._glimpses = Glimpses()

    def follow(self, event: Event, activity: Activity) -> FinalAnswer | None:
        """The answer that this event brings, if it came of enough reading."""
        entry = entry_for(event._replace(text=redact(event.text).text) if event.kind == "prompt" else event, activity)
        if event.call and event.kind == "post-tool":
            if activity.searches:
                here = self._store.workspace.root
                cwd = os.path.join(here, without_roots(event.cwd, [self._root]))
                entry = entry._replace(
                    hits=hits_in(without_roots(event.call.output, [self._root]), activity, here, cwd)
                )
            self._glimpses.add(activity, entry.hits, event.call.output)
        self.fold.add(entry._replace(root=self._store.workspace.root))
        is_end = event.kind in ("stop", "subagent-stop") and self._config.conclusion_limit
        answer = answer_in(event, self.fold, self._config) if is_end else None
        return answer if answer and answer.tokens >= self._config.conclusion_after_tokens else None

    def conclude(self, event: Event, answer: FinalAnswer, dry_run: bool) -> bool:
        """Whether a conclusion was kept, or would be."""
        workspace, checker = self._store.workspace, self._store.checker
        with checker.batch():
            note = self._note(event, answer, checker, dry_run)
        if not note or dry_run:
            return bool(note)
        uses = Ledger(workspace, event.session, event.agent, event.time).uses
        author = Author("agent", event.client, event.session)
        return bool(save_conclusion(self._store, note, author, self._config.conclusion_limit, uses, is_past=True))

    def _note(self, event: Event, answer: FinalAnswer, checker: Checker, dry_run: bool) -> Note | None:
        workspace = self._store.workspace
        if not (parts := parts_of(answer.text, [self._root])):
            return None
        past = PastFiles(workspace, checker, self._glimpses, answer.began)
        files = {path: past.find(path, shown) for path, shown in answer.shown.items()}
        seen = [
            Seen(path, each.ranges, each.last_time >= answer.began, not files[path])
            for path, each in answer.shown.items()
        ]

        def version_of(path: str) -> Version | None:
            if is_ignored(self._config, path):
                return None
            if path not in files and checker.version(path):
                files[path] = past.find(path, Shown((), "", answer.began, 0))
            return found.version if (found := files.get(path)) else checker.version(path)

        def stamp(refs: Sequence[str]) -> dict[str, Anchor]:
            older = {path: each for path, each in files.items() if each and not each.is_todays}
            stamps = _stamp_as_it_was(workspace, older, [ref for ref in refs if parse_ref(ref).path in older], dry_run)
            return stamps | checker.stamp_quickly([ref for ref in refs if parse_ref(ref).path not in older])

        passages = anchored_passages(parts, CitableFiles(seen, version_of))
        unknown = [path for path, each in files.items() if not each]
        return stamped(draft_of(answer, [self._root], event.time), passages, stamp, unknown)


def _stamp_as_it_was(
    workspace: Workspace, files: Mapping[str, PastFile], refs: Sequence[str], dry_run: bool
) -> dict[str, Anchor]:
    if not refs:
        return {}
    with tempfile.TemporaryDirectory(prefix="cued-import-") as temporary:
        root = os.path.realpath(temporary)
        for path, each in files.items():
            write_atomic(os.path.join(root, path), each.version.data, durable=False)
        found = Checker(Workspace(root, os.path.join(root, ".no-store"))).stamp_quickly(refs)
    for ref, anchor in found.items():
        file = files[parse_ref(ref).path]
        if not file.commit and not dry_run:  # git does not have this text, and a diff needs it
            save_snapshot(workspace, file.version)
        stamps = (stamp._replace(commit=file.commit, uncommitted=int(not file.commit)) for stamp in anchor.stamps)
        found[ref] = anchor._replace(stamps=tuple(stamps))
    return found
