"""Doubtful notes are renewed by the agent that changed their code, or else sink and are offered for pruning."""

import pytest

from cued.code.anchors import Anchor
from cued.notes.note import Author, Note
from cued.notes.store import open_store
from cued.notes.writing import remember

ASK = "You edited code behind these notes"


@pytest.fixture
def notes(project):
    """One on each of twelve functions, which take their value from another file."""
    project.write("limits.py", "LIMIT = 3\n")
    project.write(
        "parts.py",
        "from limits import LIMIT\n" + "".join(f"def part{n}():\n    return LIMIT + {n}\n" for n in range(12)),
    )
    project.commit()
    store = open_store(project.workspace)
    drafts = [Note(f"part{n} is {n} over the limit of 3.", anchors=(Anchor(f"parts.py::part{n}"),)) for n in range(12)]
    return [remember(store, draft, Author()).note.id for draft in drafts]


def test_the_agent_is_asked_when_its_tests_pass_and_can_answer_in_one_call(project, notes):
    assert ASK not in project.shell("pytest")
    project.edit("parts.py", "LIMIT + 4", "4 + LIMIT")
    project.edit("parts.py", "LIMIT + 5", "5 + LIMIT")
    assert ASK not in project.shell("pytest", exit_code=1) + project.shell("ls")
    told = project.shell("pytest")
    assert (ASK in told, [note for note in notes if note in told]) == (True, notes[4:6])
    assert ASK not in project.shell("pytest")
    assert [each["state"] for each in project.json("confirm", *notes[4:6])] == ["fresh", "fresh"]


def test_the_asking_is_bounded_and_reaches_notes_on_the_users_of_what_was_edited(project, notes):
    project.edit("limits.py", "3", "4")
    answers = [project.shell("git commit -am Change") for _ in range(4)]
    assert [sum(note in told for note in notes) for told in answers] == [5, 5, 0, 0]


def test_the_agent_is_not_asked_about_an_imported_passage(project, notes):
    project.write(
        "CLAUDE.md", "# Parts\n\n- `parts.py::part4` must stay four over the limit, as billing relies on it.\n"
    )
    project.cued("import", "CLAUDE.md")
    project.edit("parts.py", "LIMIT + 4", "4 + LIMIT")
    (copy,) = [each["id"] for each in project.json("list") if each["id"] not in notes and each["state"] == "changed"]
    told = project.shell("pytest").partition(ASK)[2]
    assert (notes[4] in told, f"{copy} (" in told) == (True, False)


def test_a_note_that_stays_in_doubt_sinks_and_is_offered_for_pruning(project, notes):
    project.replace("parts.py", "LIMIT + 11", "11")
    for session in "abc":
        assert project.json("prune") == []
        assert f"[{notes[11]} CHANGED" in project.prompt("What does `part11` do?", session=session)
    told = project.read("parts.py")
    assert told.rindex("fresh") < told.index(notes[11])
    assert [(each["id"], each["reason"]) for each in project.json("prune")] == [
        (notes[11], "it is changed, and 4 sessions passed it over")
    ]
    project.cued("confirm", notes[11])
    assert project.json("prune") == []
    project.replace("parts.py", "return 11", "return 12")  # the earlier doubts were settled
    assert project.json("prune") == []


def test_quiet_caveats_never_get_a_note_pruned(project, notes):
    project.replace("parts.py", "part11()", "part11() -> Count")
    for session in "abcd":
        assert f"[{notes[11]} changed in form only" in project.prompt("What does `part11` do?", session=session)
    project.replace("parts.py", "LIMIT + 11", "11")
    assert project.json("prune") == []
