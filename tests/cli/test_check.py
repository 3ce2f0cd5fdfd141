import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from tests.code.judging.support import BACKOFF, RETRY
from tests.support.project import Project

PATH, REF = "net/retry.py", "net/retry.py::backoff"
HOOKS = {
    hook["id"]: hook for hook in yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
}


@pytest.fixture(autouse=True)
def code(project):
    project.write(PATH, RETRY)
    project.commit()


def share(project, ref=REF):
    return project.remember("Shared claim.", "--anchor", ref, "--by", "user", "--share")


def test_with_no_notes_it_passes_and_creates_nothing(tmp_path, home):
    elsewhere = Project(tmp_path, home)
    elsewhere.git("init", "--quiet")
    assert elsewhere.json("check") == []
    assert "--instructions" in elsewhere.cued("check").stdout
    assert not (tmp_path / ".git/cued").exists()


def test_json_has_the_fixed_keys_and_only_changed_or_missing_fail(project):
    note = project.remember("Waits double.", "--anchor", REF)

    def check(status):
        (result,) = project.json("check", status=status, cwd="net")
        (anchor,) = result["anchors"]
        assert (result["id"], result["text"], anchor["ref"]) == (note, "Waits double.", REF)
        assert anchor["state"] == result["state"]
        return result["state"], anchor["now"]

    assert check(0) == ("fresh", REF)
    project.replace(PATH, "1.1", "1.2")
    assert check(0) == ("suspect", REF)
    project.write(PATH, RETRY.replace("def backoff", "def wait"))
    assert check(0) == ("moved", f"{PATH}::wait")
    project.write(PATH, RETRY.replace("2**", "3**"))
    assert check(1) == ("changed", REF)
    project.write(PATH, RETRY.replace(BACKOFF, ""))
    assert check(1) == ("missing", None)


def test_the_table_lists_the_worst_first_with_the_reason_and_counts_the_rest(project):
    refs = [f"{PATH}::Client.greeting", REF, f"{PATH}::jitter"]
    lines = [json.dumps({"text": f"About {ref}.", "anchors": [ref]}) for ref in refs] + ['{"text": "Use uv."}']
    project.cued("import", project.write("../notes.jsonl", "\n".join(lines)))
    project.replace(PATH, "1.1", "1.2")
    output = project.cued("check", status=1).stdout
    assert [line.split("\t")[1:4] for line in output.splitlines()[1:3]] == [
        ["changed", f"{PATH}::jitter", "changed in an uncommitted edit"],
        ["suspect", REF, "uses jitter, which changed"],
    ]
    assert "greeting" not in output
    assert "4 notes: 1 changed, 1 suspect, 1 fresh, 1 unanchored." in output
    assert "greeting" in project.cued("check", "--all", status=1).stdout


def test_a_note_takes_the_worst_state_and_a_revoked_one_fails_nothing(project):
    note = project.remember("Two places.", "--anchor", f"{PATH}::Client", "--anchor", REF)
    project.replace(PATH, "2**", "3**")
    (result,) = project.json("check", status=1)
    assert [result["state"], *(anchor["state"] for anchor in result["anchors"])] == ["changed", "fresh", "changed"]
    project.cued("revoke", note)
    assert project.json("check")[0]["state"] == "revoked"


def test_the_pre_commit_hook_stops_a_commit_for_a_shared_note_only(project):
    project.remember("Private claim.", "--anchor", f"{PATH}::Client.greeting")
    note = share(project)
    project.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {HOOKS['cued-check']['entry']}\n").chmod(0o755)
    project.replace(PATH, '"hello"', '"hi"')
    project.commit()
    project.replace(PATH, "2**", "3**")
    refusal = project.run("git", "commit", "--all", "--message", "Triple", status=1).stderr
    assert note in refusal
    assert "Private" not in refusal
    project.cued("confirm", note)
    project.commit()


def test_a_fresh_clone_checks_shared_notes_and_changes_no_file(project, tmp_path, home):
    share(project)
    project.commit()
    project.replace(PATH, "2**", "3**")
    culprit = project.commit()
    project.git("clone", "--quiet", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", home)
    (anchor,) = clone.json("check", "--shared", status=1)[0]["anchors"]
    assert anchor["detail"] == f"changed in commit {culprit[:8]}"
    assert "+return jitter(base_delay * 3**attempt)" in anchor["diff"]
    assert clone.git("status", "--porcelain", "--ignored") == ""


def test_a_note_that_cannot_be_read_is_reported_and_fails_the_check(project):
    project.write(".cued/notes/broken.md", "+++\nanchors = [\n+++\nClaim.\n")
    done = project.cued("check", "--shared", "--json", status=2)
    assert json.loads(done.stdout) == []
    assert re.search(r"broken\.md.*not valid TOML", done.stderr)


def test_instructions_are_checked_before_any_note_exists(project):
    project.write("AGENTS.md", f"Retries are in `{PATH}`.\n")
    project.write("net/CLAUDE.md", "# Net\n\nSee `retry.py::backoff`.\n")
    command = shlex.split(HOOKS["cued-check-instructions"]["entry"])
    assert "2 instruction files" in project.run(*command).stdout
    project.git("mv", PATH, "retry.py")
    project.replace("retry.py", "def backoff", "def wait")
    found = project.json("check", "--instructions", status=1)
    assert [(each["file"], each["line"], each["ref"], each["now"]) for each in found] == [
        ("AGENTS.md", 1, PATH, "retry.py"),
        ("net/CLAUDE.md", 3, "retry.py::backoff", None),
    ]
    assert f"AGENTS.md:1\t{PATH}\twas removed or renamed\tretry.py" in project.run(*command, status=1).stdout


def test_an_unreadable_instruction_file_does_not_stop_the_others(project):
    (project.root / "CLAUDE.md").write_bytes("Caf\xe9".encode("latin-1"))
    project.write("AGENTS.md", "Retries are in `net/waiting.py`.\n")
    done = project.cued("check", "--instructions", status=1)
    assert "net/waiting.py" in done.stdout
    assert "CLAUDE.md is not UTF-8" in done.stderr
