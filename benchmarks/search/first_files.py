"""Would it help to offer the five likeliest files for a session's first prompt? Measured on recorded sessions."""

import re
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.replay.checkout import ReplayedCheckout
from benchmarks.replay.git import git
from benchmarks.replay.records import Step
from benchmarks.replay.sessions import load_sessions
from benchmarks.search.corpus import options, print_table, with_model
from cued.features.search.index import CodeIndex
from cued.features.search.ranking import best_hits
from cued.workspace.config import Config
from cued.workspace.paths import find_workspace
from cued.workspace.text import count_tokens, one_line

OFFERED = 5
RECENT_COMMITS = 30
LONGEST_PROMPT = 2000
SEARCHING = re.compile(r"(?:^|&&|;)\s*(?:grep|rg|find|ls|tree|git grep)\b")


class Offer(NamedTuple):
    used: int  # files that the agent went on to read or edit in that turn
    searched_for: int  # those of them that a search had shown it by then
    search_tokens: int  # the results of the searches before it opened the first of those
    tokens: int
    seconds: float = 0.0  # of CPU, to bring the index up to date and search it


def is_search(step: Step) -> bool:
    return step.tool in ("Grep", "Glob", "LS") or bool(SEARCHING.search(step.command))


def outcome(files: Sequence[str], turn: Sequence[Step]) -> Offer:
    opened = {step.path: at for at, step in reversed(list(enumerate(turn))) if step.path in files}
    found = [at for path, at in opened.items() if any(is_search(s) and path in s.output for s in turn[:at])]
    spent = sum(count_tokens(step.output) for step in turn[: min(found, default=0)] if is_search(step))
    return Offer(len(opened), len(found), spent, count_tokens(f"Files that may matter: {', '.join(files)}"))


def fused(*rankings: Sequence[str]) -> list[str]:
    scores: Counter[str] = Counter()
    for ranking in rankings:
        scores.update({path: 1 / (OFFERED + at) for at, path in enumerate(ranking)})
    return [path for path, _ in scores.most_common()]


def offers(source: Path, root: Path) -> Iterator[tuple[str, Offer]]:
    checkout, opened = ReplayedCheckout(source, root), Counter()
    workspace = find_workspace(str(root))
    workspace.set_up()
    for session in (each for each in load_sessions(source) if each.prompts):
        checkout.begin(session)
        prompt, rest = session.prompts[0].text, session.steps[session.steps.index(session.prompts[0]) + 1 :]
        end = next((at for at, step in enumerate(rest) if step.hook in ("Stop", "UserPromptSubmit")), len(rest))
        turn = [step for step in rest[:end] if step.is_result]
        began = time.process_time()
        with closing(CodeIndex(workspace, Config())) as index:
            index.update()
            searched = list(
                dict.fromkeys(h.path for h in best_hits(index, Config(), one_line(prompt)[:LONGEST_PROMPT]))
            )
        seconds = time.process_time() - began
        changed = Counter(git(root, "log", f"-{RECENT_COMMITS}", "--no-merges", "--name-only", "--format=").split())
        history = fused(*([path for path, _ in counts.most_common(50)] for counts in (changed, opened)))
        for method, ranking in (("Search", searched), ("History", history), ("Both", fused(searched, history))):
            new = [path for path in ranking if path in checkout.files and Path(path).name not in prompt]
            yield method, outcome(new[:OFFERED], turn)._replace(seconds=0 if method == "History" else seconds)
        opened.update({step.path: 1 for step in session.steps if step.is_result and step.path})


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, help="with an Entire history; bare or not")
    chosen = parser.parse_args()
    with_model(chosen.cache)
    by_method: defaultdict[str, list[Offer]] = defaultdict(list)
    for source in chosen.repositories:
        with tempfile.TemporaryDirectory() as folder:
            for method, offer in offers(source.resolve(), Path(folder, "checkout").resolve()):
                by_method[method].append(offer)
    rows = [
        [
            method,
            len(found),
            round(statistics.mean(each.tokens for each in found)),
            sum(each.used for each in found),
            sum(each.used > 0 for each in found),
            sum(each.searched_for > 0 for each in found),
            round(statistics.median([each.search_tokens for each in found if each.searched_for] or [0])),
            round(statistics.median(each.seconds for each in found), 2),
        ]
        for method, found in by_method.items()
    ]
    headings = ["Offers", "Tokens", "Files used", "Offers used", "After a search", "Median tokens searched", "CPU"]
    print_table(["Source", *headings], rows)


if __name__ == "__main__":
    main()
