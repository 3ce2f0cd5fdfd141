"""Which made-up secrets reach the store, and which real commands lose an argument.

python -m benchmarks.secrets [--cases unseen] [--scanners]
python -m benchmarks.secrets --sessions REPOSITORY... [--unseen] [--verbose]
python -m benchmarks.secrets --code REPOSITORY... [--verbose]
"""

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.secrets import losses
from benchmarks.secrets.cases import Case, load
from benchmarks.secrets.leaks import reaches_store, survives_redaction
from benchmarks.secrets.scanners import SCANNERS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", choices=("tuning", "second", "third", "unseen"), default="tuning")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scanners", action="store_true", help="also run kingfisher and detect-secrets, offline")
    parser.add_argument("--sessions", nargs="+", metavar="REPOSITORY", help="measure real commands instead")
    parser.add_argument("--unseen", action="store_true", help="the newest third of the sessions")
    parser.add_argument("--code", nargs="+", metavar="REPOSITORY", help="measure what the search index loses instead")
    parser.add_argument("--verbose", action="store_true", help="show each thing that was hidden")
    options = parser.parse_args()
    if options.sessions:
        losses.in_sessions(options.sessions, options.unseen, options.verbose)
    elif options.code:
        losses.in_code(options.code, options.verbose)
    else:
        _report_leaks(load(options.cases, options.seed), options.scanners)


def _report_leaks(cases: list[Case], with_scanners: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, XDG_CONFIG_HOME=folder, XDG_CACHE_HOME=folder)
        leaked = [case for at, case in enumerate(cases) if reaches_store(case, Path(folder, str(at)))]
        missed = {"cued": leaked, "cued's rules alone": list(filter(survives_redaction, cases))}
        for name, scan in SCANNERS.items() if with_scanners else ():
            found = scan(_as_files(cases, Path(folder, f"for-{name}")))
            missed[name] = [case for at, case in enumerate(cases) if at not in found]
    for case in leaked:
        print(f"stored: {case.place} | {case.template}")
    totals = Counter(case.place for case in cases)
    for name, misses in missed.items():
        by_place = Counter(case.place for case in misses)
        places = ", ".join(f"{place} {total - by_place[place]}/{total}" for place, total in totals.items())
        print(f"{name}: {len(cases) - len(misses)}/{len(cases)} ({1 - len(misses) / len(cases):.1%}); {places}")


def _as_files(cases: list[Case], folder: Path) -> Path:
    for at, case in enumerate(cases):
        file = folder / str(at) / (case.path or ("run.sh" if case.place == "command" else "text.txt"))
        file.parent.mkdir(parents=True)
        file.write_text(case.text + "\n", encoding="utf-8")
    return folder


main()
