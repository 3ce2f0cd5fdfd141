"""Programs that change files."""

import os
from collections.abc import Callable

from cued.shell.arguments import split_arguments
from cued.shell.patches import patched_paths
from cued.shell.programs import known
from cued.shell.reading import sed_parts
from cued.shell.words import Unknown
from cued.shell.wrappers import Words
from cued.workspace.lean import re

ANY_FILE = Unknown("*")  # among the files that a program changes: others, which it does not name
IsFolder = Callable[[str], bool]

_FORMATTER_VALUED = "--config -c --line-length -l --select --ignore --exclude --ext --ignore-path --edition --style"
_GIT_SPARES = ("-b", "-c", "list", "show", "drop", "-n", "--dry-run")
_WRITE_CALLS = (".write(", ".write_text(", ".write_bytes(", ".writelines(", "writeFileSync(", ".dump(")
_TARGET = r"""(\w+|["'][^"'\n]+["'])"""
_WRITTEN = (
    rf"""open\({_TARGET}, *(?:mode=)?["'][wa]|(?:Path\({_TARGET}\)|\b(\w+))\.write_(?:text|bytes)\("""
    rf"|(?:writeFileSync|File\.write)\({_TARGET}"
)


def edits_of(words: Words, given: str, is_folder: IsFolder) -> list[str]:
    """The files that a program changes, as written. `given` is the text on its input."""
    program = known(words[0])
    if program.edits == "operands":
        return [] if "--cached" in words else split_arguments(words, program.valued).operands
    if program.edits in ("copy", "move"):
        return _copied(words, is_folder)
    if program.edits == "patch":
        return _patched(words, given)
    if program.edits == "tree":
        return _git(words)
    if program.edits == "script":
        return _scripted("\n".join([given, *split_arguments(words, "-c -e").values("-c -e")]))
    return _in_place(words) if program.edits == "in-place" else _formatted(words, is_folder)


def _in_place(words: Words) -> list[str]:
    if words[0] == "sed" and any(word.startswith(("-i", "--in-place", "-Ei", "-ri", "-ni")) for word in words):
        return sed_parts(split_arguments(_without_suffix(words), known("sed").valued))[1] or [ANY_FILE]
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
    moved = sources if known(words[0]).edits == "move" else []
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
    return [] if set(_GIT_SPARES) & set(words) else [ANY_FILE]


def _formatted(words: Words, is_folder: IsFolder) -> list[str]:
    formatter = next((each for each in known(words[0]).formats if each.verb in ("", *words[1:2])), None)
    if formatter is None or set(formatter.spares.split()) & set(words):
        return []
    if formatter.needs and not set(formatter.needs.split()) & set(words):
        return []
    operands = split_arguments(words[bool(formatter.verb) :], _FORMATTER_VALUED).operands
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
