"""Someone else's settings file, read and written so that its BOM, line ends, mode and links survive."""

import os
import shutil
from dataclasses import dataclass

from cued.workspace.errors import CuedError
from cued.workspace.files import replace, write_atomic
from cued.workspace.git import git
from cued.workspace.paths import find_workspace

_BOM = "\ufeff"


@dataclass(frozen=True)
class SettingsFile:
    path: str
    saved: str | None  # exactly as on disk; None if there is no file

    @property
    def text(self) -> str:
        return (self.saved or "").removeprefix(_BOM).replace("\r\n", "\n")

    def in_own_style(self, text: str) -> str:
        saved = self.saved or ""
        return (_BOM if saved.startswith(_BOM) else "") + (text.replace("\n", "\r\n") if "\r\n" in saved else text)


def read_settings(path: str) -> SettingsFile:
    try:
        with open(path, encoding="utf-8", newline="") as file:
            return SettingsFile(path, file.read())
    except FileNotFoundError:
        return SettingsFile(path, None)
    except UnicodeDecodeError as error:
        raise CuedError(f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8") from None


def write_settings(path: str, saved: str) -> None:
    real = os.path.realpath(path)
    if not os.path.exists(real):
        write_atomic(real, saved, private=False)
        return
    # The draft is private until it has the file's own mode, as settings may hold keys.
    draft = f"{real}.{os.getpid()}.cued"
    write_atomic(draft, saved)
    shutil.copymode(real, draft)
    replace(draft, real)


def is_tracked(path: str) -> bool:
    real = os.path.realpath(path)
    return bool(git(find_workspace(os.path.dirname(real)), "ls-files", "--", real))
