"""Guards: whether an edit, a command or a final answer calls for a word first. Nearly always it does not.

This is the hook's side. It only finds out cheaply whether an event is a boundary; `boundaries` does the looking.
"""

import os

from cued.features.guards.rulings import ALLOW, combined
from cued.recall.situation import Block, Said, Situation
from cued.shell.waking import may_edit_or_be_risky
from cued.workspace.activity import Activity


def observe(situation: Situation) -> Said:
    event, activity = situation.event, situation.activity
    commands = "" if situation.config.risky_commands else "before-run"
    if event.call is None:
        return Said(notice=_final_notice(situation), sleeps_on=commands)
    if event.kind == "post-tool" and _names_a_branch(activity):
        _follow_branch(situation)
    rulings, sleeps_on = [], None
    if event.accepts_context and activity.invocations and (not commands or may_edit_or_be_risky(event.call.command)):
        from cued.features.guards.risky import risk_in_passing

        rulings.append(risk_in_passing(situation))
    if event.accepts_context and any(not os.path.isabs(path) for path in activity.edits):
        from cued.features.guards.boundaries import at_edit

        ruling, has_scope = at_edit(situation)
        rulings.append(ruling)
        # Until the next prompt, or a change of tasks or HEAD, only a scope makes another edit worth a look.
        sleeps_on = commands if has_scope else f"{commands} before-edit after-edit"
    ruling = combined(rulings)
    blocks = [Block(ruling.key, ruling.reason, ruling.verdict, "a guard spoke")] if ruling != ALLOW else []
    return Said(blocks, sleeps_on=sleeps_on)


def _final_notice(situation: Situation) -> str:
    event = situation.event
    # Headless, nobody would see a notice; the gaps go into the next brief either way.
    if event.kind != "stop" or not event.attended or event.continued or not situation.fold.works.last_turn_edited:
        return ""
    from cued.features.guards.boundaries import at_stop

    ruling = at_stop(situation)
    is_news = ruling != ALLOW and situation.ledger.charge(ruling.key, ruling.verdict)
    return f"cued: {ruling.reason.removeprefix('- ')}" if is_news else ""


def _follow_branch(situation: Situation) -> None:
    if left := situation.fold.works.branched_from:
        from cued.features.tasks.lifecycle import take_along

        take_along(situation.workspace, situation.event.session, left)


def _names_a_branch(activity: Activity) -> bool:
    return any(
        each.words[0] == "git" and {"switch", "checkout", "branch"} & {*each.words} for each in activity.invocations
    )
