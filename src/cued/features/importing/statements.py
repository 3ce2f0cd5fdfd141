"""A Markdown document as the separate statements that it makes."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from cued.notes.copies import GOES_ON
from cued.workspace.errors import CuedError
from cued.workspace.files import read_text
from cued.workspace.loading import MAX_DOCUMENT_BYTES, without_comments
from cued.workspace.text import shortened

_LONGEST_LEAD = 200
_LEAD = r".{1,200}:[*_]*|\*\*[^*]{1,200}\*\*"
_MARKER = r"^\s*(?:[-*+]|\d{1,9}[.)])(?:\s+|$)"


class Statement(NamedTuple):
    text: str  # as it is written
    heading: str = ""  # the one that it stands under
    line: int = 0
    lead: str = ""  # what introduces its list, such as "Never"


def read_document(path: str) -> str:
    text = read_text(path, MAX_DOCUMENT_BYTES)
    if "\0" in text:
        raise CuedError(f"{path} is not UTF-8 text; save it as UTF-8")
    return text.replace("\xa0", " ")  # as pasted from a web page, where it would turn a list into one paragraph


def split_front_matter(document: str) -> tuple[dict[str, str], str]:
    """Line by line, because rule files are often not valid YAML: `globs: *.ts` is the usual way to write them."""
    found = re.match(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", document, re.DOTALL)
    if not found:
        return {}, document
    without_remarks = re.sub(r"(?m)(?:^|[ \t])#.*", "", found[1])
    entries = re.findall(r"(?m)^(\w+)[ \t]*:(.*(?:\n(?![\w-]+[ \t]*:).*)*)", without_remarks)
    fields = {key.lower(): re.sub(r"\n\s*- ", ",", value).strip() for key, value in entries}
    return fields, "\n" * found[0].count("\n") + document[found.end() :]


def statements_in(document: str, longest: int = MAX_DOCUMENT_BYTES) -> list[Statement]:
    """Each paragraph, top-level list item and table row. Code blocks and sub-items stay with what leads into them.

    One of over `longest` characters is split at its sub-items or its sentences, and of such code only the top is kept.
    """
    body = split_front_matter(without_comments(document))[1]
    blocks = SyntaxTreeNode(MarkdownIt("js-default", {"maxNesting": 20}).disable("inline").parse(body)).children
    reader = _Reader(body.split("\n"), longest)
    reader.read(blocks)
    return [statement for statement in reader.found if re.search(r"\w", statement.text)]


class _Reader:
    def __init__(self, lines: list[str], longest: int) -> None:
        self.found: list[Statement] = []
        self._lines, self._longest = lines, longest
        self._heading = ""

    def read(self, blocks: list[SyntaxTreeNode], outer_lead: str = "", is_item: bool = False) -> None:
        lead = outer_lead
        for block in blocks:
            if block.type == "heading":
                self._heading, lead = " ".join(block.children[0].content.split()), outer_lead
            elif block.type in ("bullet_list", "ordered_list"):
                for item in block.children:
                    self._read_item(item, lead)
            elif block.type == "table":
                self._read_table(block)
                lead = outer_lead
            elif block.type in ("fence", "code_block"):
                self._read_code(block)
                lead = lead if is_item else outer_lead
            elif block.type != "hr":
                text = self._source(block)
                text = re.sub(_MARKER, "", text, count=1) if is_item else text.strip()
                for sentences in _in_sentences(text, self._longest):
                    self._add(sentences, block, outer_lead)
                last = text.rpartition("\n")[2].strip()
                if is_item and block is blocks[0]:
                    lead = _joined(outer_lead, shortened(text, _LONGEST_LEAD))
                elif not is_item:
                    lead = _joined(outer_lead, last) if re.fullmatch(_LEAD, last) else outer_lead

    def _read_item(self, item: SyntaxTreeNode, lead: str) -> None:
        text = re.sub(_MARKER, "", self._source(item), count=1)
        if len(text) + len(lead) <= self._longest:
            self._add(text, item, lead)
        else:
            self.read(item.children, lead, is_item=True)

    def _read_table(self, table: SyntaxTreeNode) -> None:
        heads, *rows = (row for part in table.children for row in part.children)
        for row in rows:
            pairs = zip(_cells(heads), _cells(row), strict=True)
            self._add("; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell), row)

    def _read_code(self, block: SyntaxTreeNode) -> None:
        before = self.found[-1] if self.found and self.found[-1].heading == self._heading else None
        if before and len(before.text) < self._longest // 2:
            self.found[-1] = before._replace(text=self._with_code(f"{before.text}\n", block))
        elif before and len(whole := f"{before.text}\n{self._source(block)}") <= self._longest:
            self.found[-1] = before._replace(text=whole)
        else:
            self._add(self._with_code("", block), block)

    def _with_code(self, start: str, block: SyntaxTreeNode) -> str:
        code = self._source(block)
        if len(start + code) <= self._longest:
            return start + code
        top = code[: self._longest - len(start)].split("\n")[:-1]
        ending = f"{GOES_ON}the file, at line {_first_line(block) + len(top)}.)"
        return start + "\n".join([*top, *filter(None, [block.markup if top else "", ending])])

    def _add(self, text: str, block: SyntaxTreeNode, lead: str = "") -> None:
        self.found.append(Statement(text, self._heading, _first_line(block), lead))

    def _source(self, block: SyntaxTreeNode) -> str:
        start, end = block.map or (0, 0)
        return textwrap.dedent("\n".join(line.rstrip() for line in self._lines[start:end])).strip("\n")


def _first_line(block: SyntaxTreeNode) -> int:
    return block.map[0] + 1 if block.map else 0


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [cell.children[0].content for cell in row.children]


def _joined(outer_lead: str, line: str) -> str:
    return ": ".join(filter(None, [outer_lead, line.strip("*_: ")]))


def _in_sentences(text: str, longest: int) -> Iterator[str]:
    """A sentence is never cut, since half of one may say the opposite."""
    start = 0
    while len(text) - start > longest:
        end = max(text.rfind(mark, start, start + longest) for mark in (". ", ".\n", "。", "! ", "? "))
        end = end if end > start else text.rfind("\n", start, start + longest)
        if end <= start:
            break
        yield text[start : end + 1].strip()
        start = end + 1
    yield text[start:].strip()
