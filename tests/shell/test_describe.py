import random
import subprocess
import sys

import pytest

from cued.session.describe import describe
from cued.shell.patches import patched_paths
from cued.shell.walk import DEEPEST_NESTING, LONGEST_COMMAND, MOST_STEPS
from cued.workspace.activity import Activity, Read, Search
from cued.workspace.config import Config
from cued.workspace.events import Event, ToolCall

PYTEST_FAILED = "FAILED tests/test_a.py::test_one - assert 1 == 2\n1 failed, 3 passed in 0.12s\n"


def shell(command, exit_code=0, output="", root="/repo", cwd=".", kind="post-tool", config=None):
    call = ToolCall("run", command=command, exit_code=exit_code, output=output)
    return describe(Event(kind, "test", "one", f"{root}/{cwd}", 0, call=call), str(root), config)


def programs(activity):
    return [invocation.words[0] for invocation in activity.invocations]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (ToolCall("read", paths=("a.py",), first_line=3, last_line=9), Activity(reads=(Read("src/a.py", 3, 9),))),
        (ToolCall("read", paths=("/etc/hosts",)), Activity(reads=(Read("/etc/hosts"),))),
        (ToolCall("read", paths=("gone.py",), failed=True), Activity(outcome="failed")),
        (ToolCall("edit", paths=("/repo/b.py", "../b.py")), Activity(edits=("b.py",))),
        (ToolCall("search", query="def .*x"), Activity(searches=(Search("def .*x", ("src",)),))),
        (ToolCall("search", query="**/*.py"), Activity(searches=(Search("**/*.py", ("src",), True),))),
        (ToolCall("search", query="x", own=True), Activity()),
    ],
)
def test_file_tools(call, expected):
    assert describe(Event("post-tool", "test", "one", "/repo/src", 0, call=call), "/repo") == expected


@pytest.mark.parametrize(
    ("command", "reads"),
    [
        ("cd src && sed -n 1,40p a.py", [("src/a.py", 1, 40)]),
        ("(cd src; cat a.py); cat b.py", [("src/a.py",), ("b.py",)]),
        ("pushd src >/dev/null; cat a.py; popd; cat b.py", [("src/a.py",), ("b.py",)]),
        ("cd src; cd lib; cd -; cat a.py", [("src/a.py",)]),
        ("cd src | true; cat a.py", [("a.py",)]),
        ('cd src; cd "$(git rev-parse --show-toplevel)" && cat a.py', [("a.py",)]),
        ("cd $SOMEWHERE && cat a.py /repo/b.py", [("b.py",)]),
        ("bash -lc 'cd src && head -n 5 a.py'; cat b.py", [("src/a.py", 1, 5), ("b.py",)]),
        ("env -C src cat a.py", [("src/a.py",)]),
        ("head -20 a.py", [("a.py", 1, 20)]),
        ("head a.py", [("a.py", 1, 10)]),
        ("tail -n +30 a.py | head -n10", [("a.py", 30, 39)]),
        ("head -50 a.py | tail -10", [("a.py", 41, 50)]),
        ("cat -n a.py | head -5", [("a.py", 1, 5)]),
        ("nl -ba a.py | sed -n '10,20p;40,+2p'", [("a.py", 10, 20), ("a.py", 40, 42)]),
        ("sed -n -e 7p -e '9,$p' a.py", [("a.py", 7, 7), ("a.py", 9, None)]),
        ("sed 12q a.py", [("a.py", 1, 12)]),
        ("sed -n '/def a/,/^$/p' a.py", [("a.py",)]),
        ("awk 'NR>=5 && NR<9 {print NR\": \"$0}' a.py", [("a.py", 5, 8)]),
        ("awk 'NR==5,NR==9' a.py", [("a.py", 5, 9)]),
        ("bat -r 3:8 a.py; less +G b.py", [("a.py", 3, 8), ("b.py",)]),
        ("head -3 < a.py", [("a.py", 1, 3)]),
        ("cat 2>/dev/null a.py b.py", [("a.py",), ("b.py",)]),
        ("cat 'my file.py' other\\ one.py", [("my file.py",), ("other one.py",)]),
        ("cat src/{a,b}.py", [("src/a.py",), ("src/b.py",)]),
        ('F=src/a.py; N=9; sed -n "1,${N}p" "$F"', [("src/a.py", 1, 9)]),
        ('for f in a b; do head -2 "src/$f.py"; done', [("src/a.py", 1, 2), ("src/b.py", 1, 2)]),
        ("show() { cat $1; }; show a.py", [("a.py",)]),
        ("if [ -f a.py ]; then cat a.py; fi", [("a.py",)]),
        ("cat a.py\r\ncat b.py\r\n", [("a.py",), ("b.py",)]),
        ("cat app/[id].tsx 'app/$slug.tsx'", [("app/[id].tsx",), ("app/$slug.tsx",)]),
        ("cat ../other/a.py", [("/other/a.py",)]),
        ("cat $UNSET", []),
        ("cat a.py > b.py", []),
        ("cat a.py | wc -l", []),
        ("x=$(cat a.py)", []),
        ("diff <(cat a.py) <(cat b.py)", []),
        ("echo cat a.py # cat b.py", []),
    ],
)
def test_reads(command, reads):
    assert shell(command).reads == tuple(Read(*read) for read in reads)


