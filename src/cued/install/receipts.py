"""What it takes to give a settings file its original bytes back, without keeping a copy of the keys in it."""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, field
from difflib import SequenceMatcher

from cued.install.plan import Target
from cued.workspace.errors import CuedError
from cued.workspace.files import read_text, remove, write_atomic
from cued.workspace.opting import RECEIPTS
from cued.workspace.paths import user_folder

FORMAT = 1
_TOKEN = re.compile(r"\w+|\W")


@dataclass(frozen=True)
class Receipt:
    existed: bool
    digest: str = ""  # of the file with cued's entries taken out again
    repairs: list[tuple[int, int, str]] = field(default_factory=list)  # from that to the original: layout, mostly
    new_folders: int = 0  # how many of the folders above the file were made for it

    def fits(self, cleaned: str) -> bool:
        return _digest(cleaned) == self.digest

    def original(self, cleaned: str) -> str | None:
        tokens = _TOKEN.findall(cleaned)
        for start, end, replacement in reversed(self.repairs):
            tokens[start:end] = [replacement]
        return "".join(tokens) if self.existed else None


def receipt_for(path: str, original: str | None, cleaned: str) -> Receipt:
    new_folders, folder = 0, os.path.dirname(path)
    while not os.path.lexists(folder):
        new_folders, folder = new_folders + 1, os.path.dirname(folder)
    return Receipt(original is not None, _digest(cleaned), _repairs(cleaned, original or ""), new_folders)


class Receipts:
    """The receipts of one target. A path in the checkout is kept relative, so that the folder may be renamed."""

    def __init__(self, target: Target) -> None:
        self._prefix = "" if target.user else os.path.join(target.main_root, "")
        self._file = os.path.join(user_folder("config") if target.user else target.workspace.store, RECEIPTS)
        self._all = self._read() if os.path.exists(self._file) else {}

    def get(self, path: str) -> Receipt | None:
        return self._all.get(path.removeprefix(self._prefix))

    def put(self, path: str, receipt: Receipt | None) -> None:
        if receipt == self.get(path):
            return
        key = path.removeprefix(self._prefix)
        self._all = {name: kept for name, kept in (self._all | {key: receipt}).items() if kept}
        if self._all:
            files = {name: asdict(kept) for name, kept in self._all.items()}
            write_atomic(self._file, json.dumps({"format": FORMAT, "files": files}, indent=2))
        else:
            remove(self._file)

    def _read(self) -> dict[str, Receipt]:
        try:
            stored = json.loads(read_text(self._file))
            if stored["format"] > FORMAT:
                raise CuedError(f"{self._file} was written by a newer cued; upgrade cued")
            return {name: Receipt(**receipt) for name, receipt in stored["files"].items()}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise CuedError(f"{self._file} is damaged; delete it, which loses only the layout of settings") from None


def _repairs(cleaned: str, original: str) -> list[tuple[int, int, str]]:
    have, want = _TOKEN.findall(cleaned), _TOKEN.findall(original)
    # The matcher is slow on long texts, and these two differ in few places.
    start = _alike(have, want)
    tail = _alike(have[start:][::-1], want[start:][::-1])
    have, want = have[start : len(have) - tail], want[start : len(want) - tail]
    steps = SequenceMatcher(None, have, want).get_opcodes()
    return [(start + a, start + b, "".join(want[c:d])) for step, a, b, c, d in steps if step != "equal"]


def _alike(one: list[str], other: list[str]) -> int:
    shorter = min(len(one), len(other))
    return next((index for index in range(shorter) if one[index] != other[index]), shorter)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
