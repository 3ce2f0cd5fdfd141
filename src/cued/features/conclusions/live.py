"""Making a conclusion of an answer that was just given, or that a deadline left for a later hook."""

import os

from cued.code.anchors import parse_ref
from cued.code.judging.version import Version
from cued.features.conclusions import WRITTEN_HERE
from cued.features.conclusions.anchoring import stems
from cued.features.conclusions.answers import FinalAnswer
from cued.features.conclusions.drafting import anchored_passages, draft_of, parts_of
from cued.features.conclusions.saving import save_conclusion, stamped
from cued.features.conclusions.sources import CitableFiles, Seen
from cued.notes.note import CONCLUSION, Author, Note
from cued.recall.situation import Situation
from cued.session.ledger import Ledger
from cued.session.turns import Shown
from cued.workspace.files import signature
from cued.workspace.privacy import is_ignored

_ROUNDING = 0.001  # of the journal's times
_SECONDS_FOR_A_SECOND_TRY = 2
_RESTATED = 0.8  # of an answer's words


def keep(situation: Situation, answer: FinalAnswer) -> tuple[str, ...]:
    """Returns the id, if a conclusion was kept."""
    event, store, config, root = situation.event, situation.store, situation.config, situation.workspace.root
    delivered = store.load(answer.delivered.keys() & store.index.triggered("kind", [CONCLUSION]))
    told = [each.note for each in delivered if each.note.kind == CONCLUSION]
    revised = [note.id for note in told if answer.delivered[note.id] != "fresh"]
    parts = parts_of(answer.text, [root])
    words = stems(" ".join(part.text for part in parts))
    is_restated = any(
        len(words & stems(f"{n.text} {n.question}")) >= _RESTATED * len(words) for n in told if n.id not in revised
    )
    if not parts or is_restated or (answer.tokens < config.conclusion_after_tokens and not revised):
        return ()
    seen = {path: _seen(root, path, shown, answer.began) for path, shown in answer.shown.items()}
    seen |= _from_memory(situation, told, seen)

    def version_of(path: str) -> Version | None:
        return None if is_ignored(config, path) else store.checker.version(path)

    # A later hook has less time than the one that ran out of it, so doing the same work again would never end.
    is_hurried = situation.is_late and situation.workspace.time_left() < _SECONDS_FOR_A_SECOND_TRY
    passages = anchored_passages(parts, CitableFiles(seen.values(), version_of, is_hurried))
    # A file that was only named can be vouched for only if it is older than the question.
    changed = {
        path
        for path in {ref.path for each in passages for ref in each.refs}
        if (seen[path].has_changed if path in seen else _changed_after(root, path, answer.began))
    }
    note = (
        stamped(draft_of(answer, [root], event.time), passages, store.checker.stamp_quickly, changed)
        if passages
        else None
    )
    author = Author("agent", event.client, event.session)
    if not (
        note := note and save_conclusion(store, note, author, config.conclusion_limit, situation.ledger.uses, revised)
    ):
        return ()
    # A subagent's report goes to its parent, so both have these words in view.
    for agent in {event.agent, ""}:
        Ledger(situation.workspace, event.session, agent, event.time).charge(note.id, WRITTEN_HERE)
    return (note.id,)


def _seen(root: str, path: str, shown: Shown, began: float) -> Seen:
    # A file that was written just before it was read has no lasting signature, and the gate takes none of an edit.
    is_comparable = ":" in shown.signature and ":" in (now := signature(os.path.join(root, path)))
    has_changed = now != shown.signature if is_comparable else _changed_after(root, path, shown.time)
    return Seen(path, shown.ranges, shown.last_time >= began, has_changed)


def _changed_after(root: str, path: str, time: float) -> bool:
    try:
        status = os.stat(os.path.join(root, path))
    except (OSError, ValueError):
        return True
    return max(status.st_mtime, status.st_ctime) > time + _ROUNDING


def _from_memory(situation: Situation, told: list[Note], seen: dict[str, Seen]) -> dict[str, Seen]:
    """The answer may repeat an earlier one without reading its code, and so pass on what is out of date."""
    found: dict[str, Seen] = {}
    for anchor in (anchor for note in told for anchor in note.anchors):
        path = parse_ref(anchor.ref).path
        verdict = situation.store.checker.judge(anchor)
        before = found.get(path) or seen.get(path) or Seen(path)
        lines = range(verdict.line, verdict.last_line + 1)
        was_read = any(
            first <= lines.stop - 1 and lines.start <= (last or lines.stop)
            for first, last in seen.get(path, Seen(path)).ranges
        )
        if verdict.state == "fresh":
            found[path] = before._replace(ranges=(*before.ranges, (verdict.line, verdict.last_line)))
        elif not was_read:
            found[path] = before._replace(has_changed=True, is_recent=True)
    return found
