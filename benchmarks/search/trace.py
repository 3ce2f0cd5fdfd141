"""Callers, callees and importers from `trace`, scored against where jedi says that each call and import leads."""

import ast
import importlib
import json
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.drift.corpus import fetch
from benchmarks.search.corpus import checkout, options, print_table, share
from benchmarks.search.locate import definitions
from cued.features.search.index import CodeIndex
from cued.features.search.linking import Linker
from cued.features.search.receivers import Receivers
from cued.features.search.tracing import follow
from cued.workspace.config import Config
from cued.workspace.paths import find_workspace

SOURCES = {"werkzeug": "src/werkzeug", "scrapy": "scrapy"}
JEDI = (("jedi", "0.19.2"), ("parso", "0.8.4"))


def sites(tree: ast.AST):
    """Kind, line, end column and spelling of the name in each call and each `from` import."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name | ast.Attribute):
            name = getattr(node.func, "attr", None) or node.func.id
            yield "call", node.func.end_lineno, node.func.end_col_offset, name, node.func.end_lineno
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield "import", alias.lineno, alias.col_offset + len(alias.name), alias.name, node.lineno


def ask_jedi(cache: Path, root: Path, folder: str) -> list:
    """For each site: kind, path, line, name, and the definitions as [path, line]; none where jedi cannot tell."""
    kept = cache / f"jedi-{root.name}.json"
    if not kept.exists():
        sys.path += [str(fetch(cache, "pypi", *each)) for each in JEDI]
        jedi = importlib.import_module("jedi")
        jedi.settings.cache_directory = str(cache / "jedi-cache")
        project = jedi.Project(root, added_sys_path=[str((root / folder).parent)])
        answers = []
        for file in sorted((root / folder).rglob("*.py")):
            script = jedi.Script(path=file, project=project, environment=jedi.InterpreterEnvironment())
            lines = file.read_bytes().splitlines()
            for kind, line, end, name, start in sites(ast.parse(file.read_bytes())):
                found = script.goto(line, len(lines[line - 1][:end].decode()) - 1, follow_imports=True)
                places = [[str(each.module_path).removeprefix(f"{root}/"), each.line] for each in found]
                answers.append([kind, file.relative_to(root).as_posix(), start, name, places])
        kept.write_text(json.dumps(answers))
    return json.loads(kept.read_text())


def score(cache: Path, name: str, show_faults: bool) -> list[list[str]]:
    root, folder = checkout(cache, name), SOURCES[name]
    refs = {
        (path, line): (path, symbol)
        for path in (file.relative_to(root).as_posix() for file in (root / folder).rglob("*.py"))
        for kind, symbol, line in definitions(ast.parse((root / path).read_bytes()))
        if kind == "definition"
    }
    truth = {"callers": set(), "importers": set(), "callees": set()}
    judged = set()  # the sites at which jedi has an answer
    answers = ask_jedi(cache, root, folder)
    imports = {(path, line, name): places for kind, path, line, name, places in answers if kind == "import"}
    for kind, path, line, spelling, places in answers:
        # In a cycle of imports jedi stops at the line that passes the name on; its answer for that line goes further.
        places = [end for place in places for end in imports.get((*place, spelling), [place])]
        # A parameter, such as `cls`, stands on the line of its function.
        targets = {
            ref for ref in map(refs.get, map(tuple, places)) if ref and (bare(ref) == spelling or ref[0] != path)
        }
        truth["callers" if kind == "call" else "importers"].update((path, line, target) for target in targets)
        judged.update((path, line, each) for each in [spelling, *(bare(t) for t in targets)] if places)
    ours = {relation: {} for relation in truth}
    with closing(CodeIndex(find_workspace(str(root)), Config())) as index:
        index.update()
        linker = Linker(index)
        receivers = Receivers(linker)
        for ref in set(refs.values()):
            place = linker.places(ref[0])[ref[1]]
            found = follow(receivers, [place])
            # `trace` counts a call of a class as a call of its constructor; jedi does not.
            callers = [edge for edge in found.callers if edge.call and place.kind != "constructor"]
            for relation, edges in (("callers", callers), ("importers", found.importers)):
                ours[relation].update({(e.path, e.line, ref): e.certain for e in edges if e.path.startswith(folder)})
            if place.kind != "class":
                ours["callees"].update({(*ref, (e.path, e.symbol)): e.certain for e in found.callees if e.call})
                for path, line, target in truth["callers"]:
                    if path == ref[0] and place.first_line <= line <= place.last_line:
                        truth["callees"].update([] if target[1].startswith(f"{ref[1]}.") else [(*ref, target)])
                for path, line, spelling in judged:
                    if path == ref[0] and place.first_line <= line <= place.last_line:
                        ours["callees"].setdefault(None, set()).add((*ref, spelling))
    judged |= ours["callees"].pop(None)
    truth["callers"] = {edge for edge in truth["callers"] if bare(edge[2]) not in ("__init__", "__new__")}
    known = set(refs.values())
    return [
        [f"{name}, {relation}", *row(truth[relation], ours[relation], judged, known, show_faults)]
        for relation in ("callers", "callees", "importers")
    ]


def bare(ref: tuple[str, str]) -> str:
    return ref[1].rpartition(".")[2]


def row(truth: set, ours: dict, judged: set, known: set, show_faults: bool) -> list[str]:
    """Precision is over the edges to functions and classes, at sites where jedi has an answer."""
    counts = Counter()
    for edge, is_certain in ours.items():
        if edge[2] in known and (*edge[:2], bare(edge[2])) in judged:
            counts[is_certain] += 1
            counts[is_certain, "right"] += edge in truth
            if show_faults and is_certain and edge not in truth:
                print("wrong:", edge)
    for edge in sorted(truth - ours.keys()) if show_faults else ():
        print("missed:", edge)
    return [
        f"{len(truth):,}",
        share(len(truth & ours.keys()), len(truth)),
        share(counts[True, "right"], len(truth)),
        share(counts[True, "right"], counts[True]),
        share(counts[False, "right"], counts[False]) if counts[False] else "",
    ]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--faults", action="store_true", help="list each disagreement")
    chosen = parser.parse_args()
    rows = [each for name in SOURCES for each in score(chosen.cache, name, chosen.faults)]
    print_table(["Package", "jedi finds", "Listed", "Listed as certain", "Certain ones right", "`?` ones right"], rows)


if __name__ == "__main__":
    main()
