"""Awkward checkouts and renewal as a user meets them: through the installed command and a client's hook process."""

import itertools
import json
import sys

import pytest

from cued import gate
from tests.support.project import Project

TAX = "package shop\n\nconst Rate = 20\n\nfunc Tax(price int) int {\n\treturn price * Rate / 100\n}\n"
CLAIM = "Tax is a fifth of the price, rounded down."
_calls = itertools.count()


def after(project, tool, given, session="one", **response):
    """What the hook says after a call. On a busy machine it may reach its deadline, and the next one goes on."""
    payload = {"hook_event_name": "PostToolUse", "cwd": str(project.root), "session_id": session, "tool_name": tool}
    payload |= {"tool_input": given, "tool_response": response}
    for _ in range(10):
        stdin = json.dumps(payload | {"tool_use_id": f"call-{next(_calls)}"})
        output = project.run(sys.executable, "-I", "-S", gate.__file__, "claude-code", stdin=stdin, status=None).stdout
        if told := json.loads(output or "{}").get("hookSpecificOutput", {}).get("additionalContext"):
            return told
    return ""


def read(project, path, session="one"):
    return after(project, "Read", {"file_path": str(project.root / path)}, session)


def verdict(project):
    (note,) = project.json("check", status=None)
    return note["state"], note["anchors"][0].get("detail", "")


@pytest.fixture
def note(project):
    project.write("shop/tax.go", TAX)
    project.write("docs/guide.md", "# Guide\n\n## Using `Tax()` with `Rate`\n\nText.\n")
    project.commit()
    return project.remember(CLAIM, "--anchor", "Tax")


def test_an_agent_is_asked_when_its_tests_pass_and_its_answer_renews_the_note(project, note):
    project.replace("shop/tax.go", "price * Rate / 100", "Rate * price / 100")
    told = after(project, "Edit", {"file_path": str(project.root / "shop/tax.go")})
    assert (f"[{note} CHANGED" in told, f"`cued confirm {note}`" in told) == (True, True)
    told = after(project, "Bash", {"command": "go test ./..."}, stdout="ok  \tshop\t0.01s\n")
    assert ("You edited code behind these notes" in told, note in told) == (True, True)
    project.cued("confirm", note, env={"CLAUDECODE": "1"})
    assert f"[{note} fresh" in read(project, "shop/tax.go", "two")


@pytest.mark.parametrize("patterns", [("docs",), ("--no-cone", "/*", "!*.go")])
def test_a_sparse_checkout_leaves_a_note_unchecked_and_unpruned(project, note, patterns):
    project.git("sparse-checkout", "set", *patterns)
    assert verdict(project) == ("unchecked", "shop/tax.go is outside the sparse checkout")
    assert project.json("prune", "--apply") == []


def test_a_clone_without_its_submodule_leaves_a_shared_note_unchecked(project, note, tmp_path, home):
    outer = Project.create(tmp_path / "outer", home)
    outer.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", project.root, "vendor/shop kit")
    outer.remember(CLAIM, "--anchor", "vendor/shop kit/shop/tax.go::Tax", "--share", "--by", "user")
    outer.commit()
    outer.git("clone", "--quiet", ".", tmp_path / "clone")
    state, cause = verdict(Project(tmp_path / "clone", home))
    assert (state, "submodule vendor/shop kit" in cause) == ("unchecked", True)


def test_a_repository_that_git_refuses_loses_no_note(project, note):
    project.git("mv", "shop", "store")
    project.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
    state, cause = verdict(project)
    assert (state, "git cannot read" in cause, project.json("prune", "--apply")) == ("unchecked", True, [])
    del project.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"]
    assert verdict(project)[0] == "moved"


def test_a_heading_is_accepted_as_it_is_written(project, note):
    other = project.remember("Explains the rate.", "--anchor", "docs/guide.md::Using `Tax()` with `Rate`")
    project.replace("docs/guide.md", "Text", "More text")
    assert project.json("show", other)["state"] == "changed"


def test_a_superseded_note_arrives_on_the_branch_that_has_its_code(project, note):
    project.git("switch", "--quiet", "--create", "dearer")
    project.replace("shop/tax.go", "/ 100", "/ 80")
    new = project.remember("Tax is a quarter of the price.", "--supersedes", note)
    project.commit()
    for branch, holds, other in (("main", note, new), ("dearer", new, note)):
        project.git("switch", "--quiet", branch)
        told = read(project, "shop/tax.go", branch)
        assert (f"[{holds} fresh" in told, f"[{other} fresh" in told) == (True, False)


def test_a_shared_note_stays_with_its_author_at_an_older_commit(project, note):
    project.cued("share", note)
    project.commit()
    project.git("checkout", "--quiet", "--detach", "HEAD~")
    assert f"[{note} fresh" in read(project, "shop/tax.go")
    assert [each["id"] for each in project.json("list")] == [note]


def test_a_note_follows_its_folder_into_another(project, note):
    project.write("internal/README", "")
    project.git("mv", "shop", "internal/billing")
    assert f"[{note} moved" in read(project, "internal/billing/tax.go")


def test_the_review_of_a_suspect_note_shows_what_changed(project, note):
    project.replace("shop/tax.go", "= 20", "= 25")
    shown = project.cued("review", stdin="q").stdout
    assert "Rate, which it uses, since the note was written:\n    -const Rate = 20\n    +const Rate = 25\n" in shown


def test_a_file_full_of_macros_is_anchored_with_every_overload(project):
    source = "int area(int side) { return side * side; }\nLIB_BEGIN_NAMESPACE\n"
    project.write(
        "area.hpp", source + "template <class T> LIB_INLINE T area(T a, T b) LIB_NOEXCEPT { return a * b; }\n"
    )
    project.remember("Areas are never negative.", "--anchor", "area.hpp::area")
    project.replace("area.hpp", "a * b", "a * -b")
    assert verdict(project)[0] == "changed"
