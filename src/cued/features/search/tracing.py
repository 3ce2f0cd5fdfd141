"""Who uses a definition, what it uses, and which files import it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cued.code.outline import Reference
from cued.features.search.files import module_name
from cued.features.search.linking import Link, Linker
from cued.features.search.locating import Place
from cued.features.search.receivers import Receivers
from cued.features.search.roles import ROLES, role_of


class Edge(NamedTuple):
    """For a caller or an importer, where the use is. For a callee, where the definition is."""

    path: str
    line: int
    symbol: str  # empty at the top level of a file
    certain: bool  # otherwise only the name fits
    call: bool  # otherwise it is passed, read, derived from or imported
    target: str  # the ref of the traced definition; empty where several fit
    likely: bool = False  # not certain, but the receiver is named after the type


class Trace(NamedTuple):
    callers: list[Edge]
    callees: list[Edge]
    importers: list[Edge]
    unsure: list[str]  # names that it calls, which too many definitions have


_MOST_CANDIDATES = 3


def follow(receivers: Receivers, places: Sequence[Place]) -> Trace:
    callers, importers = users(receivers, places)
    trace = Trace(callers, [], importers, [])
    for place in places:
        _add_callees(receivers, place, trace)
    return trace._replace(callees=_sorted(trace.callees), unsure=sorted(set(trace.unsure)))


def users(receivers: Receivers, places: Sequence[Place]) -> tuple[list[Edge], list[Edge]]:
    """The callers and the importers."""
    linker = receivers.linker
    callers: list[Edge] = []
    importers: list[Edge] = []
    # Calling a class calls its constructor.
    traced = {place: place for place in places}
    for place in places:
        if place.kind == "constructor" and (owner := linker.places(place.path).get(place.ref.container)):
            traced.setdefault(owner, place)
    names = {place.ref.name for place in traced}
    # A default export is imported under any name, but always by that of its file.
    stems = {module_name(place.path) for place in places if "." not in place.symbol}
    for path in dict.fromkeys(path for name in names | stems for path in linker.files_using(name)):
        imports = list(_imports_of(linker, path, names, traced))
        importers.extend(edge for _, edge in imports)
        callers.extend(_uses_of(receivers, path, names | {alias for alias, _ in imports}, traced))
    return _sorted(callers), _sorted(importers)


def _imports_of(linker: Linker, path: str, names: set[str], traced: dict[Place, Place]) -> Iterator[tuple[str, Edge]]:
    """An import of the name, under whatever alias, or of a module through which the name is then used."""
    holders = {each.receiver for each in linker.uses(path, names)}
    for each in linker.imports(path):
        through = [f"{each.alias}.{name}" for name in names] if each.alias in holders else []
        direct = [each.alias] if each.name in ("", "default", *names) else []
        for name in (*direct, *through) if each.alias else ():
            if (target := linker.imported(path, name)) and target in traced:
                yield each.alias, Edge(path, each.line, "", True, False, str(traced[target].ref))


def _uses_of(receivers: Receivers, path: str, names: set[str], traced: dict[Place, Place]) -> Iterator[Edge]:
    for reference in receivers.linker.uses(path, names):
        # Types are worked out only for the uses that could be of what is traced.
        if not _fitting(receivers.linker.link(path, reference), reference, traced):
            continue
        for link in receivers.links(path, reference):
            if fitting := _fitting(link, reference, traced):
                is_likely = not fitting.isdisjoint(link.likely)
                target = str(fitting.pop().ref) if len(fitting) == 1 else ""
                yield Edge(
                    path, reference.line, reference.within, link.is_certain, reference.is_call, target, is_likely
                )
                break


def _fitting(link: Link, reference: Reference, traced: dict[Place, Place]) -> set[Place]:
    return {traced[each] for each in link.targets if each in traced and (traced[each] == each or reference.is_call)}


def _add_callees(receivers: Receivers, place: Place, trace: Trace) -> None:
    for reference in receivers.linker.references(place.path):
        if not _is_inside(reference, place):
            continue
        link = receivers.links(place.path, reference)[0]
        if not (reference.is_call or link.is_certain):
            continue
        targets = link.targets
        if role_of(place.path) == "source":  # which does not call its tests
            targets = tuple(each for each in targets if link.is_certain or role_of(each.path) == "source")
        targets = tuple(each for each in targets if each in link.likely) or targets
        if len(targets) > _MOST_CANDIDATES:
            trace.unsure.append(reference.name)
            continue
        for target in targets:
            if target.path != place.path or not target.symbol.startswith(f"{place.symbol}."):
                edge = Edge(target.path, target.line, target.symbol, link.is_certain, reference.is_call, str(place.ref))
                trace.callees.append(edge._replace(likely=target in link.likely))


def _is_inside(reference: Reference, place: Place) -> bool:
    return f"{reference.within}.".startswith(f"{place.symbol}.")


def _sorted(edges: list[Edge]) -> list[Edge]:
    """Certain ones first, and source before tests. Of those at one place, the strongest stays."""
    edges = sorted(edges, key=lambda e: (not e.certain, ROLES.index(role_of(e.path)), not e.likely, not e.call, e))
    strongest: dict[tuple[str, int, str], Edge] = {}
    for edge in edges:
        strongest.setdefault((edge.path, edge.line, edge.target), edge)
    return list(strongest.values())
