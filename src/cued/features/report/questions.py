"""Questions that were explored in more than one session: much the same words, answered from much the same files."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from cued.features.report.turns import ReportedTurn
from cued.workspace.redaction import excerpt
from cued.workspace.terms import query_terms
from cued.workspace.text import shortened

_MOST_TURNS = 2000
_FEWEST_TOKENS = 500
_FEWEST_WORDS = 2
_STEM = 5  # letters, which is enough to join `retries` and `retried`
_SAME_WORDS = 0.3  # a cosine
_SAME_FILES = 0.5  # of the turn that read fewer
_LONGEST_QUESTION = 160


class RepeatedQuestion(NamedTuple):
    question: str  # as it was last asked
    sessions: int
    tokens: int  # of reading again, unchanged, what an earlier session had read for it
    files: list[str]  # those files, the dearest first
    notes: list[str]  # delivered when it was last asked


class _Explored(NamedTuple):
    session: str
    question: str
    stems: frozenset[str]
    files: Counter[str]
    reread: Counter[str]
    notes: list[str]


class Questions:
    """Takes turns as they end. One that edited was a task, which has to read its files whatever is known."""

    def __init__(self) -> None:
        self._turns: deque[_Explored] = deque(maxlen=_MOST_TURNS)
        # By file: the turns that read it again unchanged and did not edit it, and their tokens.
        self.rereads: Counter[str] = Counter()
        self.reread_tokens: Counter[str] = Counter()

    def add(self, turn: ReportedTurn) -> None:
        for path in turn.reread.keys() - turn.edited:
            self.rereads[path] += 1
            self.reread_tokens[path] += turn.reread[path]
        if turn.is_authored and not turn.edited and turn.files.total() >= _FEWEST_TOKENS:
            stems = frozenset(term[:_STEM] for term in query_terms(turn.question))
            if len(stems) >= _FEWEST_WORDS:
                self._turns.append(
                    _Explored(turn.session, turn.question, stems, turn.files, turn.reread, list(turn.notes))
                )

    def repeated(self) -> list[RepeatedQuestion]:
        """The dearest first."""
        found = (_summary(group) for group in self._groups() if len(group) > 1)
        return sorted((each for each in found if each.tokens), key=lambda each: (-each.tokens, each.question))

    def _groups(self) -> list[list[_Explored]]:
        """Each turn joins the group whose first turn is nearest, so that a group cannot drift to another subject."""
        spread = Counter(stem for turn in self._turns for stem in turn.stems)
        weights = {stem: math.log(2 + len(self._turns) / count) ** 2 for stem, count in spread.items()}
        groups: list[list[_Explored]] = []
        by_file: defaultdict[str, list[int]] = defaultdict(list)

        def weight(stems: frozenset[str]) -> float:
            return sum(weights[stem] for stem in stems)

        sizes = {turn.stems: weight(turn.stems) for turn in self._turns}
        for turn in self._turns:
            shared = Counter(at for path in turn.files for at in by_file[path])
            likeness = {
                at: weight(first.stems & turn.stems) / math.sqrt(sizes[first.stems] * sizes[turn.stems])
                for at, count in shared.items()
                if count >= _SAME_FILES * min(len(turn.files), len((first := groups[at][0]).files))
            }
            nearest = max(likeness, key=likeness.__getitem__, default=None)
            if nearest is not None and likeness[nearest] >= _SAME_WORDS:
                groups[nearest].append(turn)
                continue
            for path in turn.files:
                by_file[path].append(len(groups))
            groups.append([turn])
        return groups


def _summary(group: Sequence[_Explored]) -> RepeatedQuestion:
    first_readers: dict[str, str] = {}
    again: Counter[str] = Counter()
    for turn in group:
        for path in turn.files:
            if first_readers.setdefault(path, turn.session) != turn.session and turn.reread[path]:
                again[path] += turn.reread[path]
    question = shortened(excerpt(group[-1].question, _LONGEST_QUESTION * 20), _LONGEST_QUESTION)
    files = [path for path, _ in again.most_common()]
    return RepeatedQuestion(question, len({turn.session for turn in group}), again.total(), files, group[-1].notes)
