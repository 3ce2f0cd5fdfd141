"""Taking secrets out of text before it is written anywhere.

A value is judged by its shape, by the name that it is given and by its place in a command. This runs in a new process
for every command and prompt, where compiling a pattern costs more than all the rest. So each finder looks with plain
string methods first. Each looks only a bounded way from any one position, which keeps the time linear.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import islice

from cued.workspace.lean import re
from cued.workspace.redaction.names import named_secrets
from cued.workspace.redaction.nearby import nearby_secrets
from cued.workspace.redaction.places import placed_secrets
from cued.workspace.redaction.shapes import shaped_secrets
from cued.workspace.redaction.values import GUESS, Span
from cued.workspace.tuples import NamedTuple

PRIVATE = "[private]"  # stands where the user marked something as private
_MARGIN = 2000  # lets a secret that straddles a cut be recognised whole
_MOST_PASSES = 3
_LONGEST_COMMAND, _MOST_ECHOES = 8000, 50
_SHORTEST_ECHO = 6  # a shorter secret would be found again inside ordinary words
# Where a value without quotes is an expression, not a literal.
_CODE = "py pyi js jsx mjs cjs ts tsx go rs java kt cs rb php c h cc cpp hpp swift scala dart lua ex vue svelte"


class Redacted(NamedTuple):
    text: str
    found: tuple[str, ...]  # the kinds of secret that were taken out


def redact(text: str) -> Redacted:
    """A prompt, a command, an answer or a note, without its secrets and its `<private>` parts."""
    public = without_private(text)
    cleaned, found = _cleaned(public)
    return Redacted(cleaned, ("private text",) * (public != text) + found)


def redact_source(text: str, path: str) -> Redacted:
    """A file's content, or part of it, without its secrets. Every line keeps its number."""
    spans = _spans(text, is_code=path.rpartition(".")[2].lower() in _CODE.split())
    return Redacted(_replaced(text, spans, keep_lines=True), tuple(dict.fromkeys(kind for _, _, kind in spans)))


def redact_certain(text: str) -> str:
    """For words that someone saved on purpose long ago, where a wrong guess would be a loss."""
    return _replaced(text, [span for span in _spans(text) if span[2] != GUESS])


def excerpt(text: str, limit: int) -> str:
    """At most `limit` characters from the start of a text, safe to store."""
    head = without_private(text)[: limit + _MARGIN]
    cleaned = head[:limit]
    if spans := [span for span in _spans(head) if span[0] < limit]:
        cleaned = _cleaned(_replaced(cleaned, spans))[0]
    is_whole = len(cleaned) <= limit and max([limit, *(end for _, end, _ in spans)]) >= len(head)
    return cleaned if is_whole else cleaned[: limit - 1] + "…"


def secrets_in(command: str) -> dict[str, str]:
    """Each secret with its label, the longest first."""
    found = {command[start:end]: _label(kind) for start, end, kind in _spans(command[:_LONGEST_COMMAND])}
    return {secret: found[secret] for secret in sorted(found, key=len, reverse=True) if len(secret) >= _SHORTEST_ECHO}


def without_known(text: str, secrets: Mapping[str, str]) -> str:
    """Once a command is taken apart, or its output repeats it, a secret stands with nothing to give it away."""
    for secret, label in islice(secrets.items(), _MOST_ECHOES):
        text = text.replace(secret, label)
    return text


def without_private(text: str) -> str:
    """A span that is never closed runs to the end, unless its tag is only mentioned, between backticks."""
    if ">" not in text or "private" not in text.lower():
        return text
    kept, depth, position = [], 0, 0
    tags = list(re.finditer(r"(?i)<[ \t]{0,9}(/?)[ \t]{0,9}private[ \t]{0,9}>", text))
    last_closing = max((tag.start() for tag in tags if tag[1]), default=-1)
    for tag in tags:
        if tag[1] and depth:
            depth, position = depth - 1, tag.end()
        elif not tag[1] and (tag.start() < last_closing or text[tag.start() - 1 : tag.end() + 1] != f"`{tag[0]}`"):
            kept += [] if depth else [text[position : tag.start()], PRIVATE]
            depth += 1
    return "".join(kept) + ("" if depth else text[position:])


def _cleaned(text: str) -> tuple[str, tuple[str, ...]]:
    """A label is shorter than its secret, so it can bring another value within reach of a name."""
    found: list[str] = []
    for _ in range(_MOST_PASSES):
        if not (spans := _spans(text)):
            break
        found += (kind for _, _, kind in spans)
        text = _replaced(text, spans)
    return text, tuple(dict.fromkeys(found))


@lru_cache(maxsize=8)  # the backlog, the journal and several features each redact the same answer
def _spans(text: str, is_code: bool = False) -> tuple[Span, ...]:
    """In order, and apart from each other."""
    if len(text) < 8:
        return ()
    if "[redacted " in text:  # the words in a label name no secret
        text = re.sub(r"\[redacted [\w ]{1,20}\]", lambda label: f"[{'*' * (len(label[0]) - 2)}]", text)
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    found = [*shaped_secrets(text, is_code), *placed_secrets(text, lowered), *named_secrets(text, lowered, is_code)]
    found += nearby_secrets(text, lowered, is_code)
    merged: list[Span] = []
    for start, end, kind in sorted(found, key=lambda span: span[0]):
        if merged and start <= merged[-1][1]:
            first, last, known = merged.pop()
            start, end, kind = first, max(last, end), kind if known == GUESS else known
        merged.append((start, end, kind))
    return tuple(merged)


def _replaced(text: str, spans: Iterable[Span], keep_lines: bool = False) -> str:
    parts, position = [], 0
    for start, end, kind in spans:
        parts += [text[position:start], _label(kind), "\n" * text.count("\n", start, end) * keep_lines]
        position = end
    return "".join(parts) + text[position:]


def _label(kind: str) -> str:
    return f"[redacted {kind}]"
