"""One line of what `cued doctor` found."""

from typing import Literal, NamedTuple


class Diagnosis(NamedTuple):
    topic: str
    level: Literal["ok", "warning", "failed"]
    message: str
