import pytest

from cued.workspace.globs import matches_path
from cued.workspace.paths import find_workspace
from tests.support.project import Project
from tests.support.shop import BACKOFF, CLAIM, save


def test_repositories_of_the_same_name_share_nothing_and_a_subfolder_sees_its_own(tmp_path, home):
    first, second = (Project.create(tmp_path / parent / "api", home) for parent in "ab")
    first.write("pkg/web/app.py", "")
    save(first, CLAIM)
    assert second.json("list") == []
    assert [note["text"] for note in first.json("list", cwd="pkg/web")] == [CLAIM]


def test_a_worktree_has_the_same_notes_judged_against_its_own_files(shop, tmp_path):
    note = save(shop, CLAIM, anchors=[BACKOFF])
    shop.git("worktree", "add", "--quiet", tmp_path / "linked")
    linked = Project(tmp_path / "linked", shop.home)
    linked.replace("src/retry.py", "2**", "3**")
    assert f"[{note} CHANGED" in linked.read("src/retry.py")
    assert f"[{note} fresh" in shop.read("src/retry.py", session="two")


def test_a_note_outlives_its_worktree_a_clean_and_a_renamed_folder(shop, tmp_path):
    shop.git("worktree", "add", "--quiet", tmp_path / "linked")
    note = save(Project(tmp_path / "linked", shop.home), CLAIM, anchors=[BACKOFF])
    shop.git("worktree", "remove", tmp_path / "linked")
    shop.git("clean", "-fdx")
    renamed = Project(shop.root.rename(tmp_path / "renamed"), shop.home)
    assert f"[{note} fresh" in renamed.read("src/retry.py")
    assert renamed.git("status", "--short") == ""


def test_without_git_the_store_is_in_the_folder(tmp_path, home):
    (tmp_path / "plain/sub").mkdir(parents=True)
    plain = Project(tmp_path / "plain", home)
    plain.write("sub/a.py", "def f():\n    return 1\n")
    note = plain.remember(CLAIM, "--anchor", "sub/a.py::f")
    assert find_workspace(str(plain.root / "sub")).store == str(plain.root / ".cued/local")
    assert f"[{note} fresh" in plain.read("sub/a.py")


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("*.py", "src/a.py", True),
        ("src/*.py", "src/deep/a.py", False),
        ("src/**/*.py", "src/a.py", True),
        ("src/**/*.py", "src/deep/er/a.py", True),
        ("migrations/", "app/migrations/0001.sql", True),
        ("/a.py", "src/a.py", False),
        ("./src", "src/a.py", True),
        ("pages/[id].tsx", "pages/[id].tsx", True),
        ("src/a", "src/ab", False),
    ],
)
def test_patterns_read_as_in_gitignore(pattern, path, matches):
    assert matches_path(pattern, path) == matches
