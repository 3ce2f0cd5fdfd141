"""TOML that someone else may have written."""

from cued.workspace.lean.typing import Any

MOST_DOTS = 2500  # on one line; the parser's time and memory grow with the square of a dotted key's length


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError for a text that is invalid or nested too deeply."""
    import tomllib

    if has_too_many_dots(text):
        raise ValueError(f"its lines have more dots than keys may, which is {MOST_DOTS:,} on one line")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("its values are nested too deeply") from None


def has_too_many_dots(text: str) -> bool:
    return text.count(".") > MOST_DOTS and sum(line.count(".") ** 2 for line in text.split("\n")) > MOST_DOTS**2
