"""Telling a prompt that asks for something from one that only says to go on."""

_GOING_ON = (
    "continue", "carry on", "resume", "pick up", "pick it up", "keep going",
    "where were we", "where did we", "where are we", "left off", "what s left", "what is left", "what s next",
    "what remains", "the rest", "remaining steps", "next step", "next steps", "last session", "previous session",
    "keep working", "where was i", "what was i", "what were we", "last time", "the remaining",
    "weiter", "continua", "continúa", "continuar", "continuez", "sigue", "продолжай", "продолжи",
)  # fmt: skip
_ASSENTING = ("go on", "go ahead", "proceed", "finish")  # these mean earlier work only where nothing else was said
_GOING_ON_UNSPACED = ("继续", "繼續", "続け", "続き", "계속")
_ASSENT = ("yes", "yep", "yeah", "ok", "okay", "sure", "do it", "do them", "do all", "commit", "push", "please commit")
# They may stand beside "continue" and leave it without a subject of its own.
_FILLER = frozenset(
    "a all and are at be can could did do doing from hello here hey hi i in is it job just last left let lets me my "  # noqa: SIM905
    "now of off ok okay on our please previous s session so stopped task thanks that the them then there this time to "
    "up us was we were what where with work working yes yesterday you your "
    "before earlier implementing items list plan remaining started steps tasks todo todos unfinished".split()
)
_SHORTEST_REQUEST = 16  # bytes
_LONGEST_ASSENT = 8  # words


def says_go_on(prompt: str, or_assents: bool = True) -> bool:
    """Whether it asks for earlier work to be taken up, and names next to nothing else."""
    text = _spaced(prompt)
    for phrase in (*_GOING_ON, *_ASSENTING * or_assents):
        if f" {phrase} " in text:
            return len(set(text.replace(phrase, "").split()) - _FILLER) <= 1
    return len(prompt) < 20 and any(phrase in prompt for phrase in _GOING_ON_UNSPACED)


def is_follow_up(prompt: str) -> bool:
    """Whether it leans on the request before it, as "yes, do all of them" does."""
    text = _spaced(prompt)
    is_assent = len(text.split()) <= _LONGEST_ASSENT and text.startswith(tuple(f" {word} " for word in _ASSENT))
    return is_assent or len(prompt.encode("utf-8", "replace")) < _SHORTEST_REQUEST or says_go_on(prompt)


def _spaced(prompt: str) -> str:
    letters = "".join(character if character.isalnum() else " " for character in prompt[:400].lower())
    return f" {' '.join(letters.split())} "
