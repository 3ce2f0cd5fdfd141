"""Programs that show files, and the lines that they show."""

from collections.abc import Callable

from cued.shell.arguments import Arguments, split_arguments
from cued.shell.programs import known
from cued.shell.wrappers import Words
from cued.workspace.lean import re
from cued.workspace.tuples import NamedTuple

Span = tuple[int, int | None]  # first and last line; a negative first line counts from the end
WHOLE: Span = (1, None)


class View(NamedTuple):
    files: list[str]  # none when it reads its input
    spans: list[Span]


def view_of(words: Words) -> View | None:
    """What a program shows of its files or its input. None for a program that is no viewer."""
    program = known(words[0])
    if program.views not in _READERS or (words[0] == "yq" and split_arguments(words).has("-i --inplace")):
        return None
    view = _READERS[program.views](split_arguments(words, program.valued))
    return view and view._replace(files=[file for file in view.files if file != "-"])


def narrow(outer: Span, inner: Span, length: Callable[[], int | None]) -> Span | None:
    """The lines of a file that remain when `inner` is taken from the lines `outer`."""
    first, last = outer
    if inner[0] < 0:
        end = last or length()
        return (max(first, end + inner[0] + 1), last) if end else outer
    start = first + max(1, inner[0]) - 1
    ends = [end for end in (last, None if inner[1] is None else first + inner[1] - 1) if end is not None]
    return None if ends and min(ends) < start else (start, min(ends, default=None))


def _whole(arguments: Arguments) -> View:
    return View([word for word in arguments.operands if not word.startswith("+")], [WHOLE])


def _after_program(arguments: Arguments) -> View:
    return View(arguments.operands[1:], [WHOLE])


def _count(arguments: Arguments) -> str:
    return (arguments.values("-n --lines -NUMBER") or ["" if arguments.has("-c --bytes") else "10"])[-1]


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 12 else None


def _head(arguments: Arguments) -> View:
    return View(arguments.operands, [(1, _number(_count(arguments)))])


def _tail(arguments: Arguments) -> View:
    count = next((word for word in arguments.operands if word.startswith("+")), _count(arguments))
    lines = _number(count.lstrip("+-")) or 0
    return _whole(arguments)._replace(spans=[(lines if count.startswith("+") else -lines, None)])


def _bat(arguments: Arguments) -> View:
    spans: list[Span] = []
    for lines in arguments.values("-r --line-range"):
        start, colon, end = lines.partition(":")
        first = _number(start) or 1
        spans.append((first, first + (_number(end[1:]) or 0) if end[:1] == "+" or not colon else _number(end)))
    return View(arguments.operands, spans or [WHOLE])


def sed_parts(arguments: Arguments) -> tuple[str, list[str]]:
    """The script and the files."""
    operands = [word for word in arguments.operands if word]  # BSD sed has `-i ''`
    if arguments.has("-e --expression -f --file"):
        return ";".join(arguments.values("-e --expression")), operands
    return "".join(operands[:1]), operands[1:]


def _sed(arguments: Arguments) -> View | None:
    if arguments.has("-i --in-place"):
        return None
    script, files = sed_parts(arguments)
    commands = [part for part in script.replace(" ", "").replace("\n", ";").split(";") if part]
    if not arguments.has("-n --quiet --silent"):
        return View(files, [(1, _number(script[:-1]) if script.endswith("q") else None)])
    spans = [_sed_span(command) for command in commands if not command.endswith("q")]
    return View(files, [span for span in spans if span] if spans and all(spans) else [WHOLE])


def _sed_span(command: str) -> Span | None:
    start, comma, end = command.removesuffix("p").partition(",")
    first, last = _number(start), _number(end.removeprefix("+"))
    if not command.endswith("p") or first is None or (comma and last is None and end != "$"):
        return None
    if last is None:
        return first, None if comma else first
    return first, first + last if end.startswith("+") else max(first, last)


def _awk(arguments: Arguments) -> View | None:
    if "inplace" in arguments.values("-i"):
        return None
    operands = ["", *arguments.operands] if arguments.has("-f") else arguments.operands or [""]
    condition = operands[0].partition("{")[0]
    spans = [_awk_span(part) for part in condition.split("||")]
    return View([word for word in operands[1:] if "=" not in word], spans)


def _awk_span(condition: str) -> Span:
    tests = re.findall(r"NR *([<>=]=?) *(\d{1,11})", condition) if "NR" in condition else []
    firsts = [int(number) + (sign == ">") for sign, number in tests if sign in (">", ">=", "==")]
    lasts = [int(number) - (sign == "<") for sign, number in tests if sign in ("<", "<=", "==")]
    return min(firsts, default=1), max(lasts, default=None)


_READERS: dict[str, Callable[[Arguments], View | None]] = {
    "whole": _whole,
    "query": _after_program,
    "head": _head,
    "tail": _tail,
    "bat": _bat,
    "sed": _sed,
    "awk": _awk,
}
