"""PowerShell commands, respelled so that a POSIX parser finds the same programs, arguments and paths in them."""

import re

_WORD = r"""'[^']*'|"(?:`.|[^"`])*"|[^\s'";|&()]+"""
_PATH = r"""['"]?(?:[A-Za-z]:|\.\.?|~)\\|[^'"]*[\w.]\\"""
_CALL_OPERATOR = r"(?m)(^|[;|({]|&&)([ \t]*)&[ \t]+"


def in_posix_spelling(command: str) -> str:
    """The result is still valid PowerShell, apart from a quoted program that has lost its call operator."""
    command = re.sub(_CALL_OPERATOR, r"\1\2", re.sub(r"`\r?\n", " ", command))
    return re.sub(_WORD, lambda word: word[0].replace("\\", "/") if re.match(_PATH, word[0]) else word[0], command)
