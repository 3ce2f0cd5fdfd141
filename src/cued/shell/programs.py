"""What cued knows about programs, in one table. A verb of git has its own row, such as `git grep`."""

from cued.workspace.lean.typing import Literal
from cued.workspace.tuples import NamedTuple


class Wrapper(NamedTuple):
    """How a program starts another one, as `uv run` does."""

    verbs: str = ""  # one of these must come first
    valued: str = ""  # options that take a value
    operands: int = 0  # words before the program, such as a duration
    instead: str = ""  # options with which it starts nothing
    moving: str = ""  # options whose value is the folder that the program runs in


class Formatter(NamedTuple):
    """When a program rewrites the files that it is given."""

    verb: str = ""
    needs: str = ""  # it writes only with one of these
    spares: str = "--check --diff --version --help"  # and never with one of these


class Program(NamedTuple):
    # scaffolding: all but never fails. everyday: looks around or moves files, and its failures teach nothing.
    # relay: prints what ran elsewhere. runner: runs a project's own targets, whose names give the purpose.
    role: Literal["", "scaffolding", "everyday", "relay", "interpreter", "runner", "container"] = ""
    valued: str = ""  # options that take a value
    answers: bool = False  # exit code 1 is an answer: no match, a difference, no such program
    wraps: Wrapper | None = None
    views: Literal["", "input", "whole", "query", "head", "tail", "bat", "sed", "awk"] = ""
    searches: Literal["", "content", "find", "fd"] = ""
    edits: Literal["", "operands", "copy", "move", "patch", "script", "in-place", "tree"] = ""
    formats: tuple[Formatter, ...] = ()
    # For each purpose, the sets of arguments that make it such a check. The first purpose that fits is taken.
    checks: str = ""  # "lint: clippy, fmt --check; test: test"; a bare "test" needs no argument
    quiet: bool = False  # it prints nothing when all is well
    risks: tuple[tuple[str, str], ...] = ()  # arguments, as a pattern, and an effect that is hard to undo


REMOVES_FOLDERS = "deletes whole folders"
DISCARDS = "discards uncommitted changes"
_UNTRACKED = "deletes untracked files"
_STASHED = "deletes stashed changes"
_UNMERGED = "deletes a branch even if it is not merged"
EVERYDAY_RISKS = (REMOVES_FOLDERS, _STASHED, _UNMERGED)  # agents take these all day, on purpose
_REWRITES = "overwrites history on the remote"
_PUBLISHES = "publishes a release that cannot be taken back"
_DESTROYS = "destroys deployed resources"

_GREP = "-e --regexp -f --file -A -B -C -m --max-count --after-context --before-context --context"
_RG = (
    f"{_GREP} -g --glob --iglob -t --type -T --type-not -r --replace -j --threads -M --max-columns -d --max-depth"
    " --color --sort --sortr --type-add --max-filesize -E --encoding --ignore-file"
)
_UV = (
    "--with --with-requirements --with-editable --python -p --project --package --extra --group --only-group"
    " --no-group --env-file --from --index --index-url --cache-dir --config-file"
)
_NPM = "-p --package -w --workspace"
_TARGETS = "-C -f -w -F -x --filter --prefix --workspace --dir --cwd --cd --justfile --taskfile workspace"
_ALWAYS = (Formatter(),)
_SCRIPTS = (Formatter(needs="format fmt lint:fix --fix"),)
_RUNNER = Program("runner", _TARGETS)
_GREPS = Program("everyday", answers=True, searches="content")

