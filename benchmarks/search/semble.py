"""NDCG@10 of `search` on the public annotations of github.com/MinishLab/semble, scored as semble scores."""

import json
import math
import shutil
import sys
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks.drift.corpus import run
from benchmarks.search.corpus import make_repository, options, print_table, store_of, with_model
from cued.features.search.answers import search
from cued.workspace.config import Config

PARTS = {
    "tuning": "curl flask gin gson monolog plug rails requests serde sinatra zod",
    "unseen": "aiohttp click cobra commons-lang fmtlib newtonsoft-json redux tokio trpc vapor",
}
PUBLISHED = "results/semble-hybrid-0332378809c5.json"
SCOPES = ("folder", "whole")
DEPTH = 10


class Target(NamedTuple):
    path: str
    start_line: int = 0
    end_line: int = sys.maxsize

    def is_met_by(self, result: dict) -> bool:
        is_the_file = f"/{result['path']}".endswith(f"/{self.path}")
        return is_the_file and result["start"] <= self.end_line and self.start_line <= result["end"]


class Query(NamedTuple):
    text: str
    targets: list[Target]  # primary and secondary ones count alike
    is_name: bool


class Repository(NamedTuple):
    name: str
    language: str
    url: str
    revision: str
    benchmark_root: str | None = None


def read_queries(folder: Path, name: str) -> list[Query]:
    return [
        Query(
            each["query"],
            [Target(t) if isinstance(t, str) else Target(**t) for t in each["relevant"] + each.get("secondary", [])],
            each.get("category") == "symbol",
        )
        for each in json.loads((folder / "annotations" / f"{name}.json").read_bytes())
    ]


def ndcg(targets: list[Target], results: list[dict]) -> float:
    """Each target gains at the first result that meets it, and one result gains only once."""
    ranks = {next((at for at, each in enumerate(results[:DEPTH], 1) if t.is_met_by(each)), 0) for t in targets}
    ideal = range(1, min(len(targets), DEPTH) + 1)
    return sum(1 / math.log2(rank + 1) for rank in ranks if rank) / sum(1 / math.log2(rank + 1) for rank in ideal)


def checkout(cache: Path, repository: Repository, scope: str) -> Path:
    """The pinned revision. For the scope `folder`, only the folder that semble indexes, at its usual path."""
    folder = repository.benchmark_root if scope == "folder" else None
    root = cache / "checkouts" / f"{repository.name}-{'folder' if folder else 'whole'}"
    if not (root / ".git" / "cued").exists():
        clone = cache / "clones" / repository.name
        if not clone.exists():
            run("git", "init", "--quiet", "--bare", clone)
            run("git", "fetch", "--quiet", "--depth", "1", repository.url, repository.revision, cwd=clone)
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        run("git", "--git-dir", clone, "--work-tree", root, "checkout", repository.revision, "--", folder or ".")
        make_repository(root)
    return root


def score(root: Path, queries: list[Query], config: Config, show_misses: bool) -> tuple[float, float | None]:
    """The mean over all queries, and over those that are a bare name."""
    store, scores = store_of(root), []
    for query in queries:
        results = search(store, config, query.text).as_json()["results"]
        scores.append(ndcg(query.targets, results))
        if show_misses and scores[-1] < 0.7:
            print(f"{root.name}: {scores[-1]:.2f} {query.text!r} gave", *(each["path"] for each in results[:3]))
    names = [each for each, query in zip(scores, queries, strict=True) if query.is_name]
    return mean(scores), mean(names) if names else None


def cells(figures) -> list[str]:
    return ["" if each is None else f"{each:.3f}" for each in figures]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("semble", type=Path, help="a clone of semble")
    parser.add_argument("--part", choices=PARTS, help="keep to one")
    parser.add_argument("--scope", choices=SCOPES, help="keep to one")
    parser.add_argument("--no-model", action="store_true", help="rank by words alone")
    parser.add_argument("--misses", action="store_true", help="list the queries that score under 0.7")
    chosen = parser.parse_args()
    folder = chosen.semble / "benchmarks"
    if not (folder / PUBLISHED).is_file():
        parser.error(f"{chosen.semble} has no benchmarks/{PUBLISHED}; give the root of a clone of semble")
    with_model(chosen.cache)
    config = Config(model="") if chosen.no_model else Config()
    repositories = {each["name"]: Repository(**each) for each in json.loads((folder / "repos.json").read_bytes())}
    published = {each["repo"]: each for each in json.loads((folder / PUBLISHED).read_bytes())["repos"]}
    scopes = [chosen.scope] if chosen.scope else SCOPES
    for part in [chosen.part] if chosen.part else PARTS:
        rows, figures = [], []
        for name in PARTS[part].split():
            repository, queries = repositories[name], read_queries(folder, name)
            theirs = published[name]["ndcg10"], published[name]["by_category"].get("symbol")
            ours = [score(checkout(chosen.cache, repository, s), queries, config, chosen.misses) for s in scopes]
            figures.append([each for column in zip(theirs, *ours, strict=True) for each in column])
            rows.append([f"{name} ({repository.language})", len(queries), *cells(figures[-1])])
        means = [mean(each for each in column if each is not None) for column in zip(*figures, strict=True)]
        rows.append(["Mean", sum(row[1] for row in rows), *cells(means)])
        methods = ["semble", *(f"cued, {scope}" for scope in scopes)]
        print_table([part.title(), "Queries", *methods, *(f"Names: {each}" for each in methods)], rows)


if __name__ == "__main__":
    main()
