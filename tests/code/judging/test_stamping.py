import os

import pytest

from cued.code.anchors import Anchor, Ref, parse_ref
from cued.code.judging.version import Version
from cued.workspace.errors import CuedError
from tests.code.judging.support import CLIENT, RETRY, committed, judge, stamp

PATH = "net/retry.py"


@pytest.mark.parametrize(
    ("text", "ref"),
    [
        ("a b/c.py", Ref("a b/c.py")),
        ("a.py::A.b", Ref("a.py", "A.b")),
        ("a.rs::A::b", Ref("a.rs", "A::b")),
        ("a.py:3-9", Ref("a.py", "", 3, 9)),
        (" a.py:3 ", Ref("a.py", "", 3, 3)),
        ("notes:today.txt", Ref("notes:today.txt")),
    ],
)
def test_refs_are_parsed(text, ref):
    assert parse_ref(text) == ref


@pytest.mark.parametrize("typed", ["connect", "Client.connect", "Client::connect", "Client#connect", "connect()"])
def test_a_symbol_gets_its_full_name(project, typed):
    assert committed(project, f"./net/../{PATH}::{typed}").ref == f"{PATH}::Client.connect"


def test_a_stamp_holds_no_absolute_path(project):
    anchor = committed(project, f"{project.root / PATH}::backoff")
    assert anchor.ref == f"{PATH}::backoff"
    assert str(project.root) not in str(anchor)


@pytest.mark.parametrize(
    ("ref", "message"),
    [
        (f"{PATH}::backof", f"did you mean {PATH}::backoff"),
        (f"{PATH}::Client.Connect", f"did you mean {PATH}::Client.connect"),
        (f"{PATH}::dial", "did you mean net/dialling.py::dial"),
        ("net/dialling.py::connect", "ambiguous in net/dialling.py; did you mean net/dialling.py::Client.connect or"),
        ("net/retyr.py", f"did you mean {PATH}"),
        ("Retry.py::backoff", f"did you mean {PATH}"),
        ("connect", "did you mean net/dialling.py::Client.connect or"),
        ("net", "is a folder"),
        (f"{PATH}:20-400", "has 24 lines"),
        (f"{PATH}:9-3", "no range"),
        (f"{PATH}:0-4", "no range"),
        (f"{PATH}:0", "there is no file"),
        (f"{PATH}:6-7", "only blank lines"),
        ("Makefile::all", "cannot read symbols"),
    ],
)
def test_an_anchor_that_names_nothing_is_refused_with_the_nearest_matches(project, ref, message):
    dialling = CLIENT + CLIENT.replace("Client", "Server") + "def dial():\n    pass\n"
    with pytest.raises(CuedError, match=message):
        committed(project, ref, {PATH: RETRY, "net/dialling.py": dialling, "Makefile": "all:\n"})


@pytest.fixture
def outside(project):
    file = project.root.parent / "outside.py"
    file.write_text(RETRY.replace("2**attempt", "private_words"))
    (project.root / "link.py").symlink_to(file)
    (project.root / "up").symlink_to(file.parent)
    return file


@pytest.mark.parametrize("ref", ["../outside.py", "{}::backoff", "link.py:1-2", "up/outside.py", ".git/config"])
def test_a_file_outside_the_checkout_is_neither_stamped_nor_judged(project, outside, ref):
    stamps = committed(project).stamps
    with pytest.raises(CuedError, match="outside the checkout"):
        stamp(project, ref.format(outside))
    verdict = judge(project, Anchor(ref.format(outside), stamps))
    assert (verdict.state, verdict.diff, verdict.digest) == ("unchecked", "", "")


def test_a_file_that_becomes_a_link_to_the_outside_is_not_read(project, outside):
    anchor = committed(project)
    assert judge(project, anchor).state == "fresh"
    (project.root / PATH).unlink()
    (project.root / PATH).symlink_to(outside)
    verdict = judge(project, anchor)
    assert verdict.state == "unchecked"
    assert "private_words" not in str(verdict)


def test_a_link_inside_stands_for_its_target_and_is_no_rival_to_it(project):
    project.write(PATH, RETRY)
    (project.root / "alias.py").symlink_to(PATH)
    anchor = stamp(project, "alias.py::backoff")
    assert anchor.ref == f"{PATH}::backoff"
    (project.root / PATH).rename(project.root / "net/waiting.py")
    (project.root / "other.py").symlink_to("net/waiting.py")
    assert judge(project, anchor).now == "net/waiting.py::backoff"


def test_a_pipe_is_refused_without_waiting_for_it(project):
    os.mkfifo(project.root / "pipe.py")
    with pytest.raises(CuedError, match="there is no file"):
        stamp(project, "pipe.py")


def test_a_file_over_the_limit_is_refused_with_the_limit(project):
    with (project.root / "dump.sql").open("wb") as file:
        file.truncate(65_000_000)
    with pytest.raises(CuedError, match="limit of 64,000,000 bytes"):
        stamp(project, "dump.sql")


def test_odd_file_names_go_through_git(project):
    path = "-odd dir/[id] é'*.py"
    anchor = committed(project, f"{path}::backoff", {path: RETRY})
    project.replace(path, "2**attempt", "3**attempt")
    culprit = project.commit()
    assert judge(project, anchor).detail == f"changed in commit {culprit[:8]}"


def test_the_search_for_twins_stops_at_the_deadline_and_the_stamp_says_so(project, monkeypatch):
    project.write("many.py", "".join(f"def part{n}(given):\n    return compute(given)\n" for n in range(400)))
    compared, renamed = [], Version.renamed

    def slowly(version, *names):
        compared.append(names)
        version.workspace = version.workspace.with_time_limit(-1)
        return renamed(version, *names)

    monkeypatch.setattr(Version, "renamed", slowly)
    assert ("*" in stamp(project, "many.py::part7").stamps[0].twins, len(compared)) == (True, 1)
