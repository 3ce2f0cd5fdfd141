"""What a prompt names, and what it resembles."""

import os

from cued.code.anchors import parse_ref
from cued.notes.store import Store
from cued.recall.lexical import topic_words
from cued.recall.matching import Occurrence
from cued.workspace.config import Config
from cued.workspace.lean import re
from cued.workspace.terms import STOP_WORDS

_LONGEST_PROMPT = 20_000
_MOST_PATHS = 50
# A bare file name that this many anchored files share, such as `index.ts`, names none of them.
_AMBIGUOUS = 4
# Often the name of a function, but in a prompt nearly always just a word. Backticks or brackets make it a name.
_EVERYDAY_WORDS = STOP_WORDS | frozenset(
    "add app apply args base build call change check class clean clear client close code command commit config copy "  # noqa: SIM905
    "count create data debug default delete diff docs done end error file files filter find first fix format function "
    "go handle help id index info init input install item items key last line lint list load log look main map match "
    "merge message method model move name new next note open options output page parse path print process project "
    "push put read remove rename render replace report request reset result return review run save search send server "
    "set setup show size sort start state status step stop string table task test tests text time try type update use "
    "user value version view wait work write".split()
)


def prompt_occurrence(store: Store, config: Config, prompt: str, cwd: str, time: float) -> Occurrence:
    text = prompt[:_LONGEST_PROMPT]
    occurrence = Occurrence("prompt", time, named_paths(store, text, cwd), (), named_symbols(text))
    if not topic_words(text):
        return occurrence
    from cued.recall.similarity import similar

    return occurrence._replace(similar=similar(store, config, text))


def named_symbols(text: str) -> frozenset[str]:
    names = set()
    for before, name, after in re.findall(r"([`.:]?)\b([^\W\d]\w*)(?=([`(]?))", _spaced(text)):
        if before or after or name.lower() not in _EVERYDAY_WORDS:
            names.add(name)
    return frozenset(names.union(re.findall(r"\b(?=([^\W\d]\w*\.\w+))", text.replace("::", "."))))


def named_paths(store: Store, text: str, cwd: str) -> tuple[str, ...]:
    """The files that a text names, by a path from here or from the root, or by the end of an anchored path."""
    workspace = store.workspace
    words = (word.rstrip(".") for word in re.findall(r"[\w./\\\[\]+~-]+", _spaced(text)))
    written = [word.replace("\\", "/") for word in dict.fromkeys(words) if _may_be_path(word)][:_MOST_PATHS]
    found = []
    for word in written:
        places = dict.fromkeys(filter(None, (workspace.relative(word, start) for start in (cwd, workspace.root))))
        existing = [path for path in places if os.path.exists(os.path.join(workspace.root, path))]
        found += existing or _anchored_ending(store, word) or [path for path in places if "." in word]
    return tuple(dict.fromkeys(found))


def _may_be_path(word: str) -> bool:
    return "." in word or "/" in word or word.endswith("file")


def _anchored_ending(store: Store, ending: str) -> list[str]:
    rows = store.index.rows(store.index.triggered("file-name", [ending.rpartition("/")[2]]))
    paths = {parse_ref(anchor.ref).path for row in rows for anchor in row.note.anchors}
    matching = sorted(path for path in paths if f"/{path}".endswith(f"/{ending}"))
    return matching if len(matching) < _AMBIGUOUS else []


def _spaced(text: str) -> str:
    """CJK text has no spaces, so a name in it would run into its neighbours."""
    return text if text.isascii() else re.sub("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+", " ", text)
