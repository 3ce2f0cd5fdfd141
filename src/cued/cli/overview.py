"""What `cued --help` prints."""

from collections.abc import Mapping, Sequence

# In the order in which a new user meets them.
EVERYDAY = {
    "demo": "See what cued does, with no client or account.",
    "init": "Set it up in this repository, or in all of them.",
    "import": "Learn from past sessions and instruction files.",
    "remember": "Save a note, a rule or a guard.",
    "list": "List the notes, and whether their code has changed.",
    "show": "Show one note in full.",
    "review": "Go through the notes that need a decision.",
    "forget": "Erase a note, a session or a pasted secret.",
    "resume": "Show where the work on this branch stands.",
    "report": "See what agents keep exploring, and what cued costs.",
    "doctor": "Check that cued works here.",
}


def overview(groups: Mapping[str, Sequence[str]]) -> str:
    others = {title: ", ".join(names) for title, names in groups.items() if EVERYDAY.keys().isdisjoint(names)}
    return "\n".join(
        [
            "Usage: cued [COMMAND]",
            "",
            "Working memory for coding agents. With no command, it shows where things stand.",
            "",
            "Every day:",
            *(f"  {name:<17}{summary}" for name, summary in EVERYDAY.items()),
            "",
            "More commands:",
            *(f"  {title:<17}{names}" for title, names in others.items()),
            "",
            "`cued COMMAND --help` explains one, and most take --json.",
            "`cued --version` prints the version, and `cued --install-completion` teaches your shell the commands.",
            "New here? Try `cued demo`, then `cued init` in your repository.",
        ]
    )
