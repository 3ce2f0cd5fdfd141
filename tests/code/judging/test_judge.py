import shutil

import pytest

from cued.code import syntax
from cued.code.anchors import Anchor, Stamp
from cued.code.checker import Checker
from cued.code.judging.history import History
from cued.workspace.database import drop_caches
from cued.workspace.errors import OutOfTimeError
from tests.code.judging.support import BACKOFF, RETRY, append, committed, judge, place, stamp
from tests.support.project import Project

PATH, REF = "net/retry.py", "net/retry.py::backoff"


def test_untouched_code_is_fresh_at_its_lines(project):
    verdict = judge(project, committed(project))
    assert (verdict.state, verdict.now, verdict.line, verdict.last_line) == ("fresh", REF, 8, 11)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    if attempt >", "    # Give up.\n    if attempt >"),
        ("base_delay):\n", 'base_delay):\n    """Wait longer each time."""\n'),
        ("(attempt, base_delay)", "(\n    attempt,\n    base_delay,\n)"),
        ("if attempt > MAX_ATTEMPTS:", "if (attempt > MAX_ATTEMPTS):"),
        ('"hello"', '"goodbye"'),
    ],
)
def test_comments_layout_and_neighbours_change_nothing(project, old, new):
    anchor = committed(project)
    project.replace(PATH, old, new)
    assert place(project, anchor) == ("fresh", REF)


@pytest.mark.parametrize("ref", [REF, PATH, f"{PATH}:9-10"])
def test_a_bom_and_crlf_change_nothing(project, ref):
    anchor = committed(project, ref)
    project.write(PATH, "\ufeff" + RETRY.replace("\n", "\r\n"))
    assert place(project, anchor) == ("fresh", ref)


def test_the_line_follows_the_symbol(project):
    anchor = committed(project)
    project.write(PATH, "import os\n\n" + RETRY)
    verdict = judge(project, anchor)
    assert (verdict.state, verdict.line) == ("fresh", 10)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("attempt > MAX", "attempt >= MAX"),
        ("2**attempt", "3**attempt"),
        ("    return jitter(base", "        return jitter(base"),
        ("def backoff", "@cache\ndef backoff"),
        ("def backoff", "async def backoff"),
        ("class Client", "def backoff():\n    pass\n\n\nclass Client"),
    ],
)
def test_a_change_of_meaning_is_changed(project, old, new):
    anchor = committed(project)
    project.replace(PATH, old, new)
    assert place(project, anchor) == ("changed", REF)


def test_a_change_comes_with_its_diff_and_then_its_commit(project):
    anchor = committed(project)
    project.replace(PATH, "2**attempt", "3**attempt")
    verdict = judge(project, anchor)
    assert verdict.diff == "-return jitter(base_delay * 2**attempt)\n+return jitter(base_delay * 3**attempt)"
    assert verdict.detail == "changed in an uncommitted edit"
    culprit = project.commit()
    assert judge(project, anchor).detail == f"changed in commit {culprit[:8]}"


def test_the_commit_is_the_one_that_changed_the_symbol_and_not_just_the_file(project):
    anchor = committed(project)
    commits = []
    for old, new in [('"hello"', '"hi"'), ("2**attempt", "3**attempt"), ('"hi"', '"hey"'), ('"hey"', '"ho"')]:
        project.replace(PATH, old, new)
        commits.append(project.commit())
    assert judge(project, anchor).detail == f"changed in commit {commits[1][:8]}"


def test_code_that_was_stamped_before_its_commit_still_gets_diff_and_commit_in_a_clone(project, tmp_path, home):
    project.commit()
    project.write(PATH, RETRY)
    anchor = stamp(project, REF)
    project.commit()
    project.replace(PATH, "2**attempt", "3**attempt")
    culprit = project.commit()
    project.git("clone", "--quiet", ".", tmp_path / "clone")
    verdict = judge(Project(tmp_path / "clone", home), anchor)
    assert verdict.detail == f"changed in commit {culprit[:8]}"
    assert "-return jitter(base_delay * 2**attempt)" in verdict.diff


def test_a_shallow_clone_gives_the_verdict_without_the_diff(project, tmp_path, home):
    anchor = committed(project)
    project.replace(PATH, "2**attempt", "3**attempt")
    project.commit()
    project.git("clone", "--quiet", "--depth=1", project.root.as_uri(), tmp_path / "clone")
    verdict = judge(Project(tmp_path / "clone", home), anchor)
    assert (verdict.state, verdict.diff) == ("changed", "")


def test_a_diff_leaves_out_lines_that_were_only_rewrapped_or_commented(project):
    anchor = committed(project)
    project.replace(
        PATH, "(attempt, base_delay):\n", '(\n    attempt,\n    base_delay,\n):\n    """Wait."""\n    # Stop.\n'
    )
    project.replace(PATH, "2**attempt", "3**attempt")
    assert judge(project, anchor).diff.splitlines() == [
        "-return jitter(base_delay * 2**attempt)",
        "+return jitter(base_delay * 3**attempt)",
    ]


