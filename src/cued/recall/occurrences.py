"""An event as the occurrences that cues can match."""

import os

from cued.recall.matching import Occurrence
from cued.recall.situation import Situation
from cued.workspace.activity import Activity
from cued.workspace.lean import re

_NAME = r"[^\W\d]\w*"
_MOST_NEARBY = 30


def occurrences_of(situation: Situation) -> list[Occurrence]:
    event = situation.event
    occurrences = [Occurrence(situation.opening, event.time)] if situation.opening else []
    if event.call:
        of_call = tool_occurrences(situation.activity, event.time, event.call.output, event.call.failed)
        # What a command reads is told with its result, so the gate need not find that out beforehand.
        is_ahead = event.kind == "pre-tool" and event.call.action == "run"
        return occurrences + [each for each in of_call if not is_ahead or each.event in ("pre-edit", "pre-run")]
    if event.kind == "prompt" and not _is_small_talk(situation):
        from cued.recall.prompts import prompt_occurrence

        return [*occurrences, prompt_occurrence(situation.store, situation.config, event.text, event.cwd, event.time)]
    is_cue = event.kind in ("prompt", "pre-compaction")
    return [*occurrences, Occurrence(event.kind, event.time)] if is_cue else occurrences


def tool_occurrences(activity: Activity, time: float, shown: str = "", failed: bool = False) -> list[Occurrence]:
    reads = _inside(*(read.path for read in activity.reads))
    edits = _inside(*activity.edits)
    base = Occurrence("", time, invocations=activity.invocations, shown=shown)
    occurrences = [
        base._replace(event=event, paths=paths) for event, paths in (("read", reads), ("pre-edit", edits)) if paths
    ]
    for search in activity.searches:
        if not search.by_name:
            # `\bacquire\b` looks for acquire, not for bacquire.
            names = frozenset(re.findall(_NAME, re.sub(r"\\[a-zA-Z]", " ", search.query)))
            occurrences.append(base._replace(event="search", names=names, nearby=_inside(*search.paths)))
    if activity.invocations:
        occurrences.append(base._replace(event="pre-run", nearby=(*reads, *edits, *_arguments(activity))))
    if failed or activity.outcome == "failed":
        occurrences.append(base._replace(event="failure", nearby=(*reads, *edits, *_arguments(activity))))
    return occurrences


def _is_small_talk(situation: Situation) -> bool:
    """Whether a prompt, like "yes, go ahead", surely has no topic and names no file and no symbol of any note."""
    from cued.recall.lexical import topic_words
    from cued.workspace.terms import plain_words

    text, store = situation.event.text, situation.store
    if not (words := plain_words(text)) or topic_words(text) or any(word.endswith("file") for word in words):
        return False
    return not (store.index.triggered("symbol", words) or store.checker.moved_from(names=words))


def _inside(*paths: str) -> tuple[str, ...]:
    return tuple(path for path in dict.fromkeys(paths) if not os.path.isabs(path))


def _arguments(activity: Activity) -> tuple[str, ...]:
    """The folder of each program, and each argument taken as a path from there."""
    paths = [
        os.path.normpath(os.path.join(invocation.folder, word.partition("::")[0])).replace(os.sep, "/")
        for invocation in activity.invocations
        for word in ("", *invocation.words[1:])
        if not word.startswith("-")
    ]
    return _inside(*paths[:_MOST_NEARBY])
