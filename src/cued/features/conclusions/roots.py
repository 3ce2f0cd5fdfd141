"""Taking the checkout's own place out of a text."""

import re
from collections.abc import Sequence


def without_roots(text: str, roots: Sequence[str], alone: str = ".") -> str:
    """With each path from the root, and `alone` for the root itself."""
    for root in sorted({root.rstrip("/\\") for root in roots} - {""}, key=len, reverse=True):
        text = re.sub(rf"{re.escape(root)}(?![\w/\\-])", alone, re.sub(rf"{re.escape(root)}[/\\](?=\S)", "", text))
    return text
