"""A client's own plan or to-do list. Each tool has another name for a step's text, and they agree on the rest."""

from cued.clients.payloads import records, text
from cued.workspace.events import PlanStep
from cued.workspace.lean.typing import Literal

_STATUSES: dict[str, Literal["doing", "done", "dropped"]] = {
    "in_progress": "doing",
    "completed": "done",
    "done": "done",
    "cancelled": "dropped",
    "deleted": "dropped",
}
_MOST_STEPS = 100


def plan_step(words: object, status: object, step_id: str = "") -> PlanStep:
    return PlanStep(text(words).strip(), _STATUSES.get(text(status), "pending"), step_id)


def whole_plan(items: object, key: str) -> tuple[PlanStep, ...]:
    steps = (plan_step(item.get(key), item.get("status")) for item in records(items)[:_MOST_STEPS])
    return tuple(step for step in steps if step.text)
