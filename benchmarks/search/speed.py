"""Time and memory of whole `cued` processes: on Django, and on one copy of a package against ten."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.search.corpus import checkout, make_repository, options, print_table, with_model

CUED = Path(sys.executable).with_name("cued")
REPEATS = 7
QUESTION = "where are expired entries removed from the cache"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # with the workers and git
    megabytes: float  # the peak of the largest process

    def cells(self) -> list[str]:
        return [f"{self.seconds:.2f}", f"{self.cpu_seconds:.2f}", f"{self.megabytes:.0f}"]


def cost_of(root: Path, *arguments: str) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen([CUED, *arguments], cwd=root, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status or ".py" not in output:
        sys.exit(f"cued {' '.join(arguments)} gave no result:\n{output}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median_cost(root: Path, *arguments: str, touch: str = "") -> Cost:
    costs = []
    for _ in range(REPEATS):
        if touch:
            (root / touch).touch()
        costs.append(cost_of(root, *arguments))
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def first_cost(root: Path, name: str) -> Cost:
    shutil.rmtree(root / ".git" / "cued" / "cache", ignore_errors=True)
    return cost_of(root, "locate", name)


def on_django(root: Path) -> None:
    costs = {
        "First `locate`, which builds the index": first_cost(root, "QuerySet.filter"),
        "`locate`": median_cost(root, "locate", "QuerySet.filter"),
        "`locate` after an edit": median_cost(root, "locate", "QuerySet.filter", touch="django/db/models/query.py"),
        "`trace`": median_cost(root, "trace", "get_object_or_404"),
        "`search`": median_cost(root, "search", QUESTION),
        "`map`": median_cost(root, "map"),
    }
    print_table(["Django", "Seconds", "CPU seconds", "Peak MB"], [[name, *c.cells()] for name, c in costs.items()])
    size = sum(file.stat().st_size for file in (root / ".git" / "cued" / "cache").glob("search@*"))
    print(f"The index takes {size / 1e6:.0f} MB.\n")


def growth(source: Path) -> None:
    costs = {}
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder).resolve()
            for number in range(copies):
                shutil.copytree(source, root / f"copy{number}", ignore=shutil.ignore_patterns(".git"))
            make_repository(root)
            costs.setdefault("First `locate`", []).append(first_cost(root, "Crawler.crawl"))
            for command, query in (("locate", "Crawler.crawl"), ("trace", "load_object"), ("search", QUESTION)):
                costs.setdefault(f"`{command}`", []).append(median_cost(root, command, query))
    rows = [
        [name, *(f"{a} to {b} ({y / x:.1f}x)" for a, b, x, y in zip(one.cells(), ten.cells(), one, ten, strict=True))]
        for name, (one, ten) in costs.items()
    ]
    print_table(["Scrapy, one copy to ten", "Seconds", "CPU seconds", "Peak MB"], rows)


def main() -> None:
    cache = options(__doc__).parse_args().cache
    with_model(cache)
    on_django(checkout(cache, "django"))
    growth(checkout(cache, "scrapy"))


if __name__ == "__main__":
    main()
