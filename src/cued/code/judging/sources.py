"""What other files define and import. Answers are kept by content, so that a hook need not parse those files again."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache

from cued.code.anchors import Ref
from cued.code.judging.cache import VerdictCache
from cued.code.judging.checkout import Checkout
from cued.code.judging.version import CONTAINERS, Version, current_scheme, digest_of
from cued.code.languages import language_of
from cued.code.outline import Import, Symbol
from cued.workspace.lean import json
from cued.workspace.lean.typing import Any
from cued.workspace.tuples import NamedTuple

UNTOUCHED = "untouched"


class Used(NamedTuple):
    path: str
    name: str
    digest: str
    text: str  # a hash that outlasts a change of scheme


class Found(NamedTuple):
    used: Used | None
    paths: frozenset[str]  # the files that led to it, or, if there is none, all that might


class CheckoutSources:
    def __init__(self, checkout: Checkout, verdicts: VerdictCache) -> None:
        self._checkout = checkout
        self._verdicts = verdicts
        self._answers: dict[tuple[str, str], Any] = {}
        self._on_the_way: set[str] = set()
        self._tried: set[str] = set()
        self._is_file = cache(lambda path: os.path.isfile(os.path.join(checkout.workspace.root, path)))
        self.imported = cache(self._imported)

    def exists(self, path: str) -> bool:
        self._tried.add(path)
        return self._is_file(path)

    def text(self, path: str) -> str:
        self._on_the_way.add(path)
        version = self._checkout.read_if_possible(path)
        return version.text if version else ""

    def imports(self, path: str) -> Sequence[Import]:
        self._on_the_way.add(path)
        rows = self._answer(path, "imports", "", lambda version: version.parsed and version.parsed.imports())
        return [Import(*row) for row in rows or ()]

    def defines(self, path: str, name: str) -> bool:
        self._tried.add(path)
        word = name.rpartition(".")[2]
        return bool(self._answer(path, f"defines {name}", word, lambda version: bool(version.defined(name))))

    def files_in(self, folder: str) -> Sequence[str]:
        self._tried.add(folder or ".")
        place = self._checkout.workspace.relative(folder)
        if place is None or not os.path.isdir(place := self._checkout.workspace.inside(place)):
            return ()
        return [f"{folder}/{name}".removeprefix("/") for name in sorted(os.listdir(place))]

    def _imported(self, path: str, name: str, is_call: bool) -> Found:
        """The definition in another file that a name in this one means."""
        from cued.code.imports import resolve

        signatures, self._checkout.signatures = self._checkout.signatures, {}
        self._on_the_way, self._tried = set(), set()
        try:
            place = resolve(self, path, name)
            used = place and self._definition(place, is_call)
        finally:
            self._checkout.signatures = signatures
        return Found(used, frozenset(self._on_the_way | ({used.path} if used else self._tried)))

    def _definition(self, place: Ref, is_call: bool) -> Used | None:
        question = f"{'calls' if is_call else 'uses'} {place.symbol}"
        answer = self._answer(place.path, question, "", lambda version: definition(version, place.symbol, is_call))
        return Used(*answer) if answer else None

    def _answer(self, path: str, question: str, word: str, work_out: Callable[[Version], object]) -> Any:
        """None for a file that cannot define the word."""
        if (path, question) not in self._answers:
            version, answer = self._checkout.read_if_possible(path), None
            if version and _may_define(version, word):
                content = f"{version.hash} {current_scheme(path)}"
                if (answer := self._verdicts.answer(path, question, content)) is None:
                    answer = json.dumps(work_out(version))
                    self._verdicts.put_answer(path, question, content, answer)
            self._answers[path, question] = answer and json.loads(answer)
        return self._answers[path, question]


def _may_define(version: Version, word: str) -> bool:
    if word not in version.text:
        return False
    language = language_of(version.path)
    if not (word.isidentifier() and language and language.function_head):
        return True
    other_use = re.finditer(rf"{word}\b(?!\()", version.text)
    is_only_called = all(version.text[each.start() - 1 : each.start()].isalnum() for each in other_use)
    return not is_only_called or bool(re.search(language.function_head.replace("NAME", word), version.text))


def symbols_used(version: Version, name: str, is_call: bool, user: str) -> list[Symbol]:
    """A class counts by its constructor alone: with all of its methods, most users would be suspect."""
    names = [name]
    if version.parsed and version.kind_of(name) in CONTAINERS:
        names = [each for each in version.parsed.constructors(name) if each != user] if is_call else []
    return [symbol for each in names if (symbol := version.defined(each))]


def definition(version: Version, name: str, is_call: bool, user: str = "", text: str = "") -> Used | None:
    """If the definition's text still has the hash `text`, its digest is not worked out, and is UNTOUCHED."""
    if not (symbols := symbols_used(version, name, is_call, user)):
        return None
    now = digest_of((version.text_hash(each.first_line, each.last_line) for each in symbols), 6)
    if now == text and all(version.deciding_text(each.name) for each in symbols):
        return Used(version.path, name, UNTOUCHED, now)
    pieces = [piece for each in symbols if (piece := version.symbol(each.name))]
    return Used(version.path, name, digest_of((piece.digest for piece in pieces), 8), now)
