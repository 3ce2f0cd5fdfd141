"""Draws functions that are no longer fresh, and writes what a labelling model reads: the old code, then the change."""

import argparse
import difflib
import random
import re
from pathlib import Path

from benchmarks.caveats.spans import SPANS, Repository, Span, repository_of
from cued.code.anchors import Anchor, Verdict, parse_ref
from cued.code.checker import Checker
from cued.code.outline import Symbol
from cued.code.syntax import parse

_FUNCTIONS, _TRIED = 20, 260  # in each repository
_LINES = range(6, 71)
_MOST_HELPERS, _HELPER_LINES = 3, 16
_NOT_PRODUCT = re.compile(r"test|spec|bench|example|docs/|e2e|\.pb\.|generated|\.d\.ts", re.IGNORECASE)


def symbols_of(files: dict[str, bytes], path: str) -> dict[str, Symbol]:
    parsed = parse(path, files[path]) if path in files else None
    return {each.name: each for each in parsed.symbols()} if parsed else {}


def lines_of(files: dict[str, bytes], path: str, symbol: Symbol) -> list[str]:
    return files[path].decode("utf-8", "replace").split("\n")[symbol.first_line - 1 : symbol.last_line]


def draw(repository: Repository, span: Span) -> list[tuple[Anchor, Verdict]]:
    old, new = repository.old, repository.new
    paths = [path for path in old if path.endswith(span.suffix) and old[path] != new.get(path)]
    refs = [
        f"{path}::{each.name}"
        for path in paths
        if not _NOT_PRODUCT.search(path)
        for each in symbols_of(old, path).values()
        if each.kind in ("function", "method", "constructor") and not _NOT_PRODUCT.search(each.name)
        if each.last_line - each.first_line + 1 in _LINES
    ]
    checker = Checker(repository.workspace)
    with checker.batch():
        anchors = [checker.stamp(ref) for ref in random.Random(span.name).sample(refs, min(len(refs), _TRIED))]
    repository.advance()
    found = []
    with checker.batch():
        for anchor in anchors:
            if len(found) < _FUNCTIONS and (verdict := checker.judge(anchor)).state in ("changed", "suspect"):
                found.append((anchor, verdict))
    return found


def helpers_of(files: dict[str, bytes], anchor: Anchor) -> list[tuple[str, Symbol]]:
    """The definitions that the anchored function uses."""
    stamp = anchor.stamps[0]
    names = {use.partition("=")[0].removesuffix("()").rpartition(".")[2] for use in stamp.uses}
    paths = (parse_ref(anchor.ref).path, *stamp.imports)
    found = [(path, each) for path in paths for each in symbols_of(files, path).values()]
    return [
        (p, each) for p, each in found if each.name.rpartition(".")[2] in names and f"{p}::{each.name}" != anchor.ref
    ]


def diff_of(repository: Repository, old: str, new: str, context: int) -> list[str]:
    sides = []
    for files, ref in ((repository.old, parse_ref(old)), (repository.new, parse_ref(new))):
        symbol = symbols_of(files, ref.path).get(ref.symbol)
        sides.append(lines_of(files, ref.path, symbol) if symbol else [])
    return list(difflib.unified_diff(*sides, lineterm="", n=context))[2:]


def packets(repository: Repository, span: Span) -> tuple[str, str]:
    before, after = [], []
    for anchor, verdict in draw(repository, span):
        ref, helpers = parse_ref(anchor.ref), helpers_of(repository.old, anchor)
        diffs = {f"{p}::{s.name}": diff_of(repository, f"{p}::{s.name}", f"{p}::{s.name}", 3) for p, s in helpers}
        # A claim can rest on a helper that changed only if its writer saw that helper.
        shown = sorted(helpers, key=lambda pair: not diffs[f"{pair[0]}::{pair[1].name}"])[:_MOST_HELPERS]
        own = lines_of(repository.old, ref.path, symbols_of(repository.old, ref.path)[ref.symbol])
        before += [f"\n=== {anchor.ref}", *own]
        for path, symbol in sorted(shown):
            before += [f"--- it uses {symbol.name}", *lines_of(repository.old, path, symbol)[:_HELPER_LINES]]
        after += [f"\n=== {anchor.ref}", *(diff_of(repository, anchor.ref, verdict.now, 4) or ["(the same text)"])]
        for name, diff in diffs.items():
            after += [f"--- it uses {name}, which changed", *diff[:70], *["(cut)"] * (len(diff) > 70)] if diff else []
    return "\n".join(before), "\n".join(after)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder for the clones")
    parser.add_argument("output", type=Path, help="gets `old/NAME.txt` and `changes/NAME.txt`")
    options = parser.parse_args()
    for span in SPANS:
        with repository_of(options.clones, span) as repository:
            for folder, text in zip(("old", "changes"), packets(repository, span), strict=True):
                (options.output / folder).mkdir(parents=True, exist_ok=True)
                (options.output / folder / f"{span.name}.txt").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
