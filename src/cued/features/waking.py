"""Waking the features that an event concerns, now or after a deadline, and leaving the gate its watch."""

import contextlib
import os
from collections.abc import Iterable

from cued.features import FEATURES, Feature, signals_of
from cued.notes.index import Index, note_folders
from cued.recall.situation import Said, Situation
from cued.session import journal
from cued.session.describe import describe
from cued.session.recording import record_reply
from cued.session.watch import ANY_COMMAND, Watch, backlog_files, drop_watch, load_watch, save_watch, words_in
from cued.shell.waking import may_edit_or_be_risky
from cued.workspace.config import Config, config_files
from cued.workspace.errors import OutOfTimeError
from cued.workspace.events import Event, Reply
from cued.workspace.files import signature
from cued.workspace.git import Head, head, head_files
from cued.workspace.paths import Workspace, find_workspace
from cued.workspace.privacy import is_off

_SECONDS_FOR_NOTES = 0.2  # of a hook's time, which no feature may take
_MOST_COMMAND_WORDS = 500
_AT_THE_GATE = ("after-read", "before-edit", "after-edit", "before-run")


class Waking:
    """The features' part in one event."""

    def __init__(self, situation: Situation) -> None:
        workspace, event = situation.workspace, situation.event
        self._situation = situation
        self._is_settled = self._has_work_left = False
        found = load_watch(workspace.store, workspace.root, event.session, event.agent)
        self._watch = found or Watch(workspace.root, {path: signature(path) for path in _depended_on(workspace)})
        self._before = repr(vars(found)) if found and event.call else ""
        if not found:
            self._watch.head = (*head(workspace),)
        if not event.call:  # were this hook cut off, the gate would go on as if the event had not happened
            drop_watch(workspace.store, event.session, event.agent)
        self.head = Head(*self._watch.head)

    def wake(self, is_settled: bool) -> Said:
        """`is_settled` says that nothing but a feature or a cue could make the engine speak at the next event."""
        situation, asleep = self._situation, self._watch.asleep
        signals = signals_of(situation.event, situation.activity) | ({"opening"} if situation.opening else set())
        answers = []
        workspace = situation.workspace
        situation.workspace = workspace._replace(deadline=workspace.deadline - _SECONDS_FOR_NOTES)
        try:
            for feature in filter(lambda feature: self._is_woken(feature, signals), FEATURES):
                answers.append(said := self._answer_of(feature))
                if said.sleeps_on is not None:
                    asleep[feature.module] = (said.sleeps_on, said.waking_words)
        finally:
            situation.workspace = workspace
        self._is_settled = is_settled
        return _joined(answers)

    def leave_watch(self) -> None:
        situation, watch = self._situation, self._watch
        awake = {signal for feature in FEATURES for signal in self._listens_to(feature)}
        is_plain = self._is_settled and not situation.config.holdout
        watch.quiet = [signal for signal in _AT_THE_GATE if is_plain and signal not in awake]
        index = situation.store.index
        if (mark := signature(index.path)) != watch.index_mark or index.path != watch.index:
            watch.index, watch.index_mark, watch.command_words = index.path, mark, _command_words(index)
        # An older time only sends more reads to the engine, so a plain command need not open the verdicts for this.
        activity = situation.activity
        if (
            not (self._before and situation.event.call)
            or activity.reads
            or activity.edits
            or activity.edits_unknown_files
        ):
            watch.looked_for_moves, moved_into = situation.store.checker.move_watch()
            watch.moved_into = sorted(moved_into)
        if repr(vars(watch)) != self._before and situation.event.kind != "session-end":
            save_watch(situation.workspace.store, situation.event.session, situation.event.agent, watch)

    def must_finish(self) -> contextlib.AbstractContextManager[None]:
        """Around the work on an event that some feature must see to the end."""
        event = self._situation.event
        if not (_finishers(self._situation) and (event.text or event.call)):
            return contextlib.nullcontext()
        from cued.session.backlog import until_finished

        return until_finished(self._situation.workspace, event, lambda: not self._has_work_left)

    def _answer_of(self, feature: Feature) -> Said:
        """A feature that runs out of time costs the others nothing, nor the notes."""
        situation = self._situation
        try:
            return _observe(feature, situation)
        except OutOfTimeError as error:
            if feature in _finishers(situation):
                self._has_work_left = True
                return Said()
            from cued.workspace.faults import report_fault

            return Said(notice=report_fault(situation.workspace, situation.event.session, error))

    def _listens_to(self, feature: Feature) -> set[str]:
        sleeps_on, _ = self._watch.asleep.get(feature.module, ("", ()))
        return {*feature.wakes_on.split()}.difference(sleeps_on.split()).union(feature.finishes_on.split())

    def _is_woken(self, feature: Feature, signals: set[str]) -> bool:
        if signals & self._listens_to(feature):
            return True
        _, waking_words = self._watch.asleep.get(feature.module, ("", ()))
        call, edits = self._situation.event.call, self._situation.activity.edits
        if any(os.path.splitext(path)[1] in waking_words for path in edits):
            return bool(signals.intersection(feature.wakes_on.split()))
        if not (call and "before-run" in signals and "before-run" in feature.wakes_on):
            return False
        if may_edit_or_be_risky(call.command):
            return True
        return bool(waking_words) and ((words := words_in(call.command)) is None or not words.isdisjoint(waking_words))


