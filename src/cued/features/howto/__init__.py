"""How to work here: the commands that check this repository, and the lint and type rules that get tripped in it."""

import os

from cued.features.howto.place import FILE
from cued.recall.situation import Said, Situation

_EDITS = "before-edit after-edit"
_LONGEST_REFUSAL = 1500  # characters


def observe(situation: Situation) -> Said:
    """An ordinary command, and any event in a repository where nothing is known yet, imports nothing more."""
    event, activity = situation.event, situation.activity
    learn(situation)
    if activity.invocations and not activity.edits:
        return Said(sleeps_on=None)
    if not os.path.exists(situation.workspace.in_store(FILE)):
        return Said(sleeps_on=_EDITS)
    if event.kind == "stop" and situation.fold.works.last_turn_edited:
        from cued.features.howto.record import update

        update(situation.workspace, event.session)
    if not (activity.edits or event.kind == "prompt"):
        return Said()
    from cued.features.howto.telling import at_edit, at_prompt

    if not activity.edits:
        return Said(at_prompt(situation), sleeps_on=None)
    if not event.accepts_context:
        return Said(sleeps_on=None)
    blocks, suffixes_left = at_edit(situation)
    return Said(blocks, sleeps_on=_EDITS, waking_words=suffixes_left)


def learn(situation: Situation) -> None:
    call, activity = situation.event.call, situation.activity
    if not (call and situation.event.kind == "post-tool" and activity.invocations):
        return
    if any(invocation.purpose for invocation in activity.invocations):
        from cued.features.howto.learning import learn_checks

        learn_checks(situation)
    # A command that never got going prints little. Behind a pipe, its exit code may be 0.
    is_plain = activity.outcome == "unknown" and not (activity.reads or activity.searches)
    if 0 < len(call.output) < _LONGEST_REFUSAL and (activity.outcome == "failed" or is_plain):
        from cued.features.failures.refusals import is_refusal

        if is_refusal(call.output):
            from cued.features.howto.slips import learn_slip

            learn_slip(situation, call)