_ROWS: dict[str, Program] = {
    # The shell, and looking around.
    "cd, pushd, popd, echo, printf, true, :, set, export, unset, sleep, pwd, source, ., clear, wait, date, mkdir": (
        Program("scaffolding")
    ),
    "diff, cmp, test, [, which, type, pgrep, pkill, lsof, false": Program("everyday", answers=True),
    "read, exit, wc, ls, tree, stat, file, du, df, basename, dirname, readlink, realpath, rmdir, chmod, ps, kill,"
    " strings, xxd, od, cued": Program("everyday"),
    "sort, uniq, tr, column, fold, expand, rev, json.tool": Program("everyday", views="input"),
    "cat": Program("everyday", views="whole"),
    "tac": Program("everyday", "-s", views="whole"),
    "cut": Program("everyday", "-d -f -c -b", views="whole"),
    "less": Program("everyday", "-p -x", views="whole"),
    "more": Program("everyday", "-n", views="whole"),
    "nl": Program("everyday", "-b -w -s -v -n -i", views="whole"),
    "head": Program("everyday", "-n --lines -c --bytes", views="head"),
    "tail": Program("everyday", "-n --lines -c --bytes -s --pid", views="tail"),
    "bat, batcat": Program(
        "everyday", "-r --line-range -l --language -H --highlight-line --style --theme --paging --color", views="bat"
    ),
    "jq": Program("everyday", "--indent", views="query"),
    "yq": Program("everyday", "-o -p", views="query", edits="in-place"),
    "sed": Program("everyday", "-e --expression -f --file -l", views="sed", edits="in-place"),
    "awk": Program("everyday", "-F -v -f -i", views="awk", edits="in-place"),
    "grep, egrep, fgrep": _GREPS._replace(valued=f"{_GREP} -d -D --include --exclude --exclude-dir"),
    "rg": _GREPS._replace(valued=_RG),
    "ag": _GREPS._replace(valued="-A -B -C -m -G --ignore --ignore-dir --depth"),
    "ack": _GREPS._replace(valued="-A -B -C -m --type --ignore-dir"),
    "find": Program("everyday", searches="find"),
    "fd, fdfind": Program(
        "everyday", "-e --extension -t --type -d --max-depth -E --exclude -S --size -c --color", searches="fd"
    ),
    "gh, glab, ssh, curl, wget, journalctl, zcat, unzip": Program("relay"),
    # Changing files.
    "rm": Program("everyday", edits="operands", risks=tuple((r, REMOVES_FOLDERS) for r in ("-r", "-R", "--recursive"))),
    "sponge, unlink": Program("everyday", edits="operands"),
    "tee": Program("everyday", views="input", edits="operands"),
    "touch": Program("everyday", "-d -r -t", edits="operands"),
    "truncate": Program("everyday", "-s -r", edits="operands"),
    "cp, install, ln": Program("everyday", edits="copy"),
    "mv": Program("everyday", edits="move"),
    "apply_patch, applypatch": Program("everyday", edits="patch"),
    "patch": Program(edits="patch"),
    "dd": Program(edits="in-place"),
    "perl": Program("interpreter", edits="in-place"),
    "python": Program("interpreter", edits="script", checks="test: manage.py test"),
    "node": Program("interpreter", edits="script", checks="test: --test"),
    "ruby": Program("interpreter", edits="script"),
    "php, sh, bash, zsh, dash, ksh": Program("interpreter"),
    # Git.
    "git status, git log, git show, git blame, git ls-files, git rev-parse, git add": Program("everyday"),
    "git diff, git check-ignore, git merge-base": Program("everyday", answers=True),
    "git grep": _GREPS._replace(valued=f"{_GREP} --max-depth"),
    "git rm": Program(edits="operands"),
    "git mv": Program(edits="move"),
    "git apply": Program(edits="patch"),
    "git am, git cherry-pick, git merge, git pull, git rebase, git revert, git switch": Program(edits="tree"),
    "git checkout": Program(edits="tree", risks=((".", DISCARDS), ("-f", DISCARDS))),
    "git restore": Program(edits="tree", risks=((".", DISCARDS),)),
    "git reset": Program(edits="tree", risks=(("--hard", DISCARDS),)),
    "git clean": Program(edits="tree", risks=(("-f", _UNTRACKED),)),
    "git stash": Program("everyday", edits="tree", risks=(("drop", _STASHED), ("clear", _STASHED))),
    "git branch": Program("everyday", risks=(("-D", _UNMERGED),)),
    "git push": Program(
        risks=(
            ("--force", _REWRITES),
            ("-f", _REWRITES),
            ("+*", _REWRITES),
            ("--delete", "deletes a branch on the remote"),
        )
    ),
    # Starting another program.
    "builtin, corepack, cross-env, nohup, pnpx": Program(wraps=Wrapper()),
    "command": Program("everyday", answers=True, wraps=Wrapper(instead="-v -V")),
    "env": Program("everyday", wraps=Wrapper(valued="-u --unset", moving="-C --chdir")),
    "xargs": Program("everyday", wraps=Wrapper(valued="-I -n -P -L -d -a -s -E --max-args --max-procs --delimiter")),
    "exec": Program(wraps=Wrapper(valued="-a")),
    "sudo": Program(wraps=Wrapper(valued="-u --user -g --group -p", moving="-D --chdir")),
    "doas": Program(wraps=Wrapper(valued="-u")),
    "time": Program(wraps=Wrapper(valued="-f --format -o --output")),
    "timeout, gtimeout": Program(wraps=Wrapper(valued="-s --signal -k --kill-after", operands=1)),
    "nice": Program(wraps=Wrapper(valued="-n --adjustment")),
    "ionice": Program(wraps=Wrapper(valued="-c -n")),
    "stdbuf": Program(wraps=Wrapper(valued="-i -o -e")),
    "xvfb-run": Program(wraps=Wrapper(valued="-s -n")),
    "bundle": Program(wraps=Wrapper("exec")),
    "bunx, npx": Program(wraps=Wrapper(valued=_NPM)),
    "conda, mamba, micromamba": Program(wraps=Wrapper("run", "-n --name -p --prefix", moving="--cwd")),
    "coverage": Program(wraps=Wrapper("run", "--source --rcfile --include --omit --data-file")),
    "pdm, pipenv, rye": Program(wraps=Wrapper("run")),
    "hatch": Program(wraps=Wrapper("run"), checks="test: test; build: build"),
    "pipx": Program(wraps=Wrapper("run", "--spec --python")),
    "pixi": Program(wraps=Wrapper("run", "-e --environment")),
    "poetry": Program(wraps=Wrapper("run", moving="-C --directory"), checks="build: build"),
    "uv": Program(wraps=Wrapper("run", _UV, moving="--directory"), checks="build: build"),
    "uvx": Program(wraps=Wrapper(valued=_UV, moving="--directory")),
    # Running a project's own targets.
    "npm": _RUNNER._replace(
        wraps=Wrapper("exec x", _NPM, moving="--prefix"), formats=_SCRIPTS, risks=(("publish", _PUBLISHES),)
    ),
    "pnpm": _RUNNER._replace(wraps=Wrapper("exec dlx", "--filter -F", moving="-C --dir"), formats=_SCRIPTS),
    "yarn": _RUNNER._replace(wraps=Wrapper("exec dlx", moving="--cwd"), formats=_SCRIPTS),
    "bun": _RUNNER._replace(wraps=Wrapper("x"), formats=_SCRIPTS),
    "mise": _RUNNER._replace(wraps=Wrapper("exec x", moving="-C --cd"), formats=_SCRIPTS),
    "make, just, task, poe": _RUNNER._replace(formats=_SCRIPTS),
    "rake, composer, turbo, nx, lerna, moon, invoke, mage, earthly": _RUNNER,
    "tox, nox": Program("runner", "-c -f -p --python --workdir"),
    "gradle": _RUNNER._replace(
        formats=(Formatter(needs="spotlessApply ktlintFormat"),),
        checks="lint: spotlessCheck, ktlintCheck, detekt; build: assemble, classes, compileJava, compileKotlin",
        quiet=True,
    ),
    # Checks and formatters.
    "mypy, dmypy, pyright, basedpyright, pyre, tsgo, svelte-check, phpstan, psalm": Program(checks="typecheck"),
    "tsc, vue-tsc": Program(checks="typecheck", quiet=True),
    "pyrefly, ty, flow": Program(checks="typecheck: check"),
    "srb": Program(checks="typecheck: tc"),
    "pylint, pyflakes, bandit, lint-imports, oxlint, stylelint, golangci-lint, staticcheck, phpcs, shellcheck,"
    " clang-tidy, ktlint, detekt, swiftlint, hadolint, yamllint, markdownlint, markdownlint-cli2, actionlint,"
    " lint-staged": Program(checks="lint"),
    "flake8": Program(checks="lint", quiet=True),
    "eslint": Program(formats=(Formatter(needs="--fix"),), checks="lint", quiet=True),
    "rubocop": Program(formats=(Formatter(needs="-a -A --autocorrect"),), checks="lint"),
    "ruff": Program(
        formats=(Formatter("check", "--fix --fix-only", "--diff"), Formatter("format")),
        checks="lint: check, format --check",
    ),
    "black": Program(formats=_ALWAYS, checks="lint: --check"),
    "isort": Program(
        formats=(Formatter(spares="--check --check-only -c --diff --version"),), checks="lint: --check, --check-only"
    ),
    "prettier": Program(formats=(Formatter(needs="--write -w"),), checks="lint: --check"),
    "biome": Program(formats=(Formatter(needs="--write --fix --apply"),), checks="lint: check, lint, ci"),
    "pre-commit": Program(formats=(Formatter("run"),), checks="lint: run"),
    "autopep8, yapf, clang-format": Program(formats=(Formatter(needs="-i --in-place"),)),
    "gofmt, goimports, shfmt": Program(formats=(Formatter(needs="-w"),)),
    "rustfmt": Program(formats=_ALWAYS),
    "pytest, unittest, nose2, jest, vitest, mocha, ava, gotestsum, ctest, rspec, phpunit, pest, bats": (
        Program(checks="test")
    ),
    "manage.py, playwright, rails, dart, flutter": Program(checks="test: test"),
    "cypress": Program(checks="test: run"),
    "ninja, g++, c++, clang++, rustc, kotlinc, msbuild, xcodebuild, webpack, rollup, esbuild, tsup, build,"
    " sphinx-build, py_compile": Program(checks="build"),
    "gcc, cc, clang, javac": Program(checks="build", quiet=True),
    "vite, mkdocs, nest, astro": Program(checks="build: build"),
    "docker, docker-compose, podman": Program("container", checks="build: build"),
    "cmake": Program(checks="build: --build"),
    "bazel, bazelisk, swift, ng, zig": Program(checks="test: test; build: build"),
    "meson, mix, sbt": Program(checks="test: test; build: compile"),
    "next": Program(checks="lint: lint; build: build"),
    "deno": Program(checks="typecheck: check; lint: lint; test: test"),
    "dotnet": Program(formats=(Formatter("format", spares="--verify-no-changes"),), checks="test: test; build: build"),
    "cargo": Program(
        formats=(Formatter("clippy", "--fix"), Formatter("fix"), Formatter("fmt")),
        checks="typecheck: check; lint: clippy, fmt --check; test: test, nextest; build: build",
        risks=(("publish", _PUBLISHES),),
    ),
    "go": Program(
        formats=(Formatter("fmt"), Formatter("generate")),
        checks="lint: vet; test: test; build: build, install",
        quiet=True,
    ),
    "mvn": Program(
        formats=(Formatter(needs="spotless:apply"),),
        checks="lint: checkstyle:check, spotless:check; test: test, verify, surefire:test;"
        " build: compile, test-compile, package, install",
        quiet=True,
    ),
    # Reaching beyond the checkout.
    "twine": Program(risks=(("upload", _PUBLISHES),)),
    "terraform": Program(risks=(("destroy", _DESTROYS),)),
    "kubectl": Program("container", risks=(("delete", _DESTROYS),)),
    "dropdb": Program(risks=(("", "deletes a database"),)),
}
PROGRAMS = {name: program for names, program in _ROWS.items() for name in names.split(", ")}
_UNKNOWN = Program()


def known(name: str) -> Program:
    """The row of a program, or an empty one."""
    return PROGRAMS.get(name, _UNKNOWN)