def finish_backlog(workspace: Workspace, config: Config, share_of_time: float = 1, tries: float = float("inf")) -> str:
    """Go on with what deadlines cut off fewer times than `tries`. Returns a notice for the user."""
    if not backlog_files(workspace.store, tries) or workspace.is_sandboxed or is_off():
        return ""
    from cued.session import backlog
    from cued.workspace.faults import report_fault

    workspace = workspace.with_time_limit(workspace.time_left() * share_of_time)
    notices = []
    for item in backlog.unfinished(workspace, tries):
        there = find_workspace(item.root)._replace(deadline=workspace.deadline)
        if workspace.time_left() <= 0:
            break
        try:
            notices.append(_finish(there if there.store == workspace.store else workspace, config, item.event))
            backlog.finish(item)
        except OutOfTimeError:
            backlog.count_cut_off(item)
            break
        except Exception as error:  # noqa: BLE001 - an earlier event's fault must not cost this one its reply
            notices.append(report_fault(workspace, item.event.session, error))
            backlog.count_fault(item)
    return "\n".join(filter(None, notices))


def _finish(workspace: Workspace, config: Config, event: Event) -> str:
    event = event._replace(accepts_context=False)
    situation = Situation(workspace, config, event, describe(event, workspace.root, config))
    situation.is_late = True
    situation.store.sync(thorough=False)
    with situation.store.checker.batch():
        said = _joined(_observe(feature, situation) for feature in _finishers(situation))
    entry = journal.entry_for(event, situation.activity)._replace(window=situation.ledger.window, captured=said.saved)
    record_reply(workspace, entry, Reply(), ())
    return said.notice


def _finishers(situation: Situation) -> list[Feature]:
    signals = signals_of(situation.event, situation.activity)
    return [feature for feature in FEATURES if signals.intersection(feature.finishes_on.split())]


def _observe(feature: Feature, situation: Situation) -> Said:
    said: Said = __import__(f"{__package__}.{feature.module}", fromlist=["observe"]).observe(situation)
    return said


def _joined(answers: Iterable[Said]) -> Said:
    all_said = list(answers)
    return Said(
        [block for said in all_said for block in said.blocks],
        "\n\n".join(said.ask for said in all_said if said.ask),
        "\n".join(said.notice for said in all_said if said.notice),
        tuple(note_id for said in all_said for note_id in said.saved),
        tuple(delivery for said in all_said for delivery in said.deliveries),
    )


def _command_words(index: Index) -> list[str]:
    words = index.first_values("command", _MOST_COMMAND_WORDS)
    return [ANY_COMMAND] if len(words) == _MOST_COMMAND_WORDS or index.triggered("event", ["pre-run"]) else words


def _depended_on(workspace: Workspace) -> list[str]:
    """A change to any of these wakes every feature, and sends the next event through the engine."""
    places = (workspace.store, workspace.shared, workspace.outbox)
    records = [os.path.join(place, kind) for place in places for kind in ("tasks", "failures")]
    written = [folder for folder in note_folders(workspace) if os.path.basename(folder) == "notes"]
    return [*written, *records, *config_files(workspace), *head_files(workspace), __file__]
