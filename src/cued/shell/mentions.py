"""The commands that a sentence speaks of."""

from cued.shell.arguments import program_of
from cued.shell.programs import PROGRAMS
from cued.shell.purposes import named_purpose
from cued.shell.wrappers import Words, unwrap
from cued.workspace.lean import re

_MOST_COMMANDS = 4
_MOST_WORDS = 5  # of a command in plain prose, where nothing marks its end


def commands_in(text: str) -> list[str]:
    """Command patterns: what stands in backticks and starts a program, and a check that is named in plain words."""
    quoted = [span.strip() for span in re.findall(r"`([^`\n]{2,200})`", text)]
    found = [span for span in quoted if _is_command(tuple(span.split()))]
    words = [word.strip("\"'(),;:").removesuffix(".") for word in re.sub(r"`[^`\n]*`", " ", text).split()]
    at = 0
    while at < len(words):
        longest = 2 if words[at] in ("make", "just", "task", "go") else _MOST_WORDS  # these are English too
        lengths = range(2, longest + 1) if words[at] in PROGRAMS else ()
        length = next((n for n in lengths if _ends_a_check(tuple(words[at : at + n]))), 0)
        found += [" ".join(words[at : at + length])] if length else []
        at += length or 1
    return list(dict.fromkeys(found))[:_MOST_COMMANDS]


def _is_command(written: Words) -> bool:
    words = unwrap(written)
    if not words or program_of(words).role in ("scaffolding", "everyday"):
        return False
    is_known = words[0] in PROGRAMS or words[0] == "git" or words != written
    return (is_known and len(written) > 1) or (bool(named_purpose(words)) and words[0] != "build")


def _ends_a_check(written: Words) -> bool:
    """Whether the last word makes it a check, or another kind of check, as `test` does for `make`."""
    return named_purpose(unwrap(written)) not in ("", named_purpose(unwrap(written[:-1])))