def test_a_long_diff_is_cut_and_counted(project):
    body = "".join(f"    step_{number}()\n" for number in range(40))
    anchor = committed(project, "a.py::run", {"a.py": f"def run():\n{body}"})
    project.replace("a.py", "step_", "stage_")
    lines = judge(project, anchor).diff.splitlines()
    assert [line[0] for line in lines[:6]] == list("---+++")
    assert lines[6:] == ["(and 74 more lines)"]


def test_no_secret_reaches_a_diff_or_the_store(project):
    old, new = "ghp_" + "a1" * 18, "ghp_" + "b2" * 18
    files = {"a.py": f'def login():\n    return "{old}", 1\n', ".env": "COLOUR=plainvalue\n"}
    anchors = [committed(project, "a.py::login", files), stamp(project, ".env")]
    project.write("a.py", f'def login():\n    return "{new}", 2\n')
    project.write(".env", "COLOUR=othervalue\n")
    verdicts = [judge(project, anchor) for anchor in anchors]
    assert [verdict.state for verdict in verdicts] == ["changed", "changed"]
    assert "[redacted GitHub token]" in verdicts[0].diff
    kept = b"".join(file.read_bytes() for file in (project.root / ".git/cued").rglob("*") if file.is_file())
    for secret in (old, new, "plainvalue", "othervalue"):
        assert secret not in f"{anchors} {verdicts}"
        assert secret.encode() not in kept


def test_going_back_makes_it_fresh_again(project):
    anchor = committed(project)
    project.replace(PATH, "2**attempt", "3**attempt")
    project.commit()
    assert judge(project, anchor).state == "changed"
    project.git("revert", "--no-edit", "HEAD")
    assert judge(project, anchor).state == "fresh"


def test_deleted_code_is_missing_until_it_returns(project):
    anchor = committed(project)
    project.replace(PATH, BACKOFF, "")
    removal = project.commit()
    verdict = judge(project, anchor)
    assert (verdict.state, verdict.now, verdict.detail) == ("missing", "", f"removed in commit {removal[:8]}")
    (project.root / PATH).unlink()
    assert judge(project, anchor).detail.startswith("its file was removed")
    project.write(PATH, RETRY)
    assert judge(project, anchor).state == "fresh"


@pytest.mark.parametrize("ref", [REF, PATH, f"{PATH}:9-11"])
@pytest.mark.parametrize(
    "damage",
    [
        ("TimeoutError(attempt)", "TimeoutError(attempt"),
        ("    return jitter(b", "<<<<<<< HEAD\n    return 0\n=======\n    return jitter(b"),
        (BACKOFF, f"<<<<<<< HEAD\n{BACKOFF}=======\n>>>>>>> other\n"),
    ],
)
def test_broken_code_is_never_fresh(project, ref, damage):
    anchor = committed(project, ref)
    project.replace(PATH, *damage)
    assert judge(project, anchor).state in ("changed", "unchecked")


def test_a_syntax_error_elsewhere_leaves_a_symbol_fresh(project):
    anchor = committed(project)
    append(project, PATH, "\n\ndef later(:\n    pass\n")
    assert judge(project, anchor).state == "fresh"


def test_a_file_with_no_grammar_is_compared_by_its_lines(project):
    anchor = committed(project, "Makefile", {"Makefile": "all:\n\tcc a.c\n"})
    project.write("Makefile", "all:  \r\n\r\n\tcc a.c")
    assert judge(project, anchor).state == "fresh"
    project.write("Makefile", "all:\n\tcc b.c\n")
    assert judge(project, anchor).diff == "-cc a.c\n+cc b.c"


def test_a_binary_file_is_compared_by_its_bytes(project):
    (project.root / "logo.png").write_bytes(b"\x89\0\r\n\xff")
    project.commit()
    anchor = stamp(project, "logo.png")
    assert judge(project, anchor).state == "fresh"
    (project.root / "logo.png").write_bytes(b"\x89\0\n\xff")
    verdict = judge(project, anchor)
    assert (verdict.state, verdict.diff) == ("changed", "")


def test_every_state_but_the_branch_works_without_git(tmp_path, home):
    plain = Project(tmp_path, home)
    plain.write(PATH, RETRY)
    plain.workspace.set_up()
    anchor = stamp(plain, REF)
    plain.replace(PATH, "1.1", "1.2")
    assert judge(plain, anchor).state == "suspect"
    plain.replace(PATH, "2**attempt", "3**attempt")
    assert "+return jitter(base_delay * 3**attempt)" in judge(plain, anchor).diff
    (plain.root / PATH).unlink()
    assert judge(plain, anchor).state == "missing"
    plain.write("net/waiting.py", RETRY)
    assert place(plain, anchor) == ("moved", "net/waiting.py::backoff")


def test_an_anchor_written_by_hand_is_unchecked_or_missing(project):
    committed(project)
    assert place(project, Anchor(f"{PATH}::connect")) == ("unchecked", f"{PATH}::Client.connect")
    assert judge(project, Anchor(f"{PATH}::vanished")).state == "missing"
    assert judge(project, Anchor("net/vanished.py")).state == "missing"
    assert place(project, Anchor(REF, (Stamp(),))) == ("unchecked", REF)
    assert judge(project, Anchor("net")).state == "unchecked"


