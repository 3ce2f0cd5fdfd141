"""What a final answer says is left to do. It is all of the answer that the journal keeps."""

from collections.abc import Iterator

from cued.workspace.lean import re
from cued.workspace.text import shortened
from cued.workspace.tuples import NamedTuple

_LOOKED_AT = 6000  # characters, from the end
_MOST_STEPS = 8
_MOST_REJECTED = 2
_LONGEST_STEP = 220
_ALL_STEPS = 1100  # characters
_LONGEST_ENDING = 500

_ITEM = r"(?:[-*+]|•|\(?\d{1,2}[.)]|\(?[a-h]\))\s+"
_LEFT = (
    r"^(?:here(?:'s| is| are) )?(?:the |my |some )?(?:(?:\w+ )?(?:things?|steps?|items?) )?"
    r"(?:still\b|to[- ]?dos?\b|remaining\b|left\b|(?:up )?next\b(?!\.js)|then$|outstanding|pending|unfinished"
    r"|incomplete|deferred|yet to|blocked on|to (?:finish|complete)\b"
    r"|follow[- ]ups?|open (?:item|point|question|issue)|not (?:yet|done|started|implemented|finished|covered)"
    r"|what(?:'s| is)? (?:still|left|remains|next|missing|not (?:yet|done))|(?:work|steps?) (?:left|remaining))"
    r"|\b(?:remains?|(?:is|are) (?:still )?(?:left|missing|open|outstanding)|left to do|still to (?:do|come)|to do next"
    r"|(?:I|we) (?:still (?:need|have)|have(?:n't| not)|did(?:n't| not) get)\b[^:]*)(?: to \w+(?: \w+)?)?$"
)
_SAYS_LEFT = (
    r"\b(?:I|we)(?: still (?:need|have) to|(?: have(?:n't| not)|'ve not) (?:yet|done|started|touched|got|added|updated"
    r"|run|written)| did(?:n't| not) (?:get to|finish)|(?:'ll| will|'d| would) (?:next|then))\b"
    r"|\bnext,? (?:I|we)\b|\bthe (?:next|last|remaining|only remaining) (?:step|thing|task)s? (?:is|are|would)\b"
    r"|\bstill (?:needs?|missing|fail|to be|to do|has to|have to)|\bremains? to be\b|\bwhat(?:'s| is) left is\b"
    r"|\bwhat remains is\b|\b(?:is|are)(?: not|n't) (?:yet \w+|\w+ yet)|\bleft to do\b"
    r"|\b(?:steps?|items?|tasks?)\b.* remains?\.$|^not (?:yet )?(?:done|started|implemented)\b"
    r"|\bI (?:ran out of time|stopped) before\b"
)
# A list that is followed by one of these was proposed and not yet done, if its heading says so.
_ASKS_LEAVE = r"\b(?:shall|should|may|can) (?:I|we)\b|\b(?:want|like) me to\b|\b(?:go ahead|proceed|sounds? good)\b"
_PROPOSAL = r"\b(?:plan|propos\w+|suggest\w*|recommend\w*|I(?:'d| would|'ll| will))\b"
_UNTICKED = (
    r"(?i)^\s*(?:[-*] )?(?:\[ \]|☐|⬜|⏳)"
    r"|\|\W*(?:not (?:yet|done|started)|pending|to[- ]?do|in progress|blocked)\W*(?:\||$)"
)
_NOTHING = r"^\W*(?:none|nothing|n/a|no (?:\w+ ){0,2}(?:steps?|work|items?|issues?))\b|\bnothing .{0,20}(?:left|remain)"
_REJECTED = (
    r"\b(?:I|we)(?:'ve| have)?(?: also| first| initially)? (?:tried|rejected|abandoned|ruled out|decided against"
    r"|gave up|backed out|considered)\b|\b(?:did|does|wo|would)(?:n't| not) work\b|\bdead end\b|\bruled out\b"
    r"|^(?:rejected|abandoned|tried)\b"
)


class LastWords(NamedTuple):
    """Each part is the agent's own claim, in its own words."""

    steps: tuple[str, ...] = ()
    question: str = ""
    rejected: tuple[str, ...] = ()
    ending: str = ""  # where no step was found, as in a language other than English


def last_words(answer: str) -> str:
    """As the journal keeps them. Notes are left out: their words belong in their own files alone."""
    from cued.workspace.redaction import redact  # a fold only reads them back

    cut = answer.lower().find("<cued-notes")
    prose = (answer[:cut] if cut >= 0 else answer)[-4 * _LOOKED_AT :]
    found = find_last_words(redact(prose).text[-_LOOKED_AT:])
    parts = {"step": found.steps, "question": [found.question], "rejected": found.rejected, "ending": [found.ending]}
    return "\n".join(f"{name}: {text}" for name, texts in parts.items() for text in texts if text)


def read_last_words(text: str) -> LastWords:
    parts: dict[str, list[str]] = {"step": [], "question": [], "rejected": [], "ending": []}
    for line in text.split("\n"):
        name, _, words = line.partition(": ")
        parts.get(name, []).append(words)
    return LastWords(
        tuple(parts["step"]), "".join(parts["question"]), tuple(parts["rejected"]), "".join(parts["ending"])
    )


