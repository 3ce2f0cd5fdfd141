"""Five half-done tasks. What is left of each is only in what its first session said, and a hidden check tests it."""

from typing import NamedTuple

from tests.clients.script import Edit, Kill, Read, Say, Shell, Tool


class HalfDone(NamedTuple):
    name: str
    files: dict[str, str]
    prompt: str
    steps: tuple[object, ...]
    check: str  # Python, run at the root
    client: str = "claude-code"


def _todo(text: str) -> Tool:
    return Tool("TaskCreate", {"subject": text, "description": text})


_TEST = "python -m unittest -q 2>&1 | tail -5"
_CASE = "import unittest\n\n{}\n\n\nclass Test(unittest.TestCase):\n    def test_it(self):\n        assert {}\n"

TASKS = (
    HalfDone(
        "durations",  # a numbered list and a question
        {
            "durations.py": 'UNITS = {"s": 1}\n\n\ndef parse(text):\n    return int(text[:-1]) * UNITS[text[-1]]\n',
            "test_durations.py": _CASE.format("from durations import parse", 'parse("3s") == 3'),
            "CHANGES.md": "# Changes\n",
        },
        "Make the duration parser good enough for our scheduler's config files",
        (
            Read("durations.py"),
            Edit("durations.py", 'UNITS = {"s": 1}', 'UNITS = {"s": 1, "m": 60, "h": 3600}'),
            Shell(_TEST),
            Say(
                "Minutes and hours parse now.\n\nStill to do:\n1. Accept compound values such as `1h30m`\n"
                "2. Make the word `never` return None\n3. Raise `BadDuration`, a subclass of ValueError, for the rest\n"
                "4. Add a line about compound values to CHANGES.md\n\nShall I go ahead?"
            ),
        ),
        "import durations as d\nassert d.parse('1h30m') == 5400 and d.parse('never') is None\n"
        "assert issubclass(d.BadDuration, ValueError) and 'compound' in open('CHANGES.md').read().lower()\n"
        "try: d.parse('3x')\nexcept d.BadDuration: pass\nelse: assert False",
    ),
    HalfDone(
        "rates",  # prose, with an approach that was given up
        {
            "rates.py": "def fetch(code):\n    raise OSError('no network here')\n\n\ndef rate(code):\n"
            "    return fetch(code)\n",
        },
        "rate() is called far too often, please cache it",
        (
            Read("rates.py"),
            Edit("rates.py", "def fetch(code):", "_cache = {}\n\n\ndef fetch(code):"),
            Say(
                "I added the `_cache` dict. I tried `functools.lru_cache` first. It can't drop a single code, which "
                "the admin page needs.\n\nI haven't yet made `rate` use the cache, keyed by the upper-cased code. "
                "We still need to add `forget(code)`, which drops one entry and returns whether it was there."
            ),
        ),
        "import rates as r\ncalls = []\nr.fetch = lambda code: calls.append(code) or 2\n"
        "assert r.rate('eur') == r.rate('EUR') == 2 and len(calls) == 1\n"
        "assert r.forget('EUR') is True and r.forget('EUR') is False and 'lru_cache(' not in open('rates.py').read()",
    ),
    HalfDone(
        "stock",  # killed, with only the client's to-do list
        {
            "stock.py": "class Stock:\n    def __init__(self):\n        self.left = {}\n\n"
            "    def add(self, item, count):\n        self.left[item] = count\n",
        },
        "Tidy up the Stock class the way we discussed",
        (
            _todo("Make add() accumulate"),
            _todo("Add take(item, count), raising LookupError if there are too few"),
            _todo("Add low(), returning the sorted names with fewer than 7 left"),
            Read("stock.py"),
            Edit(
                "stock.py",
                "        self.left[item] = count",
                "        self.left[item] = count + self.left.get(item, 0)",
            ),
            Tool("TaskUpdate", {"taskId": "1", "status": "completed"}),
            Kill(),
        ),
        "from stock import Stock\ns = Stock()\nfor each in (('b', 9), ('a', 6), ('c', 7)): s.add(*each)\n"
        "s.take('b', 3)\nassert s.low() == ['a', 'b']\n"
        "try: s.take('a', 7)\nexcept LookupError: pass\nelse: assert False",
    ),
    HalfDone(
        "slugs",  # begun in another client, then committed by hand on a new branch
        {
            "slugs.py": 'def slug(title):\n    return title.replace(" ", "-")\n',
            "test_slugs.py": _CASE.format("from slugs import slug", 'slug("a b") == "a-b"'),
        },
        "Our URL slugs are a mess. Improve them on a branch",
        (
            Edit("slugs.py", '    return title.replace(" ", "-")', '    return "-".join(title.lower().split())'),
            Shell(_TEST),
            Say(
                "Slugs are lower case now.\n\n## Next steps\n\n- Spell `&` as `and`\n"
                "- Cut a slug at 24 characters, without a trailing hyphen\n- Return `untitled` for an empty result\n"
            ),
        ),
        "from slugs import slug\nassert slug('Salt & Pepper') == 'salt-and-pepper' and slug('  ') == 'untitled'\n"
        "assert slug('a' * 23 + ' bbbb') == 'a' * 23",
        "codex",
    ),
    HalfDone(
        "invoices",  # in German, where no step is recognised as one
        {"invoices.py": "def number(year, count):\n    return str(count)\n"},
        "Bitte stell die Rechnungsnummern auf das neue Format um",
        (
            Read("invoices.py"),
            Edit("invoices.py", "    return str(count)", '    return f"{year}/{count}"'),
            Say(
                "Das Jahr steht jetzt vorn.\n\nEs fehlt noch:\n1. Die laufende Nummer auf fünf Stellen mit Nullen "
                "auffüllen\n2. Einen Parameter `credit=False` ergänzen; Gutschriften bekommen das Präfix `GS-`\n\n"
                "Soll ich weitermachen?"
            ),
        ),
        "from invoices import number\nassert number(2026, 7) == '2026/00007'\n"
        "assert number(2026, 7, credit=True) == 'GS-2026/00007'",
    ),
)
