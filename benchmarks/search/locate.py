"""How many of the definitions that Python's `ast` finds does `locate` give, at the right line?"""

import ast
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.search.corpus import checkout, options, print_table
from cued.features.search.index import CodeIndex
from cued.features.search.locating import find
from cued.workspace.config import Config
from cued.workspace.paths import find_workspace

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def definitions(node: ast.AST, owner: str = "", in_function: bool = False):
    """Kind, qualified name and line of each function and class, and of each name assigned outside a function."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, DEFINITIONS):
            yield "definition", owner + child.name, child.lineno
            yield from definitions(child, f"{owner}{child.name}.", not isinstance(child, ast.ClassDef))
        elif isinstance(child, ast.Assign | ast.AnnAssign):
            for target in () if in_function else getattr(child, "targets", None) or [child.target]:
                for name in getattr(target, "elts", [target]):
                    if isinstance(name, ast.Name) and name.id != "_":
                        yield "assignment", owner + name.id, name.lineno
        elif not isinstance(child, ast.expr):
            yield from definitions(child, owner, in_function)


def score(root: Path, show_misses: bool) -> Counter:
    counts = Counter()
    with closing(CodeIndex(find_workspace(str(root)), Config())) as index:
        index.update()
        wanted = {}
        for path in (path for path in index.paths if path.endswith(".py")):
            try:
                tree = ast.parse((root / path).read_bytes())
            except SyntaxError:
                continue
            for kind, name, line in definitions(tree):
                wanted.setdefault(name.rpartition(".")[2], []).append((kind, path, name, line))
        for bare, cases in wanted.items():
            places, match = find(index, bare)
            by_ref = {(place.path, place.symbol): place for place in places if match == "exact"}
            for kind, path, name, line in cases:
                place = by_ref.get((path, name))
                is_found = bool(place and place.first_line <= line <= place.last_line)
                counts[kind] += 1
                counts[kind, "found"] += is_found
                counts[kind, "line"] += is_found and place.line == line
                if show_misses and not is_found:
                    print(f"missed: {path}:{line} {name}")
    return counts


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--misses", action="store_true", help="list them")
    chosen = parser.parse_args()
    rows = []
    for name in ("werkzeug", "scrapy", "django"):
        counts = score(checkout(chosen.cache, name), chosen.misses)
        for kind, label in (("definition", "functions and classes"), ("assignment", "constants and fields")):
            shares = (f"{counts[kind, key] / counts[kind]:.2%}" for key in ("found", "line"))
            rows.append([f"{name}, {label}", f"{counts[kind]:,}", *shares])
    print_table(["Package", "`ast` finds", "Within the lines given", "At the very line"], rows)


if __name__ == "__main__":
    main()
