"""What a guard says."""

from cued.workspace.lean.typing import Literal
from cued.workspace.tuples import NamedTuple


class Ruling(NamedTuple):
    verdict: Literal["allow", "caution", "re-ground", "block"] = "allow"
    reason: str = ""
    key: str = ""  # the same for the same thing said twice


ALLOW = Ruling()


def combined(rulings: list[Ruling]) -> Ruling:
    """The gravest verdict, with every reason."""
    order = ("block", "re-ground", "caution")
    spoken = sorted((ruling for ruling in rulings if ruling != ALLOW), key=lambda ruling: order.index(ruling.verdict))
    if not spoken or spoken[0].verdict == "block":
        return spoken[0] if spoken else ALLOW
    return spoken[0]._replace(reason="\n".join(ruling.reason for ruling in spoken))
