"""Errors that are about how a command was started, and not about the code."""

_SIGNS = (
    "command not found", ": not found", "no module named", "cannot find module", "missing script", "no rule to make",
    "unrecognized argument", "unrecognized option", "unknown option", "unknown flag", "unknown command", "usage:",
    "unexpected argument", "no such command", "file or directory not found", "can't open file", "permission denied",
    "externally-managed", "could not find `cargo.toml`", "could not read package.json", "no pom in", "go.mod file",
    "could not resolve dependencies", "not found in root project", "no makefile found", "no tests found",
    "failed to spawn", "does not contain recipe", "script not found", "no task ", "does not contain main module",
    "no matches found: ", "is not a git command", "is not recognized as",
)  # fmt: skip
# The code under test may raise these too.
_UNLESS_RAISED = (
    "unrecognized subcommand", "unknown subcommand", "no such option", "illegal option", "invalid option",
    "invalid choice",
)  # fmt: skip


def is_refusal(error: str) -> bool:
    is_shells_own = error.startswith(("bash: ", "/bin/bash: ", "zsh:", "(eval):")) and "no such file" in error.lower()
    is_raised = "FAIL" in error or "Error:" in error.removeprefix("Error:")
    signs = _SIGNS if is_raised else _SIGNS + _UNLESS_RAISED
    return is_shells_own or any(sign in error.lower() for sign in signs)
