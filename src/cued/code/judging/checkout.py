"""One look at the files of a checkout, which remembers which of them each answer depended on."""

import os
from collections.abc import Sequence
from functools import cache, cached_property

from cued.code.anchors import Ref, Stamp
from cued.code.judging.history import is_commit
from cued.code.judging.listing import list_changed, list_checkout, list_untracked, mark
from cued.code.judging.version import Version
from cued.code.languages import language_of
from cued.workspace.config import load_config
from cued.workspace.errors import CuedError, OutOfTimeError
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_ignored

LARGEST_FILE = 64_000_000
LARGE_CHECKOUT = 3000  # files
_LARGEST_SEARCHED = 2_000_000
_PROSE = (".md", ".mdc", ".mdx", ".rst", ".txt", ".cursorrules")
_VERSIONS_KEPT = 48  # each may hold a syntax tree
_SCANS_BEFORE_INDEXING = 60
_MOST_FILES_PARSED = 30
_FEW = 2  # files; parsing them costs less than asking git
_WORD_BYTES = bytes(byte if chr(byte).isalnum() or byte == ord("_") or byte > 127 else ord(" ") for byte in range(256))


class Checkout:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._config = load_config(workspace)
        self.signatures: dict[str, str] = {}  # of each path that was read, since the caller last cleared it
        self._marks: dict[str, str] = {}
        self._versions: dict[str, Version | None] = {}
        self._hashes: dict[str, str] = {}
        self._corpora: dict[tuple[str, str], _Corpus] = {}
        self._changed = cache(self._list_changed)

    def depend_on(self, path: str) -> None:
        if path not in self._marks:
            self._marks[path] = mark(self.workspace, path)
        self.signatures[path] = self._marks[path]

    def is_ignored(self, path: str) -> bool:
        """By its own name, or by that of the file which it links to."""
        if not self._config.ignored_paths:
            return False
        return is_ignored(self._config, path) or is_ignored(self._config, self.workspace.relative(path) or path)

    def read(self, path: str) -> Version | None:
        """None if there is no such file. Raises CuedError for one that is there but may not or cannot be read."""
        self.depend_on(path)
        if self.is_ignored(path):
            raise CuedError(f"{path} is listed in ignored_paths, which cued never reads")
        if path in self._versions:
            version = self._versions.pop(path)
        else:
            data = read_file(self.workspace, path, LARGEST_FILE)
            version = None if data is None else Version(self.workspace, path, data)
        self._versions[path] = version
        if len(self._versions) > _VERSIONS_KEPT:
            del self._versions[next(iter(self._versions))]
        return version

    def read_if_possible(self, path: str) -> Version | None:
        """For a file that no anchor names, whose faults are no reason to stop."""
        try:
            return self.read(path)
        except OutOfTimeError:
            raise
        except CuedError:
            return None

    def hash_of(self, path: str) -> str:
        self.depend_on(path)
        if path not in self._hashes:
            version = self.read_if_possible(path)
            self._hashes[path] = version.hash if version else ""
        return self._hashes[path]

    @cached_property
    def files(self) -> list[str]:
        return [path for path in list_checkout(self.workspace) if not is_ignored(self._config, path)]

    @property
    def is_large(self) -> bool:
        """Whether reading all of its files would take longer than a hook has."""
        return len(self.files) > LARGE_CHECKOUT

    def holding(self, words: Sequence[str], like: str) -> list[str]:
        """The files of the same kind as the path `like` in which all these words occur."""
        return self._corpus(kind_of(like), "").holding(words)

    def newly_holding(self, words: Sequence[str], like: str, stamp: Stamp) -> list[str]:
        """The same, but git may rule out those that are as they were at the stamp, so that fewer are read or parsed."""
        if self.is_large and self._changed(stamp.commit) is not None:
            return self._corpus(kind_of(like), stamp.commit).holding(words)
        paths = self.holding(words, like)
        # Uncommitted code may go back to where the commit had it.
        changed = self._changed(stamp.commit) if len(paths) > _FEW and not stamp.uncommitted else None
        return paths if changed is None else [path for path in paths if path in changed]

    def _corpus(self, kind: str, since: str) -> "_Corpus":
        if (kind, since) not in self._corpora:
            changed = sorted(self._changed(since) or ()) if since else []
            paths = [path for path in changed if not is_ignored(self._config, path)] if since else self.files
            self._corpora[kind, since] = _Corpus(self.workspace, [path for path in paths if kind_of(path) == kind])
        return self._corpora[kind, since]

    def _list_changed(self, commit: str) -> set[str] | None:
        changed = list_changed(self.workspace, commit) if is_commit(commit) else None
        return None if changed is None else {*changed, *self._untracked}

    @cached_property
    def _untracked(self) -> list[str]:
        return list_untracked(self.workspace)

    def holding_anywhere(self, word: str) -> list[str]:
        """The files of any kind, prose aside, in which the word occurs."""
        return self._everything.holding([word])

    def definitions(self, symbol: str) -> list[Ref]:
        """Where code defines this name, unless it is too common to tell. A module's name may stand before it."""
        holders = self._code.holding([symbol.rpartition(".")[2]])
        found = []
        for path in holders if len(holders) <= _MOST_FILES_PARSED else ():
            version = self.read(path)
            module = os.path.splitext(path)[0].replace("/", ".")
            names = version.names if version else ()
            found += [Ref(path, name) for name in names if f".{module}.{name}".endswith(f".{symbol}")]
        return found

    @cached_property
    def _code(self) -> "_Corpus":
        return _Corpus(self.workspace, [path for path in self.files if (each := language_of(path)) and each.is_code])

    @cached_property
    def _everything(self) -> "_Corpus":
        return _Corpus(self.workspace, [path for path in self.files if not path.lower().endswith(_PROSE)])


