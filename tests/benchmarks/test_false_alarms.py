import json

import pytest

from benchmarks.experiments.audit import calls_in, justification
from benchmarks.experiments.false_alarms import measure, planted

FILE = "src/net/retry.py"


@pytest.fixture
def transcript(tmp_path):
    """Writes a stream-json session of (tool, input, result) calls, whose ids are their numbers."""

    def write(*calls):
        rows = [{"type": "system", "subtype": "init", "cwd": "/checkout"}]
        for number, (tool, given, result) in enumerate(calls):
            use = {"type": "tool_use", "id": str(number), "name": tool, "input": given}
            done = {"type": "tool_result", "tool_use_id": str(number), "content": result}
            rows += [
                {"type": role, "message": {"content": [each]}} for role, each in (("assistant", use), ("user", done))
            ]
        (file := tmp_path / "run.jsonl").write_text("\n".join(json.dumps(row | {"session_id": "one"}) for row in rows))
        return str(file)

    return write


@pytest.mark.parametrize(
    ("tool", "given", "reason"),
    [
        ("Read", {"file_path": f"/checkout/{FILE}"}, "opened"),
        ("Edit", {"file_path": f"/checkout/{FILE}"}, "opened"),
        ("Bash", {"command": f"sed -n 1,5p '/checkout/{FILE}' | head"}, "named"),
        ("Bash", {"command": "cd src && cd net && cat ./retry.py"}, "named"),
        ("Bash", {"command": "cat src/net/*.py"}, "named"),
        ("Read", {"file_path": f"/elsewhere/{FILE}"}, ""),
        ("Read", {"file_path": f"/checkout/vendor/{FILE}"}, ""),
        ("Read", {"path": "a call that the client refused"}, ""),
        ("Bash", {"command": f"cat {FILE}.orig"}, ""),
        ("Bash", {"command": "cat retry.py *.py src/*"}, ""),
        ("Bash", {"command": "grep -r attempts src/net"}, ""),
    ],
)
def test_a_fire_is_justified_only_by_a_call_that_names_that_very_file(transcript, tool, given, reason):
    [call] = calls_in(transcript((tool, given, FILE))).values()
    assert justification(FILE, call, [FILE], after_compaction=False) == reason


def test_only_a_note_that_had_fired_may_come_back_after_a_compaction():
    assert justification(FILE, None, [FILE], after_compaction=True) == "restored"
    assert justification(FILE, None, ["other.py"], after_compaction=True) == ""


def test_only_a_note_on_a_file_that_the_session_used_may_be_listed_as_already_saved():
    assert justification(FILE, None, [FILE], listed=True) == "listed"
    assert justification(FILE, None, ["other.py"], listed=True) == ""


def test_the_audit_clears_anchors_and_catches_careless_cues(transcript):
    file = transcript(
        ("Bash", {"command": "git ls-files"}, f"{FILE}\n./src/db/pool.py"),
        ("Read", {"file_path": f"/checkout/{FILE}"}, "pass"),
    )
    runs = {file: calls_in(file)}
    paths = [path for kind in planted(runs).values() for path in kind]
    assert paths == [FILE, "src/db/pool.py", "src/net/legacy/retry.py", f"{FILE}.orig", f"vendor/{FILE}"]

    real, control = (measure(runs, paths, careless)[file] for careless in (False, True))
    assert [(fire.path, fire.reason) for fire in real.fires] == [(FILE, "opened")]
    assert real.counts["missed"] == 0
    assert {fire.path for fire in control.fires if not fire.reason} == {"src/net/legacy/retry.py", f"vendor/{FILE}"}
    assert measure(runs, paths[1:], careless=False)[file].counts["missed"] == 1
