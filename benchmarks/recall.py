"""How often a prompt brings the right note, and how often one fires for nothing: `python -m benchmarks.recall`."""

import tempfile
from collections import defaultdict

from benchmarks.recall_set import LABELLED, WRITTEN, Case, cases, note_texts, store_of
from cued.delivery.model import download
from cued.delivery.similarity import ranked, similar, warm
from cued.notes.store import Store
from cued.workspace.config import Config
from cued.workspace.paths import find_workspace

_LOG = "".join(f"2026-03-02 10:14:{second:02} INFO step {second} finished in {second * 7} ms\n" for second in range(60))
_ALLOWED_FALSE_FIRES = 3  # of the 137 prompts in a half that should fire nothing


def measured(store: Store, config: Config, chosen: list[Case]) -> str:
    tally = defaultdict(list)
    for case in chosen:
        fired = {note_id for note_id, _ in similar(store, config, case.prompt)}
        if case.note_id:
            tally[case.kind].append(case.note_id in fired)
            tally["others"].append(len(fired - {case.note_id}))
            tally["asked"].append((case.note_id, "") in ranked(store, config, case.prompt, 10))
        else:
            tally["false"].append(bool(fired))
    shares = [_share(tally[name]) for name in ("direct", "paraphrase", "false")]
    return " | ".join([*shares, f"{sum(tally['others']) / len(tally['others']):.2f}", _share(tally["asked"])])


def floor_for(store: Store, chosen: list[Case]) -> float:
    """The lowest floor that keeps to the allowed false fires."""
    negatives = [case.prompt for case in chosen if not case.note_id]
    low, high = 0.2, 0.7
    while high - low > 0.002:
        middle = (low + high) / 2
        fires = sum(bool(similar(store, Config(similarity_floor=middle), prompt)) for prompt in negatives)
        low, high = (middle, high) if fires > _ALLOWED_FALSE_FIRES else (low, middle)
    return high


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)} ({sum(outcomes) / len(outcomes):.1%})"


def main() -> None:
    download(Config())
    held_out = cases("report")
    with_log = [case._replace(prompt=f"{case.prompt}\n\n{_LOG}") for case in held_out]
    print("| Notes | Matching | Direct | Paraphrase | False fires | Other notes a prompt | In `recall`'s ten |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    floors = {}
    for count in (LABELLED, 200, WRITTEN, 1000):
        with tempfile.TemporaryDirectory() as folder:
            store = store_of(find_workspace(folder), note_texts(count))
            warm(store, Config())
            print(f"| {count:,} | model | {measured(store, Config(), held_out)} |")
            print(f"| {count:,} | words | {measured(store, Config(model=''), held_out)} |", flush=True)
            if count == LABELLED:
                print(f"| {count:,} | model, log pasted | {measured(store, Config(), with_log)} |")
            if count in (LABELLED, 1000):
                floors[count] = round(floor_for(store, cases("fit")), 3)
    print(f"\nFloors that the other half gives, by notes: {floors}")


if __name__ == "__main__":
    main()
