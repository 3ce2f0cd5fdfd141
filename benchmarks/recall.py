"""How often a prompt brings the right note, and how often one fires for nothing: `python -m benchmarks.recall`."""

import argparse
import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import cache, partial
from unittest import mock

import numpy as np

from benchmarks.recall_set import LABELLED, WRITTEN, Case, cases, note_id, note_texts, store_of
from cued.notes.store import Store
from cued.recall.meaning import Meaning
from cued.recall.model import download, load
from cued.recall.similarity import ranked, scored, similar, warm
from cued.workspace.config import Config
from cued.workspace.paths import find_workspace

Fire = Callable[[str], set[str]]  # from a prompt to the ids of the notes that it brings
Scorer = Callable[[str], dict[str, float]]

SIZES = (LABELLED, WRITTEN, 1000, 4000)
_ALLOWED_FALSE_FIRES = 4  # 1.5% of a half; a floor fitted to the full 3% would exceed it on new prompts half the time
_PASTES = (
    "".join(f"2026-03-02 10:14:{second:02} INFO step {second} finished in {second * 7} ms\n" for second in range(60)),
    "".join(f'  File "app/part{n}.py", line {n * 9}, in run\n    return step(x)\n' for n in range(20)) + "KeyError: 7",
    "```json\n[\n" + "".join(f'  {{"id": {n}, "title": "Item {n}", "done": false}},\n' for n in range(30)) + "]\n```",
    "".join(f"-    total = total + row[{n}]\n+    total += row[{n}]\n" for n in range(20)),
)


def fitted_floor(scorer: Scorer) -> float:
    """The lowest floor, in thousandths, that keeps the `fit` half to the allowed false fires."""
    best = sorted(max(scorer(case.prompt).values(), default=0) for case in cases("fit") if not case.note_id)
    return math.floor(best[-1 - _ALLOWED_FALSE_FIRES] * 1000 + 1) / 1000


def measured(fire: Fire, chosen: list[Case]) -> str:
    fired = [(case, fire(case.prompt)) for case in chosen]
    columns = [[case.note_id in ids for case, ids in fired if case.kind == kind] for kind in ("direct", "paraphrase")]
    columns.append([bool(ids) for case, ids in fired if not case.note_id])
    columns.append([bool(ids - {case.note_id}) for case, ids in fired if case.note_id])
    return " | ".join(map(_share, columns))


def rows(store: Store, config: Config, texts: list[str]) -> Iterator[tuple[str, str, str]]:
    """Each way of matching, its floor, and its results on the `report` half."""
    held_out = cases("report")
    if config == Config():
        shipped = partial(_fired, store, config)
        yield "**cued**", f"{Meaning.floor(len(texts)):.3f}", measured(shipped, held_out)
        if len(texts) == LABELLED:
            pasted = [c._replace(prompt=f"{c.prompt}\n\n{_PASTES[n % len(_PASTES)]}") for n, c in enumerate(held_out)]
            yield "cued, with pasted output", "the same", measured(shipped, pasted)
    for name, change in (
        ("cued, floor fitted in this run", nullcontext()),
        ("the same without FTS5", mock.patch("cued.recall.similarity.overlaps", return_value={})),
    ):
        with change:
            floor = fitted_floor(partial(_scores, store, config))
            results = measured(partial(_fired, store, config._replace(similarity_floor=floor)), held_out)
        yield name, f"{floor:.3f}", results
    floor = fitted_floor(cosines := _cosines(config, texts))
    yield "plain cosine", f"{floor:.3f}", measured(partial(_above, cosines, floor), held_out)
    yield "no model", "", measured(partial(_fired, store, Config(model="")), held_out)


def asked(store: Store, config: Config) -> str:
    """How often a deliberate search has the note among its ten."""
    wanted = [case for case in cases("report") if case.note_id]
    return _share([(case.note_id, "") in ranked(store, config, case.prompt, 10) for case in wanted])


def _fired(store: Store, config: Config, prompt: str) -> set[str]:
    return {key[0] for key in similar(store, config, prompt)}


def _scores(store: Store, config: Config, prompt: str) -> dict[str, float]:
    return {key[0]: score.value for key, score in scored(store, config, prompt).items() if score.by == "meaning"}


def _above(scorer: Scorer, floor: float, prompt: str) -> set[str]:
    return {key for key, value in scorer(prompt).items() if value >= floor}


def _cosines(config: Config, texts: list[str]) -> Scorer:
    embed = load(config).embed
    notes, ids = np.array(list(map(embed, texts))), list(map(note_id, range(len(texts))))
    return lambda prompt: dict(zip(ids, (notes @ embed(prompt)).tolist(), strict=True))


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)} ({sum(outcomes) / len(outcomes):.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=Config().model, help="a Hugging Face name or a folder")
    parser.add_argument("--notes", type=int, nargs="+", default=SIZES, help=f"store sizes, from {LABELLED} up")
    options = parser.parse_args()
    if min(options.notes) < LABELLED:
        parser.error(f"a store must hold the {LABELLED} labelled notes")
    config = Config(model=options.model)
    download(config)
    model = load(config)
    model.embed = cache(model.embed)  # each prompt is asked some thirty times
    print("| Notes | Matching | Floor | Direct | Paraphrase | False fires | Also brings another note |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    searches = []
    with tempfile.TemporaryDirectory() as folder:
        for count in sorted(options.notes):
            store = store_of(find_workspace(folder), texts := note_texts(count))
            warm(store, config)
            for row in rows(store, config, texts):
                print(f"| {count:,} | {' | '.join(row)} |", flush=True)
            searches.append(f"| {count:,} | {asked(store, config)} | {asked(store, Config(model=''))} |")
    print("\n| Notes | Among the ten of `cued recall` | The same with no model |\n|--:|--:|--:|", *searches, sep="\n")


if __name__ == "__main__":
    main()
