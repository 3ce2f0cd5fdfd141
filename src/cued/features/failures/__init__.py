"""Failure memory: what failed, what mended it, and saying so when it comes again.

This runs on every command, so the modules that do the work are imported only once there is some.
"""

import os

from cued.features.failures.names import ANY, BY_PATH, FOLDER, having, key, live, record_names, waking_programs
from cued.recall.situation import Block, Said, Situation

_MOST_ATTEMPTS = 10  # of one shell command


def observe(situation: Situation) -> Said:
    """Learn from a tool event, and return what earlier failures have to say about it."""
    workspace, event, activity = situation.workspace, situation.event, situation.activity
    names = record_names(workspace)
    blocks = _abandoned(situation, names) if names and event.call else []
    if activity.invocations and (live(names) or activity.outcome == "failed"):
        from cued.features.failures.attempts import attempts_in

        for attempt in attempts_in(activity)[-_MOST_ATTEMPTS:]:
            from cued.features.failures.reacting import after, before

            learns = event.kind == "post-tool" and not workspace.is_sandboxed
            blocks += after(situation, attempt, names) if learns else before(situation, attempt, names)
    if event.kind == "post-tool" and activity.invocations:
        return Said(blocks, sleeps_on=None)
    on_files = "" if os.path.exists(workspace.in_store(FOLDER, BY_PATH)) else "before-edit after-edit after-read"
    programs = waking_programs(workspace)
    return Said(blocks, sleeps_on=f"{on_files} {'before-run' * (ANY not in programs)}", waking_words=programs)


def _abandoned(situation: Situation, names: list[str]) -> list[Block]:
    activity = situation.activity
    paths = [*activity.edits, *(read.path for read in activity.reads)]
    programs = [word for invocation in activity.invocations for word in (invocation.words[0], *invocation.written[:4])]
    words = {ANY, *(name for path in paths for name in path.split("/")), *map(os.path.basename, programs)}
    candidates = having(names, {key("abandoned", word) for word in words})
    if not candidates:
        return []
    from cued.features.failures.recall import abandoned

    return abandoned(situation, candidates, paths)
