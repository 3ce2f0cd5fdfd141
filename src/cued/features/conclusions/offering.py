"""At a prompt, or as a subagent starts: the earlier answer to a similar question."""

import os

from cued.features.conclusions import FOLDER
from cued.recall.lexical import topic_words
from cued.recall.situation import Block, Said, Situation
from cued.session.journal import Delivery
from cued.session.recording import is_held_out


def observe(situation: Situation) -> Said:
    event, config = situation.event, situation.config
    is_on = config.conclusion_limit and os.path.isdir(situation.workspace.in_store(FOLDER))
    if not is_on or not event.accepts_context or (event.kind == "prompt" and not (event.typed or event.agent)):
        return Said()
    question = event.text or situation.agent.turn.prompt
    if len(topic_words(question)) < 2:
        return Said()
    from cued.features.conclusions.answers import is_about_elsewhere

    return Said() if is_about_elsewhere(question) and not event.agent else _offered(situation, question)


def _offered(situation: Situation, question: str) -> Said:
    from cued.features.conclusions.choosing import offers
    from cued.features.conclusions.matching import DELEGATION, FIRST_PROMPT, FOLLOW_UP
    from cued.features.conclusions.roots import without_roots

    in_view = situation.agent.in_view
    occasion = DELEGATION if situation.event.agent else FOLLOW_UP if in_view else FIRST_PROMPT
    whole = {path for path, is_whole in in_view.items() if is_whole}
    question = without_roots(question, [situation.workspace.root])
    blocks = [
        Block(
            each.id,
            excerpt.text,
            excerpt.state,
            f"{occasion.name} resembles it by {each.by} ({each.score:.2f})",
            is_long=True,
        )
        for each, excerpt in offers(
            situation.store, situation.config, question, occasion, situation.ledger.delivered(), whole
        )
    ]
    if is_held_out(situation.config, situation.event.session):
        return Said(deliveries=tuple(Delivery(b.key, b.state, b.reason, suppressed="holdout") for b in blocks))
    for block in blocks:
        situation.ledger.count_use(block.key)
    return Said(blocks)
