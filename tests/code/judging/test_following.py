"""Verdicts as an agent meets them: through events, with no reindex in between."""

import time

import pytest

from cued.code.anchors import Anchor
from cued.code.checker import Checker
from cued.code.judging import following
from cued.code.newness import changed_since
from cued.engine import handle
from cued.notes import lifecycle
from cued.notes.note import Author, Cue, Note
from cued.notes.store import open_store
from cued.notes.writing import remember
from cued.workspace import spawning
from cued.workspace.events import ToolCall
from tests.code.judging.support import BACKOFF, RETRY, append, stamp
from tests.support.project import Project

PATH, REF = "net/retry.py", "net/retry.py::backoff"
CLAIM = "Retries stop after three attempts."


def save(project, ref=REF, **fields):
    note = Note(CLAIM, anchors=(Anchor(ref),), **fields)
    return remember(open_store(project.workspace), note, Author()).note.id


def let_files_settle():
    time.sleep(0.05)


@pytest.fixture
def note(project):
    project.write(PATH, RETRY)
    project.write("README", "Retrying.\n")
    project.commit()
    saved = save(project)
    let_files_settle()
    project.send("session-start")
    return saved


def test_a_read_brings_the_note_again_only_when_its_state_changes(project, note):
    assert f"[{note} fresh" in project.read(PATH)
    assert project.read(PATH) == ""
    project.replace(PATH, "ATTEMPTS = 3", "ATTEMPTS = 4")
    told = project.read(PATH)
    assert f"[{note} SUSPECT" in told
    assert "uses MAX_ATTEMPTS, which changed" in told
    project.replace(PATH, "2**attempt", "3**attempt")
    project.commit()
    told = project.read(PATH)
    assert told.index("CHANGED") < told.index(CLAIM) < told.index("+return jitter(base_delay * 3**attempt)")
    project.write(PATH, RETRY)
    assert f"[{note} fresh" in project.read(PATH)


@pytest.mark.parametrize("was_read", [True, False])
def test_the_agent_is_told_at_once_when_its_own_edit_changes_the_code(project, note, was_read):
    if was_read:
        project.read(PATH)
    told = project.edit(PATH, "2**attempt", "3**attempt")
    assert f"[{note} CHANGED" in told
    assert f"cued confirm {note}" in told
    assert f"--supersedes {note}" in told


def test_an_edit_by_the_shell_is_told_too(project, note):
    project.read(PATH)
    project.replace(PATH, "2**attempt", "3**attempt")
    call = ToolCall("run", command=f"sed -i s/2/3/ {PATH}", exit_code=0)
    assert f"cued confirm {note}" in project.send("post-tool", call=call).context


def test_an_edit_beside_the_code_says_nothing(project, note):
    project.read(PATH)
    assert project.edit(PATH, '"hello"', '"hi"') == ""


@pytest.mark.parametrize("noticed_by", ["session-start", "prompt", "shell", "the read itself"])
def test_a_note_fires_in_a_renamed_file(project, note, noticed_by):
    project.git("mv", PATH, "net/waiting.py")
    if noticed_by == "shell":
        told = project.shell(f"git mv {PATH} net/waiting.py")
    else:
        told = project.send(noticed_by, text="Go on.").context if " " not in noticed_by else ""
    told += project.read("net/waiting.py", session="two")
    assert f"[{note} moved" in told
    assert f"net/waiting.py:8 backoff (was {REF})" in told


def test_a_note_fires_in_a_renamed_folder(project, note):
    project.git("mv", "net", "network")
    assert f"[{note} moved" in project.read("network/retry.py")


def test_a_note_fires_for_the_new_name_of_its_symbol(project, note):
    project.edit(PATH, "def backoff", "def wait_time", session="earlier")
    assert f"[{note} moved" in project.tool(ToolCall("run", command="rg wait_time", exit_code=0))
    assert f"[{note} moved" in project.prompt("Why is `wait_time` slow?", session="two")


def test_a_prompt_that_names_a_symbol_renamed_by_hand_brings_its_note_at_once(project, note):
    project.replace(PATH, "def backoff", "def wait_time")
    assert f"[{note} moved" in project.prompt("Why is `wait_time` slow?")


@pytest.mark.parametrize("order", [1, -1])
def test_a_note_follows_code_that_the_agent_moves_in_two_edits(project, note, order):
    project.write("net/waiting.py", "from .retry import MAX_ATTEMPTS, jitter\n# here\n")
    let_files_settle()
    project.send("session-start")
    for edit in [(PATH, BACKOFF, ""), ("net/waiting.py", "# here\n", BACKOFF)][::order]:
        project.edit(*edit)
    assert f"[{note} moved" in project.read("net/waiting.py", session="two")


