"""A Markdown document as the separate statements that it makes."""

import re
from typing import NamedTuple

from cued.workspace.files import read_text

MAX_DOCUMENT_BYTES = 1_000_000
_ITEM = r"(?:[-*+]|\d{1,3}[.)])\s+"


class Passage(NamedTuple):
    text: str
    heading: str = ""  # the one that it stands under
    line: int = 0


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
    """Each paragraph and each top-level list item. Code blocks and sub-items stay with what leads into them."""
    found: list[Passage] = []
    heading, fence, is_open = "", "", False
    body = re.sub(r"<!--(?:(?!-->).){0,5000}-->", lambda c: "\n" * c[0].count("\n"), document, flags=re.DOTALL)
    for number, line in enumerate(split_front_matter(body)[1].split("\n"), 1):
        marker = re.match(r"\s*(`{3,}|~{3,})[^`]*$", line)
        if fence or marker:
            follows = bool(fence) or bool(found and found[-1].heading == heading)
            fence = ("" if marker[1].startswith(fence) else fence) if marker and fence else fence or line.strip()[:3]
        elif title := re.match(r" {0,3}#{1,6}\s+(.*)", line):
            heading, is_open = title[1].strip("# "), False
            continue
        elif not re.search(r"\w", line):
            is_open = False
            continue
        elif re.match(rf" ?{_ITEM}", line):
            line, follows = re.sub(_ITEM, "", line, count=1), False
        else:
            follows = is_open or bool(found and line.startswith(("  ", "\t")) and found[-1].heading == heading)
        if follows:
            found[-1] = found[-1]._replace(text=f"{found[-1].text}\n{line.rstrip()}")
        else:
            found.append(Passage(line.strip(), heading, number))
        is_open = not marker
    return found
