"""The part of a final answer that the journal keeps, for the next session to take the work up from."""

_LONGEST = 1500  # characters


def last_words(answer: str) -> str:
    """Its end, from the start of a line. Notes are left out: their words belong in their own files alone."""
    cut = answer.lower().find("<cued-notes")
    prose = (answer[:cut] if cut >= 0 else answer).strip()
    return prose if len(prose) <= _LONGEST else prose[-_LONGEST:].partition("\n")[2]
