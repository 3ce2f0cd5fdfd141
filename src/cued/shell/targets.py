"""What a runner's target starts, by the file that defines it. This tells a check whose output was cut or is silent."""

import os
from collections.abc import Iterator

from cued.shell.arguments import program_of
from cued.shell.purposes import is_side_effect, named_purpose, targets_of
from cued.shell.wrappers import Words, unwrap
from cued.workspace.lean import json, re

_SCRIPTS = "package.json"
# In lower case.
_TARGET_FILES = {
    "npm pnpm yarn bun": (_SCRIPTS,),
    "make": ("makefile", "gnumakefile"),
    "just": ("justfile", ".justfile"),
    "mise": ("mise.toml", ".mise.toml"),
    "task": ("taskfile.yml", "taskfile.yaml"),
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
    "rake": ("rakefile",),
    "composer": ("composer.json",),
    "poe": ("pyproject.toml",),
    "turbo": ("turbo.json",),
}
_SERVING = ("dev", "start", "preview")  # they may build first, but nobody runs them to check
_HARMLESS = ("-e", "-s", "--silent", "--")
_MOST_TARGETS = 20
_LARGEST_FILE = 500_000


def target_files(program: str) -> tuple[str, ...]:
    return next((files for runners, files in _TARGET_FILES.items() if program in runners.split()), ())


def defined_purposes(words: Words, folder: str) -> set[str]:
    """The purposes of the programs that a target starts, also by way of other targets."""
    # An option can choose another package or file, or a rehearsal.
    if any(word.startswith("-") and word not in _HARMLESS for word in words[1:3]) or is_side_effect(words):
        return set()
    found, waiting = set(), [(words[0], target) for target in targets_of(words)[:1] if target not in _SERVING]
    for runner, target in waiting:
        for command in _commands(runner, target, folder):
            found.add(named_purpose(command))
            inner = targets_of(command)[:1] if program_of(command).role == "runner" else []
            if inner and (command[0], inner[0]) not in waiting and len(waiting) < _MOST_TARGETS:
                waiting.append((command[0], inner[0]))
    return found - {""}


def part_about(text: str, *words: str) -> str:
    """Each entry or section of a settings file that one of the words heads."""
    name = "|".join(map(re.escape, words))
    section = rf"^\[[^\]\n]*(?<![\w-])(?:{name})(?![\w-]).*\n(?:(?!\[).*\n)*"
    entry = rf"^([ \t]*)(?:def |task :)?@?[\"']?(?:{name})[\"']?(?:[ \t(][^\n:=]*)?[:=].*\n(?:\1[ \t].*\n)*"
    found = re.finditer(f"{section}|{entry}", text.replace("\r", "") + "\n", re.MULTILINE)
    return "\n".join(match[0].rstrip().rstrip(",") for match in found)


def settings_text(path: str) -> str:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(_LARGEST_FILE)


def _commands(runner: str, target: str, folder: str) -> Iterator[Words]:
    names = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
    for name in (name for name in names if name.lower() in target_files(runner)):
        text = settings_text(os.path.join(folder, name))
        for line in _script(text, target) if name.lower() == _SCRIPTS else _recipe(runner, part_about(text, target)):
            for command in line.replace("&&", ";").replace("||", ";").split(";"):
                if words := unwrap(tuple(command.split())):
                    yield words


def _script(text: str, target: str) -> list[str]:
    try:
        return [str(json.loads(text)["scripts"][target])]
    except (ValueError, LookupError, TypeError, RecursionError):
        return []


def _recipe(runner: str, part: str) -> Iterator[str]:
    """Its commands, with each target that it depends on as a call of the runner."""
    heading, *lines = part.replace("$(MAKE)", "make").split("\n")
    if runner in ("make", "just"):
        yield from (f"{runner} {name}" for name in heading.partition(":")[2].partition("#")[0].split())
        yield from (line.lstrip("\t @-+") for line in lines)
        return
    for line in (line.lstrip("\t -") for line in lines):
        key, value = found.groups() if (found := re.match(r"(\w+) *[:=] *(.*)", line)) else ("run", line)
        items = [item.strip("[]\"' ") for item in value.split(",")]
        if key in ("depends", "task") or (key, runner) == ("deps", "task"):
            yield from (f"{runner} {item}" for item in items)
        elif key in ("run", "cmd", "cmds", "commands"):
            yield from items
