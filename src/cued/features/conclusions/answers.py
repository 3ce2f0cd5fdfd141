"""Which events bring an answer that came of reading, with its question and all that its agent had been shown."""

import os

from cued.session.fold import Fold
from cued.session.turns import Agent, Shown
from cued.workspace.config import Config
from cued.workspace.events import Event
from cued.workspace.lean import re
from cued.workspace.privacy import holds_secrets, is_ignored
from cued.workspace.redaction import PRIVATE
from cued.workspace.tuples import NamedTuple

_MOST_FILES = 80
_SAME_START = 200  # characters, of two copies of one assignment
# The answer to these is about something outside the checkout, so no anchor could show that it is out of date.
_ABOUT_ELSEWHERE = r"(?i)\b(?:pr|mr|pull request) ?#?\d|\breview comments?\b|\bcomments? (?:by|from)\b|/pull/\d"


class FinalAnswer(NamedTuple):
    question: str
    text: str
    shown: dict[str, Shown]  # what was seen last comes first
    began: float
    calls: int  # of reading
    tokens: int
    delivered: dict[str, str]  # what cued told the agent for this question, with the state of each


def answer_in(event: Event, fold: Fold, config: Config) -> FinalAnswer | None:
    """None for a turn that changed the code, whose answer reports progress, and for one that touched private matter."""
    agent = fold.agent(event.agent)
    turn = agent.turn
    others = [other for name, other in fold.agents.items() if name and not event.agent]
    question, began = _question(agent)
    helpers = [other for other in others if other.turn.began >= began]
    turns = [each for each in agent.turns if each.began >= began] + [each.turn for each in helpers]
    text, tokens = event.text, sum(each.reading_tokens for each in turns)
    if event.call:  # a client that tells of a subagent only through the result of its parent's call
        question, text = event.call.query, event.call.output
        tokens = turn.reading_tokens - turn.tokens_before_delegating
        if any(each.turn.prompt[:_SAME_START] == question[:_SAME_START] for each in helpers):
            return None
    if not tokens or PRIVATE in question or any(each.edits for each in turns):
        return None
    if not event.agent and is_about_elsewhere(question):
        return None
    shown = _all_shown([*others, agent])
    if any(
        each.ranges and (is_ignored(config, path) or _is_secret(path)) and each.last_time >= began
        for path, each in shown.items()
    ):
        return None
    shown = {path: each for path, each in shown.items() if not is_ignored(config, path)}
    return FinalAnswer(question, text, shown, began, sum(each.reading_calls for each in turns), tokens, turn.delivered)


def _question(agent: Agent) -> tuple[str, float]:
    """With the time that it was put. A client's notice that a subagent has finished continues the turn before it."""
    for turn in reversed(agent.turns):
        if not turn.prompt.lstrip().startswith("<task-notification"):
            return _as_typed(turn.prompt), turn.began
    return "", agent.turn.began


def _as_typed(prompt: str) -> str:
    return (
        " ".join(re.findall(r"(?s)<command-(?:name|args)>(.*?)</", prompt))
        if prompt.startswith("<command-")
        else prompt
    )


def is_about_elsewhere(prompt: str) -> bool:
    return _is_bare_command(prompt) or bool(re.search(_ABOUT_ELSEWHERE, prompt[:300]))


def _is_bare_command(prompt: str) -> bool:
    """A slash command with no question of its own asks for the state of things now."""
    return bool(re.match(r"/[\w:-]+(?:\s|$)", prompt)) and len(prompt.split(None, 5)) < 5


def _all_shown(agents: list[Agent]) -> dict[str, Shown]:
    shown: dict[str, Shown] = {}
    for agent in agents:
        for path, each in agent.shown.items():
            other = shown.get(path)
            if other is None or (each.last_time >= other.last_time and (1, None) in each.ranges) or not other.ranges:
                shown[path] = each
            elif each.ranges:
                earlier = min(each, other, key=lambda seen: seen.time)
                shown[path] = earlier._replace(
                    ranges=other.ranges + each.ranges, last_time=max(each.last_time, other.last_time)
                )
    return dict(sorted(shown.items(), key=lambda item: -item[1].last_time)[:_MOST_FILES])


def _is_secret(path: str) -> bool:
    return holds_secrets(path) and os.path.splitext(path)[1] not in (".example", ".sample", ".template")
