"""Which symbol a search settled on, and the trail that is kept of it."""

import os
import re
from collections.abc import Sequence

from cued.code.anchors import Anchor, Ref
from cued.code.outline import Symbol
from cued.code.syntax import parse
from cued.features.search.chunks import owners, split_lines
from cued.features.search.files import read_source
from cued.notes.note import Author, Cue, Note
from cued.notes.store import Store
from cued.notes.writing import declined_marker, remember
from cued.recall.situation import Situation
from cued.session.discovery import Lead, Visit
from cued.workspace.errors import CuedError
from cued.workspace.privacy import holds_secrets, is_ignored
from cued.workspace.redaction import PRIVATE
from cued.workspace.terms import query_terms, terms
from cued.workspace.text import one_line
from cued.workspace.tuples import NamedTuple

_MOST_PER_TURN = 4
_MOST_NAMES = 4
_MOST_CUES = 16
_SECONDS_NEEDED = 0.8  # of a hook's time, to begin another trail
_PROMPT_CHARACTERS = range(20, 301)  # a shorter prompt only continues a task, and a longer one is about many things
_STEM = 5  # letters that two forms of a word must share
# They say what sort of thing is sought, not which.
_KEYWORDS = frozenset("async class const def export fn func function import interface let pub self struct var".split())  # noqa: SIM905


class Ending(NamedTuple):
    ref: Ref
    is_confirmed: bool  # the agent edited the file, or named the symbol in its reply
    fit: tuple[float, ...]


def keep_trails(situation: Situation, searches: Sequence[Lead]) -> tuple[str, ...]:
    """Searches that ended at one symbol make one trail. Those that the agent acted on come first."""
    workspace, config, event, store = situation.workspace, situation.config, situation.event, situation.store
    question = _question(situation)
    visited = [visit.path for search in searches for visit in search.visits]
    if PRIVATE in question or any(is_ignored(config, path) or holds_secrets(path) for path in visited):
        return ()
    question = question if len(question) in _PROMPT_CHARACTERS else ""
    reply = event.text if event.kind in ("stop", "subagent-stop") else ""
    by_ref: dict[Ref, list[tuple[Lead, Ending]]] = {}
    for search in reversed(searches):
        if workspace.time_left() > _SECONDS_NEEDED and (ending := _ending(workspace.root, search, reply)):
            by_ref.setdefault(ending.ref, []).insert(0, (search, ending))
    ranked = sorted(by_ref.items(), key=lambda item: not any(ending.is_confirmed for _, ending in item[1]))
    kept = []
    for position, (ref, ways) in enumerate(ranked[:_MOST_PER_TURN]):
        if workspace.time_left() < _SECONDS_NEEDED:
            break
        note = _as_note(ref, [search for search, _ in ways], "" if position else question)
        if saved := _save(store, note, Author("cued", event.client, event.session), config.trail_limit):
            situation.ledger.charge(saved.id, "fresh")
            kept.append(saved.id)
    return tuple(kept)


def _ending(root: str, search: Lead, reply: str) -> Ending | None:
    edited = {visit.path for visit in search.visits if visit.edited}
    read = {visit.path for visit in search.visits if not visit.edited}
    endings = []
    for order, visit in enumerate(search.visits):
        if visit.edited and visit.path in read:
            continue  # the read says better where in the file
        for symbol, fit in _fitting_symbols(root, search.query, visit):
            is_named = symbol.name.rpartition(".")[2] in re.findall(r"\w+", reply)
            ranks = (is_named, visit.path in edited, fit[0], order, *fit[1:])
            endings.append(Ending(Ref(visit.path, symbol.name), is_named or visit.path in edited, ranks))
    return max(endings, key=lambda ending: ending.fit, default=None)


