"""The rules for Windows and macOS, as far as they can be shown on another system."""

import contextlib
import os
import sys
import unicodedata
from types import SimpleNamespace

import pytest

from cued.workspace import file_names, files

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("/c/Users/me/a.py", "C:/Users/me/a.py"),
        ("/d", "D:/"),
        (r"\\?\C:\repo\a.py", r"C:\repo\a.py"),
        (r"\\?\UNC\server\share", r"\\server\share"),
        ("/code/a.py", "/code/a.py"),
        (r"c:\repo", r"c:\repo"),
    ],
)
def test_windows_prefixes(written, plain):
    assert file_names.windows_form(written) == plain


@pytest.mark.parametrize(("on_disk", "typed"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_a_name_in_the_other_unicode_form_is_the_same_file(project, on_disk, typed):
    project.write(f"{on_disk}/{on_disk}.py", "x = 1\n")
    note = project.remember("Keep x odd.", "--anchor", f"{typed}/{typed}.py")
    for session, name in enumerate((on_disk, typed)):
        assert f"[{note} fresh" in project.read(f"{name}/{name}.py", session=str(session))


def test_where_case_is_ignored_a_path_takes_the_case_that_is_on_disk(project, monkeypatch):
    project.write("Src/App.py", "")
    root = str(project.root)
    assert file_names.below(root, f"{root.upper()}/Src") is None
    monkeypatch.setattr(file_names, "IGNORES_CASE", True)
    monkeypatch.setattr(os.path, "lexists", lambda path: True)
    assert file_names.below(root, f"{root.upper()}/src/APP.PY") == "Src/App.py"
    assert file_names.below(root, f"{root}/src/New.py") == "Src/New.py"
    assert file_names.below(root, f"{root}-other/src") is None


def test_where_ctime_means_creation_a_write_is_still_a_change(monkeypatch):
    monkeypatch.setattr(files, "IS_WINDOWS", True)
    assert files.changed_at(SimpleNamespace(st_ctime_ns=1, st_mtime_ns=9)) == 9
    assert files.changed_at(SimpleNamespace(st_ctime_ns=9, st_mtime_ns=1)) == 9  # a copy keeps its old time


@pytest.mark.parametrize(("refusals", "content"), [(3, "new"), (99, "old")])
def test_a_file_that_is_open_is_replaced_once_it_is_closed_or_else_kept(tmp_path, monkeypatch, refusals, content):
    (file := tmp_path / "note").write_text("old")
    left, replace = iter(range(refusals)), os.replace

    def while_open(*paths):
        if next(left, None) is not None:
            raise PermissionError
        replace(*paths)

    monkeypatch.setattr(files, "IS_WINDOWS", True)
    monkeypatch.setattr(os, "replace", while_open)
    with pytest.raises(PermissionError) if content == "old" else contextlib.nullcontext():
        files.write_atomic(str(file), "new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("note", content)]


def test_where_appending_is_not_atomic_a_writer_waits_for_the_other(tmp_path, monkeypatch):
    log, refusals = tmp_path / "log", iter(range(2))

    def locking(descriptor, mode, count):
        if (number := next(refusals, None)) is not None:
            with open(log, "a") as other:
                other.write(f"other {number}\n")
            raise PermissionError

    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, LK_NBLCK=2))
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(files, "IS_WINDOWS", True)
    files.append_line(str(log), "mine")
    assert log.read_text() == "other 0\nother 1\nmine\n"
