"""Keeping what the user marked as private out of the store when the agent repeats it.

The words cannot be kept to compare with. What is kept is a checksum of each, so short that countless words share it.
"""

import binascii
import os
import re

from cued.session.describe import describe
from cued.session.fold import fold_of
from cued.workspace.activity import Activity
from cued.workspace.config import Config
from cued.workspace.events import Event
from cued.workspace.files import append_line, file_name_for, read_text
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_ignored
from cued.workspace.redaction import PRIVATE, without_private
from cued.workspace.redaction.words import is_ordinary_word

FOLDER = "hushed"
_WORD = r"[^\W_]{4,}"
_MOST_WORDS = 500  # of one prompt; with more, ordinary words would match by chance
_LONGEST_READ = 100_000  # characters at each end of a text; nothing between them is stored


def hushed(workspace: Workspace, config: Config, event: Event, activity: Activity) -> tuple[Event, Activity]:
    """The event as every feature should see it. The files that it read and edited keep their names."""
    path = hush_file(workspace, event.session)
    if event.kind == "prompt" and (public := without_private(event.text)) != event.text:
        private = _telling_words(event.text) - _telling_words(public)
        longest = sorted(private, key=lambda word: (-len(word), word))[:_MOST_WORDS]
        append_line(path, " ".join(_checksum(event.session, word) for word in longest))
    if event.kind == "stop" and config.ignored_paths:
        event = _without_ignored_answer(workspace, config, event)
    if not os.path.exists(path):
        return event, activity
    known = set(read_text(path).split())

    def cleaned(text: str) -> str:
        text = text if len(text) <= 2 * _LONGEST_READ else f"{text[:_LONGEST_READ]}\n{text[-_LONGEST_READ:]}"
        words = {word for word in set(re.findall(_WORD, text)) if _checksum(event.session, word) in known}
        return re.sub(_WORD, lambda match: PRIVATE if match[0] in words else match[0], text) if words else text

    if not (call := event.call):
        return event._replace(text=cleaned(without_private(event.text))), activity
    plan = tuple(step._replace(text=cleaned(step.text)) for step in call.plan)
    output = call.output if call.action == "read" else cleaned(call.output)
    call = call._replace(command=cleaned(call.command), query=cleaned(call.query), output=output, plan=plan)
    if (call.command, call.query) != (event.call.command, event.call.query):
        anew = describe(event._replace(call=call), workspace.root, config)
        activity = activity._replace(searches=anew.searches, invocations=anew.invocations)
    return event._replace(call=call), activity


def hush_file(workspace: Workspace, session: str) -> str:
    return workspace.in_store(FOLDER, file_name_for(session))


def _without_ignored_answer(workspace: Workspace, config: Config, event: Event) -> Event:
    """An answer may quote the files that its turn read. Notes that the agent saves on purpose stay."""
    agent = fold_of(workspace, event.session).agent(event.agent)
    if not any(is_ignored(config, path) for path in agent.turn.reads):
        return event
    return event._replace(text="".join(event.text.partition("<cued-notes")[1:]))


def _telling_words(text: str) -> set[str]:
    """Names, numbers and long words. Hiding "with" or "these" would only spoil the rest of the session."""
    words = set(re.findall(_WORD, text[: 2 * _LONGEST_READ]))
    return {w for w in words if (len(w) >= 7 or not (w.isalpha() and w.islower())) and not is_ordinary_word(w)}


def _checksum(session: str, word: str) -> str:
    return f"{binascii.crc32(f'{session} {word.lower()}'.encode('utf-8', 'replace')) & 0xFFFFF:05x}"
