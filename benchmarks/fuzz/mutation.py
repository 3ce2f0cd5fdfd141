"""Inputs made from good samples: damaged ones to find crashes, and long repetitive ones to find slow patterns."""

import json
import re
from collections.abc import Iterator, Sequence
from random import Random

_ODD = (
    *"\0\t\n\r \"'`\\$#*?[](){}<>|&;:,.-_=/!+@~0é²٣İ\u2028\ufeff😀",
    *("\r\n", "::", "**", "..", "+++\n", "---\n", "```", '"""', "<!--", "$(", "${", "<<", "9" * 30, "9" * 5000, "-1"),
    *("null", "true", "[]", "{}", "1e999", "nan", "\\ud800", "0001-01-01T00:00+23:00", "x" * 300),
)
_VALUES = (None, True, -1, 10**30, 1.5, float("inf"), "", "\0", "\ud800", "x" * 5000, "/", "../..", [], [[]], {}, [{}])


def damaged(samples: Sequence[str], chance: Random) -> str:
    text = chance.choice(samples)
    if text.startswith('{"') and chance.random() < 0.7:
        return "\n".join(json.dumps(_retyped(json.loads(line), chance)) for line in text.split("\n"))
    return _edited(text, samples, chance)


def repetitive(samples: Sequence[str], length: int, chance: Random) -> Iterator[str]:
    """A sample in which one short run of tokens, or one odd character, is repeated up to `length`."""
    while True:
        tokens = _tokens(chance.choice(samples))
        at = chance.randrange(len(tokens))
        run = "".join(tokens[at : at + chance.randint(1, 4)]) if chance.random() < 0.7 else chance.choice(_ODD)
        start, end = "".join(tokens[:at]), chance.choice(["".join(tokens[at:]), "", "x", "\0"])
        yield start + run * max(1, (length - len(start + end)) // len(run)) + end


def _tokens(text: str) -> list[str]:
    return re.findall(r"(?s)\w+|.", text) or [""]


def _edited(text: str, samples: Sequence[str], chance: Random) -> str:
    tokens = _tokens(text)
    for _ in range(chance.randint(1, 4)):
        others = _tokens(chance.choice(samples))
        at, source = chance.randint(0, len(tokens)), chance.randrange(len(others))
        added = chance.choice([[], [chance.choice(_ODD)], others[source : source + chance.randint(1, 12)]])
        tokens[at : at + chance.choice([0, 0, 1, 1, 3, 20])] = added
    return "".join(tokens)


def _retyped(value: object, chance: Random) -> object:
    """Still JSON, with a few values of another type and a few strings damaged."""
    if chance.random() < 0.04:
        return chance.choice(_VALUES)
    if isinstance(value, dict):
        return {key: _retyped(item, chance) for key, item in value.items() if chance.random() > 0.03}
    if isinstance(value, list):
        return [_retyped(item, chance) for item in value]
    return _edited(value, [value], chance) if isinstance(value, str) and chance.random() < 0.15 else value
