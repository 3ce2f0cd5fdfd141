"""What one session learned about checking this repository reaches the next, when it is about to matter."""

import pytest

from cued.features.howto import telling
from cued.workspace.events import ToolCall

GREEN = "12 passed in 0.31s\n"
UNUSED = "src/cart.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.\n"
MISTYPED = 'src/cart.py:2: error: Name "x" is not defined  [name-defined]\n'


@pytest.fixture
def repo(project):
    for path in ("src/cart.py", "src/tax.py", "docs/a.md", "web/app.ts"):
        project.write(path, "x\n")
    project.write("justfile", "verify:\n    pytest\n\nserve:\n    python app.py\n")
    project.write("pyproject.toml", '[project]\nversion = "1"\n\n[tool.ruff.lint]\nselect = ["F"]\n')
    project.commit()
    return project


def edit(project, session, path="src/cart.py", **fields):
    return project.edit(path, "x", "xx", session=session, **fields)


def quiet_sessions(project, count=4):
    for number in range(count):
        project.shell("git commit -m x", output=GREEN, session=f"quiet {count} {number}")


def write(project, session, path, text):
    project.write(path, text)
    return project.tool(ToolCall("edit", paths=(path,)), session=session)


def test_the_command_and_the_one_that_only_looks_right_come_at_the_first_edit_on_any_branch(repo):
    edit(repo, "one")
    repo.shell("python -m pytest 2>&1 | tail", output="/usr/bin/python: No module named pytest")
    repo.shell("just verify | tail", output=GREEN)
    repo.commit()
    repo.git("switch", "--quiet", "--create", "other")
    assert repo.send("session-start", session="two").context + edit(repo, "two", "docs/a.md") == ""
    assert "test, `just verify` (not `python -m pytest`: No module named pytest)" in edit(repo, "two")
    assert edit(repo, "two", "src/tax.py") == ""
    assert "`just verify`" in repo.prompt("Do the tests pass?", session="three")
    assert "`just verify`" in repo.cued("resume").stdout


def test_a_command_that_works_after_an_install_is_no_longer_warned_of(repo):
    repo.shell("pytest", 127, "bash: pytest: command not found")
    assert edit(repo, "two") == ""
    repo.shell("pytest", output=GREEN)
    assert edit(repo, "three").endswith("test, `pytest`.")


def test_the_whole_suite_is_preferred_to_a_selection(repo):
    repo.shell("uv run pytest tests/a.py -k tax", output=GREEN)
    assert "as in `uv run pytest tests/a.py -k tax`" in edit(repo, "two")
    repo.shell("uv run pytest -q", output=GREEN)
    repo.shell("uv run pytest tests/gone.py", 4, "ERROR: file or directory not found: tests/gone.py")
    assert edit(repo, "three").endswith("test, `uv run pytest -q`.")


def test_each_part_of_a_repository_has_its_own_commands(repo):
    edit(repo, "one", "web/app.ts")
    repo.shell("cd web && npm test")
    edit(repo, "two")
    repo.shell("pytest", session="two")
    assert edit(repo, "three").endswith("test, `pytest`.")
    assert edit(repo, "four", "web/app.ts").endswith("test, `cd web && npm test`.")


@pytest.mark.parametrize("command", ["git commit -m x", "TOKEN=hunter2hunter2 pytest", "npm run generate", "sh -c $X"])
def test_what_nobody_would_type_again_to_check_is_not_offered(repo, command):
    repo.shell(command, output=GREEN)
    assert edit(repo, "two") == ""


def test_a_command_that_the_clients_instructions_name_is_not_repeated(repo):
    repo.write("CLAUDE.md", "Test with `just verify`.")
    repo.shell("just verify", output=GREEN)
    assert edit(repo, "two", client="claude-code") == ""
    assert "just verify" in edit(repo, "three", client="codex")


def test_one_type_error_is_named_only_until_another_session_has_checked(repo):
    repo.shell("git commit -m x", 1, MISTYPED)
    assert "name-defined" in edit(repo, "two")
    repo.shell("git commit -m x", output=GREEN, session="two")
    assert edit(repo, "three") == ""