def test_globs_and_tail_use_the_files_that_exist(project):
    project.write("src/a.py", "x\n" * 100)
    project.write("src/b.py", "x\n" * 3)
    assert shell("tail -5 src/*.py", root=project.root).reads == (Read("src/a.py", 96), Read("src/b.py", 1))
    assert shell("for f in src/*.py; do rm $f; done", root=project.root).edits == ("src/a.py", "src/b.py")
    assert shell("cat src/*.rs", root=project.root).reads == ()


@pytest.mark.parametrize("exists", [True, False])
def test_a_folder_reported_after_the_cd_still_gives_the_right_file(project, exists):
    if exists:
        project.write("src/a.py", "")
    assert shell("cd src && sed -n 1,40p a.py", root=project.root, cwd="src").reads == (Read("src/a.py", 1, 40),)


def test_a_folder_inside_its_namesake_is_entered(project):
    project.write("app/app/a.py", "")
    project.write("top.py", "")
    assert shell("cd app && cat a.py", root=project.root, cwd="app").reads == (Read("app/app/a.py"),)
    assert shell("cd .. && cat top.py", root=project.root).reads == (Read("top.py"),)
    assert shell("cd .. && cat top.py", root=project.root, cwd="app").reads == (Read("top.py"),)


def test_nothing_after_a_failed_cd_ran():
    activity = shell("cd src && rm a.py && pytest", 1, "bash: line 1: cd: src: No such file or directory", cwd="src")
    assert (programs(activity), activity.edits, activity.outcome) == (["cd"], (), "failed")


@pytest.mark.parametrize(
    ("command", "searches"),
    [
        ("grep -rn -A 3 --include '*.py' 'def run' src tests", [("def run", ("src", "tests"))]),
        ("cd src && rg -t py -e one -e two", [("one|two", ("src",))]),
        ("git -C src grep -n Token -- lex.py", [("Token", ("src/lex.py",))]),
        ("ag Token", [("Token", (".",))]),
        ("cat a.py | grep Token", [("Token", ("a.py",))]),
        ("pytest | grep FAILED", []),
        ("grep -r x . | grep -v test", [("x", (".",))]),
        ("find src -name '*.py' -not -path '*/venv/*'", [("*.py", ("src",), True)]),
        ("find src -type f -exec grep -l Token {} +", [("", ("src",), True), ("Token", ("src",))]),
        ("git ls-files | xargs grep Token", [("Token", (".",))]),
        ("fd -e py lexer src", [("lexer", ("src",), True)]),
        ("rg --files -g '*.toml'", [("*.toml", (".",), True)]),
        ("uv run cued locate Resolver.acquire --json", [("Resolver.acquire", (".",))]),
        ("cued remember x", []),
    ],
)
def test_searches(command, searches):
    assert shell(command).searches == tuple(Search(*search) for search in searches)


