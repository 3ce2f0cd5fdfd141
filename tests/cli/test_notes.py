import json
import sys

import pytest

from tests.support.project import Project
from tests.support.shop import AGENT_SHELL, BACKOFF, CLAIM, save, stored_bytes

TOKEN = "ghp_" + "a1B2" * 9


def test_a_note_is_listed_shown_and_recalled(shop):
    note = shop.remember(CLAIM, "--anchor", BACKOFF, "--kind", "Gotcha", "--by", "user")
    expected = {"id": note, "text": CLAIM, "kind": "gotcha", "state": "fresh", "evidence": "user-said"}
    [listed], [recalled] = shop.json("list"), shop.json("recall", "gateway", "retries")
    for found in (listed, recalled, shop.json("show", note[:5])):
        assert expected.items() <= found.items()
    assert shop.json("list", "src/cart.py") == shop.json("list", "--state", "changed") == []
    assert shop.git("status", "--short") == ""


def test_paths_count_from_the_current_folder(shop):
    note = shop.json("remember", CLAIM, "--anchor", "retry.py::backoff", "--path", "cart.py", cwd="src")["id"]
    assert shop.json("show", note)["anchors"] == [BACKOFF]
    assert note in shop.read("src/cart.py")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--anchor", "src/retry.py::backof"], "backoff"),
        (["--anchor", "src/retyr.py"], "src/retry.py"),
        (["--anchor", "../elsewhere.py"], "outside"),
        (["--kind", "trail"], "finding"),
        (["--event", "lunch"], "session-start"),
        (["--cooldown", "soon"], "30m"),
        (["--not-before", "tomorrow"], "2026-01-31"),
        (["--guard", "block"], "something to guard"),
        (["--supersedes", "nobody"], "no note"),
    ],
)
def test_a_refusal_is_one_line_with_the_remedy(shop, flags, message):
    [line] = shop.cued("remember", CLAIM, *flags, status=2).stderr.splitlines()
    assert message in line
    assert not list(shop.root.glob(".git/cued/notes/*"))


def test_a_long_text_is_refused_with_the_limit_and_never_cut(shop):
    assert "limit is 2,000" in shop.cued("remember", "x " * 10_000, status=2).stderr


def test_a_secret_is_redacted_and_the_author_told(shop):
    done = shop.cued("remember", f"Deploy with {TOKEN}", "--verify", f"deploy --token {TOKEN}")
    shop.shell(f"deploy --token {TOKEN}", exit_code=1, output=f"error: bad credentials {TOKEN}")
    shop.prompt(f"Try {TOKEN}")
    assert "Redacted before saving: GitHub token" in done.stderr
    assert TOKEN.lower().encode() not in stored_bytes(shop)


def test_trivial_differences_make_one_note_and_real_ones_do_not(shop):
    ids = {save(shop, text) for text in ("Use git branch -d", "Use  git branch -d.", " Use git\nbranch -d ")}
    done = shop.cued("remember", "Use git branch -D")
    assert len(ids) == 1
    assert len(shop.json("list")) == 2
    assert f"It resembles {ids.pop()}" in done.stderr


def test_an_agent_cannot_sign_share_or_enforce_for_the_user(shop):
    assert "refused" in shop.cued("remember", CLAIM, "--by", "user", env=AGENT_SHELL, status=2).stderr
    done = shop.cued("remember", "Never push", "--command", "git push", "--guard", "block", "--share", env=AGENT_SHELL)
    [note] = shop.json("list")
    assert (note["evidence"], note["shared"]) == ("agent-claimed", False)
    assert "sharing takes the user" in done.stderr
    for step in ("share", "approve"):
        assert "takes the user" in shop.cued(step, note["id"], env=AGENT_SHELL, status=2).stderr
    shop.cued("share", note["id"])
    assert shop.json("guard", "--command", "git push")["verdict"] == "caution"
    shop.cued("approve", note["id"])
    assert shop.json("guard", "--command", "git push")["verdict"] == "block"
    for step in ("revoke", "forget"):
        assert "only the user" in shop.cued(step, note["id"], env=AGENT_SHELL, status=2).stderr


