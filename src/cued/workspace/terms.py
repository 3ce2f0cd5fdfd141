"""The words that lexical search indexes and looks for."""

from cued.workspace.lean import re

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_HUMPS = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+"
_LONGEST_PLAIN = 200  # characters

STOP_WORDS = frozenset(
    "a about after all also am an and any are as at be because been before being but by can could did do does doing "  # noqa: SIM905
    "for from get had has have he her here him his how i if in into is it its just let like make me my need no not now "
    "of on once one only or other our out over please s she should so some such t than that the their them then there "
    "these they this those to too up us very want was we were what when where which while who why will with would you "
    "your".split()
)


def plain_words(text: str) -> list[str] | None:
    """The words of a short text that has only ASCII letters and the marks of a sentence. It needs no `re`."""
    if len(text) > _LONGEST_PLAIN or not text.isascii():
        return None
    words = [word.rstrip(",.!?") for word in text.replace("'", " ").split()]
    return words if all(map(str.isalpha, words)) else None


def terms(text: str) -> list[str]:
    """Lower-case words, with the parts of identifiers. CJK text has no spaces, so it gives overlapping pairs."""
    found: list[str] = []
    for word in plain_words(text) or re.findall(r"\w+", text):
        if not word.isascii():
            found += _non_ascii_terms(word)
        elif word.isalpha() and (word.islower() or word.istitle() or word.isupper()):
            found.append(word.lower())
        else:
            parts = [part.lower() for part in re.findall(_HUMPS, word)]
            found += [*parts, "".join(parts)] if len(parts) > 1 else parts
    return found


def query_terms(text: str) -> list[str]:
    """The distinct terms of a question that carry meaning."""
    return [term for term in dict.fromkeys(terms(text)) if term not in STOP_WORDS]


def any_of(words: list[str]) -> str:
    """An FTS5 query for any of these terms. Quoting keeps them from being read as query syntax."""
    return " OR ".join('"' + word.replace('"', '""') + '"' for word in words)


def _non_ascii_terms(word: str) -> list[str]:
    found: list[str] = []
    for run, other in re.findall(f"([{_CJK}]+)|([^{_CJK}]+)", word):
        if run:
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        else:
            found += terms(other) if other.isascii() else filter(None, other.lower().split("_"))
    return found
