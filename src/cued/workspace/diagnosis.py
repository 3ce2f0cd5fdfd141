"""One line of what `cued doctor` found."""

from typing import Literal

from cued.workspace.tuples import NamedTuple


class Diagnosis(NamedTuple):
    topic: str
    level: Literal["ok", "warning", "failed"]
    message: str
