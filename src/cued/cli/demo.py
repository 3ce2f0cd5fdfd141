"""`cued demo`."""

import os
import shutil
import tempfile
import textwrap

import typer

from cued.cli.common import Json, say, say_json
from cued.clients.demo import DemoSession
from cued.workspace.files import write_atomic

_FILE = "src/retry.py"
_SOURCE = '''\
def backoff(attempt):
    """Seconds to wait before the next try, or None to give up."""
    if attempt >= 3:
        return None
    return 2 ** attempt
'''
_CLAIM = "Retries stop after 3 attempts, because the payment gateway locks the card at the 4th."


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
        typer.secho(f"{number}. {step}", bold=not os.environ.get("NO_COLOR"))
        for line in context.splitlines():
            say(textwrap.fill(line, width, initial_indent="   | ", subsequent_indent="   |   ", break_on_hyphens=False))
        say("" if context else "   (nothing)\n")
    say("The agent never asked. To use this in your own repository, run `cued init` there.")


def _story(session: DemoSession) -> list[tuple[str, str]]:
    def write(path: str, text: str) -> None:
        write_atomic(os.path.join(session.root, path), text, durable=False)

    write(_FILE, _SOURCE)
    write("README.md", "# Shop\n")
    saved = session.cued("remember", _CLAIM, "--anchor", f"{_FILE}::backoff", "--by", "user")
    steps = [(f"You save a note: cued remember CLAIM --anchor {_FILE}::backoff", saved)]
    session.start()
    steps.append(("A new session reads README.md. Beside the file, the model gets:", session.read("README.md")))
    steps.append((f"It reads {_FILE}:", session.read(_FILE)))
    write(_FILE, f"# Shared by all gateways.\n\n{_SOURCE.replace('2 ** attempt', '(2**attempt)')}")
    steps.append(("It adds a comment and reformats the function, which changes nothing:", session.edited(_FILE)))
    write(_FILE, _SOURCE.replace(">= 3", ">= 5"))
    steps.append(("It changes the limit:", session.edited(_FILE)))
    steps.append(("Its context is compacted, and the summary keeps nothing:", session.compact()))
    return steps