def kind_of(path: str) -> str:
    """Code can move between files of one kind, as from `.js` to `.ts` or from `.c` to `.h`."""
    language = language_of(path)
    if language is None:
        return os.path.splitext(path)[1].lower()
    return {"javascript": "typescript", "tsx": "typescript", "c": "cpp"}.get(language.name, language.name)


def read_file(workspace: Workspace, path: str, limit: int) -> bytes | None:
    workspace.check_time("reading files")
    try:
        relative = workspace.relative(path)
        if relative is None or ".git" in relative.lower().split("/"):
            raise CuedError(f"{path} is outside the checkout; anchor a file in it")
        place = os.path.join(workspace.root, relative)
        size = os.path.getsize(place)
        if not os.path.isfile(place):
            return None
        if size > limit:
            raise CuedError(f"{path} is over the limit of {limit:,} bytes; use --path to cue a note on it")
        with open(place, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError) as error:
        raise CuedError(f"{path} cannot be read ({getattr(error, 'strerror', error)}); see to the file") from None


class _Corpus:
    """A scan is the quickest answer to a few questions, and an index of words to thousands."""

    def __init__(self, workspace: Workspace, paths: list[str]) -> None:
        self._workspace = workspace
        self._paths = [path for path in paths if not os.path.islink(os.path.join(workspace.root, path))]
        self._scans = 0

    def holding(self, words: Sequence[str]) -> list[str]:
        search_words = [
            part for word in words for part in word.encode("utf-8", "replace").translate(_WORD_BYTES).split()
        ]
        if not search_words:
            return self._paths
        self._scans += 1
        if self._scans > _SCANS_BEFORE_INDEXING:
            return sorted(set.intersection(*(self._index.get(part, set()) for part in search_words)))
        likely = [path for path, data in self._contents.items() if all(part in data for part in search_words)]
        return sorted(path for path in likely if all(_has_word(self._contents[path], part) for part in search_words))

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        contents = {}
        for path in self._paths:
            self._workspace.check_time("searching for moved code")
            try:
                contents[path] = read_file(self._workspace, path, _LARGEST_SEARCHED) or b""
            except CuedError:
                continue
        self._workspace.check_time("searching for moved code")
        return contents

    @cached_property
    def _index(self) -> dict[bytes, set[str]]:
        index: dict[bytes, set[str]] = {}
        for path, data in self._contents.items():
            self._workspace.check_time("searching for moved code")
            for word in set(data.removeprefix(b"\xef\xbb\xbf").translate(_WORD_BYTES).split()):
                index.setdefault(word, set()).add(path)
        return index


def _has_word(data: bytes, word: bytes) -> bool:
    return b" %s " % word in b" %s " % data.removeprefix(b"\xef\xbb\xbf").translate(_WORD_BYTES)
