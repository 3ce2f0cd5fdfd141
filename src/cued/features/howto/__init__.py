"""How to work here: the commands that check this repository, and the lint and type rules that get tripped in it."""

import os

from cued.features.howto.place import FILE
from cued.recall.situation import Said, Situation

_EDITS = "before-edit after-edit"


def observe(situation: Situation) -> Said:
    """An ordinary command, and any event in a repository where nothing is known yet, imports nothing more."""
    event, activity = situation.event, situation.activity
    if event.kind == "post-tool" and any(invocation.purpose for invocation in activity.invocations):
        from cued.features.howto.learning import learn

        learn(situation)
    if activity.invocations and not activity.edits:
        return Said(sleeps_on=None)
    if not os.path.exists(situation.workspace.in_store(FILE)):
        return Said(sleeps_on=_EDITS)
    if not (activity.edits or event.kind == "prompt"):
        return Said()
    from cued.features.howto.telling import at_edit, at_prompt

    if not activity.edits:
        return Said(at_prompt(situation), sleeps_on=None)
    if not event.accepts_context:
        return Said(sleeps_on=None)
    blocks, suffixes_left = at_edit(situation)
    return Said(blocks, sleeps_on=_EDITS, waking_words=suffixes_left)
