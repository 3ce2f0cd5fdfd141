import pytest

from cued.code.judging import checkout
from tests.code.judging.support import BACKOFF, CLIENT, HELPERS, RETRY, append, committed, judge, place, stamp

PATH = "net/retry.py"
PARSE = """\
def parse_header(line):
    name, separator, value = line.partition(":")
    return name.strip().casefold(), value.strip()
"""


@pytest.fixture(params=["uncommitted", "committed"])
def settle(request, project):
    return project.commit if request.param == "committed" else lambda: None


def test_a_renamed_symbol_is_followed(project, settle):
    anchor = committed(project)
    project.replace(PATH, "def backoff", "def wait_time")
    settle()
    assert place(project, anchor) == ("moved", f"{PATH}::wait_time")


def test_a_recursive_function_is_followed_through_a_rename(project):
    code = "def depth(tree):\n    return 1 + max((depth(child) for child in tree.children), default=0)\n"
    anchor = committed(project, "a.py::depth", {"a.py": code})
    project.replace("a.py", "depth", "height")
    assert place(project, anchor) == ("moved", "a.py::height")


def test_a_rename_leaves_other_things_of_the_old_name_alone(project):
    code = "impl Gate {\n    fn new(size: usize) -> Gate { Gate { lock: Mutex::new(size) } }\n}\n"
    anchor = committed(project, "a.rs::Gate.new", {"a.rs": code})
    project.replace("a.rs", "fn new", "fn with_size")
    assert place(project, anchor) == ("moved", "a.rs::Gate.with_size")


@pytest.mark.parametrize("name", ["backoff", "wait_time"])
def test_a_symbol_is_followed_to_another_file(project, settle, name):
    anchor = committed(project)
    project.replace(PATH, BACKOFF, f"from net.waiting import {name}\n")
    project.write("net/waiting.py", "from net.retry import MAX_ATTEMPTS, jitter\n" + BACKOFF.replace("backoff", name))
    settle()
    assert place(project, anchor) == ("moved", f"net/waiting.py::{name}")


@pytest.mark.parametrize("tail", ["", "::backoff", "::Client.greeting", "::MAX_ATTEMPTS", ":9-11"])
def test_a_renamed_file_is_followed(project, settle, tail):
    anchor = committed(project, PATH + tail)
    (project.root / "core").mkdir()
    (project.root / PATH).rename(project.root / "core/waiting.py")
    settle()
    assert place(project, anchor) == ("moved", f"core/waiting.py{tail}")


@pytest.mark.parametrize("member", ["", ".connect", ".greeting"])
def test_a_renamed_class_takes_its_methods_along(project, member):
    anchor = committed(project, f"{PATH}::Client{member}")
    project.replace(PATH, "class Client", "class Connection")
    assert place(project, anchor) == ("moved", f"{PATH}::Connection{member}")


def test_a_file_with_no_grammar_is_followed_by_its_content(project):
    anchor = committed(project, "deploy.cfg", {"deploy.cfg": "replicas 3\nregion north\n"})
    project.git("mv", "deploy.cfg", "release.cfg")
    assert place(project, anchor) == ("moved", "release.cfg")


def test_code_is_followed_again_and_home(project):
    anchor = committed(project)
    for old, new in [(PATH, "net/a.py"), ("net/a.py", "net/b.py")]:
        project.git("mv", old, new)
        assert place(project, anchor) == ("moved", f"{new}::backoff")
    project.git("mv", "net/b.py", PATH)
    assert place(project, anchor) == ("fresh", f"{PATH}::backoff")


def test_code_that_is_cut_now_and_pasted_later_is_found(project, settle):
    anchor = committed(project, "a.py::parse_header", {"a.py": PARSE, "b.py": HELPERS})
    project.write("a.py", "")
    assert judge(project, anchor).state == "missing"
    append(project, "b.py", PARSE)
    settle()
    assert place(project, anchor) == ("moved", "b.py::parse_header")


def test_a_tie_is_named_and_not_guessed_until_it_ends(project, settle):
    anchor = committed(project, "a.py::parse_header", {"a.py": PARSE})
    project.git("mv", "a.py", "b.py")
    project.write("c.py", PARSE)
    settle()
    verdict = judge(project, anchor)
    assert (verdict.state, verdict.now) == ("missing", "")
    assert "b.py::parse_header and c.py::parse_header" in verdict.detail
    (project.root / "b.py").unlink()
    assert place(project, anchor) == ("moved", "c.py::parse_header")


@pytest.mark.parametrize("twin_path", ["a.py", "b.py"])
@pytest.mark.parametrize("twin_name", ["parse_header", "parse_field"])
def test_a_look_alike_that_was_already_there_is_not_the_moved_code(project, settle, twin_path, twin_name):
    twin = PARSE.replace("parse_header", "parse_cookie" if twin_path == "a.py" else twin_name)
    files = {"a.py": PARSE + twin} if twin_path == "a.py" else {"a.py": PARSE, "b.py": twin}
    anchor = committed(project, "a.py::parse_header", files)
    project.replace("a.py", PARSE, "")
    settle()
    assert place(project, anchor) == ("missing", "")
    project.write("c.py", PARSE)
    assert place(project, anchor) == ("moved", "c.py::parse_header")


def test_a_look_alike_that_came_later_but_before_the_deletion_is_not_the_moved_code(project, settle):
    anchor = committed(project, "a.py::parse_header", {"a.py": PARSE})
    project.write("b.py", PARSE.replace("parse_header", "parse_cookie"))
    project.commit()
    project.write("a.py", "")
    settle()
    assert place(project, anchor) == ("missing", "")


