"""Files that are refused, because reading them would take too long or crash a grammar."""

import re
from itertools import accumulate

from cued.code.bindings import Node
from cued.code.languages import Language

MAX_BYTES = 2_000_000
MAX_BRACKETS = 500  # open at once
MAX_DEPTH = 2000  # of the tree
MAX_MARGINS = 100  # the YAML and Markdown grammars overrun a buffer at about 250 open blocks

_STEPS = bytes(1 if byte in b"([{" else 255 for byte in range(256))
_OTHERS = bytes(byte for byte in range(256) if byte not in b"([{}])")
_MARKER = rb"[-?:*+][ \t]|>|\d{1,9}[.)][ \t]"


def is_too_deep(source: bytes, language: Language) -> bool:
    if language.name != "markdown":
        steps = memoryview(source.translate(_STEPS, _OTHERS)).cast("b")
        if max(accumulate(steps), default=0) > MAX_BRACKETS:
            return True
    return not language.is_code and _margins(source) > MAX_MARGINS


def is_too_tall(root: Node) -> bool:
    """Nesting without brackets, found by following the largest branch."""
    node = root
    for height in range(MAX_DEPTH, 0, -1):
        if node.descendant_count < height:
            return False
        node = max(node.children or [node], key=lambda child: child.descendant_count)
    return True


def _margins(source: bytes) -> int:
    """At how many different columns a block may begin, which bounds how many can be open."""
    columns = set()
    for prefix in set(re.findall(rb"(?:\A|[\r\n])((?:[ \t]++|%s)*+)" % _MARKER, source)):
        columns.update([len(prefix), *(marker.start() for marker in re.finditer(_MARKER, prefix))])
    return len(columns)
