"""How two texts differ, in few enough lines for a model to read."""

import re
from difflib import SequenceMatcher

from cued.code.outline import CLOSE, OPEN
from cued.workspace.redaction import redact_source
from cued.workspace.text import common_start, counted, one_line

_DIFF_LINES, _DIFF_WIDTH = 6, 120
_MOST_COMPARED = 1500  # lines; difflib is quadratic
_MOST_PARSED = 300


def short_diff(old: list[str], new: list[str], path: str, is_code: bool) -> str:
    """The first few removed and added lines, redacted. In code, comments and wrapping are left out."""
    old, new = (redact_source("\n".join(lines), path).text.split("\n") for lines in (old, new))
    removed, added = _differences(old, new)
    if is_code and len(removed) + len(added) > 2 and max(len(old), len(new)) <= _MOST_PARSED:
        removed, added = _differences_in_code(old, new, path) or (removed, added)
    if not removed and not added:
        return ""
    kept_old = max(_DIFF_LINES // 2, _DIFF_LINES - len(added))
    removed_shown = removed[:kept_old]
    added_shown = added[: _DIFF_LINES - len(removed_shown)]
    start = common_start(removed[0], added[0]) if removed and added else 0
    lines = [f"-{_clipped(line, start * (at == 0))}" for at, line in enumerate(removed_shown)]
    lines += [f"+{_clipped(line, start * (at == 0))}" for at, line in enumerate(added_shown)]
    more = len(removed) + len(added) - len(lines)
    return "\n".join(lines + [f"(and {counted(more, 'more line')})"] * bool(more))


def unified_diff(old: list[str], new: list[str], path: str, old_start: int, new_start: int) -> str:
    """All that differs, redacted, with three lines of context and the line numbers of the files."""
    old, new = (redact_source("\n".join(lines), path).text.split("\n") if lines else [] for lines in (old, new))
    lines = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(3):
        lines.append(f"@@ -{old_start + group[0][1]} +{new_start + group[0][3]} @@")
        for kind, old_first, old_stop, new_first, new_stop in group:
            lines += [f"{' ' if kind == 'equal' else '-'}{line}" for line in old[old_first:old_stop]]
            lines += [f"+{line}" for line in new[new_first:new_stop] if kind != "equal"]
    return "\n".join(lines)


def likeness(old: list[str], new: list[str]) -> float:
    """The share of their words that two texts have in common."""
    ours, theirs = (set(re.findall(r"\w+", "\n".join(lines))) for lines in (old, new))
    return len(ours & theirs) / (len(ours | theirs) or 1)


def _differences(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """Lines that were only indented anew count when nothing else differs."""
    for tidy in (str.strip, str.rstrip):
        ours, theirs = ([tidy(line) for line in lines if line.strip()] for lines in (old, new))
        same = common_start(ours, theirs)
        ours, theirs = ours[same : same + _MOST_COMPARED], theirs[same : same + _MOST_COMPARED]
        edits = [edit for edit in SequenceMatcher(None, ours, theirs).get_opcodes() if edit[0] != "equal"]
        if edits:
            removed = [line for _, start, stop, _, _ in edits for line in ours[start:stop]]
            return removed, [line for _, _, _, start, stop in edits for line in theirs[start:stop]]
    return [], []


def _differences_in_code(old: list[str], new: list[str], path: str) -> tuple[list[str], list[str]] | None:
    ours, theirs = _code_lines(old, path), _code_lines(new, path)
    removed: list[str] = []
    added: list[str] = []
    matcher = SequenceMatcher(None, [code for code, _ in ours], [code for code, _ in theirs])
    for _, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        before, after = ours[old_start:old_stop], theirs[new_start:new_stop]
        if "".join(code for code, _ in before) != "".join(code for code, _ in after):
            removed += (line for _, line in before)
            added += (line for _, line in after)
    return (removed, added) if removed or added else None


def _code_lines(lines: list[str], path: str) -> list[tuple[str, str]]:
    """The tokens and the text of each line that has any. The lines alone are parsed, as their file may be huge."""
    from cued.code.syntax import parse

    parsed = parse(path, "\n".join(lines).encode("utf-8", "replace"))
    code: dict[int, str] = {}
    for text, first, last in parsed.tokens() if parsed and parsed.language.is_code else ():
        for number in range(first, min(last, len(lines)) + 1) if text not in (OPEN, CLOSE) else ():
            code[number] = code.get(number, "") + (text if first == last else lines[number - 1]) + "\0"
    return [(code[number], lines[number - 1].strip()) for number in sorted(code)]


def _clipped(line: str, first_difference: int) -> str:
    start = max(first_difference - _DIFF_WIDTH // 3, 0) if len(line) > _DIFF_WIDTH else 0
    end = start + _DIFF_WIDTH
    return (
        "…" * bool(start) + " " * (len(line) - len(line.lstrip())) + one_line(line[start:end]) + "…" * (end < len(line))
    )
