"""A small code base, and an agent that answers a question about it."""

import pytest

from cued.notes.judged import judge
from cued.notes.store import open_store
from cued.workspace.events import ToolCall

RETRY = '''\
"""Retrying charges."""

from shop.settings import GATEWAY_TIMEOUT

MAX_ATTEMPTS = 3


def backoff(attempt):
    if attempt >= MAX_ATTEMPTS:
        return None
    return 2**attempt


def charge(gateway, card):
    for attempt in range(10):
        if gateway.pay(card, timeout=GATEWAY_TIMEOUT):
            return True
        if backoff(attempt) is None:
            return False


def describe(card):
    return card.number[-4:]
'''
SETTINGS = "GATEWAY_TIMEOUT = 45\nSESSION_LIFETIME_MS = 300_000\nTHEME = 'dark'\n"
CART = "def total(prices):\n    return sum(prices)\n\n\ndef shipping(weight):\n    return 499 if weight < 20 else 999\n"
QUESTION = "How often is a declined card payment retried, and how long do we wait between attempts?"
SIMILAR = "How many attempts does a declined payment get before we stop retrying the card?"
ANSWER = (
    "A declined payment is retried by `charge` (shop/retry.py:14). It gives up after 3 attempts, "
    "and `backoff` on line 8 doubles the wait each time."
)


@pytest.fixture
def shop(project):
    project.write("shop/retry.py", RETRY)
    project.write("shop/settings.py", SETTINGS)
    project.write("shop/cart.py", CART)
    project.commit()
    return project


def read(project, path, first_line=1, last_line=None, tokens=1000, **fields):
    call = ToolCall("read", paths=(path,), first_line=first_line, last_line=last_line, output="x" * 4 * tokens)
    project.send("post-tool", call=call, **fields)


def investigate(project, answer=ANSWER, question=QUESTION, paths=("shop/retry.py",), **fields):
    project.prompt(question, **fields)
    for path in paths:
        read(project, path, **fields)
    return project.send("stop", text=answer, **fields)


def delegate(project, task, agent, **fields):
    """Returns what the subagent is told as it starts."""
    project.send("pre-tool", call=ToolCall("delegate", query=task), **fields)
    return project.send("subagent-start", agent=agent, **fields).context


def conclusions(project):
    return [stored.note for stored in open_store(project.workspace).all(("conclusion",))]


def states(project):
    store = open_store(project.workspace)
    return [judge(store, stored).state for stored in store.all(("conclusion",))]