@pytest.mark.parametrize(
    ("command", "edits", "others"),
    [
        ("echo x >> a.py 2>/dev/null", ["a.py"], False),
        ("> a.py", ["a.py"], False),
        ("cd src && cat > a.py <<'EOF'\nrm b.py\nEOF", ["src/a.py"], False),
        ("{ echo a; echo b; } > a.py", ["a.py"], False),
        ("make 2>&1 >&2 | tee -a a.txt", ["a.txt"], False),
        ("sed -i.before -e s/a/b/ a.py b.py", ["a.py", "b.py"], False),
        ("sed -i '' s/a/b/ a.py", ["a.py"], False),
        ("sed -Ei s/a/b/ a.py", ["a.py"], False),
        ("perl -0pi -e 's/a/b/' a.py", ["a.py"], False),
        ("perl -ne print a.py", [], False),
        ("mv a.py b.py; cp c.py d.py src/", ["a.py", "b.py", "src/c.py", "src/d.py"], False),
        ("rm -rf build; touch -r a.py b.py", ["build", "b.py"], False),
        ("git mv a.py b.py; git rm c.py; git rm --cached d.py", ["a.py", "b.py", "c.py"], False),
        ("git restore a.py; git restore --staged b.py; git checkout HEAD -- c.py", ["a.py", "c.py"], False),
        ("git checkout -b new; git stash list; git status", [], False),
        ("git checkout main", [], True),
        ("git restore .", [], True),
        ("git apply fix.diff", [], True),
        ("patch -p1 <<EOF\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x\n+y\nEOF", ["a.py"], False),
        ("cd src && apply_patch <<'P'\n*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch\nP", ["src/a.py"], False),
        ("ruff format a.py; ruff format --check b.py; ruff check c.py", ["a.py"], False),
        ("npx prettier --write src", [], True),
        ("cargo fmt", [], True),
        ("find . -name '*.py' -exec sed -i s/a/b/ {} +", [], True),
        ("git ls-files | xargs sed -i s/a/b/", [], True),
        ("rm $FILE", [], True),
        ("rm -f /tmp/no-such-*; pytest > $LOG", [], False),
        ("python - <<EOF\np = Path('a.py')\np.write_text(p.read_text() + 'x')\nEOF", ["a.py"], False),
        ("python3 -c \"open('a.py', 'w').write(open('b.py').read())\"", ["a.py"], False),
        ("python -c 'import sys; sys.stdout.write(\"x\")'", [], False),
    ],
)
def test_edits(command, edits, others):
    activity = shell(command)
    assert (list(activity.edits), activity.edits_unknown_files) == (edits, others)


