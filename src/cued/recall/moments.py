"""An event as the moments that cues can match."""

import os
import re

from cued.recall.matching import Moment
from cued.recall.situation import Situation
from cued.workspace.activity import Activity

_NAME = r"[^\W\d]\w*"
_MOST_NEARBY = 30


def moments_of(situation: Situation) -> list[Moment]:
    event = situation.event
    moments = [Moment(situation.opening, event.time)] if situation.opening else []
    if event.call:
        of_call = tool_moments(situation.activity, event.time, event.call.output, event.call.failed)
        # What a command reads is told with its result, so the gate need not find that out beforehand.
        is_ahead = event.kind == "pre-tool" and event.call.action == "run"
        return moments + [each for each in of_call if not is_ahead or each.event in ("pre-edit", "pre-run")]
    if event.kind == "prompt":
        from cued.recall.prompts import prompt_moment

        return [*moments, prompt_moment(situation.store, situation.config, event.text, event.cwd, event.time)]
    return [*moments, Moment(event.kind, event.time)] if event.kind == "pre-compaction" else moments


def tool_moments(activity: Activity, time: float, shown: str = "", failed: bool = False) -> list[Moment]:
    reads = _inside(*(read.path for read in activity.reads))
    edits = _inside(*activity.edits)
    base = Moment("", time, invocations=activity.invocations, shown=shown)
    moments = [
        base._replace(event=event, paths=paths) for event, paths in (("read", reads), ("pre-edit", edits)) if paths
    ]
    for search in activity.searches:
        if not search.by_name:
            # `\bacquire\b` looks for acquire, not for bacquire.
            names = frozenset(re.findall(_NAME, re.sub(r"\\[a-zA-Z]", " ", search.query)))
            moments.append(base._replace(event="search", names=names, nearby=_inside(*search.paths)))
    if activity.invocations:
        moments.append(base._replace(event="pre-run", nearby=(*reads, *edits, *_arguments(activity))))
    if failed or activity.outcome == "failed":
        moments.append(base._replace(event="failure", nearby=(*reads, *edits, *_arguments(activity))))
    return moments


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
