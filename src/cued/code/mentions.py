"""The paths and symbols that a text names, and which of them the checkout has."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from cued.code.anchors import Ref, parse_ref
from cued.code.judging.checkout import Checkout
from cued.code.judging.stamping import resolve
from cued.code.languages import language_of
from cued.workspace.errors import CuedError
from cued.workspace.paths import Workspace
from cued.workspace.tuples import NamedTuple

_LONGEST_LINE = 5000
_PATH = r"[\w.@+\[\]()-]{1,100}(?:/[\w.@+\[\]()-]{1,100}){0,20}/?"
_NAME = r"[A-Za-z_$][\w$]{0,100}(?:(?:\.|::|#)[A-Za-z_$][\w$]{0,100}){0,6}"


class Mention(NamedTuple):
    """A path, a symbol, or a symbol in a file. `Class.method` and `setup.py` look alike, so one text may give two."""

    text: str
    ref: Ref
    line: int
    sentence: str
    style: str  # span (between backticks), link, word (in prose or a command) or fenced


class Mentions:
    """One look at the checkout, which serves any number of texts."""

    def __init__(self, workspace: Workspace) -> None:
        self.checkout = Checkout(workspace)

    def refs(self, text: str, folder: str = "") -> list[str]:
        """A ref for each file and symbol that the text names beyond doubt. `folder` is where the text lies."""
        found = [ref for mention in find_mentions(text) if (ref := self.resolve(mention, folder))]
        narrowed = {ref.path for ref in found if ref.symbol}
        return list(dict.fromkeys(str(ref) for ref in found if ref.symbol or ref.path not in narrowed))

    def resolve(self, mention: Mention, folder: str) -> Ref | None:
        if not mention.ref.path:
            defined = self.checkout.definitions(mention.ref.symbol) if is_code_like(mention) else []
            if len(defined) > 1:
                defined = [ref for ref in defined if posixpath.basename(ref.path) in mention.sentence]
            return defined[0] if len(defined) == 1 else None
        paths = self.places(mention.ref.path, folder)
        try:
            return resolve(self.checkout, Ref(paths[0], mention.ref.symbol))[1] if len(paths) == 1 else None
        except CuedError:
            return None

    def places(self, path: str, folder: str) -> list[str]:
        """The files and folders that a path may mean: from the text's folder, from the root, or by its end."""
        for start in (folder, ""):
            if (whole := posixpath.normpath(posixpath.join(start, path))) in self._by_name.get(_name(whole), ()):
                return [whole]
        tail = posixpath.normpath(path)
        return [each for each in self._by_name.get(_name(tail), ()) if each.endswith(f"/{tail}")]

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        by_name: dict[str, set[str]] = {}
        for path in self.checkout.files:
            while path and path not in by_name.setdefault(_name(path), set()):
                by_name[_name(path)].add(path)
                path = posixpath.dirname(path)
        return by_name


def find_mentions(text: str) -> list[Mention]:
    """Everything in Markdown or plain text that has the form of a path or a symbol."""
    mentions = []
    fence = ""
    for number, line in enumerate(text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n"), 1):
        line = line[:_LONGEST_LINE]
        if (marker := re.match(r"\s*(`{3,}|~{3,})[^`]*$", line)) and marker[1].startswith(fence):
            fence = "" if fence else marker[1]
            continue
        for sentence in [line] if fence else re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[A-Z])", line):
            for written, style in _candidates(sentence):
                refs = _readings(written, style)
                mentions += [Mention(written, ref, number, sentence, "fenced" if fence else style) for ref in refs]
    return mentions


def is_code_like(mention: Mention) -> bool:
    """Whether a name could not just as well be an ordinary word."""
    return bool(re.search(r"\w_\w|[a-z][A-Z]|[A-Z]{2}[a-z]|\w\.\w|\(\)$|^_", mention.text.replace("::", ".")))


def _candidates(sentence: str) -> Iterator[tuple[str, str]]:
    link = r"\[([^\[\]]{0,300})\]\(<?([^\s()<>]{1,300})>?(?: \"[^\"]{0,200}\")?\)"
    for part in re.finditer(rf"`([^`]{{1,300}})`|{link}|([^\s`]+)", sentence):
        if part[3]:
            yield unquote(part[3].partition("#")[0]), "link"
        elif part[1] and " " not in (span := re.sub(r"(?<=\w)\([^()]*\)$", "()", part[1].strip())):
            yield span, "span"
        else:
            for word in (part[1] or part[4]).split():
                trimmed = word.lstrip("(\"'*@").rstrip(".,;:!?\"'*")
                yield trimmed if trimmed.endswith("()") else trimmed.rstrip(").,"), "word"


def _readings(written: str, style: str) -> list[Ref]:
    ref = parse_ref(written.removesuffix("()"))
    symbol = ref.symbol.replace("::", ".").partition("[")[0]
    has_form = "/" in ref.path or re.search(r"\.[A-Za-z]\w{0,9}$", ref.path) or style == "link"
    is_call = written.endswith("()") and not symbol
    refs = [Ref(ref.path, symbol)] if has_form and not is_call and re.fullmatch(_PATH, ref.path) else []
    if (style == "span" or is_call) and re.fullmatch(_NAME, name := written.removesuffix("()")):
        refs += [] if language_of(ref.path) and not is_call else [Ref("", re.sub("::|#", ".", name))]
    return refs


def _name(path: str) -> str:
    return posixpath.basename(path)
