"""How much of its work a check was asked to do."""

from itertools import takewhile

from cued.shell.wrappers import Words
from cued.workspace.tuples import NamedTuple

_VERBS = ("run", "test", "t", "check", "build", "vet", "clippy", "nextest", "lint", "typecheck")
_NEEDING_TARGETS = ("make", "gradle", "mvn", "just", "rake", "go")  # with none named, they do not do them all
# Options that pick some of a check's work, with a value and without.
FILTERS = (
    "-k", "-t", "-run", "-pl", "-Dtest", "--deselect", "--ignore", "--ignore-glob", "--skip", "--exclude", "--filter",
    "--grep", "--tests", "--test", "--testNamePattern", "--testPathPattern",
)  # fmt: skip
FILTERING_FLAGS = ("--lf", "--last-failed", "--lib", "-short")
_STOPPING_EARLY = ("-x", "--exitfirst", "--maxfail", "--bail", "-s", "-xvs", "-xq", "-xv", "--")
_SELECTORS = (*FILTERS, *FILTERING_FLAGS, "-m", "-p", "-g", "--project")


class _Selection(NamedTuple):
    """What a check was asked to look at."""

    verbs: Words
    options: set[str]
    filters: set[str]
    places: list[str]


def includes(words: Words, others: Words, purpose: str) -> bool:
    """Whether a check looks at all that another run of the same tool did."""
    if not purpose or "&&" in others:
        return False
    wide, narrow = _selection(words), _selection(others)
    if (wide.verbs, wide.options) != (narrow.verbs, narrow.options) or not wide.filters <= narrow.filters:
        return False
    if not wide.places and purpose != "build" and words[0] not in _NEEDING_TARGETS:
        return True
    return (
        all(any(_is_under(path, place) for place in wide.places) for path in narrow.places or ["."])
        or wide.places == narrow.places
    )


def unfiltered(words: Words) -> Words:
    """A test command up to where it names a file, a subfolder or particular tests."""
    for at, word in enumerate(words[1:], 1):
        is_test_name = words[0] == "cargo" and at > 1 and not (word.startswith("-") or words[at - 1].startswith("-"))
        is_workspace = words[0] == "pnpm" and "--filter" in words[at - 1 : at + 1]
        is_plugin = words[0] == "pytest" and word == "-p"
        if not (is_workspace or is_plugin) and (is_test_name or word.partition("=")[0] in _SELECTORS or _is_part(word)):
            return words[: at - (words[at - 1] == "--")]
    return words


def _is_part(word: str) -> bool:
    inner = word.removesuffix("...").removeprefix("./").strip("/")
    return not word.startswith("-") and ("::" in word or "/" in inner or "." in inner.strip("."))


def _selection(words: Words) -> _Selection:
    found = _Selection(tuple(takewhile(_VERBS.__contains__, words[1:])), set(), set(), [])
    rest = iter(words[1 + len(found.verbs) :])
    for word in rest:
        if word in FILTERS:
            found.filters.add(f"{word}={next(rest, '')}")
        elif word.partition("=")[0] in FILTERS or word in FILTERING_FLAGS:
            found.filters.add(word)
        elif not word.startswith("-"):
            found.places.append(word)
        elif word.partition("=")[0] not in _STOPPING_EARLY:
            found.options.add(word)
    return found


def _is_under(path: str, place: str) -> bool:
    place = place.removesuffix("...").rstrip("/")
    return place in (".", "", path) or path.startswith((f"{place}/", f"{place}::"))
