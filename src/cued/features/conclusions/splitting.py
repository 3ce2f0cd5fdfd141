"""An answer as passages that can each be anchored, judged and delivered alone.

This goes by lines, because importing a Markdown parser would cost a stop a third of the time that it may take.
"""

import re
from collections import Counter
from collections.abc import Iterator

from cued.workspace.tuples import NamedTuple

_USUAL_CHARACTERS = 520
_FEWEST_CHARACTERS = 160  # less than this says too little to stand alone
_MOST_CHARACTERS = 1100
_MOST_CODE_LINES = 7  # more is a copy of the file, which the agent can read for itself
_LONGEST_PARENT = 80  # characters of the heading above a passage's own
_FENCE = r"\s*(`{3,}|~{3,})[^`]*$"
_ITEM = r" ?(?:[-*+]|\d{1,3}[.)])\s"
_HEADING = r" {0,3}(#{1,6})\s+(.*)"
_OPENING_CHATTER = (
    r"(?:(?:perfect|excellent|great|good(?: analysis)?|ok(?:ay)?|got it|found it)[!.]\s*"
    r"|(?:now )?(?:i (?:now )?have (?:all|a|the|enough|everything|comprehensive)|let me"
    r"|i(?:'ve| have) (?:\w+ly |found and )?(?:analy[sz]ed|explored|conducted))[^.!:\n`]{0,140}[.!:](?:\s+|$)"
    r"|here(?:'s| is) (?:a|the|my) [^.!:\n`]{0,60}(?:summary|overview|breakdown|report|analysis|picture)[.:]\s*)+"
)
_CLOSING_OFFER = r"(?:^|(?<=[.!?] ))(?:(?:do you )?want me to|would you like|shall i|should i|let me know)\b[^\n]*\Z"


class AnswerPart(NamedTuple):
    text: str  # as it is kept: without decoration, long code or blank lines
    code: tuple[str, ...] = ()  # every line of its code blocks, kept or not
    headings: str = ""  # those that it stands under


def split_answer(answer: str) -> list[AnswerPart]:
    answer = re.sub(f"(?i){_CLOSING_OFFER}", "", answer.strip(), flags=re.MULTILINE)
    parts: list[AnswerPart] = []
    headings: dict[int, str] = {}
    title = ""  # a heading that waits for the text under it
    blocks = list(_blocks(answer))
    levels = Counter(level for level, _ in blocks)
    for level, block in blocks:
        if level:
            headings = {depth: text for depth, text in headings.items() if depth < level} | {level: block.text}
            title = block.text
            continue
        block = block._replace(headings="\n".join(headings.values()))
        last = parts[-1] if parts else None
        joins = last is not None and not title and _belongs_to(last, block)
        if title or (headings and not joins):
            block = block._replace(text=f"{_caption(headings, levels)}:\n{block.text}".strip())
        if last and joins:
            parts[-1] = last._replace(text=f"{last.text}\n{block.text}".strip(), code=last.code + block.code)
        else:
            parts.append(block)
        title = ""
    return [part for part in parts if _says_something(part)]


def _caption(headings: dict[int, str], levels: Counter[int]) -> str:
    """Alone, "Validation" does not say of what. A heading with no other on its level is only the answer's title."""
    *above, own = headings.items()
    parents = [text[:_LONGEST_PARENT] for level, text in above if levels[level] > 1]
    return " > ".join(text.rstrip(":") for text in [*parents[-1:], own[1]])


def _belongs_to(last: AnswerPart, block: AnswerPart) -> bool:
    size = len(last.text) + len(block.text)
    is_bound = last.text.endswith(":") or bool(block.code) or len(last.text) < _FEWEST_CHARACTERS
    return size <= (_MOST_CHARACTERS if is_bound else _USUAL_CHARACTERS)


def _says_something(part: AnswerPart) -> bool:
    """A line that leads into code that was left out does so only if it names a file or some code itself."""
    return any(re.search(r"\w\.\w|/\w|`" if line.endswith(":") else r"\w", line) for line in part.text.split("\n"))


def _blocks(answer: str) -> Iterator[tuple[int, AnswerPart]]:
    """Each heading with its level, and with level 0 each paragraph, top-level item, table and code block."""
    lines = iter(answer.splitlines())
    held: list[str] = []
    for line in lines:
        fence, heading = re.match(_FENCE, line), re.match(_HEADING, line)
        if fence or heading or not line.strip() or re.match(_ITEM, line):
            yield from _prose(held)
            held = []
        if fence:
            yield 0, _code_block(lines, fence[1])
        elif heading:
            yield len(heading[1]), AnswerPart(re.sub(r"^\d{1,2}[.)] ", "", _plain(heading[2]).strip("# "))[:200])
        elif re.search(r"\w", line):
            held.append(_plain(line))
    yield from _prose(held)


def _prose(lines: list[str]) -> Iterator[tuple[int, AnswerPart]]:
    text = re.sub(f"(?i)^{_OPENING_CHATTER}", "", "\n".join(lines))
    columns = f"{lines[0]}\n" if lines and lines[0].startswith("|") and len(lines[0]) < _FEWEST_CHARACTERS else ""
    limit = _MOST_CHARACTERS - _FEWEST_CHARACTERS
    while len(text) > limit:
        breaks = (text.rfind(mark, limit // 3, limit) for mark in ("\n", ". ", "。", " "))
        cut = next((at + 1 for at in breaks if at > 0), limit)
        yield 0, AnswerPart(text[:cut].strip())
        text = columns + text[cut:].strip()
    if text:
        yield 0, AnswerPart(text)


def _code_block(lines: Iterator[str], fence: str) -> AnswerPart:
    code = []
    for line in lines:
        if line.strip().startswith(fence):
            break
        if line.strip():
            code.append(line.rstrip())
    indent = min((len(line) - len(line.lstrip()) for line in code), default=0)
    text = "\n".join(["```", *(line[indent:] for line in code), "```"])
    is_short = 0 < len(code) <= _MOST_CODE_LINES and len(text) <= _USUAL_CHARACTERS
    return AnswerPart(text if is_short else "", tuple(code))


def _plain(line: str) -> str:
    """Without the emphasis and the padding, which cost tokens and say nothing. Code stays as it is."""
    line = re.sub(r"(`[^`]*`)|(?<![\w*/])\*\*(?=[^\s/*])|(?<=[^\s/*])\*\*(?![\w*/])", lambda m: m[1] or "", line)
    return " ".join(line.split())
