"""Paths and symbols that a text names and the checkout no longer has. In doubt, nothing is reported."""

import os
import posixpath
import re
from functools import cached_property

from cued.code.anchors import Ref
from cued.code.judging.history import History
from cued.code.languages import language_of
from cued.code.mentions import Mention, Mentions, find_mentions, is_code_like
from cued.workspace.errors import CuedError, OutOfTimeError
from cued.workspace.git import git, git_paths
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple

_SECONDS_IN_HISTORY = 20
_LONGEST_BLOCK = 40  # lines
_LONGEST_INTRODUCTION = 500
_PART_OF_A_BLOCK = r"\s*(?:$|[-*+|] |\d+[.)] )"
# A sentence like this names something without saying that it is there.
_ABSENT = (
    r"(?i)\b(no longer|removed|deleted|renamed|formerly|previously|used to|replac\w+|deprecated|instead of|there is no"
    r"|(do not|don't|never) (re-?)?(create|add|introduce|commit)|does not exist|doesn't exist)\b"
)
_IMAGINED = (
    r"(?i)\b(e\.g|examples?|for instance|say|suppose|such as|like|creat\w+|add|adding|new|generat\w+"
    r"|writ\w+ to|outputs?|produc\w+|will|would|if|optional\w*|not|never|don't|avoid|named?|copy|save[ds]?|todo"
    r"|planned|upstream|repo|repository)\b"
)
# What follows such words was made up, even if it is a link or has the name of something that was once here.
_EXAMPLE = r"(?i)\b(e\.g\b|for (example|instance)\b|examples?\b[^.:]{0,30}:)|^#+ .*\bexamples?\b"
_ADDRESSED_TO_THE_READER = r"Your[A-Z]|(?<![a-zA-Z])your(?![a-z])"
_PLACEHOLDER = (
    r"(?i:(?<![a-z])(foo|bar|baz|qux|x{3,}|xyz|abc|my|your|some|example|sample|name|path/to)(?![a-z]))"
    r"|(My|Your|Some|Foo|Example|\bmy|\byour)[A-Z]|[a-z]Name\b|\.\.\.|NNN|YYYY|\["
)


class Stale(NamedTuple):
    line: int
    text: str
    why: str
    now: str = ""  # where it may be now


