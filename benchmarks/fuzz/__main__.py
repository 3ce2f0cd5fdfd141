"""Looks for inputs that crash a parser or make it slow: `uv run python -m benchmarks.fuzz`."""

import argparse
import os
import re
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Iterable
from pathlib import Path
from random import Random

from benchmarks.fuzz.mutation import damaged, repetitive
from benchmarks.fuzz.targets import Target, targets
from benchmarks.kills import new_project
from benchmarks.support import print_table
from cued.workspace.errors import CuedError
from tests.support.project import clean_environment

_WORTH_A_LOOK_SECONDS, _GIVE_UP_SECONDS = 1, 10


class TooSlow(BaseException):
    """Not an Exception, which the code under test might catch."""


def feed(target: Target, texts: Iterable[str], seconds: float) -> tuple[int, float, dict[str, str]]:
    """How many inputs fitted in this much CPU time, the slowest one's time, and one input for each distinct crash."""
    count, slowest, crashes, end = 0, (0.0, ""), {}, time.process_time() + seconds
    for text in texts:
        if (started := time.process_time()) > end:
            break
        signal.setitimer(signal.ITIMER_VIRTUAL, _GIVE_UP_SECONDS)
        try:
            target.run(text)
        except (Exception, TooSlow) as error:  # noqa: BLE001 - these are what is looked for
            if not (target.may_refuse and isinstance(error, CuedError)):
                frames = traceback.extract_tb(error.__traceback__)
                last = [frame for frame in frames if "/cued/" in frame.filename or frame is frames[1]][-1]
                crashes.setdefault(f"{type(error).__name__} at {last.filename}:{last.lineno}", text)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        count, slowest = count + 1, max(slowest, (time.process_time() - started, text))
    if slowest[0] > _WORTH_A_LOOK_SECONDS:
        print(f"{slowest[0]:.1f} s on {_shown(slowest[1])}", file=sys.stderr, flush=True)
    return count, slowest[0], crashes


def _shown(text: str) -> str:
    return ascii(re.sub(r"(?s)(.{1,60}?)\1{20,}", r"«\1, repeated»", text[:3000])[:900])


def _give_up(*_: object) -> None:
    raise TooSlow


def _measure(name: str, target: Target, seconds: float, chance: Random) -> list[object]:
    count, _, crashes = feed(target, iter(lambda: damaged(target.samples, chance), None), seconds)
    long_ones, slowest, more = feed(target, repetitive(target.samples, target.longest, chance), seconds)
    for where, text in (crashes | more).items():
        print(f"{name}: {where} on {_shown(text)}", file=sys.stderr, flush=True)
    return [name, f"{count:,}", f"{long_ones:,}", f"{target.longest:,}", f"{slowest:.2f}", len(crashes | more)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3, help="of CPU time, for each parser and kind of input")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=[""], help="only the parsers whose name holds one of these")
    arguments = parser.parse_args()
    signal.signal(signal.SIGVTALRM, _give_up)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.clear()
        os.environ.update(clean_environment(scratch))
        shop = new_project(Path(scratch))
        os.chdir(shop.root)  # a payload that has lost its folder means this one
        chosen = {name: each for name, each in targets(shop).items() if any(word in name for word in arguments.only)}
        rows = [_measure(name, each, arguments.seconds, Random(arguments.seed)) for name, each in chosen.items()]
    print_table(["Parser", "Damaged inputs", "Long inputs", "Their length", "Slowest, CPU s", "Crashes"], rows)
    sys.exit(any(row[-1] for row in rows))


if __name__ == "__main__":
    main()
