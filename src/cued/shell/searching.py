"""Programs that look for text or for files."""

from itertools import takewhile

from cued.shell.arguments import split_arguments
from cued.shell.programs import known
from cued.shell.wrappers import Words
from cued.workspace.activity import Search

_FIND_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename", "-regex", "-iregex")
_OWN_SEARCHES = ("locate", "trace", "search")


def search_of(words: Words) -> Search | None:
    """What a program looks for. The paths are as written, and empty if it names none."""
    program = known(words[0])
    if program.searches == "content":
        return _by_content(words)
    if program.searches == "find":
        return _find(words)
    if program.searches == "fd":
        own = tuple(takewhile(lambda word: word not in ("-x", "-X", "--exec", "--exec-batch"), words))
        arguments = split_arguments(own, program.valued)
        names = arguments.operands[:1] or [f"*.{extension}" for extension in arguments.values("-e --extension")]
        return Search("|".join(names), tuple(arguments.operands[1:]), by_name=True)
    if words[0] == "cued" and words[1:] and words[1] in _OWN_SEARCHES:
        return Search(" ".join(split_arguments(words[1:], "-n --limit --depth --budget").operands))
    return None


def _by_content(words: Words) -> Search | None:
    arguments = split_arguments(words, known(words[0]).valued)
    operands = arguments.operands
    if arguments.has("--files"):
        return Search("|".join(arguments.values("-g --glob --iglob")), tuple(operands), by_name=True)
    if arguments.has("-e --regexp -f --file"):
        return Search("|".join(arguments.values("-e --regexp")), tuple(operands))
    return Search(operands[0], tuple(operands[1:])) if operands else None


def _find(words: Words) -> Search:
    rest = [word for word in words[1:] if word not in ("-L", "-H", "-P")]
    paths = takewhile(lambda word: not word.startswith(("-", "(", "!")), rest)
    padded = ["", *rest, "", ""]
    names = [
        padded[at + 1]
        for at, word in enumerate(padded)
        if word in _FIND_TESTS and padded[at - 1] not in ("!", "-not") and padded[at + 2] != "-prune"
    ]
    return Search("|".join(names), tuple(paths), by_name=True)
