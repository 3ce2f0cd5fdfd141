"""`cued demo`."""

import os
import shutil
import tempfile
import textwrap

import typer

from cued.cli.common import Json, say, say_json
from cued.clients.demo import DemoSession
from cued.workspace.files import write_atomic

_RETRY, _CHECKOUT = "src/retry.py", "src/checkout.py"
_FILES = {
    _RETRY: '''\
"""When to try a declined payment again."""

MAX_ATTEMPTS = 3


def backoff(attempt):
    """Seconds to wait before the next try, or None to give up."""
    if attempt >= MAX_ATTEMPTS:
        return None
    return 2 ** attempt
''',
    _CHECKOUT: '''\
"""Taking the money for an order, and giving it back."""

import itertools
import time

from retry import backoff


def charge(gateway, order):
    """Whether the order was paid."""
    for attempt in itertools.count(1):
        receipt = gateway.pay(order.card, total(order), reference=order.number)
        if receipt.approved:
            order.receipts.append(receipt)
            return True
        if (seconds := backoff(attempt)) is None:
            order.history.append(f"declined: {receipt.reason}")
            return False
        time.sleep(seconds)


def total(order):
    """In whole cents, with postage and less any voucher."""
    goods = sum(line.price * line.quantity for line in order.lines)
    postage = 0 if goods >= order.shop.free_postage_from else order.shop.postage
    voucher = min(order.voucher.value, goods) if order.voucher else 0
    return goods + postage - voucher


def refund(gateway, order, lines):
    """Give back what these lines cost, but never more than was paid."""
    paid = sum(receipt.amount for receipt in order.receipts)
    amount = min(paid, sum(line.price * line.quantity for line in lines))
    receipt = gateway.refund(order.card, amount, reference=order.number)
    order.receipts.append(receipt)
    order.history.append(f"refunded {amount} cents for {len(lines)} lines")
    return receipt.approved
''',
}
_QUESTION = "What happens when a card payment is declined?"
_ANSWER = (
    "`charge` (src/checkout.py:9) retries a declined payment, and gives up after 3 attempts. "
    "The wait between attempts doubles, in `backoff` (src/retry.py:6)."
)
_SIMILAR = "How many attempts does a declined payment get?"
_CLAIM = "Refunds take five days, so never promise a date."


def command(as_json: Json = False) -> None:
    """See what a model would read. Runs real hooks in a temporary repository, with no client or account.

    Example: `cued demo`
    """
    with tempfile.TemporaryDirectory(prefix="cued-demo-") as folder:
        steps = _story(DemoSession(os.path.realpath(folder)))
    if as_json:
        say_json([{"step": step, "model_reads": context} for step, context in steps])
        return
    width = min(100, shutil.get_terminal_size((100, 0)).columns)
    for number, (step, context) in enumerate(steps, 1):
        typer.secho(
            textwrap.fill(f"{number}. {step}", width, subsequent_indent="   "), bold=not os.environ.get("NO_COLOR")
        )
        for line in context.splitlines():
            say(textwrap.fill(line, width, initial_indent="   | ", subsequent_indent="   |   ", break_on_hyphens=False))
        say("" if context else "   (nothing)\n")
    say("Nobody saved that answer, and the agent never asked for it. Run `cued init` in your own repository.")


def _story(session: DemoSession) -> list[tuple[str, str]]:
    def write(path: str, text: str) -> None:
        write_atomic(os.path.join(session.root, path), text, durable=False)

    for path, text in _FILES.items():
        write(path, text)
    session.begin(_QUESTION)
    told = "".join([session.read(_CHECKOUT), session.read(_RETRY), session.answer(_ANSWER)])
    steps = [(f"You ask “{_QUESTION}” The agent reads two files and answers. cued adds:", told)]
    write(_RETRY, "# Shared by all gateways.\n\n" + _FILES[_RETRY].replace("2 ** attempt", "(2**attempt)"))
    step = f"Someone reformats {_RETRY}. In a new session you ask “{_SIMILAR}” The model gets:"
    steps.append((step, session.begin(_SIMILAR)))
    write(_RETRY, _FILES[_RETRY].replace("= 3", "= 5"))
    steps.append(("Someone raises the limit. The same question now brings:", session.begin(_SIMILAR)))
    saved = session.cued("remember", _CLAIM, "--anchor", f"{_CHECKOUT}::refund", "--by", "user")
    steps.append((f"You can add what no code says: cued remember CLAIM --anchor {_CHECKOUT}::refund", saved))
    steps.append((f"When the agent next reads {_CHECKOUT}, it gets this beside the file:", session.read(_CHECKOUT)))
    return steps
