"""How anchors are stamped and judged. `code.checker` is the way in."""
