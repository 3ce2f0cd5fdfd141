"""Reading the command line as people type it, and saying in one line what was wrong with it."""

from copy import copy

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

HELP_FLAGS = ["-h", "--help"]
STATUS = "status"
NEEDS_NO_COMMAND = (STATUS, "--json", "--version", *HELP_FLAGS)
_EXTRA_ARGUMENTS = "Got unexpected extra argument"


def as_meant(words: list[str]) -> list[str]:
    """Habits from other tools: `help list`, `status`, and `--json` before the command."""
    if words[:1] == ["--json"] and words[1:] and "--" not in words:
        words = [*words[1:], "--json"]
    if words[:1] == ["help"] or words == ["task"]:
        return [*(word for word in words if word != "help"), "--help"]
    return words[1:] if words[:1] == [STATUS] else words


def name_values(command: TyperCommand | TyperGroup) -> None:
    """Left alone, help shows a Python type beside each flag, as if `--json` took a value."""
    for parameter in command.get_params(typer.Context(command, help_option_names=HELP_FLAGS)):
        if isinstance(parameter, TyperArgument):
            _name_argument(parameter)
        elif isinstance(parameter, TyperOption):
            parameter.metavar = "" if parameter.is_flag else parameter.metavar or "TEXT"
    for inner in getattr(command, "commands", {}).values():
        name_values(inner)


def _name_argument(argument: TyperArgument) -> None:
    name = argument.metavar = argument.metavar or str(argument.name).upper()
    in_usage = (name if argument.required else f"[{name}]") + "..." * (argument.nargs != 1)
    # Typer has no setting for either: it would show `{NAME}` in the usage line, and `<str>` beside the name.
    argument.type = copy(argument.type)
    vars(argument.type)["get_metavar"] = lambda param, ctx: ""
    vars(argument)["get_usage_pieces"] = lambda ctx: [in_usage]


def explained(error: typer.TyperException) -> str:
    cause = error.format_message().rstrip(".")
    context: typer.Context | None = getattr(error, "ctx", None)
    hint = "put text with spaces in quotes, or " if cause.startswith(_EXTRA_ARGUMENTS) else ""
    see = f"{hint}see `{context.command_path if context else 'cued'} --help`"
    return cause[:1].lower() + cause[1:] + (f" Or {see}" if cause.endswith("?") else f"; {see}")
