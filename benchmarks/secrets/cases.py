"""The labelled cases. Their files hold templates, so that no token-shaped literal is committed.

A line is `PLACE | TEXT`. In the text, ⏎ is a line break, the secret stands between « and », and `{alnum:32}` or
`{word}` is filled in from a seed.
"""

import random
import re
import string
import uuid
from pathlib import Path
from typing import NamedTuple

_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "alnum": _ALNUM,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "letters": string.ascii_letters,
    "digits": string.digits,
    "b64": _ALNUM + "+/",
    "url": _ALNUM + "_-",
}
_WORDS = """amber badger basil canyon cedar cobalt comet copper coral dingo ember falcon fjord garnet ginger glacier
harbor hazel heron indigo jasper juniper kestrel lagoon lantern lemon lotus magpie mango maple marble meadow nectar
olive orchid otter panda pebble pepper quartz raven river saffron sparrow summit thistle tiger tulip velvet walnut
willow winter zebra""".split()  # noqa: SIM905
_GENERATOR = re.compile(rf"\{{(?:({'|'.join(_ALPHABETS)}):(\d+)|(uuid|word|human|strong|phrase))\}}")
_TELLING = 10  # characters in a row


class Case(NamedTuple):
    place: str  # command, prompt, output, answer or file
    path: str
    text: str
    parts: tuple[str, ...]  # what was generated for the secret
    template: str

    def is_in(self, haystack: bytes) -> bool:
        """Whether a telling piece of the secret is in bytes that went through `squeezed`."""
        parts = [squeezed(part.encode()) for part in self.parts]
        longest = max(map(len, parts))
        size = min(_TELLING, longest)
        return any(part[at : at + size] in haystack for part in parts for at in range(len(part) - size + 1))


def squeezed(data: bytes) -> bytes:
    """Only letters and digits, in lower case, so that a secret is found even if it was escaped or split into words."""
    return data.lower().translate(None, bytes(set(range(256)) - set(_ALNUM.encode())))


def load(name: str, seed: int = 1) -> list[Case]:
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [_case(line, random.Random(f"{seed} {line}")) for line in lines if line.strip()]


def _case(line: str, chance: random.Random) -> Case:
    label, _, template = line.partition(" | ")
    place, _, path = label.strip().partition(":")
    before, secret, after = re.split("[«»]", template.replace("⏎", "\n"))
    parts: list[str] = []

    def filled(text: str) -> str:
        parts.clear()
        return _GENERATOR.sub(lambda match: parts.append(_generated(match, chance)) or parts[-1], text)

    before, after, secret = filled(before), filled(after), filled(secret)
    return Case(place, path, before + secret + after, tuple(parts or [secret]), template)


def _generated(match: re.Match[str], chance: random.Random) -> str:
    alphabet, length, kind = match.groups()
    if alphabet:
        return "".join(chance.choices(_ALPHABETS[alphabet], k=int(length)))
    words = chance.sample(_WORDS, 4)
    strong = chance.choices(_ALNUM, k=13) + chance.choices("!@#$%^&*", k=3)
    chance.shuffle(strong)
    return {
        "uuid": str(uuid.UUID(int=chance.getrandbits(128), version=4)),
        "word": "".join(words[: chance.choice((2, 3))]),
        "human": f"{words[0].title()}{chance.randrange(1950, 2030)}{chance.choice(['!', '!', '', '#', '@'])}",
        "strong": "".join(strong),
        "phrase": " ".join(words),
    }[kind]
