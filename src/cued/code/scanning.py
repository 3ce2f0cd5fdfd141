"""Finding definitions by braces and indentation, in files that a grammar reads wrongly or only in part."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from cued.workspace.tuples import NamedTuple

_NOT_CODE = (
    r"""//(?:\\\n|.)*|/\*[\s\S]*?\*/|R"(\w*)\([\s\S]*?\)\1"|"{3}[\s\S]*?"{3}|"(?:\\[\s\S]|[^"\\\n])*"|"""
    r"""(?<![0-9a-fA-F])'(?:\\.|[^'\\\n]){1,8}'"""
)
_DIRECTIVE = r"(?m)^[ \t]*#[ \t]*(\w*)(?:\\\n|.)*"
_MACRO = r"[A-Z_][A-Z0-9_]+\b"
# What may stand before a definition without being part of it.
_ACCESS = r"(?:(?:public|protected|private)(?: +\w+)?|signals|Q_SIGNALS)\s*:(?!:)"
_LEAD = rf"(?:\s+|(?:{_MACRO}(?:\(.*\))?\s+)*+{_ACCESS}|{_MACRO}(?:\(.*\))?[ \t]*\n\s*\n)*+"
_OPERATOR = r"operator\b\s*(?:\(\s*\)|[^\s\w(][^(]*?|[\w\s:*&]+?)"
_CALLED = rf"((?:\w+\s*::\s*)*(?:{_OPERATOR}|~?\s*\b\w+))\s*\(\)"
_NOT_A_NAME = rf"{_MACRO}|__\w+__|__declspec|_Pragma|decltype|alignas|noexcept|requires|explicit|static_assert"
# Of several words after the keyword, the last is the name and the others are macros.
_TYPE = (
    r"\b(class|struct|union|enum)\b(?:\s*\w+\b(?:\s*\(\))?(?=\s+(?!(?:final|[A-Z_]*FINAL)\b)\w))*\s*((?:\w+::)*\w+)?"
)
_LONGEST_HEAD = 4000


class Scanned(NamedTuple):
    name: str
    kind: str
    first_line: int
    last_line: int
    line: int  # of the name


class _Block(NamedTuple):
    """An open brace."""

    role: str  # scope: definitions stand in it; body: it ends one; value: the statement goes on after it
    owner: str
    defines: Scanned | None = None


def scan_braces(source: str) -> list[Scanned]:
    """For C and C++. Nothing if the brackets do not balance, as then the code is really broken."""
    return _BraceScan(source).run()


def scan_indentation(source: str, heads: str) -> list[Scanned]:
    """Where a keyword starts each definition. `heads` has a group for each kind, with the name, if any."""
    lines = _blanked(source).split("\n")
    found: list[Scanned] = []
    around: list[Scanned] = []
    for number, line in enumerate(lines, 1):
        around = [each for each in around if each.last_line >= number]
        if not (match := re.match(heads, line)) or not (kind := match.lastgroup):
            continue
        if around and around[-1].kind not in ("class", "scope"):
            continue
        first = number
        while first > 1 and re.fullmatch(r"\s*(?:@[\w.:]+(?:\(.*\))?\s*)+", lines[first - 2]):
            first -= 1
        name = ".".join([*(each.name for each in around[-1:]), match[kind].strip("`") or kind])
        kind = "method" if kind == "function" and around else kind
        last = _end_of_block(lines, number)
        if around and last == around[-1].last_line and _margin(line) == _margin(lines[around[-1].line - 1]):
            last = next((at for at in range(number, last) if "{" in lines[at - 1]), last)  # it is in the class's head
        around.append(Scanned(name, kind, first, last, number))
        found += around[-1:] if kind != "scope" else ()
    return found


def _end_of_block(lines: list[str], number: int) -> int:
    """The last line that is indented under this one, is inside its brackets, or continues its head."""
    margin, last, depth = _margin(lines[number - 1]), number, 0
    for at, line in enumerate(lines[number - 1 :], number):
        if not (text := line.lstrip()):
            continue
        goes_on = text.startswith(("{", "where ")) or (
            bool(re.match(r"(?:@?[\w.]+(?:\(.*?\))? )*constructor\b", text)) and "class " in lines[last - 1]
        )
        if at > number and depth <= 0 and _margin(line) <= margin and not goes_on:
            break
        depth += sum(map(text.count, "({[")) - sum(map(text.count, ")}]"))
        last = at
    return last


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())


def _blanked(source: str) -> str:
    """With comments as spaces, and literals as spaces between quotes."""

    def blank(match: re.Match[str]) -> str:
        spaces = re.sub(r"[^\n]", " ", match[0])
        return spaces if match[0][0] == "/" else f'"{spaces[1:-1]}"'

    return re.sub(_NOT_CODE, blank, source)


