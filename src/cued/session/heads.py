"""Noticing, without starting git, that the checkout is on another branch or commit than at the last event."""

import os
from typing import NamedTuple

from cued.recall.situation import Situation
from cued.session.journal import Entry, append
from cued.workspace.files import signature

# Journal entries that tie what follows them to a branch and commit. The text is "COMMIT BRANCH".
HEAD_SEEN = "head"
HEAD_MOVED_BY_AGENT = "head-moved"
BRANCH_MADE_BY_AGENT = "head-branched"
_BRANCHING = {"switch": ("-c", "-C", "--create"), "checkout": ("-b", "-B"), "branch": ("-m", "-M", "--move")}
# Git rewrites one of these whenever HEAD comes to mean something else.
_WITNESSES = (("HEAD",), ("logs", "HEAD"), ("reftable", "tables.list"))


class Position(NamedTuple):
    root: str = ""
    witness: str = ""
    branch: str = ""
    commit: str = ""


def follow_head(situation: Situation) -> None:
    """Journal a change of HEAD. One that the agent did not make is left in the slot `moved` for the guards."""
    workspace, event, session = situation.workspace, situation.event, situation.session
    if not workspace.git_dir:
        return
    before = Position(*session.get("head", ()))
    witness = " ".join(signature(os.path.join(workspace.git_dir, *names)) for names in _WITNESSES)
    if event.call and (before.root, before.witness) == (workspace.root, witness):
        return
    from cued.workspace.git import head

    now = Position(workspace.root, witness, *head(workspace))
    if now != before:
        session.put("head", now)
    if now._replace(witness="") == before._replace(witness=""):
        return
    has_moved = before.root == now.root
    by_agent = event.kind == "post-tool" and event.call is not None and event.call.action in ("run", "delegate")
    kind = HEAD_MOVED_BY_AGENT if has_moved and by_agent else HEAD_SEEN
    if kind == HEAD_MOVED_BY_AGENT and now.branch != before.branch and _made_branch(situation):
        from cued.features.tasks.lifecycle import take_along

        kind = BRANCH_MADE_BY_AGENT
        take_along(workspace, event.session, before.branch)
    mark = f"{now.commit} {now.branch}"
    append(workspace, Entry(event.time, kind, event.client, event.session, event.agent, session.window, now.root, mark))
    if has_moved and not by_agent and not session.get("moved"):
        session.put("moved", [before.branch, before.commit])


def _made_branch(situation: Situation) -> bool:
    calls = [set(each.words) for each in situation.activity.invocations if each.words[0] == "git"]
    return any(verb in words and words.intersection(flags) for words in calls for verb, flags in _BRANCHING.items())
