"""A Markdown document as the separate statements that it makes."""

import re
from typing import NamedTuple

from cued.workspace.files import read_text

MAX_DOCUMENT_BYTES = 1_000_000
_LEAD = r".{1,200}:[*_]*|\*\*[^*]{1,200}\*\*"
_TABLE_RULE = r"[-:| ]*"
_ITEM = r"(?:[-*+]|\d{1,3}[.)])\s+"


class Passage(NamedTuple):
    text: str
    heading: str = ""  # the one that it stands under
    line: int = 0
    lead: str = ""  # the line that introduces its list, such as "Never:"


def read_document(path: str) -> str:
    return read_text(path, MAX_DOCUMENT_BYTES)


def split_front_matter(document: str) -> tuple[dict[str, str], str]:
    """Line by line, because rule files are often not valid YAML: `globs: *.ts` is the usual way to write them."""
    found = re.match(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", document, re.DOTALL)
    if not found:
        return {}, document
    entries = re.findall(r"(?m)^(\w+):(.*(?:\n[ \t]*- .*)*)", found[1])
    fields = {key.lower(): re.sub(r"\n[ \t]*- ", ",", value).strip() for key, value in entries}
    return fields, "\n" * found[0].count("\n") + document[found.end() :]


def passages_in(document: str) -> list[Passage]:
    """Each paragraph, top-level list item and table row. Code blocks and sub-items stay with what leads into them."""
    found: list[Passage] = []
    lines: list[list[str]] = []  # of each passage
    heading, lead, fence, is_open = "", "", "", False
    columns: list[str] = []  # of the table in hand
    body = re.sub(r"(?s)<!--.{0,5000}?-->|<!--.{0,5000}", _blanked_if_closed, document)
    for number, line in enumerate(split_front_matter(body)[1].split("\n"), 1):
        marker = re.match(r"\s*(`{3,}|~{3,})[^`]*$", line)
        columns = columns if "|" in line else []
        if fence or marker:
            lead = lead if fence or line.startswith((" ", "\t")) else ""
            follows = bool(fence) or bool(found and found[-1].heading == heading)
            fence = ("" if marker[1].startswith(fence) else fence) if marker and fence else fence or line.strip()[:3]
        elif title := re.match(r" {0,3}#{1,6}\s+(.*)", line):
            heading, lead, is_open = title[1].strip("# "), "", False
            continue
        elif is_open and "|" in line and "|" in lines[-1][-1] and re.fullmatch(_TABLE_RULE, line):
            columns, lead, is_open = _cells(lines[-1].pop()), "", False
            continue
        elif not re.search(r"\w", line):
            is_open = False
            continue
        elif re.match(rf" ?{_ITEM}", line):
            line, follows = re.sub(_ITEM, "", line, count=1), False
        elif columns:
            line = "; ".join(f"{name}: {cell}" for name, cell in zip(columns, _cells(line), strict=False) if cell)
            follows = False
        else:
            follows = is_open or bool(found and line.startswith(("  ", "\t")) and found[-1].heading == heading)
            if not line.startswith((" ", "\t")):
                lead = line.strip("*_: ") if re.fullmatch(_LEAD, line.rstrip()) else ""
        if follows:
            lines[-1].append(line.rstrip())
        else:
            found.append(Passage("", heading, number, "" if line.strip("*_: ") == lead else lead))
            lines.append([line.strip()])
        is_open = not marker
    return [passage._replace(text="\n".join(own)) for passage, own in zip(found, lines, strict=True) if own]


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))]


def _blanked_if_closed(comment: re.Match[str]) -> str:
    """An open comment is matched too, so that a run of them is scanned once and not once for each."""
    return "\n" * comment[0].count("\n") if comment[0].endswith("-->") else comment[0]
