"""What cued does with an event: the table of features, and the signals that wake each.

A feature is a module with one function, `observe(situation) -> Said`. It is imported only when it is woken.
"""

from cued.workspace.activity import Activity
from cued.workspace.events import Event
from cued.workspace.opting import words_to_remember
from cued.workspace.tuples import NamedTuple

TURN_ENDS = "stop subagent-stop prompt pre-compaction session-end"
BEFORE_CALLS = "before-edit before-run"
AFTER_CALLS = "after-read after-search after-edit after-run after-other"


class Feature(NamedTuple):
    module: str
    wakes_on: str  # signals, with spaces between them
    finishes_on: str = ""  # those after which a later hook wakes it again, if a deadline cut this one off


# Their blocks reach the model in this order.
FEATURES = (
    Feature("upkeep.tidying", f"session-start {TURN_ENDS} {BEFORE_CALLS} {AFTER_CALLS}"),
    Feature("remembering", "", "dictation"),
    Feature("guards", "session-start prompt before-edit before-run after-edit after-run stop"),
    Feature("checks", "after-run"),
    Feature("renewal", "after-run"),
    Feature("brief.observing", "opening prompt after-run stop session-end"),
    Feature("howto", "opening prompt before-edit after-edit after-run stop"),
    Feature("failures", "session-start before-edit before-run after-read after-edit after-run", "after-failure"),
    Feature("conclusions.offering", "prompt subagent-start"),
    Feature("conclusions.keeping", "", "stop subagent-stop after-delegate"),
    Feature(
        "capture.asking",
        f"session-start subagent-start prompt pre-compaction {AFTER_CALLS}",
        "stop subagent-stop summary",
    ),
    Feature("trails", TURN_ENDS),
)


def signals_of(event: Event, activity: Activity) -> set[str]:
    """The kind of an event, or for a tool call what it does. The engine adds `opening` when a window opens."""
    call = event.call
    if call is None:
        return {event.kind} if words_to_remember(event) is None else {event.kind, "dictation"}
    does: dict[str, object] = {
        "edit": activity.edits or activity.edits_unknown_files,
        "run": call.action == "run",
        "delegate": call.action == "delegate",
    }
    if event.kind == "pre-tool":
        return {f"before-{name}" for name, holds in does.items() if holds}
    does |= {"read": activity.reads, "search": activity.searches or call.own, "plan": call.plan}
    does["failure"] = call.action == "run" and activity.outcome == "failed"
    return {f"after-{name}" for name, holds in does.items() if holds} or {"after-other"}