@pytest.mark.parametrize("ref", [REF, PATH, f"{PATH}:9-11"])
@pytest.mark.parametrize("has_snapshots", [True, False])
def test_an_upgrade_turns_nothing_stale_and_hides_no_change(project, monkeypatch, ref, has_snapshots):
    anchor = committed(project, ref)
    old = anchor.stamps[0]._replace(digest="0" * 16, shape="0" * 16)
    anchor = Anchor(anchor.ref, (old,))
    monkeypatch.setattr(syntax, "NORMALISATION", syntax.NORMALISATION + 1)
    if not has_snapshots:
        shutil.rmtree(project.root / ".git/cued/snapshots")
    project.write(PATH, "# A comment.\n" + RETRY)
    assert judge(project, anchor).state == "fresh"
    project.replace(PATH, "2**attempt", "3**attempt")
    assert judge(project, anchor).state == "changed"


def test_after_an_upgrade_a_comment_in_a_used_function_raises_no_doubt(project, monkeypatch):
    anchor = committed(project)
    monkeypatch.setattr(syntax, "NORMALISATION", syntax.NORMALISATION + 1)
    project.replace(PATH, "    return seconds", "    # Spread out.\n    return seconds")
    assert judge(project, anchor).state == "fresh"
    project.replace(PATH, "1.1", "1.2")
    assert judge(project, anchor).state == "suspect"


def test_after_an_upgrade_changed_text_with_no_past_is_unchecked(project, monkeypatch):
    project.write(PATH, RETRY)
    anchor = stamp(project, REF)
    shutil.rmtree(project.root / ".git/cued/snapshots")
    monkeypatch.setattr(syntax, "NORMALISATION", syntax.NORMALISATION + 1)
    project.replace(PATH, "2**attempt", "3**attempt")
    verdict = judge(project, anchor)
    assert verdict.state == "unchecked"
    assert "cued confirm" in verdict.detail


def test_with_no_time_left_it_is_unchecked_and_that_is_not_remembered(project):
    anchor = committed(project)
    assert Checker(project.workspace.with_time_limit(0)).judge(anchor).state == "unchecked"
    assert judge(project, anchor).state == "fresh"


def test_a_slow_git_costs_the_commit_but_not_the_verdict(project, monkeypatch):
    def too_slow(*_):
        raise OutOfTimeError("git hangs")

    anchor = committed(project)
    project.replace(PATH, "2**attempt", "3**attempt")
    with monkeypatch.context() as patch:
        patch.setattr(History, "when_changed", too_slow)
        assert judge(project, anchor)[1::5] == ("changed", "")
    assert judge(project, anchor).detail == "changed in an uncommitted edit"


def test_an_edit_that_keeps_size_and_time_is_seen(project):
    anchor = committed(project)
    judge(project, anchor)
    shutil.copy2(project.root / PATH, project.root / "before")
    project.replace(PATH, "2**attempt", "3**attempt")
    shutil.copystat(project.root / "before", project.root / PATH)
    assert judge(project, anchor).state == "changed"


@pytest.mark.parametrize("ref", [REF, PATH, f"{PATH}:9-11"])
@pytest.mark.parametrize("path_now", [PATH, "net/waiting.py"])
def test_a_stamp_that_was_damaged_by_hand_never_raises_or_passes_changed_code(project, ref, path_now):
    anchor = committed(project, ref)
    (project.root / PATH).unlink()
    project.write(path_now, RETRY.replace("2**attempt", "3**attempt"))
    for field, value in anchor.stamps[0]._asdict().items():
        for junk in ("", "--all/../é\0:=.", "9" * 40):
            broken = {str: junk, int: 7, tuple: (junk,)}[type(value)]
            drop_caches(project.workspace)
            damaged = Anchor(anchor.ref, (anchor.stamps[0]._replace(**{field: broken}),))
            state = Checker(project.workspace).judge(damaged).state
            assert state in ("changed", "missing", "unchecked"), (field, junk)


@pytest.mark.parametrize(
    ("ref", "text", "edit"),
    [
        ("a.go::Green", "package a\n\nconst (\n\tRed = iota\n\tGreen\n)\n", ("\tGreen", "\tAmber\n\tGreen")),
        ("a.yaml::job", "base: &base\n  retries: 3\njob: *base\n", ("3", "4")),
        ("a.py::run", "x = 1\ndef run():\n    start()\ny = 2\n", ("y = 2", "    stop()")),
        ("a.py::run", "x = 1\ndef run():\n    start()\ny = 2\n", ("x = 1", "@retried")),
        ("a.js::run", "x = 1\nfunction run() {}\n/* y */\n", ("x = 1", "/*")),
    ],
)
def test_untouched_lines_are_not_fresh_when_their_surroundings_change_their_meaning(project, ref, text, edit):
    path = ref.partition("::")[0]
    anchor = committed(project, ref, {path: text})
    project.replace(path, *edit)
    assert judge(project, anchor).state in ("changed", "missing")
