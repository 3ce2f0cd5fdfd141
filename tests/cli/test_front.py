import pytest

from tests.support.project import Project
from tests.support.shop import BACKOFF, CLAIM, save


def test_the_demo_shows_the_main_job_and_leaves_nothing(tmp_path, home):
    (tmp_path / "scratch").mkdir()
    steps = Project(tmp_path, home).json("demo", env={"TMPDIR": str(tmp_path / "scratch")})
    _, unrelated, read, reformatted, edited, compacted = (step["model_reads"] for step in steps)
    assert unrelated == reformatted == ""
    assert " fresh, user-said" in read
    for context in (edited, compacted):
        assert context.index("CHANGED since written") < context.index("Retries stop")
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


def test_help_is_grouped_and_plain_in_a_pipe(project):
    output = project.cued("--help").stdout
    assert all(group in output for group in ("Set up", "Keep notes true", "Find code"))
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
