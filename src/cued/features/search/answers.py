"""Locate, trace, search and map, as the command line, the MCP server and the Python API give them."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar

from cued.code.anchors import Ref
from cued.features.search import memory
from cued.features.search.entry_points import cache_name, keep_entry_points
from cued.features.search.files import read_lines
from cued.features.search.index import CodeIndex, Progress
from cued.features.search.locating import INEXACT, Located, Place, find
from cued.features.search.page import Page, SearchAnswer
from cued.notes.store import Store
from cued.session.hits import heading_for
from cued.workspace.config import Config
from cued.workspace.database import drop_caches, is_damage
from cued.workspace.errors import CuedError
from cued.workspace.paths import Workspace
from cued.workspace.text import count_tokens, counted, one_line

if TYPE_CHECKING:
    from cued.features.search.mapping import Landmark
    from cued.features.search.matching import Hit
    from cued.features.search.tracing import Edge

__all__ = ["SearchAnswer", "code_map", "locate", "search", "trace"]

Found = TypeVar("Found")

SMALLEST_BUDGET = 200
BUDGETS = {"locate": 800, "trace": 1200, "search": 2000, "map": 1000}
_LONGEST_QUERY = 2000
_LONGEST_LINE = 160
_MOST_RESULTS = 10
_MOST_SHOWN = 5
_WORTH_SHOWING = 6.0  # at most this far below the best score
_SHORTEST_LINE = 12  # tokens; a definition past what the page can hold is not read from its file
_REMAP_AT = 0.1  # the share of files that must change before a query renews the entry points


def locate(store: Store, config: Config, name: str, budget: int = 0, progress: Progress | None = None) -> SearchAnswer:
    name, budget = _checked(name, "name"), _budget("locate", budget)
    located = _ask(store.workspace, config, progress, lambda index: find(index, name))
    page = Page(budget, memory.on_name(store, name, [place.ref for place in located.places]))
    _add_definitions(page, store.workspace, name, located)
    return page.answer(results=_definitions_json(located))


def trace(store: Store, config: Config, name: str, budget: int = 0, progress: Progress | None = None) -> SearchAnswer:
    from cued.features.search.linking import Linker
    from cued.features.search.receivers import Receivers
    from cued.features.search.tracing import Trace, follow

    def look(index: CodeIndex) -> tuple[Located, Trace]:
        places, match = find(index, name)
        places = [place for place in places if place.is_code]
        return Located(places, match), follow(Receivers(Linker(index)), places if match == "exact" else [])

    name, budget = _checked(name, "name"), _budget("trace", budget)
    located, found = _ask(store.workspace, config, progress, look)
    page = Page(budget, memory.on_name(store, name, [place.ref for place in located.places]))
    _add_definitions(page, store.workspace, name, located, share=0.3)
    is_traced = located.match == "exact"
    is_ambiguous = is_traced and len(located.places) > 1
    if is_ambiguous:
        page.add("The name is ambiguous, so this covers all of them. Give Class.name or path::name to trace one.")
    if any(not edge.certain for edge in found.callers + found.callees):
        page.add("A `?` marks a match by name alone, where the code does not show which definition is meant.")
    lists = (("Callers", found.callers, 0.6), ("Callees", found.callees, 0.7), ("Importers", found.importers, 0.9))
    for heading, edges, share in lists if is_traced else ():
        lines = [_edge_line(edge, is_ambiguous, edges is found.importers) for edge in edges]
        page.add_list(f"{heading}:", lines or ["none found"], share)
    if found.unsure:
        page.add(one_line(f"Also calls names that many definitions share: {', '.join(found.unsure)}"))
    return page.answer(
        definitions=_definitions_json(located),
        ambiguous=is_ambiguous,
        **{heading.lower(): [edge._asdict() for edge in edges] for heading, edges, _ in lists},
        unresolved=found.unsure,
    )


def search(
    store: Store, config: Config, question: str, budget: int = 0, progress: Progress | None = None
) -> SearchAnswer:
    from cued.features.search.ranking import best_hits

    question, budget = _checked(question, "question"), _budget("search", budget)
    hits = _ask(store.workspace, config, progress, lambda index: best_hits(index, config, question))[:_MOST_RESULTS]
    page = Page(budget, memory.on_question(store, config, question, [Ref(hit.path, hit.symbol) for hit in hits]))
    page.add(heading_for(question) + ("" if hits else " no indexed file has any of these words."))
    _add_hits(page, store.workspace, hits)
    results = [
        {"path": h.path, "start": h.first_line, "end": h.last_line, "symbol": h.symbol, "kind": h.kind} for h in hits
    ]
    return page.answer(results=results)


def code_map(
    store: Store, config: Config, folder: str = "", budget: int = 0, progress: Progress | None = None
) -> SearchAnswer:
    """`folder` is from the root of the checkout, and keeps the map to the symbols defined under it."""
    page = Page(_budget("map", budget))
    prefix = f"{folder.strip('/')}/".removeprefix("./").lstrip("/")
    found = _ask(store.workspace, config, progress, _landmarks, remap=False)
    found = [each for each in found if f"{each.place.path}/".startswith(prefix)]
    page.add("The most referenced symbols, with the number of other source files that use each:" if found else _NO_MAP)
    by_file: dict[str, list[str]] = {}
    shown, room, read = [], page.room, _reader(store.workspace)
    for place, files in found:
        line = f"  {place.line}: {_quoted(read, place)}" + (f" ({files})" if files else "")
        room -= count_tokens(f"{line}\n") + (0 if place.path in by_file else count_tokens(f"{place.path}\n"))
        if room <= 0:
            break
        by_file.setdefault(place.path, []).append(line)
        shown.append(_place_json(place) | {"references": files})
    for path, lines in by_file.items():
        page.add("\n".join([one_line(path), *lines]))
    return page.answer(results=shown)


_NO_MAP = "No symbol here is referenced by source code in a language that cued reads."


def _ask(
    workspace: Workspace,
    config: Config,
    progress: Progress | None,
    question: Callable[[CodeIndex], Found],
    remap: bool = True,
) -> Found:
    def attempt() -> Found:
        with closing(CodeIndex(workspace, config)) as index:
            if index.update(progress) >= _REMAP_AT and remap:
                _landmarks(index)
            return question(index)

    try:
        return attempt()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    drop_caches(workspace, cache_name(workspace))
    return attempt()


def _landmarks(index: CodeIndex) -> "list[Landmark]":
    from cued.features.search.linking import Linker
    from cued.features.search.mapping import landmarks

    found = landmarks(Linker(index))
    keep_entry_points(index.workspace, [place.ref for place, files in found if files and place.kind != "constant"])
    return found


def _checked(query: str, noun: str) -> str:
    if len(query) > _LONGEST_QUERY:
        raise CuedError(f"the {noun} has {len(query):,} characters and the limit is {_LONGEST_QUERY:,}; shorten it")
    if not (query := one_line(query)):
        raise CuedError(f"the {noun} is empty; say what to look for")
    return query


def _budget(command: str, budget: int) -> int:
    if budget and budget < SMALLEST_BUDGET:
        raise CuedError(f"a budget of {budget} tokens holds no answer; give at least {SMALLEST_BUDGET}")
    return budget or BUDGETS[command]


def _add_definitions(page: Page, workspace: Workspace, name: str, located: Located, share: float = 1.0) -> None:
    places, match = located
    if not places:
        page.add(f"{heading_for(name)} no definition. Ignored, generated and huge files are not indexed; try grep.")
        return
    read, most_quoted = _reader(workspace), page.room * share / _SHORTEST_LINE
    label = counted(len(places), "definition") if match == "exact" else f"NO EXACT MATCH; {INEXACT[match]}"
    lines = [
        f"{place.path}:{place.line} {place.symbol} ({place.kind}, lines {place.first_line}-{place.last_line})"
        + (f" {_quoted(read, place)}" if at < most_quoted else "")
        for at, place in enumerate(places)
    ]
    page.add_list(f"{heading_for(name)} {label}", lines, share)


def _add_hits(page: Page, workspace: Workspace, hits: "Sequence[Hit]") -> None:
    """Every place is named in its order, and the best few are shown whole if they fit."""
    places = [one_line(f"{hit.path}:{hit.first_line}-{hit.last_line} {hit.symbol}") for hit in hits]
    shown = 0
    for hit in hits[:_MOST_SHOWN]:
        if hit.score < hits[0].score - _WORTH_SHOWING:
            break
        lines = read_lines(workspace.root, hit.path)[hit.first_line - 1 : hit.last_line]
        whole = "\n".join([places[shown], *(f"{n}\t{line}" for n, line in enumerate(lines, hit.first_line)), ""])
        for_the_rest = min(count_tokens("\n  ".join(places[shown:])), page.room // 2)
        fits = count_tokens(whole) + for_the_rest < page.room
        if not page.add(whole if fits else f"{places[shown]} (too long to show here)"):
            break
        shown += 1
    page.add_list("Also:", places[shown:])


def _reader(workspace: Workspace) -> Callable[[str], list[str]]:
    """For one answer, so that each file is redacted once."""
    return cache(partial(read_lines, workspace.root))


def _quoted(read: Callable[[str], list[str]], place: Place) -> str:
    line = one_line("".join(read(place.path)[place.line - 1 : place.line])[: 4 * _LONGEST_LINE])
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"


def _edge_line(edge: "Edge", with_target: bool, is_import: bool) -> str:
    parts = ["" if edge.certain else "?", f"{edge.path}:{edge.line}", edge.symbol]
    parts.append("" if edge.call or is_import else "(not a call)")
    return " ".join([*parts, f"[{edge.target}]" if with_target and edge.target else ""])


def _place_json(place: Place) -> dict[str, object]:
    path, symbol, kind, line, start, end, _ = place
    return {"path": path, "line": line, "symbol": symbol, "kind": kind, "start": start, "end": end}


def _definitions_json(located: Located) -> list[dict[str, object]]:
    return [
        _place_json(place) | {"exact": located.match == "exact", "match": located.match} for place in located.places
    ]
