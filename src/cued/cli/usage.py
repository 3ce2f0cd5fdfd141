"""Reading the command line as people type it, and saying in one line what was wrong with it."""

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

HELP_FLAGS = ["-h", "--help"]
_EXTRA_ARGUMENTS = "Got unexpected extra argument"


def as_meant(words: list[str]) -> list[str]:
    """Habits from other tools: `help list`, `status`, and `--json` before the command."""
    if words[:1] == ["--json"] and words[1:] and "--" not in words:
        words = [*words[1:], "--json"]
    if words[:1] == ["help"] or words == ["task"]:
        return [*(word for word in words if word != "help"), "--help"]
    return words[1:] if words[:1] == ["status"] else words


def name_values(command: TyperCommand | TyperGroup) -> None:
    """Left alone, help shows a Python type beside each flag, as if `--json` took a value."""
    for parameter in command.get_params(typer.Context(command, help_option_names=HELP_FLAGS)):
        if isinstance(parameter, TyperArgument):
            parameter.metavar = parameter.metavar or str(parameter.name).upper()
        elif isinstance(parameter, TyperOption):
            parameter.metavar = "" if parameter.is_flag else parameter.metavar or "TEXT"
    for inner in getattr(command, "commands", {}).values():
        name_values(inner)


def explained(error: typer.TyperException) -> str:
    cause = error.format_message().rstrip(".")
    context: typer.Context | None = getattr(error, "ctx", None)
    hint = "put text with spaces in quotes, or " if cause.startswith(_EXTRA_ARGUMENTS) else ""
    see = f"{hint}see `{context.command_path if context else 'cued'} --help`"
    return cause[:1].lower() + cause[1:] + (f" Or {see}" if cause.endswith("?") else f"; {see}")
