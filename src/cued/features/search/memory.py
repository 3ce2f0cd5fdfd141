"""The notes and trails that belong beside an answer."""

from collections.abc import Sequence

from cued.code.anchors import Ref, parse_ref
from cued.notes.judged import JudgedNote
from cued.notes.store import Store
from cued.recall.asked import about, recall
from cued.workspace.config import Config

_MOST_NOTES = 5
_MOST_PLACES = 5
_MOST_JUDGED = 20
_IN_PLAIN_VIEW = 3  # a trail to one of this many first results says nothing new


def on_name(store: Store, name: str, results: Sequence[Ref]) -> list[JudgedNote]:
    """Those on the name, even if its code is gone, and those on the code that was found."""
    return _chosen([*about(store, (), [name], _MOST_NOTES), *_on_results(store, results)], results)


def on_question(store: Store, config: Config, question: str, results: Sequence[Ref]) -> list[JudgedNote]:
    asked = recall(store, config, question, _MOST_NOTES, strict=True)
    return _chosen([*asked, *_on_results(store, results[:_IN_PLAIN_VIEW])], results)


def _on_results(store: Store, results: Sequence[Ref]) -> list[JudgedNote]:
    shown = results[:_MOST_PLACES]
    found = about(store, {ref.path for ref in shown}, [ref.symbol for ref in shown if ref.symbol], _MOST_JUDGED)
    return [each for each in found if each.stored.note.kind != "trail" and _bears_on(each, shown)]


def _bears_on(judged: JudgedNote, results: Sequence[Ref]) -> bool:
    """A note on one symbol is not about its neighbours, nor about a namesake in another file."""
    refs = [parse_ref(verdict.now or verdict.ref) for verdict in judged.verdicts]
    return not refs or any(_overlap(ref, result) for ref in refs for result in results)


def _overlap(one: Ref, other: Ref) -> bool:
    shorter, longer = sorted((one.symbol, other.symbol), key=len)
    return one.path == other.path and (not shorter or f"{longer}.".startswith(f"{shorter}."))


def _chosen(found: list[JudgedNote], results: Sequence[Ref]) -> list[JudgedNote]:
    in_view = set(map(str, results[:_IN_PLAIN_VIEW]))
    notes, trails = {}, {}
    for each in found:
        note = each.stored.note
        if note.kind == "trail" and each.verdicts and each.verdicts[0].now not in in_view:
            trails[note.anchors[0].ref] = each
        elif note.kind != "trail":
            notes[note.id] = each
    return [*notes.values(), *trails.values()][:_MOST_NOTES]
