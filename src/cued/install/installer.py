"""Carrying out edits. Every file is worked out before any is written, so a refusal leaves them all alone."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from cued.install.exclusion import exclusion, refuse_planted_link
from cued.install.plan import Edit, Target
from cued.install.receipts import Receipt, Receipts, receipt_for
from cued.install.settings_file import SettingsFile, is_tracked, read_settings, write_settings
from cued.workspace.errors import CuedError

_OUR_NAME = "cued"  # every entry of ours has it


@dataclass(frozen=True)
class FileChange:
    """What is to become of one file."""

    target: Target
    file: SettingsFile
    saved: str | None  # None deletes it
    what: tuple[str, ...]
    receipt: Receipt | None
    tracked: bool = False
    emptied_folders: int = 0

    @property
    def action(self) -> str:
        if self.saved == self.file.saved:
            return "unchanged"
        return "created" if self.file.saved is None else "deleted" if self.saved is None else "updated"


def additions(target: Target, edits: Sequence[Edit]) -> list[FileChange]:
    for edit in edits:
        refuse_planted_link(target, edit.path)
    tracked = {edit.path for edit in edits if is_tracked(edit.path)}
    rules = (exclusion(target, edit.path) for edit in edits if edit.path not in tracked)
    receipts = Receipts(target)
    return [
        _addition(target, read_settings(path), own, receipts.get(path), path in tracked)
        for path, own in _by_file([*edits, *filter(None, rules)]).items()
    ]


def removals(target: Target, placed: Sequence[tuple[Target, Edit]]) -> list[FileChange]:
    """`placed` has each edit with the worktree that it is for."""
    rules = (exclusion(where, edit.path) for where, edit in placed)
    present = [edit for edit in [*(edit for _, edit in placed), *filter(None, rules)] if is_present(edit)]
    for where, edit in placed:
        if edit in present:
            refuse_planted_link(where, edit.path)
    receipts = Receipts(target)
    return [_removal(target, read_settings(path), own, receipts.get(path)) for path, own in _by_file(present).items()]


def carry_out(changes: Sequence[FileChange]) -> None:
    for change in changes:
        if change.saved is None:
            os.remove(os.path.realpath(change.file.path))
        elif change.action != "unchanged":
            write_settings(change.file.path, change.saved)
        Receipts(change.target).put(change.file.path, change.receipt)
    for change in changes:
        folder = change.file.path
        for _ in range(change.emptied_folders):
            folder = os.path.dirname(folder)
            shutil.rmtree(os.path.join(folder, "__pycache__"), ignore_errors=True)  # left by a plugin of ours
            with suppress(OSError):  # something else has been put there since
                os.rmdir(folder)


def names_cued(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return _OUR_NAME.encode() in file.read()


def is_present(edit: Edit) -> bool:
    """Whether the file has cued's entry, current or not. A file that never names cued need not be valid."""
    if not names_cued(edit.path):
        return False
    text = read_settings(edit.path).text
    return _edited(edit.path, text, [edit.remove]) != text


def is_current(edit: Edit) -> bool:
    text = read_settings(edit.path).text
    return _edited(edit.path, text, [edit.add]) == text


def _addition(
    target: Target, file: SettingsFile, edits: list[Edit], receipt: Receipt | None, tracked: bool
) -> FileChange:
    text = _edited(file.path, file.text, [edit.add for edit in edits])
    if receipt is None or _OUR_NAME not in file.text:
        cleaned = file.in_own_style(_edited(file.path, text, [edit.remove for edit in edits]))
        receipt = Receipt(existed=True) if any(map(is_present, edits)) else receipt_for(file.path, file.saved, cleaned)
    saved = file.saved if text == file.text else file.in_own_style(text)
    what = _names([edit for edit in edits if not is_current(edit)] or edits)
    return FileChange(target, file, saved or "", what, receipt, tracked)


def _removal(target: Target, file: SettingsFile, edits: list[Edit], receipt: Receipt | None) -> FileChange:
    cleaned = file.in_own_style(_edited(file.path, file.text, [edit.remove for edit in edits]))
    saved: str | None = cleaned
    if receipt and receipt.fits(cleaned):
        saved = receipt.original(cleaned)
    elif cleaned.strip() in ("", "{}") and not os.path.islink(file.path):
        saved = None
    kept = receipt if _OUR_NAME in (saved or "") else None
    # No receipt tells of a folder that another repository's `init` made, but its name does.
    is_ours = os.path.basename(os.path.dirname(file.path)) == _OUR_NAME and (not receipt or receipt.existed)
    folders = (receipt.new_folders if receipt else 0) or int(is_ours)
    return FileChange(target, file, saved, _names(edits), kept, emptied_folders=folders)


def _edited(path: str, text: str, steps: Iterable[Callable[[str], str]]) -> str:
    try:
        for step in steps:
            text = step(text)
    except ValueError as error:
        raise CuedError(f"cannot parse {path} ({error}), so nothing was changed; correct it and try again") from None
    return text


def _by_file(edits: Sequence[Edit]) -> dict[str, list[Edit]]:
    """Two names for one file count as the first of them."""
    names: dict[str, str] = {}
    files: dict[str, list[Edit]] = {}
    for edit in edits:
        files.setdefault(names.setdefault(os.path.realpath(edit.path), edit.path), []).append(edit)
    return files


def _names(edits: Iterable[Edit]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(edit.what for edit in edits))