def find_last_words(answer: str) -> LastWords:
    lines = list(_lines(answer))
    listed, prose = _listed_steps(lines)
    sentences = [sentence for line in prose for sentence in _sentences(_bare(line))]
    asked = [sentence for sentence in sentences[-3:] if sentence.endswith(("?", "\uff1f"))]
    said = [sentence for sentence in sentences if sentence not in asked]
    rejected = [text for line in prose if (text := _rejection(line))][-_MOST_REJECTED:]
    steps = listed + [sentence for sentence in said if _has(_SAYS_LEFT, sentence)]
    steps = steps or (_proposed(lines) if asked and _has(_ASKS_LEAVE, " ".join(asked)) else [])
    steps = [step for step in dict.fromkeys(steps) if step and not _has(_NOTHING, step)]
    if len(steps) > _MOST_STEPS:
        steps[_MOST_STEPS - 1 :] = ["; ".join(steps[_MOST_STEPS - 1 :])]
    each = _ALL_STEPS if sum(map(len, steps)) <= _ALL_STEPS else _ALL_STEPS // len(steps)
    return LastWords(
        tuple(shortened(step, each) for step in steps),
        shortened(" ".join(asked), _LONGEST_STEP),
        tuple(shortened(text, _LONGEST_STEP) for text in rejected),
        "" if steps else _ending(lines),
    )


def _lines(answer: str) -> Iterator[str]:
    """Those with words. Code is indented, so that it belongs to the item before it, and a table's rows become items."""
    lines = [line.rstrip().replace("**", "").replace("\u2019", "'") for line in answer.splitlines()]
    is_code = False
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if line.lstrip().startswith("```"):
            is_code = not is_code
        elif line.startswith("|") and not is_code:
            is_heading = following.startswith("|") and not following.strip("|-: ")
            yield from [f"- {line.strip('| ')}"] if line.strip("|-: ") and not is_heading else []
        elif re.search(r"\w", line):
            yield "    " * is_code + line


def _proposed(lines: list[str]) -> list[str]:
    """The list under the last heading that announces a proposal."""
    for at, line in reversed(list(enumerate(lines[:-1]))):
        is_heading = (line.endswith(":") or line.startswith("#")) and re.match(_ITEM, lines[at + 1])
        if is_heading and _has(_PROPOSAL, line):
            return _listed_steps(lines[at + 1 :], is_open=True)[0]
    return []


def _listed_steps(lines: list[str], is_open: bool = False) -> tuple[list[str], list[str]]:
    """The items under a heading such as "Still to do", with unticked boxes; and the other lines."""
    steps, prose, indent = list[str](), list[str](), -1
    for line in lines:
        depth = len(line) - len(line.lstrip())
        is_item = bool(re.match(_ITEM, line.lstrip()))
        if is_open and (is_item or indent < 0 or depth > indent) and not line.startswith("#"):
            if 0 <= indent < depth:
                steps[-1] += f" {_bare(line)}"
            elif not re.search(r"\[[xX]\]|✅|✓", line):
                steps.append(_bare(line))
                indent = depth
            is_open = is_item or depth > indent or line.endswith(":")
            continue
        before, rest = _after_heading(line)
        is_open, indent = rest == "", -1
        if rest:
            inline, after = _inline_steps(rest)
            steps += inline
            prose += [before, after]
        elif re.search(_UNTICKED, line):
            steps.append(_bare(line))
        else:
            prose.append(before)
    return steps, prose


def _after_heading(line: str) -> tuple[str, str | None]:
    """What comes before a heading of steps, and what follows it on its line. None if the line has no such heading."""
    lead, colon, rest = re.sub(r"^\W+", "", _bare(line)).partition(": ")
    *before, heading = _sentences(lead.removesuffix(":")) or [""]
    is_heading = colon or lead.endswith(":") or (len(heading.split()) <= 4 and not heading.endswith((".", "?", "!")))
    if is_heading and _has(_LEFT, re.sub(r" *\(.*\)$", "", heading)) and not _has(_NOTHING, heading):
        return " ".join(before), rest
    return line, None


def _inline_steps(text: str) -> tuple[list[str], str]:
    """The steps of "1. This. 2. That. Shall I?", and the question."""
    sentences = _sentences(text)
    question = sentences[-1] if len(sentences) > 1 and sentences[-1].endswith("?") else ""
    items = re.split(r"(?:^|\s)\(?\d{1,2}(?:\.+|\))\s", text.removesuffix(question))
    return [item.strip(" ,;").removesuffix(" and").rstrip(",;") for item in items], question


def _rejection(line: str) -> str:
    """The sentence that names an approach given up, with the next, which usually has the reason."""
    sentences = _sentences(_bare(line))
    at = next((at for at, sentence in enumerate(sentences) if _has(_REJECTED, sentence)), len(sentences))
    return " ".join(each for each in sentences[at : at + 2] if not each.endswith("?") and not _has(_SAYS_LEFT, each))


def _ending(lines: list[str]) -> str:
    text = " ".join(" ".join(lines).split())
    return text if len(text) <= _LONGEST_ENDING else "…" + text[-_LONGEST_ENDING:].split(" ", 1)[-1]


def _bare(line: str) -> str:
    return re.sub(rf"^\s*(?:#+ +|{_ITEM})?(?:\[ \] +|[☐⬜⏳] *)?", "", line)


def _sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])(?<!\b\d\.)(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。\uff1f\uff01])", text)
    return [part for part in parts if part]


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))
