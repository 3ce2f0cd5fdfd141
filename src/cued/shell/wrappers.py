"""Programs that only start another program: `uv run pytest` is `pytest`."""

from cued.shell.powershell import CMDLETS, as_posix
from cued.shell.programs import PROGRAMS, Wrapper, known

Words = tuple[str, ...]

_ALIASES = {"py.test": "pytest", "gmake": "make", "gsed": "sed", "gawk": "awk", "mvnw": "mvn", "gradlew": "gradle"}
_PROGRAM_FOLDERS = ("bin", ".bin", "sbin", "Scripts")
_MOST_LAYERS = 12
SHELLS = ("sh", "bash", "zsh", "dash", "ksh")


def unwrap(written: Words) -> Words:
    """The command inside all wrappers, under its program's usual name."""
    words = layers(written)[-1]
    if words and words[0].lower() in CMDLETS:
        return as_posix(words[0].lower(), words[1:])
    return (program_name(words[0]), *words[1:]) if words else ()


def layers(written: Words) -> list[Words]:
    """The command as written, then what is left as each wrapper is taken off."""
    found = [written]
    while len(found) < _MOST_LAYERS and (inner := _peel(found[-1])[0]):
        found.append(inner)
    return found


def moves(written: Words) -> list[str]:
    """The folders that the wrappers change into, outermost first."""
    return [folder for layer in layers(written)[:-1] if (folder := _peel(layer)[1])]


def program_name(word: str) -> str:
    """`.venv/bin/python3.12` is `python`. A project's own script keeps its folder."""
    folder, _, name = word.removeprefix("./").rpartition("/")
    if folder and folder.rpartition("/")[2] not in _PROGRAM_FOLDERS:
        return f"{folder}/{name}"
    name = name[:-4] if name.lower().endswith((".exe", ".cmd", ".bat")) else name
    name = name.lower() if name.lower() in PROGRAMS else name  # Windows and macOS find it in any letter case
    name = name[0:1] + name[1:].partition("@")[0]
    stem = name.rstrip("0123456789.")
    return stem if stem in ("python", "pip") else _ALIASES.get(name, name)


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def _peel(words: Words) -> tuple[Words, str]:
    """What one wrapper starts, and in which folder. Nothing, if the first word is no wrapper."""
    if not words:
        return (), ""
    if is_assignment(words[0]):
        return words[next((at for at, word in enumerate(words) if not is_assignment(word)), len(words)) :], ""
    name = program_name(words[0])
    if name == "python":
        return _python_module(words), ""
    if name in SHELLS:
        return (words[1:] if words[1:] and not words[1].startswith(("-", "+")) else ()), ""
    wrapper = known(name).wraps
    return _inner(wrapper, words) if wrapper else ((), "")


def _inner(wrapper: Wrapper, words: Words) -> tuple[Words, str]:
    verbs, operands, folder, at = wrapper.verbs.split(), wrapper.operands, "", 1
    while at < len(words):
        word = words[at]
        option, equals, value = word.partition("=")
        if word in wrapper.instead.split():
            break
        if option in wrapper.moving.split():
            folder = value if equals else next(iter(words[at + 1 :]), "")
            at += not equals
        elif word.startswith("-"):
            at += word in wrapper.valued.split()
        elif verbs:
            if word not in verbs:
                break
            verbs = []
        elif operands:
            operands -= 1
        else:
            return words[at:], folder
        at += 1
    return (), ""


def _python_module(words: Words) -> Words:
    for at, word in enumerate(words[1:], 1):
        if word == "-m":
            return words[at + 1 :]
        if word in ("-", "-c") or not (word.startswith("-") or words[at - 1] in ("-X", "-W")):
            break
    return ()
