"""Programs that change files."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from cued.shell.arguments import split_arguments
from cued.shell.patches import patched_paths
from cued.shell.reading import SED_VALUED, sed_parts
from cued.shell.words import Unknown
from cued.shell.wrappers import Words

ANY_FILE = Unknown("*")  # among the files that a program changes: others, which it does not name
IsFolder = Callable[[str], bool]


class _Formatter(NamedTuple):
    needs: str = ""  # it writes only with one of these
    spares: str = "--check --diff --version --help"  # and never with one of these


_ALWAYS = _Formatter()
_FORMATTERS = {
    "autopep8": _Formatter("-i --in-place"),
    "biome": _Formatter("--write --fix --apply"),
    "black": _ALWAYS,
    "cargo clippy": _Formatter("--fix"),
    "cargo fix": _ALWAYS,
    "cargo fmt": _ALWAYS,
    "clang-format": _Formatter("-i"),
    "dotnet format": _Formatter(spares="--verify-no-changes"),
    "eslint": _Formatter("--fix"),
    "go fmt": _ALWAYS,
    "go generate": _ALWAYS,
    "gofmt": _Formatter("-w"),
    "goimports": _Formatter("-w"),
    "gradle": _Formatter("spotlessApply ktlintFormat"),
    "isort": _Formatter(spares="--check --check-only -c --diff --version"),
    "mvn": _Formatter("spotless:apply"),
    "npm": _Formatter("format fmt lint:fix --fix"),
    "pnpm": _Formatter("format fmt lint:fix --fix"),
    "pre-commit run": _ALWAYS,
    "prettier": _Formatter("--write -w"),
    "rubocop": _Formatter("-a -A --autocorrect"),
    "ruff check": _Formatter("--fix --fix-only", "--diff"),
    "ruff format": _ALWAYS,
    "rustfmt": _ALWAYS,
    "shfmt": _Formatter("-w"),
    "yapf": _Formatter("-i --in-place"),
    "yarn": _Formatter("format fmt lint:fix --fix"),
}
_FORMATTER_VALUED = "--config -c --line-length -l --select --ignore --exclude --ext --ignore-path --edition --style"
# Programs that change each operand, with their options that take a value.
_ON_OPERANDS = {"git rm": "", "rm": "", "sponge": "", "tee": "", "touch": "-d -r -t", "truncate": "-s -r", "unlink": ""}
_COPIERS = ("cp", "install", "ln")
_MOVERS = ("mv", "git mv")
_PATCHERS = ("apply_patch", "applypatch", "patch", "git apply")
_GIT_REWRITERS = ("am", "cherry-pick", "clean", "merge", "pull", "rebase", "revert", "stash", "switch", "checkout")
_GIT_SPARES = ("-b", "-c", "list", "show", "drop", "-n", "--dry-run")
_INTERPRETERS = ("python", "node", "ruby")
_WRITE_CALLS = (".write(", ".write_text(", ".write_bytes(", ".writelines(", "writeFileSync(", ".dump(")
_TARGET = r"""(\w+|["'][^"'\n]+["'])"""
_WRITTEN = (
    rf"""open\({_TARGET}, *(?:mode=)?["'][wa]|(?:Path\({_TARGET}\)|\b(\w+))\.write_(?:text|bytes)\("""
    rf"|(?:writeFileSync|File\.write)\({_TARGET}"
)


def edits_of(words: Words, given: str, is_folder: IsFolder) -> list[str]:
    """The files that a program changes, as written. `given` is the text on its input."""
    program = words[0]
    if program in _ON_OPERANDS:
        return [] if "--cached" in words else split_arguments(words, _ON_OPERANDS[program]).operands
    if program in _COPIERS or program in _MOVERS:
        return _copied(words, is_folder)
    if program in _PATCHERS:
        return _patched(words, given)
    if program.startswith("git "):
        return _git(words)
    if program in _INTERPRETERS:
        return _scripted("\n".join([given, *split_arguments(words, "-c -e").values("-c -e")]))
    return _in_place(words) or _formatted(words, is_folder)


def _in_place(words: Words) -> list[str]:
    if words[0] == "sed" and any(word.startswith(("-i", "--in-place", "-Ei", "-ri", "-ni")) for word in words):
        return sed_parts(split_arguments(_without_suffix(words), SED_VALUED))[1] or [ANY_FILE]
    if words[0] == "perl":
        arguments = split_arguments(_without_suffix(words), "-e -E -M -I")
        return (arguments.operands or [ANY_FILE]) if arguments.has("-i") else []
    if words[0] == "awk" and "inplace" in words:
        return split_arguments(words, "-i -F -v").operands[1:]
    if words[0] == "yq" and {"-i", "--inplace"} & set(words):
        return split_arguments(words).operands[-1:]
    return [word[3:] for word in words if word.startswith("of=")] if words[0] == "dd" else []


def _without_suffix(words: Words) -> Words:
    """Without the backup's suffix in `-i.before`, whose letters are no options."""
    return tuple(word.partition(".")[0] if word.startswith("-") and "i." in word[:5] else word for word in words)


def _copied(words: Words, is_folder: IsFolder) -> list[str]:
    arguments = split_arguments(words, "-t --target-directory -m -S")
    folders = arguments.values("-t --target-directory")
    *sources, target = [*arguments.operands, *folders] or [ANY_FILE]
    moved = sources if words[0] in _MOVERS else []
    if isinstance(target, Unknown) or not (folders or len(sources) > 1 or target.endswith("/") or is_folder(target)):
        return [*moved, target]
    return moved + [type(source)(os.path.join(target, os.path.basename(source.rstrip("/")))) for source in sources]


def _patched(words: Words, given: str) -> list[str]:
    if {"--check", "--dry-run", "--stat", "--cached"} & set(words):
        return []
    named = split_arguments(words, "-p -i -d -o -F").operands[:1] if words[0] == "patch" else []
    return named or list(patched_paths("\n".join([given, *words[1:]]))) or [ANY_FILE]


def _git(words: Words) -> list[str]:
    verb = words[0].removeprefix("git ")
    if verb == "restore":
        arguments = split_arguments(words, "-s --source")
        return [] if arguments.has("--staged -S") and not arguments.has("--worktree -W") else arguments.operands
    if verb == "checkout" and "--" in words:
        return list(words[words.index("--") + 1 :])
    if verb == "reset":
        return [ANY_FILE] if "--hard" in words else []
    return [ANY_FILE] if verb in _GIT_REWRITERS and not set(_GIT_SPARES) & set(words) else []


def _formatted(words: Words, is_folder: IsFolder) -> list[str]:
    with_verb = " ".join(words[:2]) in _FORMATTERS
    formatter = _FORMATTERS.get(" ".join(words[: 1 + with_verb]))
    if formatter is None or set(formatter.spares.split()) & set(words):
        return []
    if formatter.needs and not set(formatter.needs.split()) & set(words):
        return []
    operands = split_arguments(words[with_verb:], _FORMATTER_VALUED).operands
    return [word if os.path.splitext(word)[1] and not is_folder(word) else ANY_FILE for word in operands] or [ANY_FILE]


def _scripted(script: str) -> list[str]:
    """The files that a script given inline opens for writing, where it names them in plain text."""
    if not any(call in script for call in _WRITE_CALLS):
        return []
    files: list[str] = []
    for match in list(re.finditer(_WRITTEN, script))[:50]:
        target = match[match.lastindex or 0]
        if target.isidentifier():
            values = re.findall(rf"""\b{target} *= *(?:[\w.]*Path\()?{_TARGET}\)? *[;\n]""", script[: match.start()])
            target = values[-1] if values else ""
        files.append(target[1:-1] if target.startswith(("'", '"')) else ANY_FILE)
    return files
