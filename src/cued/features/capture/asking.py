"""When to ask what was learned. Counting decides, never a guess at what the conversation is about."""

import contextlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cued.recall.situation import Said, Situation
from cued.session.journal import Delivery
from cued.workspace.errors import CuedError
from cued.workspace.paths import Workspace
from cued.workspace.text import count_tokens

# The model's recent messages, or the instruction files. Reading either costs time, so they are fetched on demand.
Texts = Callable[[], Sequence[str]]

OPENING_TAG = "<cued-notes>"
# A resolved failure is a lesson in itself, so it stands for this share of the work that earns a question.
_FAILURE_SHARE = 0.6
# A mid-turn answer should come before the next tool call, but parallel calls and a lagging transcript can delay it.
_LOOKS_FOR_ANSWER = 8


class Capture(NamedTuple):
    ask_at_stop: str = ""
    ask_in_context: str = ""
    notice: str = ""
    saved: tuple[str, ...] = ()
    deliveries: tuple[Delivery, ...] = ()


def observe(situation: Situation) -> Said:
    capture = _observe(
        situation, lambda: situation.replies(situation.event), lambda: _instructions(situation.workspace)
    )
    return Said((), capture.ask_at_stop or capture.ask_in_context, capture.notice, capture.saved, capture.deliveries)


def _instructions(workspace: Workspace) -> list[str]:
    from cued.clients.instructions import instruction_files
    from cued.features.capture.passages import read_document

    texts = []
    for path in instruction_files(workspace):
        with contextlib.suppress(CuedError):  # a file that cannot be read was not loaded either
            texts.append(read_document(workspace.inside(path)))
    return texts


def _observe(situation: Situation, replies: Texts, instructions: Texts) -> Capture:
    """Take any answer that has come, count this event's work, and ask if enough of it has gathered."""
    event, activity, session = situation.event, situation.activity, situation.ledger
    if not situation.config.capture or event.kind == "pre-tool":
        return Capture()
    capture = _take_answers(situation, replies, instructions)
    if event.kind == "post-tool" and event.call:
        if any(invocation.words[:2] == ("cued", "remember") for invocation in activity.invocations):
            session.put("discovery", 0)
        if not (activity.reads or activity.searches or activity.outcome == "failed" or activity.invocations):
            return capture
        if activity.reads or activity.searches or activity.outcome == "failed":
            session.add("discovery")
        # Headless or in a subagent, the reply to a question at the stop would replace the real answer.
        if (event.agent or not event.attended) and event.accepts_context and _is_due(situation):
            return _asked(situation, capture, "mid-turn")
    elif event.kind == "stop":
        from cued.features.capture.episodes import keep_episode

        capture = capture._replace(saved=capture.saved + keep_episode(situation))
        if event.attended and not (event.continued or situation.is_late) and not event.agent and _is_due(situation):
            return _asked(situation, capture, "stop")
    elif event.kind == "pre-compaction" and event.accepts_context and _work_since_ask(situation) > 0:
        return _asked(situation, capture, "compaction")
    return capture


def _take_answers(situation: Situation, replies: Texts, instructions: Texts) -> Capture:
    event, session = situation.event, situation.ledger
    is_reply = event.kind in ("stop", "subagent-stop", "summary")
    if not is_reply and event.kind != "post-tool":
        return Capture()
    texts = [event.text] if is_reply else []
    if looks := session.get("looks-for-answer", 0):
        texts = [*replies(), *texts]
        session.put("looks-for-answer", 0 if is_reply else looks - 1)
    if event.kind == "stop" and event.text:
        _count_citations(situation)
    if not any(OPENING_TAG in text.lower() for text in texts):
        return Capture()
    from cued.features.capture.answers import take_answers

    taken = take_answers(situation, texts, instructions)
    if taken.is_new:
        session.put("looks-for-answer", 0)
    deliveries = (Delivery("answer", reason=f"{len(taken.saved)} saved"),) if taken.is_new else ()
    return Capture(notice=taken.notice, saved=taken.saved, deliveries=deliveries)


def _count_citations(situation: Situation) -> None:
    for key in situation.ledger.delivered():
        if key.isalnum() and not key.isalpha() and key in situation.event.text:
            situation.ledger.count_use(key)


def _work_since_ask(situation: Situation) -> float:
    session = situation.ledger
    calls: int = session.get("discovery", 0)
    return calls + (situation.config.capture_after * _FAILURE_SHARE if session.get("failures-resolved") else 0)


def _is_due(situation: Situation) -> bool:
    config, session = situation.config, situation.ledger
    if _work_since_ask(situation) < config.capture_after:
        return False
    asked_at = session.get("asked-at")
    if asked_at is not None and situation.event.time - asked_at < config.capture_cooldown_minutes * 60:
        return False
    # Of several parallel hooks, only one gets to ask.
    return session.charge("ask", str(asked_at))


def _asked(situation: Situation, capture: Capture, route: str) -> Capture:
    from cued.features.capture.question import question
    from cued.features.capture.stretch import current_stretch

    session = situation.ledger
    stretch = current_stretch(situation.workspace, situation.event.session, situation.event.agent)
    text = question(situation, stretch, route)
    session.put("cost", [stretch.calls, stretch.tokens])
    session.put("asked-at", situation.event.time)
    session.put("discovery", 0)
    session.put("failures-resolved", 0)
    session.put("looks-for-answer", 0 if route == "compaction" else _LOOKS_FOR_ANSWER)
    asked = capture._replace(deliveries=(*capture.deliveries, Delivery("ask", route, "", count_tokens(text))))
    return asked._replace(ask_at_stop=text) if route == "stop" else asked._replace(ask_in_context=text)
