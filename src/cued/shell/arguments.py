"""Telling a program's options from its operands."""

from cued.shell.programs import Program, known
from cued.shell.wrappers import Words
from cued.workspace.tuples import NamedTuple

_GIT_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


class Arguments(NamedTuple):
    options: list[tuple[str, str]]  # name and value, in order
    operands: list[str]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.options if name in wanted]


def split_arguments(words: Words, valued: str = "") -> Arguments:
    """Read what follows a program's name as getopt would. `valued` lists the options that take a value."""
    takes_value = valued.split()
    found = Arguments([], [])
    rest = iter(words[1:])
    for word in rest:
        if word == "--":
            found.operands.extend(rest)
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            found.options.append((name, next(rest, "") if name in takes_value and not equals else value))
        elif not word.startswith("-") or word == "-":
            found.operands.append(word)
        elif word[1:].isdecimal():
            found.options.append(("-NUMBER", word[1:]))
        else:
            for at, letter in enumerate(word[1:], 2):
                if f"-{letter}" in takes_value:
                    found.options.append((f"-{letter}", word[at:] or next(rest, "")))
                    break
                found.options.append((f"-{letter}", ""))
    return found


def program_of(words: Words) -> Program:
    """What is known about the program that a command starts."""
    return known(git_command(words)[0][0] if words[0] == "git" else words[0].rpartition("/")[2])


def git_command(words: Words) -> tuple[Words, list[str]]:
    """`git -C x grep y` as ("git grep", "y"), and the folders that it changes into."""
    at, folders = 1, list[str]()
    while at < len(words) and words[at].startswith("-"):
        if words[at] == "-C":
            folders += words[at + 1 : at + 2]
        at += 2 if words[at] in _GIT_VALUED else 1
    return (" ".join(("git", *words[at : at + 1])), *words[at + 1 :]), folders