def test_an_edit_at_the_new_place_is_told_at_once(project, note):
    project.git("mv", PATH, "net/waiting.py")
    project.read("net/waiting.py")
    told = project.edit("net/waiting.py", "2**attempt", "3**attempt")
    assert f"[{note} CHANGED" in told
    assert f"cued confirm {note}" in told


def test_an_explicit_path_cue_follows_too(project):
    project.write(PATH, RETRY)
    note = save(project, cues=(Cue(path=PATH, event="pre-edit"),))
    (project.root / PATH).rename(project.root / "net/waiting.py")
    project.send("session-start")
    assert project.read("net/waiting.py") == ""
    assert note in project.edit("net/waiting.py", '"hello"', '"hi"')


def test_a_note_stops_firing_where_its_code_has_left(project, note):
    project.git("mv", PATH, "net/waiting.py")
    project.send("session-start")
    project.git("mv", "net/waiting.py", PATH)
    project.write("net/waiting.py", "x = 1\n")
    project.send("session-start")
    assert project.read("net/waiting.py") == ""


def test_a_move_in_one_worktree_is_followed_there_alone_even_for_a_later_note(project, note, tmp_path, home):
    project.git("worktree", "add", "--quiet", "-b", "feat", tmp_path / "linked")
    linked = Project(tmp_path / "linked", home)
    linked.git("mv", PATH, "net/waiting.py")
    project.write("net/waiting.py", "x = 1\n")
    let_files_settle()
    linked.send("session-start")
    later = save(project, f"{PATH}::jitter")
    linked.send("session-start")
    told = linked.read("net/waiting.py")
    assert f"[{note} moved" in told
    assert f"[{later} moved" in told
    assert project.read("net/waiting.py", session="two") == ""


def test_a_note_of_an_unmerged_branch_is_not_delivered(project, note):
    project.git("switch", "--quiet", "--create", "feat")
    append(project, PATH, "def give_up():\n    raise SystemExit\n")
    theirs = save(project, f"{PATH}::give_up")
    project.commit()
    project.git("switch", "--quiet", "main")
    assert theirs not in project.read(PATH)
    project.git("switch", "--quiet", "feat")
    assert f"[{theirs} fresh" in project.read(PATH)


def test_a_changed_depends_file_is_named(project):
    project.write(PATH, RETRY)
    project.write("uv.lock", "tenacity 8\n")
    note = save(project, depends=(Anchor("uv.lock"),))
    project.write("uv.lock", "tenacity 9\n")
    told = project.read(PATH)
    assert f"[{note} SUSPECT" in told
    assert "uv.lock is changed" in told


def test_a_note_confirmed_at_its_new_place_is_still_found_on_the_old_branch(project, note):
    project.git("switch", "--quiet", "--create", "feat")
    project.git("mv", PATH, "net/waiting.py")
    project.commit()
    lifecycle.confirm(open_store(project.workspace), note, Author())
    assert f"[{note} fresh" in project.read("net/waiting.py")
    project.git("switch", "--quiet", "main")
    project.send("session-start", session="two")
    assert f"[{note} moved" in project.read(PATH, session="two")


def test_the_hook_process_delivers_a_change_with_its_diff(project, note):
    project.replace(PATH, "2**attempt", "3**attempt")
    payload = {
        "hook_event_name": "PostToolUse",
        "cwd": str(project.root),
        "tool_name": "Read",
        "tool_input": {"file_path": str(project.root / PATH)},
    }
    # On a loaded machine a hook may reach its deadline, and the next goes on from there.
    replies = (str(project.hook("claude-code", payload | {"session_id": f"try-{number}"})) for number in range(10))
    assert any(f"[{note} CHANGED" in reply and "3**attempt" in reply for reply in replies)


def hook_checker(project):
    return Checker(project.workspace.with_time_limit(60))


@pytest.fixture
def git_calls(monkeypatch):
    calls, output_of = [], spawning.output_of

    def recorded(command, *others):
        calls.append(command[7:])
        return output_of(command, *others)

    monkeypatch.setattr(spawning, "output_of", recorded)
    return calls


@pytest.fixture
def folder_of_notes(project):
    """Sixty files, each with a note, and hooks that have no time to spare."""
    for number in range(60):
        project.write(
            f"net/part{number}.py", f"def part{number}(given):\n    return compute_{number}(given) + {number}\n"
        )
    project.commit()
    store = open_store(project.workspace)
    with store.checker.batch():
        notes = [Note(f"Part {n} adds {n}.", anchors=(Anchor(f"net/part{n}.py::part{n}"),)) for n in range(60)]
        ids = [remember(store, note, Author()).note.id for note in notes]
    let_files_settle()
    store.checker.refresh_moves(store, None)
    return ids