def test_a_rule_is_named_for_its_kind_of_file_and_the_most_often_tripped_comes_first(repo):
    repo.shell("git commit -m x", 1, UNUSED + MISTYPED)
    assert edit(repo, "one") + edit(repo, "two", "docs/a.md") == ""
    assert edit(repo, "two", "src/tax.py").endswith(
        "in .py files: F401 (… imported but unused); name-defined (Name … is not defined)."
    )
    edit(repo, "two")
    repo.shell("git commit -m x", 1, MISTYPED, session="two")
    assert "name-defined (Name … is not defined); F401" in edit(repo, "three")
    assert "F401" in edit(repo, "one", agent="helper")


def test_an_old_warning_about_untouched_code_is_no_trip(repo):
    output = (
        f"{repo.root}/web/app.ts\n  1:1  warning  'x' is unused  no-unused-vars\n\n✖ 1 problem (0 errors, 1 warning)"
    )
    for session in "ab":
        repo.shell("eslint", output=output, session=session)
    assert "no-unused-vars" not in edit(repo, "c", "web/app.ts")
    repo.shell("eslint", output=output, session="c")
    assert "no-unused-vars" in edit(repo, "e", "web/app.ts")


def test_a_type_error_that_the_project_lives_with_is_no_trip(repo):
    for session in "abc":
        assert edit(repo, session, "src/tax.py") == ""
        repo.shell("git commit -m x", 1, MISTYPED, session=session)
    for session in "de":
        assert edit(repo, session) == ""
        repo.shell("git commit -m x", 1, MISTYPED, session=session)
    assert "name-defined" in edit(repo, "f")


def test_a_rule_that_nobody_trips_any_more_is_dropped(repo, monkeypatch):
    monkeypatch.setattr(telling, "_AGE_OF_ONE_TRIP", 2)
    repo.shell("ruff check", 1, UNUSED)
    for session in "ab":
        assert "F401" in edit(repo, session)
        repo.shell("ruff check", session=session)
    assert "F401" not in edit(repo, "c")


@pytest.mark.parametrize(
    ("path", "old", "new", "stale"),
    [
        ("justfile", "python app.py", "python main.py", []),
        ("justfile", "\n", "\r\n", []),
        ("pyproject.toml", '"1"', '"2"', []),
        ("justfile", "pytest", "pytest -m fast", ["just verify"]),
        ("pyproject.toml", '["F"]', '["E"]', ["F401"]),
    ],
)
def test_they_go_stale_with_the_part_of_the_file_that_defines_them(repo, path, old, new, stale):
    repo.shell("just verify", output=GREEN)
    repo.shell("git commit -m x", 1, UNUSED)
    repo.replace(path, old, new)
    lines = edit(repo, "two").splitlines()
    for name in ("just verify", "F401"):
        [line] = [line for line in lines if name in line]
        assert (f"CHANGED, observed] This may no longer hold: {path} changed" in line) == (name in stale)


def test_a_target_that_is_gone_is_not_offered_and_a_new_run_makes_it_fresh(repo):
    repo.shell("just verify", output=GREEN)
    repo.replace("justfile", "verify", "check")
    assert edit(repo, "two") == ""
    assert "MISSING" in repo.cued("resume").stdout
    repo.write("justfile", "verify:\n    tox\n")
    repo.shell("just verify", output=GREEN, session="two")
    assert "[how to work here, observed]" in edit(repo, "three")


@pytest.mark.parametrize(
    ("text", "is_kept"), [("{", False), ('{"format": 1, "rules": 3}', False), ('{"format": 2}', True)]
)
def test_a_damaged_file_is_learned_again_and_a_newer_one_left_alone(repo, text, is_kept):
    file = repo.write(".git/cued/howto.json", text)
    repo.shell("pytest")
    assert (file.read_text() == text, edit(repo, "two") == "") == (is_kept, is_kept)


def test_another_packages_or_languages_command_is_not_offered(repo):
    repo.write("api/main.ts", "x\n")
    for path in ("api/main.ts", "web/app.ts", "src/cart.py"):
        edit(repo, "one", path)
    repo.shell("pnpm --filter @shop/api test")
    repo.shell("npx eslint api/main.ts")
    assert edit(repo, "two", "web/app.ts") + edit(repo, "three") == ""
    assert edit(repo, "four", "api/main.ts").endswith("test, `pnpm --filter @shop/api test`.")


def test_a_rule_for_prose_comes_with_a_new_file_and_not_with_a_move_or_a_small_change(repo):
    repo.shell("git commit -m x", 1, "docs/a.md:3 MD040/fenced-code-language Fenced code blocks need a language\n")
    repo.read("docs/a.md", session="two")
    assert edit(repo, "two", "docs/a.md") + repo.shell("mv docs/b.md docs/c.md", session="two") == ""
    assert "MD040" in repo.tool(ToolCall("edit", paths=("docs/new.md",)), session="two")