@pytest.mark.parametrize(
    "start",
    [
        "uv run pytest",
        "uv run --with pytest-cov --python 3.12 python -m pytest",
        "poetry run py.test",
        "python3.12 -X dev -m pytest",
        "CI=1 env -u A B=2 timeout -s KILL 30 nice -n 5 .venv/bin/pytest",
        "sudo -u ci time /usr/bin/pytest",
        "npx --yes pytest@latest",
        "pnpm --filter web exec pytest",
        "./node_modules/.bin/pytest",
        "xargs -n 1 pytest",
        "coverage run -m pytest",
    ],
)
def test_wrappers_come_off(start):
    (invocation,) = shell(f"{start} -q").invocations
    assert invocation.words == ("pytest", "-q")
    assert invocation.written == (*start.split(), "-q")
    assert invocation.purpose == "test"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git commit -m 'run tsc; then rm -rf x'", ["git"]),
        ('git commit -m "$(cat <<\'EOF\'\ntsc isn\'t "run"\nEOF\n)" && git push', ["cat", "git", "git"]),
        ("grep 'tsc && rm' a.txt", ["grep"]),
        ("cat <<EOF > a.md\ntsc\nEOF\nls", ["cat", "ls"]),
        ("cat <<-EOF; ls\n\ttsc\n\tEOF\npwd", ["cat", "ls", "pwd"]),
        ("cat <<A; cat <<B\ntsc\nA\nrm x\nB", ["cat", "cat"]),
        ("cat <<EOF\ntsc\nnever closed", ["cat"]),
        ("python - <<EOF 2>&1 | tail -3\ntsc\nEOF", ["python", "tail"]),
        ("grep '<<EOF' a.sh\necho $((1 << 2))\ntsc", ["grep", "echo", "tsc"]),
        ("bash <<EOF\ntsc\nEOF", ["tsc"]),
        ("cat <<EOF | sh\ntsc\nEOF", ["cat", "tsc"]),
        ('bash -euo pipefail -c "cd x && tsc"', ["cd", "tsc"]),
        ("eval 'tsc -p .'", ["tsc"]),
        ('echo "now $(tsc --version)" `pwd`', ["tsc", "pwd", "echo"]),
        ("time (tsc; ls)", ["tsc", "ls"]),
        ("while true; do tsc; done; case a in a) ls;; esac", ["true", "tsc", "ls"]),
        (
            "ls | sort | head # top\n\ntsc 2>&1 | sort | tail\npwd > f",
            ["ls", "sort", "head", "tsc", "sort", "tail", "pwd"],
        ),
        ("ls \\\n tsc\n\\rm x", ["ls", "rm"]),
        ("never() { tsc; }", []),
        ("command -v tsc", ["command"]),
        ("bash scripts/check.sh", ["scripts/check.sh"]),
    ],
)
def test_only_commands_are_commands(command, expected):
    assert programs(shell(command)) == expected


@pytest.mark.parametrize(
    ("command", "exit_code", "output", "mypy", "tests", "whole"),
    [
        ("mypy && pytest", 0, "", "passed", "passed", "passed"),
        ("mypy && pytest", None, "4 passed in 0.1s", "unknown", "unknown", "unknown"),
        ("mypy && pytest", 1, "", "unknown", "unknown", "failed"),
        ("mypy && pytest", 1, PYTEST_FAILED, "passed", "failed", "failed"),
        ("mypy && pytest", 1, "Found 1 error in 1 file", "failed", None, "failed"),
        ("mypy; pytest", 0, "", "unknown", "passed", "unknown"),
        ("mypy; pytest", 1, "", "unknown", "failed", "failed"),
        ("mypy || pytest", 0, "", "unknown", "unknown", "unknown"),
        ("mypy && pytest 2>&1 | tail -5", 0, "4 passed in 0.1s", "passed", "unknown", "unknown"),
        ("mypy 2>&1 | tail && pytest > out 2>&1", 0, "", "unknown", "passed", "unknown"),
        ("set -e; mypy; pytest; echo done", 0, "", "passed", "passed", "passed"),
        ("set -e; mypy && true; pytest", 0, "", "unknown", "passed", "unknown"),
        ("set -e; (mypy; true) && pytest", 0, "", "unknown", "passed", "unknown"),
        ("mypy || exit 1; pytest", 0, "", "unknown", "passed", "unknown"),
        ("cd x && pytest && echo ok", 2, "", None, "failed", "failed"),
        ("pytest | tail", 0, PYTEST_FAILED, None, "failed", "failed"),
        ("pytest", None, PYTEST_FAILED, None, "failed", "failed"),
        ("pytest", 0, PYTEST_FAILED, None, "passed", "passed"),
        ("pytest a | tail; pytest b | tail", 0, PYTEST_FAILED, None, "unknown", "unknown"),
        ("[ -f x ] && pytest", 1, "", None, "unknown", "failed"),
        ("mypy || exit 1; pytest", 1, "", "unknown", "unknown", "failed"),
        ("pytest || exit 1", 1, "", None, "failed", "failed"),
        ("set -o pipefail; pytest | tail", 0, "", None, "passed", "passed"),
        ("pytest || true", 0, "", None, "unknown", "unknown"),
        ("pytest && echo ok || echo no", 0, "", None, "unknown", "unknown"),
        ("pytest; echo $?", 0, "", None, "unknown", "unknown"),
        ("pytest &", 0, "", None, "unknown", "unknown"),
        ("! pytest", 0, "", None, "unknown", "unknown"),
        ("if pytest; then echo ok; fi", 0, "", None, "unknown", "unknown"),
        ("echo $(pytest)", 0, "", None, "unknown", "unknown"),
        ("test -f x || exit 0; pytest", 0, "", None, "unknown", "unknown"),
        ("timeout 5 pytest", 124, "", None, "unknown", "unknown"),
        ("bash -c 'pytest | tail'", 0, "", None, "unknown", "unknown"),
        ("pytest | grep FAILED", 1, "", None, "unknown", "unknown"),
        ("grep -r x . || git grep x", 1, "", None, None, "unknown"),
        ("grep x missing", 2, "", None, None, "failed"),
        ("cat old.log", 0, PYTEST_FAILED, None, None, "passed"),
        ("npm test 2>&1 | tail", 0, "Tests:       1 failed, 1 total", None, None, "failed"),
    ],
)
def test_outcomes(command, exit_code, output, mypy, tests, whole):
    activity = shell(command, exit_code, output)
    outcomes = {invocation.words[0]: invocation.outcome for invocation in activity.invocations}
    assert (outcomes.get("mypy"), outcomes.get("pytest"), activity.outcome) == (mypy, tests, whole)