def _fitting_symbols(root: str, query: str, visit: Visit) -> list[tuple[Symbol, tuple[float, ...]]]:
    """Those in view that hold what was sought. The query is taken as words: a pattern could run for ever."""
    content = read_source(root, visit.path)
    if not (parsed := parse(visit.path, content)):
        return []
    lines, symbols = split_lines(content), parsed.symbols()
    in_view = slice(visit.first_line - 1, visit.last_line)
    texts: dict[Symbol, list[str]] = {}
    for line, owner in zip(lines[in_view], owners(lines, symbols)[in_view], strict=True):
        if owner:
            texts.setdefault(owner, []).append(line)
    names, options = _names(query), _alternatives(query)
    found: list[tuple[Symbol, tuple[float, ...]]] = []
    for symbol, shown in texts.items():
        text = "\n".join(shown)
        words = {term[:_STEM] for term in terms(f"{symbol.name} {text}")}
        own = {term[:_STEM] for term in terms(symbol.name)}
        covered = max((len(option & words) / len(option) for option in options), default=0)
        if covered >= 0.5:
            in_name = max(len(option & own) / len(option) for option in options)
            mentions = sum(text.lower().count(stem) for option in options for stem in option)
            found.append((symbol, (symbol.name.rpartition(".")[2] in names, covered, in_name, mentions)))
    return found


def _plain(query: str) -> str:
    """Without the escapes and classes of a pattern, or the extension of a glob."""
    return re.sub(r"\\[a-zA-Z]|\[[^]]*\]|\(\?\w+\)|\*\.\w+$", " ", query)


def _names(query: str) -> list[str]:
    return [name for name in dict.fromkeys(re.findall(r"[^\W\d]\w{2,}", _plain(query))) if name not in _KEYWORDS]


def _alternatives(query: str) -> list[set[str]]:
    options = ({t[:_STEM] for t in query_terms(part) if t not in _KEYWORDS} for part in _plain(query).split("|"))
    return [option for option in options if option]


def _question(situation: Situation) -> str:
    """What the user asked in the turn that has just ended."""
    turns = situation.agent.turns[:-1] if situation.event.kind == "prompt" else situation.agent.turns
    return next((one_line(turn.prompt) for turn in reversed(turns) if turn.typed), "")


def _as_note(ref: Ref, searches: Sequence[Lead], question: str) -> Note:
    queries = list(dict.fromkeys(one_line(search.query) for search in searches))[-_MOST_NAMES:]
    cues = [cue for query in queries for cue in _cues(query)] + ([Cue(semantic=question)] if question else [])
    text = f"A search for {', then '.join(f'“{query}”' for query in queries)} ended here."
    return Note(
        f"{text} The question was: “{question}”" if question else text,
        kind="trail",
        anchors=(Anchor(str(ref)),),
        cues=tuple(dict.fromkeys(cues)),
        cost_calls=searches[0].calls,
        cost_tokens=searches[0].tokens,
    )


def _cues(query: str) -> list[Cue]:
    """A later search fires the trail by its most telling name, and a later question by its meaning."""
    cues = []
    for part in _plain(query).split("|")[:_MOST_NAMES]:
        names = [name for name in _names(part) if query_terms(name)]
        if names:
            name = max(names, key=lambda name: (len(terms(name)), len(name)))
            # In a prompt, a plain word is no sign that the same thing is sought.
            cues.append(Cue(symbol=name) if len(terms(name)) > 1 else Cue(symbol=name, event="search"))
        if len(names) > 1 or not part.isascii():
            cues.append(Cue(semantic=" ".join(re.findall(r"\w+", part))))
    return cues


def _save(store: Store, note: Note, author: Author, limit: int) -> Note | None:
    """A place has one trail, which gathers the ways that led there. A search leads only to where it last ended."""
    if not note.cues or os.path.exists(declined_marker(store, note.text)):
        return None
    trails = store.all(("trail",))[::-1]
    same_place = [each for each in trails if note.anchors[0].ref in (anchor.ref for anchor in each.note.anchors)]
    replaced = same_place + [each for each in trails if set() < _sought(each.note) <= _sought(note)]
    cues = dict.fromkeys([*note.cues, *(cue for each in same_place for cue in each.note.cues)])
    try:
        anchor = store.checker.stamp(note.anchors[0].ref)
        for stored in [*replaced, *[each for each in trails if each not in replaced][limit - 1 :]]:
            store.delete(stored)
        return remember(store, note._replace(anchors=(anchor,), cues=tuple(cues)[:_MOST_CUES]), author).note
    except CuedError:
        return None  # the code cannot be anchored, or not in the time that is left


def _sought(note: Note) -> set[Cue]:
    """The cues, without the one for the user's question."""
    return {cue for cue in note.cues if cue.symbol or (cue.semantic and f"was: “{cue.semantic}”" not in note.text)}
