"""When to ask the model for a note: at once about a rule that the user typed, and after long searches if so set."""

from cued.features import AFTER_CALLS
from cued.recall.situation import Said, Situation
from cued.session.discovery import ANSWERED, ASKED, RULE, Discovery
from cued.session.journal import Delivery
from cued.workspace.text import count_tokens

OPENING_TAG = "<cued-notes>"
_REPLIES = ("stop", "subagent-stop", "summary")
# A resolved failure is a lesson in itself, so it stands for this share of the work that earns a question.
_FAILURE_SHARE = 0.6
# A mid-turn answer should come before the next tool call, but parallel calls and a lagging transcript can delay it.
_LOOKS_FOR_ANSWER = 8


def observe(situation: Situation) -> Said:
    event, config = situation.event, situation.config
    if not config.capture:
        return Said(sleeps_on=AFTER_CALLS)
    if event.kind == "prompt":
        said = _ask_about_rule(situation) if event.typed and event.accepts_context else Said()
        is_waiting = bool(said.ask)
    elif event.kind in ("session-start", "subagent-start"):
        said, is_waiting = Said(), False
    else:
        discovery = situation.agent.discovery
        is_waiting = (
            discovery.open_question not in ("", "compaction") and discovery.calls_since_question <= _LOOKS_FOR_ANSWER
        )
        said = _take_answers(situation, discovery, is_waiting)
        is_waiting = is_waiting and not said.deliveries and event.kind not in _REPLIES
        if route := _route_if_due(situation, discovery):
            said = _ask_what_was_learned(situation, discovery, said, route)
    if event.kind == "stop":
        said = said._replace(saved=said.saved + _at_stop(situation))
    return said if is_waiting or config.capture_after else said._replace(sleeps_on=AFTER_CALLS)


def _ask_about_rule(situation: Situation) -> Said:
    from cued.features.capture.rules import rules_in

    if not (rules := rules_in(situation.event.text)):
        return Said()
    from cued.features.capture.question import rule_question

    known = [each.note.quote or each.note.text for each in situation.store.all(("directive",)) if not each.note.revoked]
    if all(any(words.lower().rstrip(".") in rule.lower() for words in known) for rule in rules):
        return Said()
    text = rule_question(situation.event.attended)
    return Said(ask=text, deliveries=(Delivery(ASKED, RULE, "the prompt may set a rule", count_tokens(text)),))


def _take_answers(situation: Situation, discovery: Discovery, is_waiting: bool) -> Said:
    """Only an agent that was asked can answer: a block that it merely repeats from a file is no answer."""
    event = situation.event
    is_reply = event.kind in _REPLIES
    if not discovery.was_asked or not (is_reply or event.kind == "post-tool"):
        return Said()
    is_looking = is_waiting or (is_reply and discovery.open_question == RULE)
    texts = [*(situation.replies(event) if is_looking else ()), *([event.text] if is_reply else ())]
    if any(OPENING_TAG in text.lower() for text in texts):
        from cued.features.capture.answers import take_answers

        if (taken := take_answers(situation, texts)).is_new:
            answered = Delivery(ANSWERED, reason=f"{len(taken.saved)} saved")
            return Said(notice=taken.notice, saved=taken.saved, deliveries=(answered,))
    if event.kind == "stop" and discovery.open_question == RULE and not event.attended:
        from cued.features.capture.answers import keep_rules_for_review

        keep_rules_for_review(situation)
    return Said()


def _at_stop(situation: Situation) -> tuple[str, ...]:
    for key in situation.ledger.delivered():
        if key.isalnum() and not key.isalpha() and key in situation.event.text:
            situation.ledger.count_use(key)
    if not situation.config.episodes:
        return ()
    from cued.features.capture.episodes import keep_episode

    return keep_episode(situation)


def _route_if_due(situation: Situation, discovery: Discovery) -> str:
    """How to put the question of what was learned, if enough work has gathered for it."""
    event, config = situation.event, situation.config
    work = 0 if discovery.is_settled else discovery.calls
    work_and_failures = work + discovery.has_resolved_failure * config.capture_after * _FAILURE_SHARE
    if not config.capture_after or situation.is_late:
        return ""
    if event.kind == "pre-compaction":
        return "compaction" if event.accepts_context and work_and_failures else ""
    # Headless or in a subagent, the reply to a question at the stop would replace the real answer.
    if event.attended and not event.agent:
        route = "stop" if event.kind == "stop" and not event.continued else ""
    else:
        route = "mid-turn" if event.kind == "post-tool" and event.accepts_context else ""
    asked_at = discovery.asked_at
    is_cooling = asked_at is not None and event.time - asked_at < config.capture_cooldown_minutes * 60
    is_due = route and work_and_failures >= config.capture_after and not is_cooling
    # Of several parallel hooks, only one gets to ask.
    return route if is_due and situation.ledger.charge(ASKED, str(asked_at)) else ""


def _ask_what_was_learned(situation: Situation, discovery: Discovery, said: Said, route: str) -> Said:
    from cued.features.capture.question import question

    text = question(situation.store, discovery.places, route)
    return said._replace(ask=text, deliveries=(*said.deliveries, Delivery(ASKED, route, "", count_tokens(text))))