def random_script(rng, codes, depth=0):
    def unit():
        if depth < 2 and rng.random() < 0.25:
            return rng.choice(["( %s )", "{ %s; }"]) % random_script(rng, codes, depth + 1)
        codes.append(rng.choice([0, 0, 1]))
        return f"step {len(codes) - 1} {codes[-1]}" + rng.choice(["", "", " 2>&1", " >/dev/null"])

    script = rng.choice(["", "", "", "! "]) + unit()
    for _ in range(rng.randrange(4)):
        script += rng.choice([" && ", " && ", " || ", " | ", "; ", "\n", " || exit 1; ", " && [ a = b ] || "]) + unit()
    return script


def test_no_outcome_contradicts_a_real_shell(tmp_path):
    rng, decided = random.Random(4), 0
    for _ in range(300):
        codes, log = [], tmp_path / "ran"
        log.write_text("")
        script = rng.choice(["", "", "set -e; ", "set -o pipefail; ", "set -eo pipefail; "]) + random_script(rng, codes)
        prelude = 'step() { echo "$1" >> ran; return "$2"; }\n'
        done = subprocess.run(["bash", "-c", prelude + script], cwd=tmp_path, capture_output=True, check=False)
        for invocation in shell(script, done.returncode).invocations:
            if invocation.words[0] == "step" and invocation.outcome != "unknown":
                decided += 1
                _, number, code = invocation.words
                assert number in log.read_text().split(), script
                assert invocation.outcome == ("passed" if code == "0" else "failed"), script
    assert decided > 100


@pytest.mark.parametrize(
    ("purpose", "commands"),
    [
        (
            "test",
            "cargo test, go test ./..., npm t, npm run test:unit, make -j 4 check, ./gradlew :app:test, mvn verify",
        ),
        ("build", "cargo build, make, yarn build, mvn install -DskipTests, mvn verify -DskipTests package, gcc a.c"),
        ("lint", "ruff check ., npx eslint src, pnpm --filter web lint, cargo clippy, ruff format --check"),
        ("typecheck", "mypy src, tsc --noEmit, npm run type-check, cargo check"),
        ("", "pytest --collect-only, tsc --version, npm install test, make clean, ruff format, go get x, test -f x"),
    ],
)
def test_purposes(purpose, commands):
    assert {command: shell(command).invocations[0].purpose for command in commands.split(", ")} == dict.fromkeys(
        commands.split(", "), purpose
    )


def test_users_add_their_own_checks():
    config = Config(test_commands=(".ci/run",), lint_commands=("python tools/style.py",))
    activity = shell("./.ci/run fast && uv run python3 tools/style.py && ls", config=config)
    assert [invocation.purpose for invocation in activity.invocations] == ["test", "lint", ""]


