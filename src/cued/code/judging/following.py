"""Keeping track of where anchored code lives, so that cues fire at its new place."""

import time
from collections.abc import Sequence

from cued.code.anchors import AnchorSource
from cued.code.judging.cache import key_of
from cued.code.judging.look import Look
from cued.workspace.errors import OutOfTimeError

Keys = set[tuple[str, int]]
_CLOCK_LAG_NS = 20_000_000  # a file's times come from a coarser clock than ours


def refresh_moves(look: Look, source: AnchorSource, edited: Sequence[str] | None, seconds: float) -> None:
    """It starts on no further path after `seconds`."""
    stop_at, started = time.monotonic() + seconds, time.time_ns() - _CLOCK_LAG_NS
    anchored = source.anchored_paths() if edited is None else {}
    try:
        for count, (path, away) in enumerate(_due(look, anchored, edited).items()):
            if count and time.monotonic() > stop_at:
                break
            # A path that fails with all the time to itself is left to `cued check`.
            _refresh(look, source, path, away, is_last_try=count == 0)
            if path in anchored:
                look.cache.set_mark("anchored", path, _state(look, anchored, path))
    except OutOfTimeError:
        return
    finally:
        if edited is None:
            look.cache.set_mark("looked", "", str(started))


def _due(look: Look, anchored: dict[str, str], edited: Sequence[str] | None) -> dict[str, Keys]:
    """The paths whose anchors may have moved, the likeliest first, each with those that were elsewhere or lost."""
    away = look.cache.away()
    if any(needles is not None for _, _, _, needles in away):
        look.watch(edited)
        away = look.cache.away()
    keys: dict[str, Keys] = {}
    paths = dict.fromkeys(edited or ())
    for key, path, rests, _ in away:
        keys.setdefault(path, set()).add(key)
        is_affected = edited is None or "" in rests or not rests.keys().isdisjoint(edited)
        if is_affected and not look.holds(rests):
            paths[path] = None
    seen = look.cache.marks("anchored") if anchored else {}
    touched = [path for path in anchored if seen.get(path) != _state(look, anchored, path)]
    touched.sort(key=lambda path: (look.mark(path) == "absent", _changed_at(look.mark(path))), reverse=True)
    return {path: keys.get(path, set()) for path in (*paths, *touched)}


def _refresh(look: Look, source: AnchorSource, path: str, away: Keys, is_last_try: bool) -> None:
    anchors = {key_of(anchor): anchor for anchor in source.anchors_in(path) if anchor.stamps}
    for key, anchor in anchors.items():
        entry = look.cache.get(key)
        is_known = entry and look.holds(entry.rests)
        if not is_known and (key in away or not look.judge.is_in_place(anchor)):
            look.verdict(anchor)
        if not is_last_try:
            look.workspace.check_time("following moved code")
    look.cache.drop(away - anchors.keys())


def _state(look: Look, anchored: dict[str, str], path: str) -> str:
    return f"{look.mark(path)} {anchored[path]}"


def _changed_at(signature: str) -> str:
    """Sorts by time. The signature of a file that is changing right now has none, and counts as the latest."""
    return signature.split(":")[1] if ":" in signature else "~"