def test_a_shared_note_travels_with_no_path_of_this_machine(shop, tmp_path):
    note = shop.remember(CLAIM, "--anchor", BACKOFF, "--share", "--by", "user")
    shop.commit()
    shop.git("clone", "--quiet", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", shop.home)
    clone.workspace.set_up()
    assert str(tmp_path) not in (shop.root / f".cued/notes/{note}.md").read_text()
    assert f"[{note} fresh, user-said" in shop.read("src/retry.py")
    assert f"[{note} fresh, repository file" in clone.read("src/retry.py")
    assert clone.git("status", "--short") == ""


def test_share_says_when_git_would_ignore_the_file(shop):
    shop.write(".gitignore", ".cued/\n")
    assert "Git ignores" in shop.cued("share", save(shop, CLAIM)).stderr


def test_an_agents_edit_keeps_the_users_words_apart(shop):
    note, other = save(shop, CLAIM, anchors=[BACKOFF]), save(shop, "Totals are in cents")
    edited = shop.json("edit", note, "--text", "Retries never stop", env=AGENT_SHELL)
    assert (edited["text"], edited["evidence"]) == ("Retries never stop", "agent-claimed")
    assert shop.json("show", note)["quote"] == CLAIM
    assert shop.json("show", other)["text"] == "Totals are in cents"


def test_an_edit_in_the_editor_is_no_confirmation(shop):
    note = save(shop, CLAIM, anchors=[BACKOFF])
    shop.replace("src/retry.py", "2**", "3**")
    editor = shop.write("editor.py", "import sys\nopen(sys.argv[1], 'a').write('Ask billing.')")
    edited = shop.json("edit", note, "--by", "user", env={"EDITOR": f"{sys.executable} {editor}"})
    assert (edited["text"], edited["state"]) == (f"{CLAIM}\nAsk billing.", "changed")


def test_export_and_import_lose_nothing(shop, tmp_path):
    first = shop.remember(CLAIM, "--anchor", BACKOFF, "--depends", "src/cart.py", "--verify", "true", "--by", "user")
    shop.remember("Pass --noEmit", "--command", "tsc", "--unless", "tsc --noEmit", "--guard", "block", "--by", "user")
    shop.remember("部署前\u2028必须备份", "--supersedes", first, "--cooldown", "2h", "--not-before", "2026-01-31")
    shop.cued("revoke", save(shop, "Totals are floats"), "--reason", "They are cents")
    shop.replace("src/retry.py", "2**", "3**")
    shop.commit()
    exported = shop.cued("export").stdout
    shop.git("clone", "--quiet", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone", shop.home)
    assert len(clone.json("import", "-", "--by", "user", stdin=exported)["added"]) == 4
    assert clone.cued("export").stdout == exported
    assert clone.json("list") == shop.json("list")
    assert clone.json("import", "-", "--by", "user", stdin=exported)["added"] == []


def test_an_agents_import_keeps_no_label_or_guard(shop):
    record = {"text": "Never push", "evidence": "user-said", "by": "user", "guard": "block", "quote": "never"}
    shop.write("in.jsonl", json.dumps(record | {"cues": [{"command": "git push"}]}))
    assert "were dropped" in shop.cued("import", "in.jsonl").stderr
    assert shop.json("list")[0]["evidence"] == "agent-claimed"
    assert shop.json("guard", "--command", "git push")["verdict"] == "allow"


def test_a_bad_line_is_named_and_costs_no_other(shop):
    lines = ['\ufeff{"text": "One"}', "", "{oops", '{"text": "Two", "anchors": ["gone.py"]}', '{"Text": "Three"}']
    shop.write("in.jsonl", "\r\n".join(lines))
    errors = shop.cued("import", "in.jsonl", status=1).stderr
    assert [line.partition(":")[0] for line in errors.splitlines()] == ["line 3", "line 4"]
    assert sorted(note["text"] for note in shop.json("list")) == ["One", "Three"]


def test_why_names_the_cue_that_holds_or_fails(shop):
    note = shop.remember("Pass --noEmit", "--command", "tsc", "--unless", "tsc --noEmit")
    anchored = save(shop, CLAIM, anchors=[BACKOFF])
    assert "It would fire: the command is `tsc`" in shop.cued("why", note, "--command", "npx tsc").stdout
    assert "excepted by `tsc --noEmit`" in shop.cued("why", note, "--command", "tsc --noEmit").stdout
    assert [found["id"] for found in shop.json("why", "--command", "cd src && sed -n 1,4p retry.py")] == [anchored]
    assert "against a floor" in shop.cued("why", anchored, "--prompt", "Rename the gateway logo").stdout
    for _ in range(2):
        shop.read("src/retry.py")
    assert [each["suppressed"] for each in shop.json("why", anchored)[0]["history"]] == ["seen", ""]


def test_stored_text_cannot_drive_the_terminal(shop):
    note = save(shop, "Red \x1b[31m[bold]alert[/bold]")
    for output in (shop.cued("list").stdout, shop.cued("show", note).stdout):
        assert "\x1b" not in output
        assert "[bold]alert[/bold]" in output


def test_a_pattern_that_matches_no_file_is_pointed_out(shop):
    assert "No file in the checkout matches source/**" in shop.cued("remember", CLAIM, "--path", "source/**").stderr
    assert shop.cued("remember", "Keep modules small", "--path", "src/**").stderr == ""


def test_edit_says_what_did_and_did_not_happen(shop):
    note = save(shop, CLAIM, anchors=[BACKOFF])
    assert "Nothing changed" in shop.cued("edit", note, env={"EDITOR": "true"}).stdout
    assert "set VISUAL or EDITOR" in shop.cued("edit", note, env={"EDITOR": "no-such-editor"}, status=2).stderr
    shop.replace("src/retry.py", "2**", "3**")
    assert f"`cued confirm {note}`" in shop.cued("edit", note, "--text", "Waits triple").stdout


def test_review_does_not_offer_to_confirm_code_that_is_gone(shop):
    save(shop, CLAIM, anchors=[BACKOFF])
    (shop.root / "src/retry.py").unlink()
    shown = shop.cued("review", stdin="r").stdout
    assert "[c]" not in shown
    assert "Done: revoke." in shown


def test_why_with_no_id_shows_what_the_model_would_read(shop):
    save(shop, CLAIM, anchors=[BACKOFF])
    shown = shop.cued("why", "--file", "src/retry.py").stdout
    assert shop.read("src/retry.py").splitlines()[1].partition("] ")[2] in shown
    assert shown.count("the file is src/retry.py") == 1


def test_a_blocking_guard_says_how_far_its_pattern_reaches(shop):
    said = shop.cued("remember", "Use the script", "--command", "go test", "--guard", "block", "--by", "user").stderr
    assert "any `go` command that has `test` anywhere after it" in said
    assert shop.json("guard", "--command", "go help test")["verdict"] == "block"