@pytest.mark.parametrize(
    "command",
    [
        "pytest; " + "#" * LONGEST_COMMAND + "\nfalse",
        "pytest && " + "( " * 5000 + "ls" + " )" * 5000,
        "pytest && echo " + "$(echo " * (DEEPEST_NESTING * 20) + ")" * (DEEPEST_NESTING * 20),
        "pytest" + " && ls" * (MOST_STEPS * 10),
        "pytest && f() { f; f; } && f",
        "pytest; a=xx; " + "a=$a$a; " * 80 + "ls $a",
        "pytest; " + "for a in 1 2 3 4 5 6 7 8 9; do " * 15 + "b=1" + "; done" * 15,
        "pytest; " + "cat <<E\nx\nE\n" * 500,
        "pytest && echo 'unclosed",
    ],
    ids=range(9),
)
def test_past_a_limit_the_start_is_known_and_nothing_has_passed(command):
    activity = shell(command)
    assert activity.invocations[0][::3] == (("pytest",), "unknown")
    assert len(activity.invocations) <= MOST_STEPS + DEEPEST_NESTING


def test_a_long_heredoc_hides_nothing_after_it():
    body = "it's a line\n" * 10_000
    activity = shell(f'cat > a.txt <<EOF\n{body}EOF\ngit commit -m "$(cat <<EOF\n{body[:30_000]}\nEOF\n)" && pytest')
    assert (programs(activity), activity.outcome) == (["cat", "cat", "git", "pytest"], "passed")


def test_any_text_is_described_without_an_error(tmp_path):
    words = (
        "cat sed -n -i head tail -5 awk bat -r grep -e find -exec {} git -C mv cp patch python -c -m bash eval uv run"
        " cd popd set -e for in do done if then fi f() xargs env A=1 $A ${A:-b} $( ) ( { } [ ] ` ' \" \\ << <<- <<<"
        " EOF < > >& 2>&1 | || && & ; ! # * ~ - -- . .. / a.py 1,5p {a,b} é ² \0 \ud800 $'\\n'"
    )
    pieces = [*words.split(" "), "\n", "\t", "''", "x" * 300]
    rng = random.Random(1)
    for _ in range(2500):
        command = "".join(rng.choice(pieces) + rng.choice(["", " ", " ", " "]) for _ in range(rng.randrange(14)))
        activity = shell(command, rng.choice([0, 1, None]), root=tmp_path)
        assert all(type(word) is str for invocation in activity.invocations for word in invocation.words)
        assert all(read.first_line >= 1 for read in activity.reads)


def test_the_hook_path_imports_little():
    code = """if True:
        import sys
        from cued.session.describe import describe
        from cued.workspace.events import Event, ToolCall
        before = set(sys.modules)
        describe(Event("post-tool", "", "", "/", 0, call=ToolCall("read", paths=("a",))), "/")
        assert not any(name.startswith("tree_sitter") for name in sys.modules)
        describe(Event("post-tool", "", "", "/", 0, call=ToolCall("run", command="cat a")), "/")
        print(*set(sys.modules) - before)
    """
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "tree_sitter._binding" in loaded
    assert not loaded & {"tree_sitter", "importlib.resources", "pathlib", "dataclasses", "shlex", "glob"}


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("*** Update File: a.py\r\n*** Move to: b c.py\r\n+*** Add File: no\r\n*** Delete File: d", "a.py,b c.py,d"),
        ("--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+x\n--- a/old.py\n+++ /dev/null\n@@ -1 +0,0 @@", "new.py,old.py"),
        ("--- q.sql.orig\t2026\n+++ q.sql\t2026\n@@ -1 +1 @@\n--- a comment\n+++ b\n x", "q.sql"),
        ("diff --git a/a b/b\nrename from a\nrename to b\n", "a,b"),
    ],
)
def test_patched_paths(text, paths):
    assert patched_paths(text) == tuple(paths.split(","))
