"""The old home of `importing.sessions`, until its two users have moved."""

from cued.features.importing.sessions import Bookmark, Replayed, described, replay

__all__ = ["Bookmark", "Replayed", "described", "replay"]
