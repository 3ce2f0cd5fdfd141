"""Telling what a person typed from what a client, a plugin or another agent put in a prompt's place."""

from cued.workspace.events import Event
from cued.workspace.lean import re

# Clients name their own tags in several words, which HTML does not. These are the few with a plain name.
# The lengths are bounded, or one very long word would take quadratic time.
_OWN_TAG = r"[a-z]\w{0,40}[-_][\w-]{0,80}|channel|skill|heartbeat|wake|relay|INSTRUCTIONS"
_WRAPPED = rf"(?:\[[^\]\n]{{1,80}}\][ \t]{{0,80}})?<[<\\]?(?:{_OWN_TAG}|[A-Z]{{1,40}}[-_][A-Z_-]{{1,80}})(?:[\s>/]|$)"
# What a client or an editor attaches to a person's words.
_ATTACHMENT = r"<(system[-_]reminder|system_instruction|ide_\w+|current_datetime)[\s>]"
_MACHINE_MADE = (
    "[Request interrupted",
    "Stop hook feedback:",
    "This session is being continued from",
    "Caveat: The messages below",
    "Base directory for this skill",
    "# AGENTS.md instructions",
    "[IMPORTANT:",
    "[System",
    "[SYSTEM",
    "[ASYNC DELEGATION",
    "[Continuing toward",
    "[Your active task",
    "[CONTEXT COMPACTION",
)
_RELAYED = r"(?:Another|A peer|The) [^\n]{1,80} sent a message[^\n]{0,40}:\n|Activity [^\n]{0,30}bound conversation"
_MOST_BLOCKS = 50


def vetted(event: Event) -> Event:
    """A prompt stays typed only with words that a person could have typed, and then it holds those alone."""
    if event.kind != "prompt" or not event.typed:
        return event
    words = _without_blocks(event.text.lstrip("\ufeff").strip()) if "</" in event.text else event.text
    opening = words.lstrip("\ufeff \t\r\n")
    if event.agent or _is_machine_made(opening):
        return event._replace(typed=False)
    return event._replace(text=words) if opening else event._replace(typed=False)


def _is_machine_made(opening: str) -> bool:
    # Compiling the patterns would add a twentieth to a plain prompt's hook.
    may_match = opening.startswith(("<", "[", "Activity ")) or " sent a message" in opening[:120]
    return opening.startswith(_MACHINE_MADE) or bool(may_match and re.match(f"{_WRAPPED}|{_RELAYED}", opening))


def _without_blocks(prompt: str) -> str:
    """Drops attachments from the start, and any of a client's own blocks from the end."""
    for _ in range(_MOST_BLOCKS):
        if (first := re.match(_ATTACHMENT, prompt)) and (closing := f"</{first[1]}>") in prompt:
            prompt = prompt.partition(closing)[2].lstrip()
        elif (last := re.search(rf"</({_OWN_TAG})>$", prompt[-200:])) and (start := _start_of(last[1], prompt)) > 0:
            prompt = prompt[:start].rstrip()
        else:
            break
    return prompt


def _start_of(tag: str, prompt: str) -> int:
    """A block that begins in mid-line is something that the person is talking about."""
    return prompt.rfind(f"\n<{tag}")
