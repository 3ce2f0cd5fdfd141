"""Verdicts on other branches, in partial checkouts, and on code that a grammar misreads."""

import json
import time
from pathlib import Path

import pytest

from cued.code.anchors import Anchor, Stamp
from cued.code.checker import Checker
from cued.notes import lifecycle
from cued.notes.judged import judge_all
from cued.notes.note import Author, Note
from cued.notes.store import open_store
from cued.notes.writing import remember
from cued.workspace.errors import CuedError
from tests.code.judging.support import BACKOFF, RETRY, committed, judge, stamp
from tests.support.project import Project

PATH, REF = "net/retry.py", "net/retry.py::backoff"


def save(project, text, ref=REF, **fields):
    return remember(open_store(project.workspace), Note(text, anchors=(Anchor(ref),), **fields), Author()).note.id


def states(project):
    time.sleep(0.025)
    store = open_store(project.workspace)
    return {each.stored.note.id: each.state for each in judge_all(store, store.all())}


@pytest.mark.parametrize("change", [("2**", "3**"), ("ATTEMPTS = 3", "ATTEMPTS = 5")])
@pytest.mark.parametrize("is_committed", [True, False])
def test_a_replaced_note_holds_wherever_its_code_does(project, change, is_committed):
    committed(project)
    old = save(project, "Waits double, three times.")
    project.git("switch", "--quiet", "--create", "feat")
    project.replace(PATH, *change)
    new = save(project, "That has changed.", supersedes=(old,))
    assert states(project) == {old: "superseded", new: "fresh"}
    if is_committed:
        project.commit()
        assert project.json("prune") == []
    project.git("switch", "--quiet", "--discard-changes", "main")
    assert f"[{old} fresh" in project.read(PATH)
    if is_committed:
        project.git("merge", "--quiet", "feat")
        assert states(project) == {old: "superseded", new: "fresh"}
        assert [each["id"] for each in project.json("prune")] == [old]


def test_a_correction_stays_in_force_when_the_code_changes(project):
    committed(project)
    old = save(project, "Waits triple.")
    new = save(project, "Waits double.", supersedes=(old,))
    project.replace(PATH, "2**", "4**")
    assert states(project) == {old: "superseded", new: "changed"}


@pytest.fixture
def shared(project):
    """A note that was shared and committed on main, with an older branch checked out."""
    committed(project)
    project.git("branch", "older")
    note = save(project, "Waits double.")
    lifecycle.share(open_store(project.workspace), note)
    project.commit()
    project.git("switch", "--quiet", "older")
    return note


def test_a_shared_note_stays_with_its_author_on_an_older_branch(project, shared, tmp_path, home):
    assert f"[{shared} fresh, agent-claimed" in project.read(PATH)
    assert project.git("status", "--porcelain") == ""
    assert project.json("check", "--shared") == []
    project.git("switch", "--quiet", "main")
    assert (states(project), open_store(project.workspace).index.problems()) == ({shared: "fresh"}, [])


@pytest.mark.parametrize("how", ["deleted", "forgotten"])
def test_a_shared_note_that_was_removed_does_not_come_back(project, shared, how):
    assert shared in states(project)
    project.git("switch", "--quiet", "main")
    if how == "deleted":
        project.git("rm", "--quiet", f".cued/notes/{shared}.md")
        project.commit()
    else:
        project.cued("forget", shared, "--by", "user")
    assert states(project) == {}
    project.git("switch", "--quiet", "--discard-changes", "older")
    assert states(project) == {}


def test_code_outside_a_sparse_checkout_is_unchecked_and_never_pruned(project):
    anchor = committed(project, files={PATH: RETRY, "src/a.py": "x = 1\n"})
    save(project, "Waits double.")
    project.git("sparse-checkout", "set", "src")
    verdict = judge(project, anchor)
    assert (verdict.state, verdict.detail) == ("unchecked", f"{PATH} is outside the sparse checkout")
    assert judge(project, Anchor(REF)).state == "unchecked"
    assert project.json("prune") == []
    project.git("sparse-checkout", "disable")
    assert judge(project, anchor).state == "fresh"


def test_code_that_moved_out_of_a_sparse_checkout_is_unchecked(project):
    anchor = committed(project, "src/a.py::backoff", {"src/a.py": RETRY})
    project.replace("src/a.py", BACKOFF, "")
    project.write("lib/b.py", BACKOFF)
    project.commit()
    project.git("sparse-checkout", "set", "src")
    assert judge(project, anchor)[1::5] == (
        "unchecked",
        "it may have moved to lib/b.py, which is outside the sparse checkout",
    )


def test_code_in_a_submodule_that_is_not_checked_out_is_unchecked(project, tmp_path, home):
    library = Project.create(tmp_path / "library", home)
    committed(library)
    project.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.root, "lib")
    project.commit()
    anchor = stamp(project, f"lib/{REF}")
    project.git("submodule", "--quiet", "deinit", "lib")
    verdict = judge(project, anchor)
    assert (verdict.state, "submodule lib" in verdict.detail) == ("unchecked", True)


def test_moved_code_is_unchecked_while_git_refuses_the_repository(project):
    anchor = committed(project)
    project.git("mv", PATH, "net/waiting.py")
    project.git("config", "core.repositoryformatversion", "99")
    verdict = judge(project, anchor)
    assert (verdict.state, "git cannot read" in verdict.detail) == ("unchecked", True)