@pytest.mark.parametrize("renames_files", [False, True])
def test_the_file_being_read_is_followed_before_the_rest(project, folder_of_notes, monkeypatch, renames_files):
    monkeypatch.setattr(following, "_SPARE_SECONDS", 0)
    project.git("mv", "net", "network")
    for number in range(60) if renames_files else ():
        (project.root / f"network/part{number}.py").rename(project.root / f"network/piece{number}.py")
    let_files_settle()
    workspace = project.workspace
    handle(workspace.with_time_limit(60), project.event("prompt", text="Go on."))
    for number in range(3, 60, 6):
        call = ToolCall("read", paths=(f"network/{'piece' if renames_files else 'part'}{number}.py",))
        told = handle(workspace.with_time_limit(60), project.event("post-tool", call=call)).context
        assert f"[{folder_of_notes[number]} moved" in told


def test_a_prompt_looks_at_a_fixed_number_of_files_and_reaches_all_in_turn(project, folder_of_notes, monkeypatch):
    monkeypatch.setattr(following, "PATHS_PER_STEP", 25)
    project.replace("net/part9.py", "def part9", "def ninth")  # the last path in order
    let_files_settle()
    store, found = open_store(project.workspace), []
    for _ in range(3):
        hook_checker(project).refresh_moves(store, None)
        found.append(bool(hook_checker(project).moved_from(names=["ninth"])))
    assert found == [False, False, True]


def test_a_prompt_starts_no_process_even_while_code_is_lost(project, note, git_calls):
    project.edit(PATH, BACKOFF, "")
    let_files_settle()
    store = open_store(project.workspace)
    hook_checker(project).refresh_moves(store, None)
    git_calls.clear()
    hook_checker(project).refresh_moves(store, None)
    assert git_calls == []


@pytest.mark.parametrize("commit", [False, True])
def test_lost_code_that_was_pasted_by_hand_before_a_prompt_is_found_by_a_read(project, note, commit):
    project.edit(PATH, BACKOFF, "")
    store = open_store(project.workspace)
    hook_checker(project).notice_reads(store, ["README"])
    project.write("net/waiting.py", "from .retry import MAX_ATTEMPTS, jitter\n" + BACKOFF)
    if commit:
        project.commit()
    let_files_settle()
    hook_checker(project).refresh_moves(store, None)
    hook_checker(project).notice_reads(store, ["net/waiting.py"])
    assert hook_checker(project).moved_from(["net/waiting.py"]) == {REF: "net/waiting.py::backoff"}


def test_the_watch_covers_moves_and_not_a_file_created_beside(project, note):
    project.write("net/plain.py", "x = 1\n")
    let_files_settle()
    project.send("session-start")
    project.write("net/new.py", "y = 1\n")
    since, paths = hook_checker(project).move_watch()
    assert (changed_since(str(project.root), "net/plain.py", since), paths) == (False, [])
    project.git("mv", "net", "network")
    project.write("network/newer.py", "z = 1\n")
    assert changed_since(str(project.root), "network/retry.py", since)
    let_files_settle()
    project.send("session-start")
    since, paths = hook_checker(project).move_watch()
    assert (changed_since(str(project.root), "network/retry.py", since), paths) == (False, ["network/retry.py"])


def test_a_delivery_does_not_search_the_history(project, note, git_calls):
    for power in "3456":
        project.write(PATH, RETRY.replace("2**", f"{power}**"))
        project.commit()
    git_calls.clear()
    assert f"[{note} CHANGED" in project.read(PATH)
    assert not [call for call in git_calls if call[0] in ("rev-list", "cat-file")]


def test_what_nothing_needs_is_collected(project, note, tmp_path, home):
    project.git("worktree", "add", "--quiet", "-b", "feat", tmp_path / "gone")
    project.git("worktree", "add", "--quiet", "-b", "other", tmp_path / "stays")
    for name in ("gone", "stays"):
        Project(tmp_path / name, home).read(PATH)
    project.git("worktree", "remove", tmp_path / "gone")
    for turn in range(10):
        append(project, PATH, f"x{turn} = 1\n")
        stamp(project, PATH)
    store, private = open_store(project.workspace), project.root / ".git/cued"
    assert (len(list(private.glob("snapshots/*"))), len(list(private.glob("cache/verdicts-*.db")))) == (11, 3)
    store.checker.collect(store)
    assert [file.name for file in private.glob("snapshots/*")] == [store.get(note).note.anchors[0].stamps[0].file]
    assert len(list(private.glob("cache/verdicts-*.db"))) == 2