def test_a_look_alike_that_moves_is_not_taken_for_deleted_code(project):
    files = {"a.py": PARSE, "b.py": PARSE.replace("parse_header", "parse_cookie")}
    anchor = committed(project, "a.py::parse_header", files)
    project.write("a.py", "")
    project.git("mv", "b.py", "c.py")
    assert place(project, anchor) == ("missing", "")


def test_among_more_look_alikes_than_a_stamp_lists_only_a_new_one_counts(project):
    anchor = committed(project, "m0.py::parse_header", {f"m{number}.py": PARSE for number in range(30)})
    (project.root / "m0.py").unlink()
    assert place(project, anchor) == ("missing", "")
    project.write("new.py", PARSE)
    assert place(project, anchor) == ("moved", "new.py::parse_header")


def test_in_a_large_checkout_only_changed_files_are_read(project, settle, monkeypatch):
    read = []
    monkeypatch.setattr(checkout, "LARGE_CHECKOUT", 2)
    monkeypatch.setattr(checkout, "open", lambda path, mode: read.append(path) or open(path, mode), raising=False)  # noqa: SIM115
    anchor = committed(project, "a.py::parse_header", {"a.py": PARSE, "twin.py": PARSE, "b.py": CLIENT})
    project.write("a.py", "")
    assert place(project, anchor) == ("missing", "")
    project.write("c.py", PARSE.replace("parse_header", "split_header"))
    settle()
    assert place(project, anchor) == ("moved", "c.py::split_header")
    assert {path.rpartition("/")[2] for path in read} == {"a.py", "c.py"}


def test_twins_in_two_renamed_files_each_go_with_their_file(project):
    shared = 'T = TypeVar("T")\n'
    first = committed(project, "a.py::T", {"a.py": shared + PARSE, "b.py": shared + CLIENT})
    second = stamp(project, "b.py::T")
    project.git("mv", "a.py", "y.py")
    project.git("mv", "b.py", "x.py")
    assert [place(project, first), place(project, second)] == [("moved", "y.py::T"), ("moved", "x.py::T")]


def test_a_trivial_body_elsewhere_is_not_the_moved_code(project):
    anchor = committed(project, "a.py::is_ready", {"a.py": "def is_ready():\n    return True\n\n\n" + PARSE})
    project.write("a.py", PARSE + "\n\ndef is_admin():\n    return True\n")
    project.write("b.py", "def is_enabled():\n    return True\n")
    assert place(project, anchor) == ("missing", "")


def test_a_new_constant_with_the_same_value_is_not_the_old_one(project):
    anchor = committed(project, "a.py::RETRIES", {"a.py": "HOST = 'x'\nRETRIES = 3\nPORT = 80\n" + PARSE})
    project.write("a.py", "HOST = 'x'\nPORT = 80\n" + PARSE + "WORKERS = 3\n")
    assert place(project, anchor) == ("missing", "")
    project.write("a.py", "HOST = 'x'\nMAX_RETRIES = 3\nPORT = 80\n" + PARSE)
    assert place(project, anchor) == ("moved", "a.py::MAX_RETRIES")


def test_a_copy_does_not_hide_a_change_to_the_original(project):
    anchor = committed(project)
    project.write("net/legacy.py", RETRY)
    project.replace(PATH, "2**attempt", "3**attempt")
    assert place(project, anchor) == ("changed", f"{PATH}::backoff")


def test_ignored_copies_are_not_candidates(project):
    anchor = committed(project, files={PATH: RETRY, ".gitignore": "build/\n"})
    project.write("build/net/retry.py", RETRY)
    (project.root / PATH).unlink()
    assert place(project, anchor) == ("missing", "")


@pytest.mark.parametrize("is_seen_between", [True, False])
@pytest.mark.parametrize("tail", ["", "::backoff"])
def test_code_that_moved_and_changed_is_changed_at_its_new_place(project, is_seen_between, tail):
    anchor = committed(project, PATH + tail)
    project.git("mv", PATH, "net/waiting.py")
    if is_seen_between:
        judge(project, anchor)
    project.replace("net/waiting.py", "2**attempt", "3**attempt")
    verdict = judge(project, anchor)
    assert (verdict.state, verdict.now) == ("changed", f"net/waiting.py{tail}")
    assert "+return jitter(base_delay * 3**attempt)" in verdict.diff


def test_an_unrelated_function_of_the_same_name_is_no_successor(project):
    anchor = committed(project)
    project.replace(PATH, BACKOFF, "")
    project.write("ui/car.py", "def backoff(distance):\n    wheels.reverse(distance)\n")
    assert place(project, anchor) == ("missing", "")


@pytest.mark.parametrize(
    ("path", "new_path", "code", "name"),
    [
        ("a.js", "a.ts", "export function total(items) {\n  return sum(items.map(priceOf));\n}\n", "total"),
        ("a.go", "b.go", "package a\n\nfunc (c *Cart) Total() int {\n\treturn c.subtotal() + 1\n}\n", "Cart.Total"),
        ("a.rs", "b.rs", "impl Cart {\n    fn total(&self) -> u32 { self.subtotal() + 1 }\n}\n", "Cart.total"),
        ("a.toml", "b.toml", "[tool.ruff]\nline-length = 120\nselect = ['E', 'F']\n", "tool.ruff"),
        ("a.md", "b.md", "# Guide\n\nWords.\n\n## Install\n\nRun the installer, then restart.\n", "Install"),
    ],
)
def test_moves_are_followed_in_other_languages(project, path, new_path, code, name):
    anchor = committed(project, f"{path}::{name}", {path: code})
    project.git("mv", path, new_path)
    assert place(project, anchor) == ("moved", anchor.ref.replace(path, new_path))
