"""At the end of a turn, or of a subagent: keep the answer, if it came of reading code."""

from cued.features.conclusions.answers import answer_in
from cued.recall.situation import Said, Situation

_SHORTEST_ANSWER = 50  # characters


def observe(situation: Situation) -> Said:
    event, config = situation.event, situation.config
    text = event.call.output if event.call else event.text
    is_on = config.capture and config.conclusion_limit and not situation.workspace.is_sandboxed
    # A reply to a hook's question is no answer to the user's.
    if not is_on or event.continued or len(text) < _SHORTEST_ANSWER:
        return Said()
    answer = answer_in(event, situation.fold, config)
    is_check = answer and any(state not in ("", "fresh") for state in answer.delivered.values())
    if not answer or (answer.tokens < config.conclusion_after_tokens and not is_check):
        return Said()
    from cued.features.conclusions.live import keep

    return Said(saved=keep(situation, answer))
