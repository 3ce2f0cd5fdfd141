"""Whether an answer is worth keeping, and which of its passages."""

import re
from collections.abc import Sequence

from cued.code.anchors import Ref
from cued.features.conclusions.anchoring import Anchored, anchor_parts, stems
from cued.features.conclusions.answers import FinalAnswer
from cued.features.conclusions.roots import without_roots
from cued.features.conclusions.sources import CitableFiles
from cued.features.conclusions.splitting import AnswerPart, split_answer
from cued.notes.note import Note
from cued.notes.records import MAX_CONCLUSION_CHARACTERS, MAX_ITEMS
from cued.workspace.redaction import excerpt
from cued.workspace.text import timestamp

_LONGEST_ANSWER = 40_000
_LONGEST_QUESTION = 600
_FEWEST_CHARACTERS = 50
_MOST_PASSAGES = 30
_MOST_UNNAMED_FILES = 8
_FEWEST_SHARED_WORDS = 3
# How an agent reports on its own work, or gives up. The turn's edits show most of these, but not all.
_NO_FINDING = (
    r"(?i)\W*(?:(?:all )?(?:done|set|green|fixed)\b[.!,:— ]|(?:committed|pushed|merged|deployed|commit created)\b"
    r"|(?:the )?(?:pr|pull request|branch|commit) (?:#?\d+ )?(?:is |was |has been )?(?:created|opened|up|pushed|merged)"
    r"|i(?:'ve| have)? (?:now |just )?(?:committed|pushed|updated|added|fixed|implemented|created|refactored)\b"
    r"|i(?:'ll| will|'m going to|'m now|'m still| am now| am still) "
    r"|i(?:'ve| have) (?:now )?(?:read|looked at|opened)\b.{0,200}\b(?:next|now|then),? i(?:'ll| will)\b"
    r"|.{0,60}\b(?:is|are) still (?:working|running)\b|waiting (?:for|on)\b"
    r"|.{0,40}\bagents? (?:is|are) (?:now )?(?:working|running)\b|.{0,300}\bi(?:'ll| will) let you know when\b"
    r"|(?:.{0,80}:\n)?(?:cannot|unable to) (?:complete|continue|proceed|generate|access|run)\b"
    r"|(?:sorry|i (?:could ?n[o']t|can ?n?[o']t|was unable))\b|api error|you're welcome)"
)


def parts_of(answer: str, roots: Sequence[str]) -> list[AnswerPart]:
    """The redacted passages of an answer that may be a finding, with paths from the root."""
    text = re.sub(r"(?is)<cued-notes>.*?(?:</cued-notes>|\Z)", "", excerpt(answer, _LONGEST_ANSWER))
    parts = split_answer(without_roots(text, roots))
    if sum(len(part.text) for part in parts) < _FEWEST_CHARACTERS or re.match(_NO_FINDING, parts[0].text):
        return []
    kept, room = [], MAX_CONCLUSION_CHARACTERS - 500  # the rest is for the word `line`, which anchoring may add
    for part in parts[:_MOST_PASSAGES]:
        if (room := room - len(part.text) - 2) > 0:
            kept.append(part)
    return kept


def draft_of(answer: FinalAnswer, roots: Sequence[str], time: float) -> Note:
    """The note, but for its passages."""
    question = excerpt(without_roots(answer.question, roots, "this repository").strip(), _LONGEST_QUESTION)
    return Note("", question=question, created=timestamp(time), cost_calls=answer.calls, cost_tokens=answer.tokens)


def anchored_passages(parts: Sequence[AnswerPart], sources: CitableFiles) -> list[Anchored]:
    """Each with all that it rests on. There are none unless the answer speaks of what was just read."""
    passages = anchor_parts(parts, sources)
    recent = [source for source in sources.all if source.seen.is_recent]
    everything = dict.fromkeys(ref for passage in passages for ref in passage.refs)
    if not everything and len(recent) <= _MOST_UNNAMED_FILES:
        words = stems(" ".join(part.text for part in parts))
        shared = {source: words & stems(f"{source.path} {source.text[:50_000]}") for source in recent}
        if len(set().union(*shared.values())) >= max(_FEWEST_SHARED_WORDS, len(words) / 4):
            everything = dict.fromkeys(ref for source in recent if shared[source] for ref in source.as_read())
    # What a file that is gone held cannot be known, so nothing shows which passage spoke of it.
    if not {ref.path for ref in everything} & {each.path for each in recent} or any(e.is_recent for e in sources.lost):
        return []
    kept: list[Anchored] = []
    refs: set[Ref] = set()
    for passage in passages:
        own = passage.refs or tuple(everything)
        if len(refs.union(own)) <= MAX_ITEMS:
            refs.update(own)
            kept.append(Anchored(passage.text, own))
    return kept