def test_a_command_with_the_usual_name_is_left_to_the_agent_until_sessions_stumble(repo):
    repo.shell("uv run pytest", output=GREEN)
    for session in "abc":
        assert "`uv run pytest`" in edit(repo, session)
        repo.shell("uv run pytest", output=GREEN, session=session)
    for session in "de":
        assert edit(repo, session) == ""
        repo.shell("pytest", 127, "bash: pytest: command not found", session=session)
        repo.shell("uv run pytest", output=GREEN, session=session)
    assert edit(repo, "f").count("pytest: command not found") == 1


def test_a_command_that_nobody_could_guess_is_still_named(repo):
    for session in "abcde":
        repo.shell("just verify", output=GREEN, session=session)
    assert "test, `just verify`" in edit(repo, "f")


def test_later_on_a_lint_rule_is_named_only_while_sessions_keep_tripping_such_rules(repo):
    quiet_sessions(repo)
    repo.shell("git commit -m x", 1, UNUSED, session="a")
    assert edit(repo, "b") == ""
    repo.shell("git commit -m x", 1, "src/cart.py:1:1: F841 Local variable `a` is never used\n", session="b")
    assert "F841 (Local variable … is never used); F401" in edit(repo, "c")
    quiet_sessions(repo, 7)
    assert edit(repo, "d") == ""


def test_a_session_that_edits_and_runs_no_check_counts_too(repo):
    repo.shell("git commit -m x", 1, UNUSED)
    for session in "abc":
        assert "F401" in edit(repo, session)
        repo.send("stop", session=session, text="Done.")
    assert edit(repo, "d") == ""


