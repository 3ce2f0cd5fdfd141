"""Keeping what the user marked as private out of the store when the agent repeats it.

The words cannot be kept to compare with. What is kept is a checksum of each, so short that countless words share it.
"""

import binascii
import os
from collections.abc import Iterable, Iterator

from cued.session import journal
from cued.session.describe import describe
from cued.session.fold import fold_of
from cued.workspace.activity import Activity
from cued.workspace.config import Config
from cued.workspace.events import Event
from cued.workspace.files import append_line, file_name_for, read_text
from cued.workspace.lean import re
from cued.workspace.paths import Workspace
from cued.workspace.privacy import HUSH_FOLDER, is_ignored
from cued.workspace.redaction import PRIVATE, without_private
from cued.workspace.redaction.words import is_ordinary_word

_WORD = r"[^\W_]{4,}"
_MOST_WORDS = 500  # of one prompt; with more, ordinary words would match by chance
_LONGEST_READ = 100_000  # characters at each end of a text; nothing between them is stored


class HushList:
    """The private words of one session."""

    def __init__(self, name: str, checksums: Iterable[str] = ()) -> None:
        self._name, self.checksums = name, set(checksums)

    @classmethod
    def load(cls, path: str) -> "HushList":
        return cls(os.path.basename(path), read_text(path).split() if os.path.exists(path) else ())

    def learn(self, event: Event) -> list[str]:
        """Returns the checksums that a prompt added."""
        if event.kind != "prompt" or (public := without_private(event.text)) == event.text:
            return []
        private = _telling_words(event.text) - _telling_words(public)
        added = [self._checksum(word) for word in sorted(private, key=lambda word: (-len(word), word))[:_MOST_WORDS]]
        self.checksums.update(added)
        return added

    def cleaned(self, text: str) -> str:
        text = text if len(text) <= 2 * _LONGEST_READ else f"{text[:_LONGEST_READ]}\n{text[-_LONGEST_READ:]}"
        words = {word for word in set(re.findall(_WORD, text)) if self._checksum(word) in self.checksums}
        return re.sub(_WORD, lambda match: PRIVATE if match[0] in words else match[0], text) if words else text

    def cleaned_event(self, event: Event) -> Event:
        if not self.checksums:
            return event
        if not (call := event.call):
            return event._replace(text=self.cleaned(without_private(event.text)))
        plan = tuple(step._replace(text=self.cleaned(step.text)) for step in call.plan)
        output = call.output if call.action == "read" else self.cleaned(call.output)
        command, query = self.cleaned(call.command), self.cleaned(call.query)
        return event._replace(call=call._replace(command=command, query=query, output=output, plan=plan))

    def _checksum(self, word: str) -> str:
        return f"{binascii.crc32(f'{self._name} {word.lower()}'.encode('utf-8', 'replace')) & 0xFFFFF:05x}"


def hushed(workspace: Workspace, config: Config, event: Event, activity: Activity) -> tuple[Event, Activity]:
    """The event as every feature should see it. The files that it read and edited keep their names."""
    hush = HushList.load(path := hush_file(workspace, event.session))
    if added := hush.learn(event):
        append_line(path, " ".join(added))
    if event.kind in ("stop", "subagent-stop") and config.ignored_paths:
        event = _without_ignored_answer(workspace, config, event)
    before, event = event.call, hush.cleaned_event(event)
    if before and event.call and (before.command, before.query) != (event.call.command, event.call.query):
        anew = describe(event, workspace.root, config)
        activity = activity._replace(searches=anew.searches, invocations=anew.invocations)
    return event, activity


def hushed_transcript(events: Iterable[Event]) -> Iterator[Event]:
    """The same for a past session, with nothing written."""
    hush = HushList("")
    for event in events:
        hush.learn(event)
        yield hush.cleaned_event(event)


def hushed_text(workspace: Workspace, session: str, text: str) -> str:
    """What an agent saves on purpose. Some clients do not tell its shell the session, which then is the latest."""
    if not (text and os.path.isdir(workspace.in_store(HUSH_FOLDER))):
        return text
    latest = (os.path.basename(path).rpartition(".")[0] for path in journal.session_files(workspace))
    name = file_name_for(session) if session else next(latest, "none")
    return HushList.load(workspace.in_store(HUSH_FOLDER, name)).cleaned(text)


def hush_file(workspace: Workspace, session: str) -> str:
    return workspace.in_store(HUSH_FOLDER, file_name_for(session))


def _without_ignored_answer(workspace: Workspace, config: Config, event: Event) -> Event:
    """An answer may quote the lines that its turn, or a subagent in it, saw. Notes that it saves on purpose stay."""
    fold = fold_of(workspace, event.session)
    speaker = fold.agent(event.agent)
    shown = (item for agent in ([speaker] if event.agent else fold.agents.values()) for item in agent.shown.items())
    seen = (path for path, each in shown if each.ranges and each.last_time >= speaker.turn.began)
    if not any(is_ignored(config, path) for path in seen):
        return event
    return event._replace(text="".join(event.text.partition("<cued-notes")[1:]))


def _telling_words(text: str) -> set[str]:
    """Names, numbers and long words. Hiding "with" or "these" would only spoil the rest of the session."""
    words = set(re.findall(_WORD, text[: 2 * _LONGEST_READ]))
    return {w for w in words if (len(w) >= 7 or not (w.isalpha() and w.islower())) and not is_ordinary_word(w)}
