"""What a passage cites: files, lines, names and values. Only their form is known here, not whether they exist."""

import re
from collections.abc import Iterator

from cued.workspace.tuples import NamedTuple

_SPAN = r"\d{1,6}(?: ?[-\u2013] ?L?\d{1,6})?"
# Routes such as `app/(shop)/[id]/page.tsx` have brackets, which elsewhere end a path.
_WORD = r"(?:[\w@.+~/\\-]|\[{1,2}[\w.]{1,40}\]{1,2}(?=[/.])|\([\w-]{1,40}\)(?=/)){1,300}"
_PLACES = (
    rf"\b[Ll]ines? ~?(?P<spelled>{_SPAN}(?:(?:, ?| and |, and ){_SPAN}(?! ?[a-z]{{4}})){{0,20}})"
    rf"|(?<![^\s(`,])[:L](?P<short>{_SPAN})\b"
    rf"|\((?P<bare>{_SPAN})\)"
    rf"|(?P<word>{_WORD})(?:(?::|#L)(?P<attached>{_SPAN}(?:,{_SPAN}){{0,20}}))?"
)
_FILE = r"[^.]\.[A-Za-z]\w{0,9}$|(?:^|/)\.\w+$|[a-z]file$|/\w+$"
_NUMBER = r"(?<![\w.])(?:0[xX][\da-fA-F_]+|\d[\d_]*(?:,\d{3})*(?:\.\d+)?)"
_UNIT = r"(?i)[ -]?(?:%|(?:ms|[smhd]|[kmg]i?b|k|px)\b|milli|sec|min|hour|day|week|month|year|byte|bit|percent)"
_NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SPELLED_NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS, 2)} | {
    "twice": "2",
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    "fifty": "50",
    "sixty": "60",
    "hundred": "100",
}
_CODE_LIKE = r"\w_\w|[a-z][A-Z]|[A-Z]{2}[a-z]|^_"


class LineCitation(NamedTuple):
    numbers: str  # as written, such as `57-72, 90`
    start: int  # where they stand in the text
    path: str  # written right before them, as in `retry.py:88`; else empty
    is_certain: bool  # a bare `(306)` may as well be a value
    after: str = ""  # the word before

    @property
    def spans(self) -> list[tuple[int, int]]:
        pairs = ([int(number) for number in re.findall(r"\d+", span)] for span in re.findall(_SPAN, self.numbers))
        return [(pair[0], max(pair)) for pair in pairs]


class Citations(NamedTuple):
    paths: list[tuple[str, int]]  # each as written, with where it stands
    lines: list[LineCitation]
    names: list[str]  # words that are written as code, or look like it
    quotes: list[str]  # whatever stands between backticks or quotation marks
    numbers: dict[str, bool]  # and whether each has a unit, so that code may hold it in another


def citations_in(text: str) -> Citations:
    places = list(places_in(text))
    paths = [place for place in places if not isinstance(place, LineCitation)]
    lines = [place for place in places if isinstance(place, LineCitation)]
    prose = text
    for line in (line for line in lines if line.is_certain):
        prose = prose[: line.start] + " " * len(line.numbers) + prose[line.start + len(line.numbers) :]
    prose = re.sub(r"(?m)^(?:```|\d{1,3}[.)] )", "", prose)
    spans = [span.strip() for span in re.findall(r"`([^`\n]{1,200})`", prose)]
    strings = [found[1] for found in re.findall(r"""(?<!\w)(["'“])([^"'“”\n]{2,120})["'”](?!\w)""", prose)]
    names = re.findall(r"[^\W\d]\w+", " ".join(span for span in spans if not re.search(r"/\S*\.\w", span)))
    names += re.findall(r"`(\w)\(", prose)
    for word, call in re.findall(r"(?<![/\w-])([^\W\d]\w+)(\(?)", prose):
        if call or re.search(_CODE_LIKE, word) or (word.isupper() and len(word) > 2):
            names.append(word)
    return Citations(paths, lines, list(dict.fromkeys(names)), list(dict.fromkeys(spans + strings)), _numbers(prose))


def places_in(text: str) -> Iterator[tuple[str, int] | LineCitation]:
    """In order, each word that may be a path, with where it stands, and each mention of lines."""
    previous = ""
    for found in re.finditer(_PLACES, text):
        word = (found["word"] or "").rstrip(".-").replace("\\", "/")
        is_path = bool(re.search(_FILE, word))
        if is_path:
            yield word, found.start()
        for group in ("spelled", "short", "bare", "attached"):
            if found[group] and (is_path or group != "attached"):
                yield LineCitation(found[group], found.start(group), word, group != "bare", previous)
        previous = word or previous


def numbers_in(code: str) -> set[str]:
    return {_normal(number) for number in re.findall(_NUMBER, code.replace(",", " "))}


def is_code_like(name: str) -> bool:
    return bool(re.search(_CODE_LIKE, name))


def _numbers(prose: str) -> dict[str, bool]:
    found = {_SPELLED_NUMBERS[word]: False for word in re.findall(r"[a-z]+", prose.lower()) if word in _SPELLED_NUMBERS}
    for number in re.finditer(_NUMBER, prose):
        value = _normal(number[0])
        found[value] = found.get(value, False) or bool(re.match(_UNIT, prose[number.end() : number.end() + 12]))
    return found


def _normal(number: str) -> str:
    digits = number.replace("_", "").replace(",", "").lower()
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits
