"""Failure memory: what failed, what mended it, and saying so when it comes again.

This runs on every command, so the modules that do the work are imported only once there is some.
"""

import os
from typing import TYPE_CHECKING

from cued.features.failures.names import ANY, BY_PATH, FOLDER, having, key, live, record_names
from cued.recall.situation import Block, Said, Situation

if TYPE_CHECKING:
    from cued.features.failures.runs import Run

_LAST_FAILED = "failures-last"
_MOMENT = 1e-5  # seconds
_MOST_RUNS = 10  # of one shell command


def observe(situation: Situation) -> Said:
    blocks = _blocks(situation)
    if not record_names(situation.workspace):
        return Said(blocks, sleeps_on="before-edit before-run after-read after-edit after-run")
    return Said(blocks, sleeps_on="" if os.path.exists(situation.workspace.in_store(FOLDER, BY_PATH)) else "after-read")


def _blocks(situation: Situation) -> list[Block]:
    """Learn from a tool event, and return what earlier failures have to say about it."""
    workspace, event, activity = situation.workspace, situation.event, situation.activity
    if event.call is None or not workspace.is_set_up:
        return []
    names = record_names(workspace)
    if not names and activity.outcome != "failed":
        return []
    learns = event.kind == "post-tool" and not workspace.is_sandboxed
    if learns and names and (activity.edits or activity.invocations):
        from cued.features.failures.changes import note_changes

        # In `sed -i ... && pytest` the edit came before the failure, so it is no fix for it.
        note_changes(workspace, activity, event.time - (_MOMENT if activity.outcome == "failed" else 0))
    blocks = _abandoned(situation, names)
    if activity.invocations:
        from cued.features.failures.runs import runs_in

        for run in runs_in(activity)[-_MOST_RUNS:]:
            blocks += _after(situation, run, names) if learns else _before(situation, run, names)
    return blocks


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


def _before(situation: Situation, run: "Run", names: list[str]) -> list[Block]:
    candidates = having(live(names), {run.key})
    if not candidates:
        return []
    from cued.features.failures.recall import by_command

    return by_command(situation, run, candidates)


def _after(situation: Situation, run: "Run", names: list[str]) -> list[Block]:
    if run.outcome == "failed":
        return _failed(situation, run, names)
    last_failed: str = situation.ledger.get(_LAST_FAILED, "")
    candidates = having(live(names), {run.program_key, last_failed})
    if not candidates or run.is_inline_script or not (run.outcome == "passed" or run.reported_success):
        return []
    from cued.features.failures.records import load
    from cued.features.failures.updates import record_success

    if resolved := record_success(situation, run, load(situation.workspace, candidates), last_failed):
        from cued.features.failures.recall import mark_seen

        mark_seen(situation, [failure.keys[1] for failure in resolved])
        situation.ledger.add("failures-resolved")
    return []


def _failed(situation: Situation, run: "Run", names: list[str]) -> list[Block]:
    from cued.features.failures.recall import by_error, mark_seen
    from cued.features.failures.signatures import signature_of
    from cued.features.failures.updates import error_keys, failure_id, record_failure

    call = situation.event.call
    signature = signature_of(call.output if call else "", situation.workspace.root)
    keys = [failure_id(run, signature), *error_keys(signature)]
    blocks = by_error(situation, keys, names)
    if not run.is_inline_script:
        record_failure(situation, run, signature)
        situation.ledger.put(_LAST_FAILED, keys[0])
    mark_seen(situation, [*keys, run.key])
    return blocks
