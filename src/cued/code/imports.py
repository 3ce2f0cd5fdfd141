"""Following a name to its definition in another file, where there is no doubt which that is."""

from cued.code.anchors import Ref
from cued.code.languages import language_of
from cued.code.modules import SYSTEMS, Sources

__all__ = ["Sources", "resolve"]

_MOST_HOPS = 6  # through files that only pass a name on
_MOST_PLACES = 400


def resolve(sources: Sources, path: str, name: str) -> Ref | None:
    """What `name`, dotted as the code in `path` writes it, means. Ask only for names that `path` does not define."""
    search = _Search(sources, Ref(path, name))
    found = search.outside(Ref(path, name), _MOST_HOPS)
    return found.pop() if len(found) == 1 and not search.in_doubt else None


class _Search:
    def __init__(self, sources: Sources, start: Ref) -> None:
        self.sources = sources
        self.in_doubt = False
        self._seen: dict[Ref, set[Ref]] = {start: set()}

    def outside(self, use: Ref, hops: int) -> set[Ref]:
        """A name that is imported hides one from the same package, which hides one from a wildcard."""
        name, imports = use.symbol, self.sources.imports(use.path)
        binding = [each for each in imports if each.alias and f"{name}.".startswith(f"{each.alias}.")]
        longest = max((len(each.alias) for each in binding), default=0)
        routes = {(each.module, each.name + name[longest:]) for each in binding if len(each.alias) == longest}
        if routes:
            ends = [self._through(use.path, module, inner.lstrip("."), hops) for module, inner in sorted(routes)]
            self.in_doubt |= any(ends) and not all(ends)  # as with a fallback for a missing library
            return set().union(*ends)
        wildcards = dict.fromkeys(each.module for each in imports if each.name == "*")
        nearby = self._through(use.path, "", name, hops)
        return nearby or set().union(*(self._through(use.path, module, name, hops) for module in wildcards))

    def _through(self, path: str, module: str, name: str, hops: int) -> set[Ref]:
        language = language_of(path)
        system = SYSTEMS.get(language.modules) if language else None
        if not system:
            return set()
        places = system.locate(self.sources, path, module, name)
        return set().union(*(self._at(place, hops - 1 if system.passes_on else 0) for place in places if place.symbol))

    def _at(self, place: Ref, hops: int) -> set[Ref]:
        if len(self._seen) > _MOST_PLACES:
            self.in_doubt = True
            return set()
        if place not in self._seen:
            self._seen[place] = set()  # which ends a cycle
            if self.sources.defines(place.path, place.symbol):
                self._seen[place] = {place}
            elif hops:
                self._seen[place] = self.outside(place, hops)
        return set(self._seen[place])