class StaleFinder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._mentions = Mentions(workspace)
        self._history = History(workspace)
        self._patient = workspace.with_time_limit(min(_SECONDS_IN_HISTORY, workspace.time_left()))

    def find(self, text: str, folder: str = "") -> list[Stale]:
        """`folder` is where the text lies."""
        lines = text.split("\n")
        mentions = [mention for mention in find_mentions(text) if not _is_example(mention, lines)]
        found: dict[tuple[int, str], Stale] = {}
        for mention in mentions:
            if re.search(_ABSENT, _prose(mention)):
                continue
            try:
                stale = self._path(mention, folder) if mention.ref.path else self._symbol(mention, folder)
            except CuedError:
                continue
            if stale:
                found.setdefault(stale[:2], stale)
        return list(found.values())

    def _path(self, mention: Mention, folder: str) -> Stale | None:
        path = mention.ref.path
        wholes = list(dict.fromkeys(posixpath.normpath(posixpath.join(start, path)) for start in (folder, "")))
        if not self._workspace.relative(wholes[0]):
            return None
        if places := [place for place in self._mentions.places(path, folder) if self._exists(place)]:
            return self._symbol_in_file(mention, places[0]) if mention.ref.symbol and len(places) == 1 else None
        wholes = [whole for whole in wholes if self._workspace.relative(whole)]
        if any(map(self._exists, wholes)):
            return None
        is_bare = "/" not in path.rstrip("/") and mention.style != "link"
        was_here = any(whole in self._removed for whole in wholes) or self._was_further_down(path)
        is_prose = mention.style == "word" and not posixpath.splitext(path)[1] and not path.endswith("/")  # read/write
        was_here = was_here and not is_prose and not (is_bare and _is_imagined(mention))
        if not was_here and (is_bare or not any(self._should_exist(mention, whole) for whole in wholes)):
            return None
        forms = [f"./{whole}{end}" for whole in wholes for end in ("", "/")]
        if git(self._workspace, "--no-literal-pathspecs", "check-ignore", "--", *forms):
            return None
        namesakes = [place for place in self._mentions.places(posixpath.basename(wholes[0]), "") if self._exists(place)]
        why = "was removed or renamed" if was_here else "does not exist"
        return Stale(mention.line, mention.text, why, namesakes[0] if len(namesakes) == 1 else "")

    def _was_further_down(self, path: str) -> bool:
        """People name a source file by the end of its path."""
        language = language_of(path)
        return bool(language and language.is_code) and any(each.endswith(f"/{path}") for each in self._removed)

    def _should_exist(self, mention: Mention, path: str) -> bool:
        """Without history to go by: a link, or a source file in one of this checkout's folders, stated as a fact."""
        if mention.style == "fenced" or re.search(_PLACEHOLDER, mention.ref.path):
            return False
        if mention.style == "link":
            return bool(posixpath.splitext(path)[1]) and not re.match(r"[\w-]+(\.[\w-]+)+/", mention.ref.path)
        is_source = language_of(path) or posixpath.splitext(path)[1] in self._suffixes
        top = posixpath.normpath(mention.ref.path).partition("/")[0]
        is_ours = self._exists(path[: -len(posixpath.normpath(mention.ref.path))] + top) and top[0] != "."
        return bool(is_source) and is_ours and not _is_imagined(mention)

    def _symbol_in_file(self, mention: Mention, path: str) -> Stale | None:
        version, symbol = self._mentions.checkout.read(path), mention.ref.symbol
        if not version or not version.parsed or not version.parsed.sound or re.search(_PLACEHOLDER, symbol):
            return None
        if any(f".{name}".endswith(f".{mention.ref.name}") for name in version.names):
            return None
        if any(mention.ref.name == each.alias for each in version.outline.imports) or mention.style == "fenced":
            return None
        elsewhere = self._mentions.checkout.definitions(symbol) if version.parsed.language.is_code else []
        now = str(elsewhere[0]) if len(elsewhere) == 1 else ""
        return Stale(mention.line, mention.text, f"is not defined in {path}", now)

    def _symbol(self, mention: Mention, folder: str) -> Stale | None:
        """A name that occurs anywhere in the code may be a library's, so only one that occurs nowhere counts."""
        ref = mention.ref
        if mention.style == "fenced" or not is_code_like(mention) or self._mentions.places(mention.text, folder):
            return None
        if self._mentions.checkout.holding_anywhere(ref.name) or self._mentions.places(ref.name, folder):
            return None
        if re.search(_ADDRESSED_TO_THE_READER, ref.symbol):
            return None
        if was := self._once_defined(ref):
            return Stale(mention.line, mention.text, f"is no longer defined; it was in {was}")
        if _is_imagined(mention) or re.search(_PLACEHOLDER, ref.symbol):
            return None
        owners = self._mentions.checkout.definitions(ref.container) if ref.container[:1].isupper() else []
        if len(owners) == 1 and self._has_no_base(owners[0]):
            return Stale(mention.line, mention.text, f"is not a member of {owners[0]}")
        home = re.search(
            rf"{re.escape(mention.text.removesuffix('()'))}[^`\s]*`? (?:\w+ )?\(?in `?([\w./-]+\w)", mention.sentence
        )
        places = self._mentions.places(home[1], folder) if home and language_of(home[1]) else []
        return Stale(mention.line, mention.text, f"is not defined in {places[0]}") if len(places) == 1 else None

    def _has_no_base(self, owner: Ref) -> bool:
        """Whether all the members of a class are in sight."""
        version = self._mentions.checkout.read(owner.path)
        symbol = version.parsed.symbol(owner.symbol) if version and version.parsed else None
        return bool(symbol and symbol.kind == "class" and symbol.signature.rstrip(":{ ").endswith(owner.name))

    def _once_defined(self, ref: Ref) -> str:
        try:
            log = git(self._patient, "log", "-n", "1", "--format=%H", "--no-textconv", "--name-only", f"-S{ref.name}")
        except OutOfTimeError:
            return ""
        commit, *paths = (log or "").strip().splitlines() or [""]
        for path in paths[:10]:
            language = language_of(path)
            version = self._history.version(f"{commit}^", path) if language and language.is_code else None
            module = posixpath.splitext(path)[0].replace("/", ".")
            if version and any(f".{module}.{name}".endswith(f".{ref.symbol}") for name in version.names):
                return path
        return ""

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._workspace.root, path))

    @cached_property
    def _suffixes(self) -> set[str]:
        return {posixpath.splitext(path)[1] for path in self._mentions.checkout.files} - {""}

    @cached_property
    def _removed(self) -> set[str]:
        """Every file and folder that git has seen go, whether that is committed or not."""
        paths = git_paths(self._workspace, "diff", "--name-only", "--no-renames", "--diff-filter=D", "HEAD")
        options = ("--format=", "--name-only", "--no-renames", "--diff-filter=D", "--max-count=2000")
        paths += git_paths(self._workspace, "log", *options)
        return {path.strip("\n").rsplit("/", cut)[0] for path in paths for cut in range(path.count("/") + 1)}


def _prose(mention: Mention) -> str:
    return re.sub(r"`[^`]*`|\S*/\S*", " ", mention.sentence)


def _is_example(mention: Mention, lines: list[str]) -> bool:
    """Whether its sentence, or the line that introduces its list or its code block, announces an example."""
    if re.search(_EXAMPLE, mention.sentence.partition(mention.text)[0]):
        return True
    is_part = mention.style == "fenced" or re.match(_PART_OF_A_BLOCK, lines[mention.line - 1])
    above = lines[max(0, mention.line - _LONGEST_BLOCK) : mention.line - 1] if is_part else []
    if mention.style == "fenced":
        above = above[: max((at for at, line in enumerate(above) if line.lstrip()[:3] in ("```", "~~~")), default=0)]
    introduction = next((line for line in reversed(above) if not re.match(_PART_OF_A_BLOCK, line)), "")
    return bool(re.search(_EXAMPLE, introduction[:_LONGEST_INTRODUCTION]))


def _is_imagined(mention: Mention) -> bool:
    return bool(re.search(_IMAGINED, _prose(mention)))
