"""The errors that cued expects."""


class CuedError(Exception):
    """An expected failure. The message is one line that names the cause and the remedy."""


class OutOfTimeError(CuedError):
    """The hook's deadline came before the work was done."""