class _BraceScan:
    def __init__(self, source: str) -> None:
        text = _blanked(source)
        self._branches = [(match.start(), match[1]) for match in re.finditer(_DIRECTIVE, text)]
        self._text = re.sub(_DIRECTIVE, lambda match: re.sub(r"[^\n]", " ", match[0]), text)
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def run(self) -> list[Scanned]:
        found: list[Scanned] = []
        blocks, head, brackets = [_Block("scope", "")], 0, 0
        saved: list[tuple[list[_Block], int]] = []
        for at, mark in self._marks():
            in_scope = blocks[-1].role == "scope"
            if mark.startswith("if"):
                saved.append((blocks[:], brackets))
            elif mark.startswith("el") and saved:  # each branch may open the same block again
                blocks, brackets = saved[-1][0][:], saved[-1][1]
            elif mark == "endif":
                del saved[-1:]
            elif mark in ("(", ")") and in_scope:
                brackets = max(brackets + (1 if mark == "(" else -1), 0)
            elif mark == "{":
                is_inner = brackets or not in_scope
                blocks.append(_Block("value", "") if is_inner else self._opened(head, at, blocks[-1].owner))
                head = at + 1 if blocks[-1].role == "scope" else head
            elif mark == "}":
                if len(blocks) == 1:
                    return []
                block = blocks.pop()
                found += [block.defines._replace(last_line=self._line(at))] if block.defines else []
                head = head if block.role == "value" else at + 1
            elif mark == ";" and in_scope and not brackets:
                found += self._declared(head, at, blocks[-1].owner)
                head = at + 1
        return sorted(set(found), key=lambda each: each[2:]) if len(blocks) == 1 and not brackets else []

    def _marks(self) -> list[tuple[int, str]]:
        return sorted([*self._branches, *((match.start(), match[0]) for match in re.finditer(r"[{}();]", self._text))])

    def _opened(self, start: int, stop: int, owner: str) -> _Block:
        start, head = self._head(start, stop)
        if re.search(r'\bnamespace\b|\bextern\s*"\s*"\s*$', head):
            return _Block("scope", owner)
        signature, colon, _ = re.sub(r"(?<!:):(?!:)", "\0", head).partition("\0")
        name = _function_name(signature)
        if not name and (type_ := re.search(_TYPE, signature)) and "=" not in signature:
            is_enum = type_[1] == "enum"
            defines = self._named(type_[2], "type" if is_enum else "class", owner, start, stop) if type_[2] else None
            return _Block("body" if is_enum else "scope", defines.name if defines else owner, defines)
        is_initialiser = bool(colon) and bool(re.search(r"[:,]\s*[\w:]+\s*$", head))
        if is_initialiser or (not name and "=" in signature):
            return _Block("value", "")
        return _Block("body", "", self._named(name, "function", owner, start, stop) if name else None)

    def _declared(self, start: int, stop: int, owner: str) -> Iterator[Scanned]:
        start, head = self._head(start, stop)
        if alias := re.search(r"\busing\s+(\w+)\s*=", head):
            yield self._named(alias[1], "type", owner, start, stop)
        elif re.search(r"\b(?:friend|typedef|using|return)\b", head):
            return
        elif name := _function_name(head):
            yield self._named(name, "function", owner, start, stop)
        elif (value := re.search(r"\s[*&]*(\w+)\s*(?:\[.*?\]\s*)*=", head)) and (not owner or "static" in head):
            yield self._named(value[1], "constant", owner, start, stop)

    def _head(self, start: int, stop: int) -> tuple[int, str]:
        """Where a statement starts, and its text with all brackets emptied and no template arguments."""
        lead = re.compile(_LEAD).match(self._text, start, stop)
        start = lead.end() if lead else start
        head = self._text[start : min(stop, start + _LONGEST_HEAD)]
        head = re.sub(r"(?<!operator)->", "  ", head)
        for inner, emptied in (
            (r"\([^()]*\)", "\1"),
            (r"\{[^{}]*\}|\[\[.*?\]\]|(?<!operator)(?<!operator<)<[^<>]*>", " "),
        ):
            while (shorter := re.sub(inner, emptied, head)) != head:
                head = shorter
        return start, head.replace("\1", "()")

    def _named(self, name: str, kind: str, owner: str, start: int, stop: int) -> Scanned:
        word = re.findall(r"\w+", name.rpartition("::")[2])[0]
        place = re.compile(rf"\b{word}\b" + r"(?=\s*[(<]|(?<=operator))" * (kind == "function")).search(
            self._text, start, stop
        )
        spelled = re.sub(r"(?<!\w) | (?!\w)", "", " ".join(name.split())).replace("::", ".")
        *owners, leaf = f"{owner}.{spelled}".strip(".").split(".")
        if kind == "function" and owners:
            kind = "constructor" if owners[-1] == leaf else "method"
        lines = (self._line(start), self._line(stop), self._line(place.start() if place else start))
        return Scanned(".".join([*owners, leaf]), kind, *lines)

    def _line(self, offset: int) -> int:
        return bisect_right(self._starts, offset)


def _function_name(head: str) -> str:
    """The first name before brackets that is no macro and no keyword, unless a value starts before it."""
    for match in re.finditer(_CALLED, head):
        if "=" in head[: match.start()]:
            break
        if not re.fullmatch(_NOT_A_NAME, match[1].strip()) and head[match.end() :].lstrip()[:2] != "()":
            return match[1].strip()
    return ""
