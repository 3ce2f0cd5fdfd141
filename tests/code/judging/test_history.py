import pytest

from cued.code.anchors import Anchor
from tests.code.judging.support import RETRY, append, committed, judge, stamp
from tests.support.project import Project

PATH, REF = "net/retry.py", "net/retry.py::backoff"
NEW = "\n\ndef give_up(reason):\n    raise ConnectionAbortedError(reason)\n"


def work_on_a_branch(project, work):
    """Leave `feat` checked out with uncommitted work, and return the ref of that work."""
    committed(project)
    project.git("switch", "--quiet", "--create", "feat")
    if work == "new file":
        project.write("net/quitting.py", NEW)
        return "net/quitting.py::give_up"
    if work == "new symbol":
        append(project, PATH, NEW)
        return f"{PATH}::give_up"
    project.replace(PATH, "2**attempt", "3**attempt")
    return {"changed symbol": REF, "changed lines": f"{PATH}:9-11", "changed file": PATH}[work]


@pytest.mark.parametrize("work", ["new file", "new symbol", "changed symbol", "changed lines", "changed file"])
@pytest.mark.parametrize("is_stamped_first", [True, False])
def test_unmerged_code_is_other_branch_and_fresh_once_merged(project, work, is_stamped_first):
    ref = work_on_a_branch(project, work)
    if not is_stamped_first:
        project.commit()
    anchor = stamp(project, ref)
    project.commit()
    project.git("switch", "--quiet", "main")
    verdict = judge(project, anchor)
    assert (verdict.state, verdict.detail) == ("other-branch", "written on feat, which is not merged here")
    project.git("merge", "--quiet", "feat")
    assert judge(project, anchor).state == "fresh"


def test_switching_back_makes_it_fresh_again(project):
    anchor = stamp(project, work_on_a_branch(project, "new symbol"))
    project.commit()
    for branch, state in [("main", "other-branch"), ("feat", "fresh")]:
        project.git("switch", "--quiet", branch)
        assert judge(project, anchor).state == state


def test_code_that_was_reworked_on_its_branch_is_still_other_branch(project):
    anchor = stamp(project, work_on_a_branch(project, "new symbol"))
    project.replace(PATH, "ConnectionAbortedError", "SystemExit")
    project.commit()
    assert judge(project, anchor).state == "changed"
    project.git("switch", "--quiet", "main")
    assert judge(project, anchor).state == "other-branch"


def test_stashed_work_of_another_branch_is_other_branch(project):
    anchor = stamp(project, work_on_a_branch(project, "new symbol"))
    project.git("stash")
    project.git("switch", "--quiet", "main")
    assert judge(project, anchor).state == "other-branch"


@pytest.mark.parametrize("merge", [("merge", "--no-ff", "--no-commit"), ("merge", "--squash"), ("cherry-pick", "-n")])
def test_code_that_arrived_and_then_changed_is_changed_however_it_arrived(project, merge):
    ref = work_on_a_branch(project, "new symbol")
    project.commit("On the branch")
    anchor = stamp(project, ref)
    project.git("switch", "--quiet", "main")
    project.git(*merge, "feat")
    project.commit("Arrive")
    project.replace(PATH, "ConnectionAbortedError", "SystemExit")
    culprit = project.commit()
    assert judge(project, anchor).detail == f"changed in commit {culprit[:8]}"
    project.write(PATH, RETRY)
    assert judge(project, anchor).state == "missing"


def test_old_code_that_was_only_noted_on_a_branch_is_judged_here(project):
    work_on_a_branch(project, "new symbol")
    project.commit()
    anchor = stamp(project, REF)
    project.git("switch", "--quiet", "main")
    assert judge(project, anchor).state == "fresh"
    project.replace(PATH, "2**attempt", "3**attempt")
    assert judge(project, anchor).state == "changed"
    project.commit()
    assert judge(project, anchor).state == "changed"


def test_a_change_on_a_branch_is_changed_there_and_fresh_at_home(project):
    anchor = committed(project)
    project.git("switch", "--quiet", "--create", "feat")
    project.replace(PATH, "2**attempt", "3**attempt")
    project.commit()
    assert judge(project, anchor).state == "changed"
    project.git("switch", "--quiet", "main")
    assert judge(project, anchor).state == "fresh"


def test_an_amended_commit_on_the_same_branch_is_a_change(project):
    anchor = committed(project)
    project.git("branch", "backup")
    project.replace(PATH, "2**attempt", "3**attempt")
    project.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    assert judge(project, anchor).state == "changed"


def test_code_of_a_deleted_branch_is_missing(project):
    anchor = stamp(project, work_on_a_branch(project, "new symbol"))
    project.commit()
    project.git("switch", "--quiet", "main")
    assert judge(project, anchor).state == "other-branch"
    project.git("branch", "-D", "feat")
    assert judge(project, anchor).state == "missing"


def test_a_branch_that_is_only_on_the_remote_counts(project, tmp_path, home):
    ref = work_on_a_branch(project, "new file")
    project.commit()
    anchor = stamp(project, ref)
    project.git("clone", "--quiet", "--branch=main", ".", tmp_path / "clone")
    assert judge(Project(tmp_path / "clone", home), anchor).detail == "written on feat, which is not merged here"


def test_two_stamps_keep_it_fresh_on_two_branches(project):
    first = committed(project)
    project.git("switch", "--quiet", "--create", "feat")
    project.replace(PATH, "2**attempt", "3**attempt")
    project.commit()
    anchor = Anchor(REF, first.stamps + stamp(project, REF).stamps)
    for branch in ("main", "feat"):
        project.git("switch", "--quiet", branch)
        assert judge(project, anchor).state == "fresh"
    project.git("switch", "--quiet", "main")
    project.replace(PATH, "2**attempt", "4**attempt")
    assert judge(project, anchor).diff.startswith("-return jitter(base_delay * 2**attempt)")


def test_each_worktree_is_judged_by_its_own_files(project, tmp_path, home):
    anchor = committed(project)
    project.git("worktree", "add", "--quiet", "-b", "feat", tmp_path / "linked")
    linked = Project(tmp_path / "linked", home)
    assert judge(linked, anchor).state == "fresh"
    linked.replace(PATH, "2**attempt", "3**attempt")
    assert [judge(linked, anchor).state, judge(project, anchor).state] == ["changed", "fresh"]


def test_uncommitted_work_in_another_worktree_is_other_branch(project, tmp_path, home):
    committed(project)
    project.git("worktree", "add", "--quiet", "-b", "feat", tmp_path / "linked")
    linked = Project(tmp_path / "linked", home)
    append(linked, PATH, NEW)
    anchor = stamp(linked, f"{PATH}::give_up")
    assert judge(project, anchor).state == "other-branch"
    project.git("worktree", "remove", "--force", linked.root)
    assert judge(project, anchor).state == "missing"
