"""How often is the right file among the first that a search gives? Beside plain BM25 and ripgrep."""

import math
import re
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.drift.corpus import fetch
from benchmarks.search.corpus import checkout, options, print_table, share, store_of, with_model
from cued.features.search.answers import search
from cued.features.search.index import CodeIndex
from cued.workspace.config import Config
from cued.workspace.paths import find_workspace
from cued.workspace.terms import STOP_WORDS, any_of

HALVES = ("tuning", "unseen")
WINDOW = 50  # lines in a piece for plain BM25


class Question(NamedTuple):
    package: str
    half: str
    text: str
    files: list[str]


def read_questions() -> list[Question]:
    questions = []
    for line in Path(__file__).with_name("questions.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            package, count = line.strip("[]"), 0
        elif line and not line.startswith("#"):
            text, files = line.split(" | ")
            questions.append(Question(package, HALVES[count % 2], text, files.split()))
            count += 1
    return questions


def keywords(question: str) -> list[str]:
    return [word for word in dict.fromkeys(re.findall(r"\w+", question.lower())) if word not in STOP_WORDS]


def with_cued(root: Path, config: Config):
    store = store_of(root)
    return lambda question: [each["path"] for each in search(store, config, question).as_json()["results"]]


def with_bm25(root: Path):
    """The files that cued indexes, in windows of lines, with stemming and no other help."""
    with closing(CodeIndex(find_workspace(str(root)), Config())) as index:
        index.update()
        paths = index.database.execute("SELECT DISTINCT path FROM files JOIN chunks ON file = files.id").fetchall()
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE pieces USING fts5(path UNINDEXED, body, tokenize = 'porter unicode61')")
    for (path,) in paths:
        lines = (root / path).read_text(encoding="utf-8", errors="replace").splitlines()
        rows = [(path, "\n".join(lines[at : at + WINDOW])) for at in range(0, len(lines), WINDOW)]
        database.executemany("INSERT INTO pieces VALUES (?, ?)", rows)
    query = "SELECT path FROM pieces WHERE pieces MATCH ? ORDER BY rank LIMIT 200"
    return lambda question: [row[0] for row in database.execute(query, (any_of(keywords(question)),))]


def with_ripgrep(root: Path, program: Path):
    """ripgrep does not rank, so each keyword is sought apart, and files are ordered by rare words, then by matches."""

    def ask(question: str) -> list[str]:
        rarity, matches = Counter(), Counter()
        for word in keywords(question):
            command = [program, "--no-config", "--ignore-case", "--fixed-strings", "--count", word, "."]
            lines = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False).stdout.splitlines()
            for path, count in (line.removeprefix("./").rsplit(":", 1) for line in lines):
                rarity[path] += math.log(1 + total / len(lines))
                matches[path] += int(count)
        return sorted(rarity, key=lambda path: (-rarity[path], -matches[path], path))

    total = len(subprocess.run([program, "--files"], cwd=root, capture_output=True, check=True).stdout.splitlines())
    return ask


def rank_of(question: Question, paths: list[str]) -> float:
    """Among distinct files."""
    return next((at for at, path in enumerate(dict.fromkeys(paths), 1) if path in question.files), math.inf)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--half", choices=HALVES, help="keep to one")
    chosen = parser.parse_args()
    with_model(chosen.cache)
    ripgrep = fetch(chosen.cache, "conda", "ripgrep", "14.1.1") / "bin" / "rg"
    questions = [each for each in read_questions() if chosen.half in (None, each.half)]
    packages = list(dict.fromkeys(each.package for each in questions))
    ranks, strict = {}, Counter()
    for package in packages:
        root = checkout(chosen.cache, package)
        methods = {
            "cued": with_cued(root, Config()),
            "cued with no model": with_cued(root, Config(model="")),
            "plain BM25": with_bm25(root),
            "ripgrep": with_ripgrep(root, ripgrep),
        }
        for question in (each for each in questions if each.package == package):
            for method, ask in methods.items():
                paths = ask(question.text)
                ranks.setdefault((question.half, method), []).append((package, rank_of(question, paths)))
                strict[question.half, method] += any(path in question.files for path in paths[:3])
    rows, by_package = [], []
    for (half, method), found in sorted(ranks.items(), key=lambda item: item[0][0], reverse=True):
        tops = [share(sum(rank <= top for _, rank in found), len(found)) for top in (1, 3, 5)]
        rows.append([f"{half}, {method}", len(found), *tops, share(strict[half, method], len(found))])
        hits = [[rank <= 3 for name, rank in found if name == package] for package in packages]
        by_package.append([f"{half}, {method}", *(f"{sum(each)}/{len(each)}" for each in hits)])
    print_table(["Half and method", "Questions", "First file", "Top 3 files", "Top 5 files", "Top 3 results"], rows)
    print_table(["Top 3 files", *packages], by_package)


if __name__ == "__main__":
    main()
