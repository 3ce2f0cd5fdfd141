"""The symbols that the rest of the source leans on most."""

from collections import Counter
from typing import NamedTuple

from cued.features.search.linking import Linker
from cued.features.search.locating import Place


class Landmark(NamedTuple):
    place: Place
    files: int  # other source files that use it


def landmarks(linker: Linker) -> list[Landmark]:
    """Only certain uses count, or every `get` and `close` would lead. Uses within a file settle ties."""
    files: Counter[Place] = Counter()
    at_home: Counter[Place] = Counter()
    defined = {row[0].rpartition(".")[2] for row in linker.index.database.execute("SELECT name FROM symbols")}
    for (path,) in linker.index.database.execute("SELECT path FROM files WHERE role = 'source'").fetchall():
        aliases = {each.alias.partition(".")[0] for each in linker.imports(path)}
        names = Counter(
            f"{each.receiver}.{each.name}".lstrip(".")
            for each in linker.references(path)
            if (each.name in defined or each.name in aliases)
            and (not each.receiver or each.receiver.partition(".")[0] in aliases)
        )
        own = linker.places(path)
        at_home.update({own[name]: count for name, count in names.items() if name in own})
        types = {name for name in linker.types_named(path) if name.rpartition(".")[2] in defined}
        used = {linker.imported(path, name) for name in (names.keys() | aliases | types) - own.keys() if name}
        files.update(place for place in used if place)
    ranked = sorted(files | at_home, key=lambda place: (-files[place], -at_home[place], place))
    return [Landmark(place, files[place]) for place in ranked]
