"""Writes docs/commands.md from the commands' own help: `uv run python -m scripts.command_reference`."""

import inspect
from pathlib import Path

from cued.cli import GROUPS, build_app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
_INTRODUCTION = """# Commands

This page is generated from `cued --help`.

- Every command that prints a result takes `--json`.
- An error is one line on stderr, with exit status 2.
- `cued` alone shows where things stand, and `cued --install-completion` completes commands, flags and note ids.
- `--by` defaults to `user` at a terminal and to `agent` elsewhere. `--by user` is refused in an agent's shell."""


def render() -> str:
    commands = build_app().commands
    parts = [_INTRODUCTION]
    for group, names in GROUPS.items():
        parts += [f"## {group}", *(part for name in names for part in _sections(f"cued {name}", commands[name]))]
    return "\n\n".join(parts) + "\n"


def _sections(name: str, command) -> list[str]:
    arguments = [_argument(each) for each in command.params if each.param_type_name == "argument"]
    rows = [_row(each) for each in command.params if not {"--json", "--by"} & set(each.opts)]
    parts = [f"### `{' '.join([name, *arguments])}`", inspect.cleandoc(command.help)]
    parts += ["\n".join(["| Argument | Meaning |", "|---|---|", *rows])] if rows else []
    for inner_name, inner in getattr(command, "commands", {}).items():
        parts += _sections(f"{name} {inner_name}", inner)
    return parts


def _argument(parameter) -> str:
    name = parameter.metavar if parameter.required else f"[{parameter.metavar}]"
    return name + "..." * (parameter.nargs != 1)


def _row(parameter) -> str:
    if parameter.param_type_name == "argument":
        written = _argument(parameter)
    else:
        value = "" if parameter.is_flag else f" {parameter.metavar}"
        written = ", ".join(parameter.opts + parameter.secondary_opts) + value
    has_default = parameter.default and not isinstance(parameter.default, bool)
    meaning = (parameter.help or "") + (f" Default: `{parameter.default}`." if has_default else "")
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{written}`", meaning)) + " |"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
