import re
from collections import Counter

import pytest

from cued.cli import build_app
from tests.conclusions.support import investigate
from tests.support.project import Project
from tests.support.shop import BACKOFF, CLAIM, save


def test_the_demo_shows_the_main_job_and_leaves_nothing(tmp_path, home):
    (tmp_path / "scratch").mkdir()
    steps = Project(tmp_path, home).json("demo", env={"TMPDIR": str(tmp_path / "scratch")})
    first, fresh, changed, _, read = (step["model_reads"] for step in steps)
    assert first == ""
    assert all(part in fresh for part in ("fresh, agent-claimed", "unchanged"))
    assert changed.index("CHANGED") < changed.index("3 attempts")
    assert "user-said" in read
    assert [path.name for path in [*tmp_path.rglob("*"), *home.iterdir()]] == ["scratch"]


def test_a_bare_cued_shows_where_things_stand(shop):
    save(shop, CLAIM, anchors=[BACKOFF])
    shop.replace("src/retry.py", "2**", "3**")
    shop.cued("task", "start", "Slow the retries")
    output = shop.cued().stdout
    assert all(part in output for part in ("1 changed", "Slow the retries", "cued review", "cued init"))


def test_looking_around_before_init_creates_nothing(tmp_path, home):
    folder = Project(tmp_path, home)
    folder.git("init", "--quiet")
    assert "not set up" in folder.cued().stdout
    for command in ("list", "check", "review", "prune", "export", "resume", "failures", "import"):
        folder.cued(command)
    assert not list(tmp_path.rglob("*cued*"))


@pytest.mark.parametrize("is_set_up", [False, True])
def test_a_command_with_nothing_to_report_says_so(tmp_path, home, monkeypatch, capsys, is_set_up):
    folder = Project(tmp_path, home)
    folder.git("init", "--quiet")
    if is_set_up:
        folder.workspace.set_up()
    monkeypatch.chdir(tmp_path)
    app = build_app()
    quiet = "list, list --kind conclusion, check, check --shared, check --instructions, review, prune, export, resume"
    quiet += ", failures, import, distill, report, task list, recall x, why --file x, search x, locate x, trace x, map"
    for words in quiet.split(", "):
        app(words.split(), "cued", standalone_mode=False)
        assert "".join(capsys.readouterr()).strip(), words


def test_no_help_shows_a_python_type(capsys):
    app = build_app()
    for name, command in app.commands.items():
        for words in [[name], *([name, inner] for inner in getattr(command, "commands", {}))]:
            app([*words, "--help"], "cued", standalone_mode=False)
            assert not re.search(r"<\w+>|\{[A-Z]+\}", capsys.readouterr().out), words


def test_counts_agree_between_the_status_the_list_and_the_report(shop):
    shop.write("CLAUDE.md", "- `backoff()` - works out the wait\n- `total()` - adds the prices up")
    shop.cued("import")
    save(shop, CLAIM, anchors=[BACKOFF])
    shop.cued("remember", "Answer briefly", "--personal")
    shop.cued("revoke", save(shop, "The wait is fixed", anchors=[BACKOFF]))
    shop.remember("Carts last a week", "--supersedes", save(shop, "Carts last a day"))
    answer = "`backoff` in src/retry.py doubles the wait after each attempt, and adds some jitter."
    investigate(shop, answer, "How long is the wait between two attempts?", ["src/retry.py"])
    shop.replace("src/retry.py", "2**", "3**")
    status, report = shop.json(), shop.json("report")
    notes = Counter(note["state"] for note in shop.json("list"))
    conclusions = Counter(note["state"] for note in shop.json("list", "--kind", "conclusion"))
    assert notes == {"changed": 2, "fresh": 1, "unanchored": 2, "revoked": 1, "superseded": 1}
    assert status["notes"] == notes == report["notes"]
    assert status["conclusions"] == conclusions == report["conclusions"] == {"changed": 1}
    assert "7 (2 imported, 1 personal): 2 " in shop.cued().stdout
    assert shop.cued("statusline").stdout.startswith("cued: 7 notes")
    assert status["to_review"] == 1
    assert all("behind 1 note " in " ".join(shop.cued(*words).stdout.split()) for words in ([], ["report"]))


def test_help_puts_the_everyday_commands_first_and_names_all(project):
    output = project.cued("--help").stdout
    everyday, others = output.split("More commands")
    assert re.findall(r"(?m)^  (\w+)  ", everyday)[:4] == ["demo", "init", "import", "remember"]
    assert all(name in everyday or name in others for name in build_app().commands)
    assert len(output.splitlines()) <= 32
    assert "\x1b" not in output
    assert project.cued("--version").stdout.startswith("cued 0.")


def test_the_shell_completes_commands(project):
    asked = {"_CUED_COMPLETE": "complete_bash", "COMP_WORDS": "cued rem", "COMP_CWORD": "1"}
    assert project.cued(env=asked).stdout.split() == ["remember"]


def test_the_shell_completes_note_ids(shop):
    note = save(shop, CLAIM)
    asked = {"_CUED_COMPLETE": "complete_bash", "COMP_WORDS": f"cued show {note[0]}", "COMP_CWORD": "2"}
    assert shop.cued(env=asked).stdout.split() == [note]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["remembr"], "Did you mean 'remember'"),
        (["remember"], "`cued remember --help`"),
        (["remember", "no", "quotes"], "in quotes"),
        (["task", "start", "Go", "--nxt", "x"], "--next"),
        (["mcp", "--path", "nowhere"], "there is no folder nowhere"),
        (["import", "src/retry.py"], "not an export"),
    ],
)
def test_a_slip_gets_one_line_with_a_remedy(shop, words, remedy):
    [line] = shop.cued(*words, status=2).stderr.splitlines()
    assert line.startswith("cued: ")
    assert remedy in line


def test_habits_from_other_tools_work(project):
    assert project.cued("--json", "task", "list").stdout == "[]\n"
    assert project.cued("status").stdout == project.cued().stdout
    explained = project.cued("help", "remember").stdout
    assert "--anchor" in explained
    assert "<bool>" not in explained
    assert "pause" in project.cued("task").stdout


def test_a_note_saved_before_init_says_that_nobody_gets_it_yet(tmp_path, home):
    assert "cued init" in Project(tmp_path, home).cued("remember", CLAIM, "--by", "user").stderr