@pytest.mark.parametrize(
    ("path", "report", "clean", "breach"),
    [
        ("docs/a.md", "docs/a.md:3 MD040/fenced-code-language Needs a language", "```sh\nls\n```", "```\nls\n```"),
        ("docs/a.md", "docs/a.md:3 MD036/no-emphasis Emphasis as heading", "```sh\n\n**a**\n\n```", "**Steps**\n"),
        ("docs/a.md", "docs/a.md:3:81 MD013/line-length Line length [Expected: 80; Actual: 99]", "a" * 90, "a " * 45),
        ("src/cart.py", "src/cart.py:1:89: E501 Line too long (130 > 88)", "#" * 88, "#" * 89),
        (
            "web/app.ts",
            "web/app.ts\n  1:1  error  This line has a length of 134. Maximum allowed is 100  max-len\n\n"
            "✖ 1 problem (1 error, 0 warnings)",
            "a" * 100,
            "a" * 101,
        ),
        ("src/cart.py", "src/cart.py:1:1: E722 Do not use bare `except`", "except OSError:", "except:"),
        (
            "web/app.ts",
            "web/app.ts\n  1:1  error  Unexpected any  @typescript-eslint/no-explicit-any\n\n"
            "✖ 1 problem (1 error, 0 warnings)",
            "// takes: any\nlet company: anyone",
            "let a: any",
        ),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_rule_that_shows_in_the_text_is_named_when_an_edit_writes_such_text(
    repo, path, report, clean, breach, line_end
):
    quiet_sessions(repo)
    for session in "ab":
        repo.shell("git commit -m x", 1, report + "\n", session=session)
    assert write(repo, "c", path, f"x\n\n{clean}\n".replace("\n", line_end)) == ""
    text = f"x\n\n{breach}\n".replace("\n", line_end)
    assert f"{path}:3 may trip " in write(repo, "c", path, text)
    assert write(repo, "c", path, text + "y") == ""
    repo.commit()
    assert write(repo, "d", path, f"y{line_end}{text}") == ""


def slip(project, session):
    project.shell("rtk bun run test 2>&1", 2, "error: unrecognized subcommand 'bun'\n\nUsage: rtk", session=session)
    project.shell("bun run test", output=GREEN, session=session)


def test_a_command_that_is_refused_in_session_after_session_is_foretold_once(repo):
    quiet_sessions(repo)
    for session in ("reviewer", "another"):
        slip(repo, session)
    assert edit(repo, "a") == ""
    slip(repo, "a")
    assert edit(repo, "b") == ""
    slip(repo, "b")
    assert edit(repo, "b") == ""
    told = "`rtk bun run test` gives error: unrecognized subcommand 'bun'. `bun run test` ran instead."
    assert edit(repo, "c").endswith(told)
    assert (
        edit(repo, "c") + repo.shell("rtk bun run test", 2, "error: unrecognized subcommand 'bun'", session="c") == ""
    )
    assert told in repo.prompt("Do the tests pass?", session="d")
    assert told in repo.cued("resume").stdout
    quiet_sessions(repo, 7)
    assert edit(repo, "e") == ""


def test_a_slip_is_over_once_the_command_works_or_its_definition_changes(repo):
    for session in "ab":
        edit(repo, session)
        repo.shell("docker ps", 127, "bash: docker: command not found", session=session)
        repo.shell("just lint | tail", output="error: Justfile does not contain recipe `lint`.", session=session)
    told = edit(repo, "c")
    assert ("docker: command not found" in told, "`just lint` gives" in told) == (True, True)
    repo.shell("docker ps", output="CONTAINER ID", session="c")
    repo.write("justfile", "lint:\n    ruff check\n")
    assert edit(repo, "d") == ""


def test_a_shell_that_takes_brackets_for_a_pattern_is_mentioned_at_such_a_path(repo):
    for session, path in (("a", "app/[slug]/page.tsx"), ("b", "app/[id].tsx")):
        write(repo, session, path, "x")
        repo.shell(f"git add {path} && git commit -m x", 1, f"(eval):1: no matches found: {path}", session=session)
        repo.shell("ls README*", 1, "(eval):1: no matches found: README*", session=session)
    assert edit(repo, "c", "web/app.ts") == ""
    assert write(repo, "c", "app/[day]/page.tsx", "x").endswith("needs quotes around a path with brackets.")


def test_a_slip_keeps_no_secret_and_is_not_learned_from_a_quoted_error_or_a_wrong_folder(repo):
    for session in "ab":
        edit(repo, session)
        repo.shell("mysql -pq7Lm2xTv9ZrB4 shop", 127, "bash: mysql: command not found", session=session)
        repo.shell("cd src && ls", 1, "bash: line 1: cd: src: No such file or directory", session=session)
        repo.shell("cat docs/a.md | head", output="bash: helm: command not found", session=session)
    stored = (repo.root / ".git/cued/howto.json").read_text()
    assert [word for word in ("mysql", "q7Lm2xTv9ZrB4", "helm", "cd src") if word in stored] == ["mysql"]


@pytest.mark.parametrize(
    ("command", "exit_code", "output"),
    [
        ("git diff | head", 0, "diff --git a/run.sh b/run.sh\n+echo error: permission denied for Zebra"),
        ("sh private/run.sh | tail", 0, "error: permission denied for Zebra"),
        ("zebra --help | head", 0, "usage: zebra [-h] [--on-error Zebra] file"),
        ("pytest -q", 1, "FAILED tests/a.py::test_a - ValueError: invalid choice: 'Zebra'\n1 failed, 3 passed in 0.1s"),
        ("just ghp_" + "Zebra7Kq2Lm9Xv4Tn8Bw3Rc6Yd1Hs5Jf0Gp", 127, "bash: just: command not found"),
    ],
)
def test_private_text_and_errors_that_are_no_refusal_are_not_kept_as_slips(repo, command, exit_code, output):
    repo.write(".git/cued/config.toml", 'ignored_paths = ["private/**"]\n')
    edit(repo, "a")
    repo.shell("ruff check", session="a")
    repo.shell(command, exit_code, output, session="a")
    assert "Zebra" not in (repo.root / ".git/cued/howto.json").read_text()


def test_slips_that_are_over_leave_room_for_one_that_is_not(repo):
    for session in "ab":
        edit(repo, session)
        for program in ("docker", "helm", "python"):
            repo.shell(f"{program} up", 127, f"bash: {program}: command not found", session=session)
    repo.shell("docker up && helm up", session="b")
    assert "python: command not found" in edit(repo, "c")


def test_forgetting_a_session_takes_its_slips(repo):
    edit(repo, "a")
    repo.shell("acme deploy Zebra", 127, "bash: acme: command not found", session="a")
    file = repo.root / ".git/cued/howto.json"
    assert "Zebra" in file.read_text()
    repo.cued("forget", "--session", "a", "--yes")
    assert "Zebra" not in file.read_text()