def test_an_ignored_path_is_never_read(project):
    anchor = committed(project)
    project.replace(PATH, "2**", "3**")
    assert judge(project, anchor).diff
    project.write(".cued/config.toml", 'ignored_paths = ["net/"]\n')
    verdict = judge(project, anchor)
    assert (verdict.state, verdict.diff, Checker(project.workspace).full_diff(anchor)) == ("unchecked", "", "")
    with pytest.raises(CuedError, match="ignored_paths"):
        stamp(project, REF)


def test_the_full_diff_keeps_its_indentation(project):
    anchor = committed(project)
    project.replace(PATH, "raise TimeoutError(attempt)", "return None")
    assert Checker(project.workspace).full_diff(anchor).split("\n")[2:5] == [
        "     if attempt > MAX_ATTEMPTS:",
        "-        raise TimeoutError(attempt)",
        "+        return None",
    ]


@pytest.mark.parametrize(
    ("typed", "ref"),
    [
        ("guide.md::The `load` method", "guide.md::Guide.The load method"),
        ("guide.md::## The `load` method", "guide.md::Guide.The load method"),
        ("Schema.load", "schema.py::Schema.load"),
        ("Schema::load", "schema.py::Schema.load"),
        ("`Schema.load`", "schema.py::Schema.load"),
    ],
)
def test_a_ref_with_one_possible_meaning_is_accepted(project, typed, ref):
    files = {
        "guide.md": "# Guide\n\n## The `load` method\n\nText.\n",
        "schema.py": "class Schema:\n    def load(self): ...\n",
    }
    assert committed(project, typed, files).ref == ref


OVERLOADS = "int put(int a) { return a; }\n%s\nnamespace detail { int put(long a) { return 2; } }\n"
KOTLIN = """\
actual open class Bytes
internal actual constructor(
  internal actual val data: ByteArray,
) : Serializable {
  actual open fun size(): Int = 2

  fun other() = 7
}
"""


@pytest.mark.parametrize(
    ("ref", "source"),
    [
        ("a.cpp::put", OVERLOADS % "BEGIN_EXPORT"),
        ("a.cpp::put", OVERLOADS % "BEGIN_EXPORT(one)\n"),
        (
            "a.h::Box.size",
            "class API Box {\n public:\n  int size() const { return 2; }\n  int other() { return 7; }\n};\n",
        ),
        (
            "a.h::Box",
            "BEGIN_NAMESPACE\nclass Box final : public Base<int> {\n  Box() : a{2}, b{3} {}\n};\nEND_NAMESPACE\n",
        ),
        (
            "a.h::Box.get",
            "template <typename T> struct API Box {\n  CONSTEXPR auto get() NOEXCEPT -> T { return 2; }\n};\n",
        ),
        ("a.c::get", "#ifdef A\nAPI int get(int a) {\n#else\nAPI int get(long a) {\n#endif\n  return 2;\n}\n"),
        ("a.h::Box.get", "class API Box : public Base {\n  Q_OBJECT\npublic slots:\n  int get() { return 2; }\n};\n"),
        ("a.h::Box.get", "class Box_Export Box {\n public:\n  int get() { return 2; }\n};\n"),
        ("a.h::URL.get", "BEGIN\nclass URL final {\n public:\n  int get() { return 2; }\n};\n"),
        ("a.h::Box.Box", "class Box {\n  Box() : a(2) {}\n  API ~Box() noexcept(7);\n};\nEND\n"),
        ("A.kt::Bytes.size", KOTLIN),
        ("A.kt::Bytes", KOTLIN),
    ],
)
def test_code_that_the_grammar_misreads_is_anchored_whole(project, ref, source):
    path = ref.partition("::")[0]
    anchor = committed(project, ref, {path: source})
    project.write(path, "// Licence\n\n" + (source.replace("7", "8") if "." in ref.partition("::")[2] else source))
    assert judge(project, anchor).state == "fresh"
    project.replace(path, "2", "4")
    assert judge(project, anchor).state == "changed"


@pytest.mark.parametrize(
    ("ref", "source"),
    [
        ("a.cpp::put", OVERLOADS % "int broken("),
        ("A.java::get", "class A {\n  int get(int a) { return a; }\n  B C (\n  int get(long a) { return 2; }\n}\n"),
        ("a.ts::get", "function get(a: number): number;\nfoo(((\nfunction get(a) { return 2; }\n"),
        ("a.py::get", "def get(a):\n    return a\nx = foo((\ndef get(a):\n    return 2\n"),
    ],
)
def test_an_overload_that_a_syntax_error_hides_is_anchored_by_lines(project, ref, source):
    path = ref.partition("::")[0]
    anchor = committed(project, ref, {path: source})
    assert (judge(project, anchor).state, "::" in anchor.ref) == ("fresh", False)
    project.replace(path, "2", "4")
    assert judge(project, anchor).state == "changed"


def test_a_broken_caller_does_not_widen_an_anchor(project):
    source = "def get(a):\n    return a\n\n\ndef use():\n    return get(1) + foo((\n"
    assert committed(project, "a.py::get", {"a.py": source}).ref == "a.py::get"


@pytest.mark.parametrize("old", json.loads(Path(__file__).with_name("first_release_stamps.json").read_text()))
def test_a_stamp_of_the_first_release_is_still_judged_rightly(project, old):
    path = old["ref"].partition(":")[0]
    project.write(path, old["source"])
    fields = {name: tuple(value) if isinstance(value, list) else value for name, value in old["stamp"].items()}
    anchor = Anchor(old["ref"], (Stamp(**fields | {"commit": project.commit()}),))
    assert judge(project, anchor).state == "fresh"
    project.write(path, "// Licence\n" + old["source"])
    assert judge(project, anchor).state == "fresh"
    project.replace(path, "2", "4")
    assert judge(project, anchor).state == "changed"
