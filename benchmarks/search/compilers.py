"""The callers that `trace` lists in Go and TypeScript, scored against where each language's own type checker leads."""

import json
import os
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.drift.corpus import GO, fetch, run
from benchmarks.search.corpus import PACKAGES, checkout, options, print_table, share
from cued.features.search.files import read_source
from cued.features.search.index import CodeIndex
from cued.features.search.linking import Linker
from cued.features.search.locating import Place
from cued.features.search.receivers import Receivers
from cued.features.search.tracing import users
from cued.workspace.config import Config
from cued.workspace.paths import find_workspace

PARTS = {"tuning": ("net-http", "rxjs", "mobx"), "unseen": ("database-sql", "log-slog", "query-core")}
ORACLES = Path(__file__).with_name("oracles")


class Use(NamedTuple):
    path: str
    line: int
    name: str
    target_path: str  # absolute if it is outside the package
    target_line: int
    is_abstract: bool  # the target belongs to an interface, so which code runs is not known before it runs

    def leads_to(self, place: Place) -> bool:
        return self.target_path == place.path and place.first_line <= self.target_line <= place.last_line


def ask_compiler(cache: Path, name: str, root: Path) -> list[Use]:
    kept = cache / f"uses-{name}.jsonl"
    if not kept.exists():
        if PACKAGES[name][1] == "go":
            go = fetch(cache, "conda", "go", GO)
            settings = {
                "GOROOT": f"{go}/go",
                "GOCACHE": f"{cache}/go-cache",
                "GOTOOLCHAIN": "local",
                "CGO_ENABLED": "0",
            }
            root = go / PACKAGES[name][3]  # a part of the standard library compiles only in its place
            output = run(go / "go/bin/go", "run", ORACLES / "uses.go", root, env=os.environ | settings)
        else:
            files = sorted(file for file in (root / "src").rglob("*.ts") if "test" not in str(file.relative_to(root)))
            output = run("node", ORACLES / "uses.js", fetch(cache, "npm", "typescript", "5.9.3"), *files)
        kept.write_text(output.replace(f"{root}/", ""), encoding="utf-8")
    return [Use(*json.loads(line)) for line in kept.read_text(encoding="utf-8").splitlines()]


def score(cache: Path, name: str, show_faults: bool) -> list[object]:
    """Every function is traced. A generated file is not judged, nor a place where the compiler cannot tell."""
    root, counts = checkout(cache, name), Counter()
    by_name: defaultdict[str, defaultdict[tuple[str, int], list[Use]]] = defaultdict(lambda: defaultdict(list))
    uses = ask_compiler(cache, name, root)
    for use in uses:
        by_name[use.name][use.path, use.line].append(use)
    skipped = {path for path in {use.path for use in uses} if not read_source(str(root), path)}
    with closing(CodeIndex(find_workspace(str(root)), Config())) as index:
        index.update()
        linker = Linker(index)
        receivers = Receivers(linker)
        places = [place for path in sorted({use.path for use in uses}) for place in linker.places(path).values()]
        for place in (each for each in places if each.kind in ("function", "method")):
            sites = {site: answers for site, answers in by_name[place.ref.name].items() if site[0] not in skipped}
            listed = {(edge.path, edge.line): edge.certain for edge in users(receivers, [place])[0]}
            owner = linker.places(place.path).get(place.ref.container)
            bases = linker.ancestors(owner) if owner else []
            for site, answers in sites.items():
                is_right = any(use.leads_to(place) for use in answers)
                is_open = any(use.is_abstract or any(map(use.leads_to, bases)) for use in answers)
                mark = {True: "certain", False: "?", None: "unlisted"}[listed.get(site)]
                outcome = mark, "right" if is_right else "open" if is_open and mark == "?" else "wrong"
                counts[outcome] += 1
                if show_faults and outcome in (("certain", "wrong"), ("?", "wrong"), ("unlisted", "right")):
                    print(*outcome, "{}:{}".format(*site), place.ref)
    sure, unsure, missed = (counts[mark, "right"] for mark in ("certain", "?", "unlisted"))
    total = sure + unsure + missed
    shares = share(sure + unsure, total), share(sure, total), share(sure, sure + counts["certain", "wrong"])
    return [name, total, *shares, unsure, counts["?", "open"], counts["?", "wrong"]]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--part", choices=PARTS, help="keep to one")
    parser.add_argument("--faults", action="store_true", help="list each disagreement")
    chosen = parser.parse_args()
    headings = [
        "Uses",
        "Listed",
        "Listed as certain",
        "Certain ones right",
        "`?` right",
        "`?` by interface or override",
        "`?` wrong",
    ]
    for part in [chosen.part] if chosen.part else PARTS:
        print_table([part.title(), *headings], [score(chosen.cache, name, chosen.faults) for name in PARTS[part]])


if __name__ == "__main__":
    main()
