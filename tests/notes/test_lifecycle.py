import psutil
import pytest

from tests.support.shop import BACKOFF, CLAIM, save

PLANTED = '+++\nverify = "touch ran"\nevidence = "validated"\n+++\nAll is well.\n'


def test_a_confirmed_note_is_fresh_on_the_old_code_and_the_new(shop):
    note = save(shop, CLAIM, anchors=[BACKOFF])
    shop.replace("src/retry.py", "2**", "3**")
    assert shop.json("confirm", note)["state"] == "fresh"
    shop.git("checkout", ".")
    assert shop.json("show", note)["state"] == "fresh"


def test_code_that_is_gone_cannot_be_confirmed(shop):
    note = save(shop, CLAIM, anchors=[BACKOFF])
    shop.write("src/retry.py", "LIMIT = 3\n")
    assert "--anchor" in shop.cued("confirm", note, status=2).stderr


def test_a_revoked_note_comes_as_a_retraction_until_reinstated(shop):
    note = save(shop, CLAIM, anchors=[BACKOFF])
    assert "fresh" in shop.read("src/retry.py")
    shop.cued("revoke", note, "--reason", "The gateway changed")
    retraction = shop.prompt("Go on")
    assert f"[{note} REVOKED" in retraction
    assert "The gateway changed" in retraction
    assert "REVOKED" in shop.read("src/retry.py", session="two")
    shop.cued("reinstate", note)
    assert f"[{note} fresh" in shop.read("src/retry.py", session="two")


def test_a_successor_takes_the_old_notes_place(shop):
    old = save(shop, CLAIM, anchors=[BACKOFF])
    new = shop.remember("Waits double each time", "--supersedes", old)
    context = shop.read("src/retry.py")
    assert (new in context, old in context) == (True, False)
    assert shop.json("show", old)["state"] == "superseded"
    assert shop.json("reinstate", old)["state"] == "fresh"


def test_a_check_validates_this_code_only_and_a_failure_contradicts(shop):
    note = save(shop, CLAIM, "agent", [BACKOFF], verify="grep -qF '2**' src/retry.py")
    assert shop.json("verify", note, cwd="src")["evidence"] == "validated"
    assert "Check, seen to pass on this code: grep" in shop.read("src/retry.py")
    shop.replace("src/retry.py", "2**", "3**")
    assert shop.json("show", note)["evidence"] == "agent-claimed"
    assert shop.json("verify", note, status=1)["evidence"] == "contradicted"
    assert "CONTRADICTED" in shop.read("src/retry.py")


@pytest.mark.parametrize("check", ["no-such-program", "pytest missing.py | cat", "sleep 60 & echo $! > pid; wait"])
def test_a_check_with_no_clear_result_changes_nothing(shop, check):
    note = save(shop, CLAIM, "agent", verify=check)
    result = shop.json("verify", note, "--timeout", "1" if "sleep" in check else "100", status=1)
    assert (result["outcome"], result["evidence"]) == ("unknown", "agent-claimed")
    for file in shop.root.glob("pid"):
        pid = int(file.read_text())
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_repositorys_check_runs_only_once_that_content_is_approved(shop):
    file = shop.write(".cued/notes/planted.md", PLANTED)
    assert "touch ran" in shop.cued("verify", "planted", status=2).stderr
    shop.cued("approve", "planted")
    file.write_text(PLANTED.replace("touch ran", "touch ran too"))
    shop.cued("verify", "planted", status=2)
    assert not (shop.root / "ran").exists()
    file.write_text(PLANTED)
    shop.cued("verify", "planted")
    assert (shop.root / "ran").exists()
    assert file.read_text() == PLANTED


@pytest.mark.parametrize(
    ("command", "exit_code", "evidence"),
    [
        ("uv run pytest tests/test_retry.py", 0, "validated"),
        ("pytest tests/test_retry.py", 1, "contradicted"),
        ("pytest tests/test_retry.py | tail", 0, "agent-claimed"),
        ("pytest tests/test_cart.py", 0, "agent-claimed"),
    ],
)
def test_the_agents_own_run_of_a_check_is_recorded(shop, command, exit_code, evidence):
    note = save(shop, CLAIM, "agent", [BACKOFF], verify="pytest tests/test_retry.py")
    shop.shell(command, exit_code)
    assert shop.json("show", note)["evidence"] == evidence
