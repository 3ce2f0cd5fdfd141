"""Guards: whether an edit, a command or a final answer calls for a word first. Nearly always it does not.

This is the hook's side. It only finds out cheaply whether an event is a boundary; `boundaries` does the looking.
"""

import os
from typing import Literal, NamedTuple

from cued.recall.situation import Block, Said, Situation
from cued.workspace.files import signature


class Ruling(NamedTuple):
    verdict: Literal["allow", "caution", "re-ground", "block"] = "allow"
    reason: str = ""
    key: str = ""  # the same for the same thing said twice


ALLOW = Ruling()


def observe(situation: Situation) -> Said:
    event, ledger = situation.event, situation.ledger
    if event.kind == "prompt":
        ledger.put("contract", None)  # makes the next edit a first edit
    if event.kind == "stop":
        return Said(notice=_final_notice(situation))
    if event.kind == "post-tool" and any(each.words[0] == "git" for each in situation.activity.invocations):
        _follow_branch(situation)
    is_step = event.accepts_context and (situation.activity.edits or situation.activity.invocations)
    ruling = combined([_at_boundary(situation), risk_ruling(situation)]) if is_step else ALLOW
    blocks = [Block(ruling.key, ruling.reason, ruling.verdict, "a guard spoke")] if ruling != ALLOW else []
    contract = ledger.get("contract")
    edits = "before-edit after-edit" if contract and not contract["scope"] else ""
    return Said(
        blocks,
        sleeps_on=edits if situation.config.risky_commands or situation.agent.moved_from else f"{edits} before-run",
    )


def _final_notice(situation: Situation) -> str:
    event = situation.event
    # Headless, nobody would see a notice; the gaps go into the next brief either way.
    if not event.attended or event.continued or not situation.ledger.get("contract"):
        return ""
    from cued.features.guards.boundaries import at_stop

    ruling = at_stop(situation)
    is_news = ruling != ALLOW and situation.ledger.charge(ruling.key, ruling.verdict)
    return f"cued: {ruling.reason.removeprefix('- ')}" if is_news else ""


def _follow_branch(situation: Situation) -> None:
    if left := situation.fold.works.branched_from:
        from cued.features.tasks.lifecycle import take_along

        take_along(situation.workspace, situation.event.session, left)


def note_ruling(situation: Situation, blocking_only: bool) -> Ruling:
    from cued.recall.guarding import guards_tripped

    tripped = [standing for standing in guards_tripped(situation) if standing.stored.blocks or not blocking_only]
    if not tripped:
        return ALLOW
    from cued.recall.render import render_note

    key = f"guard:{tripped[0].stored.note.id}"
    if tripped[0].stored.blocks:
        return Ruling("block", f"A guard that the user set refuses this:\n{render_note(tripped[0])}", key)
    return Ruling("caution", "\n".join(map(render_note, tripped)), key)


def risk_ruling(situation: Situation) -> Ruling:
    if not situation.activity.invocations:
        return ALLOW
    from cued.features.guards.risky import find_risk

    if (risk := find_risk(situation.activity.invocations, situation.config)) is None:
        return ALLOW
    from cued.recall.wording import code

    return Ruling("caution", f"- [guard, risky command] {code(risk[0])} {risk[1]}.", f"guard:risky:{risk[0]}")


def combined(rulings: list[Ruling]) -> Ruling:
    """The gravest verdict, with every reason."""
    order = ("block", "re-ground", "caution")
    spoken = sorted((ruling for ruling in rulings if ruling != ALLOW), key=lambda ruling: order.index(ruling.verdict))
    if not spoken or spoken[0].verdict == "block":
        return spoken[0] if spoken else ALLOW
    return spoken[0]._replace(reason="\n".join(ruling.reason for ruling in spoken))


def _at_boundary(situation: Situation) -> Ruling:
    """A boundary is a turn's first edit, the first after a task changed, one out of scope, or a move of HEAD."""
    workspace, session = situation.workspace, situation.ledger
    edits = [path for path in situation.activity.edits if not os.path.isabs(path)]
    is_first, strays, mark = False, False, ""
    if edits:
        folders = (workspace.store, workspace.shared, workspace.outbox)
        mark = " ".join(
            [*(signature(os.path.join(folder, "tasks")) for folder in folders), situation.agent.head.branch]
        )
        contract = session.get("contract") or {}
        is_first = contract.get("mark") != mark
        if not is_first and contract["scope"]:
            from cued.workspace.globs import matches_path

            strays = not all(any(matches_path(pattern, path) for pattern in contract["scope"]) for path in edits)
    if not (is_first or strays or situation.agent.moved_from):
        return ALLOW
    from cued.features.guards.boundaries import at_call

    return at_call(situation, mark if is_first else "")
