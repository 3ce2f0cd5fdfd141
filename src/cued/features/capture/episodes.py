"""Episodes: how a task ended, kept from the journal alone and offered when a similar one begins."""

import os

from cued.code.anchors import Anchor
from cued.notes.identity import text_digest
from cued.notes.note import Author, Cue, Note
from cued.notes.store import Store
from cued.recall.situation import Situation
from cued.session import journal
from cued.session.journal import Entry
from cued.workspace.errors import CuedError, OutOfTimeError
from cued.workspace.redaction import PRIVATE
from cued.workspace.text import one_line, timestamp
from cued.workspace.tuples import NamedTuple

MOST_EPISODES = 300
_MOST_FILES = 4
_JOURNAL_BYTES = 400_000
_GOAL_CHARACTERS = 240
_COMMAND_CHARACTERS = 200
_FEWEST_GOAL_CHARACTERS = 20  # "yes" and "go on" continue a task and do not name one


class Episode(NamedTuple):
    goal: str
    files: list[str]  # the last edited comes first
    command: str  # passed after the last edit
    calls: int
    tokens: int
    ended: float = 0.0


def episodes_in(entries: list[Entry]) -> list[Episode]:
    """Each task that ended with its edits validated. A task runs from one prompt that names work to the next."""
    found = []
    current = Episode("", [], "", 0, 0)
    for entry in [*entries, None]:
        if entry is None or (entry.typed and len(entry.text.encode()) >= _FEWEST_GOAL_CHARACTERS):
            if current.goal and current.files and current.command:
                found.append(current)
            current = Episode(entry.text if entry else "", [], "", 0, 0)
        elif entry.kind == "post-tool":
            current = _after(current, entry)
    return found


def keep_episode(situation: Situation) -> tuple[str, ...]:
    event = situation.event
    entries = journal.read_entries(journal.session_file(situation.workspace, event.session), _JOURNAL_BYTES)
    episodes = episodes_in([entry for entry in entries if entry.agent == event.agent])
    if not episodes or PRIVATE in episodes[-1].goal:
        return ()
    if not situation.ledger.charge("episode", text_digest(repr((len(episodes), episodes[-1][1:3])))):
        return ()
    note = save_episode(situation.store, episodes[-1], Author("cued", event.client, event.session))
    if note:
        situation.ledger.charge(note.id, "fresh")
    return (note.id,) if note else ()


def save_episode(store: Store, episode: Episode, author: Author, is_past: bool = False) -> Note | None:
    """A later ending of the same task replaces the earlier. None if there is nothing new to keep."""
    from cued.notes.writing import is_declined, remember

    note = as_note(store, episode)
    if is_past:
        from cued.notes.evidence import anchored_as_of

        anchors = anchored_as_of(store.workspace, [anchor.ref for anchor in note.anchors], episode.ended)
        note = note._replace(anchors=anchors, created=timestamp(episode.ended))
    if not note.anchors or is_declined(store, note.text) or is_declined(store, episode.goal):
        return None
    try:
        saved = remember(store, note, author)
    except OutOfTimeError:
        raise
    except CuedError:
        return None  # a file that cannot be anchored, such as one over the size limit
    others = [each for each in store.all(("episode",)) if each.note.id != saved.note.id]
    replaced = [each for each in others if (each.note.session, each.note.cues) == (author.session, saved.note.cues)]
    for stored in [*replaced, *others[: max(0, len(others) - len(replaced) + 1 - MOST_EPISODES)]]:
        store.delete(stored)
    return saved.note if saved.is_new else None


def as_note(store: Store, episode: Episode) -> Note:
    files = [path for path in episode.files if os.path.isfile(os.path.join(store.workspace.root, path))][:_MOST_FILES]
    goal = one_line(episode.goal)[:_GOAL_CHARACTERS]
    text = (
        f"A finished task, not a request: “{goal}” It ended with edits in {', '.join(files)}, "
        f"after which `{one_line(episode.command)[:_COMMAND_CHARACTERS]}` passed."
    )
    anchors = tuple(map(Anchor, files))
    cues = (Cue(semantic=goal),)
    return Note(text, kind="episode", anchors=anchors, cues=cues, cost_calls=episode.calls, cost_tokens=episode.tokens)


def _after(episode: Episode, entry: Entry) -> Episode:
    activity = entry.activity
    if edits := [path for path in activity.edits if not os.path.isabs(path)]:
        episode = episode._replace(files=list(dict.fromkeys(edits + episode.files)), command="")
    for invocation in activity.invocations:
        if invocation.purpose and invocation.outcome == "failed":
            episode = episode._replace(command="")
        elif invocation.outcome == "passed" and (
            invocation.purpose == "test" or (invocation.purpose and not episode.command)
        ):
            episode = episode._replace(command=" ".join(invocation.written), ended=entry.time)
    if activity.reads or activity.searches:
        episode = episode._replace(calls=episode.calls + 1, tokens=episode.tokens + entry.result_tokens)
    return episode
