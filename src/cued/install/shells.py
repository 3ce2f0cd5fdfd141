"""The command that starts cued's hook, as each kind of shell must be given it."""

import os
import re
import shlex
import sys
from typing import Literal

from cued.clients.programs import on_path

Shell = Literal["posix", "powershell", "none"]  # a plugin starts the program itself, from a list of words

MCP_MODULE = "cued.mcp"
# The first release installed the module, with no gate before it.
_OLDER_HOOK = " -m cued.hook "
_GATE = re.compile(r"""[/\\]cued[/\\]gate\.py['"]? """)


def is_windows() -> bool:
    return os.name == "nt"


def default_shell() -> Shell:
    return "powershell" if is_windows() else "posix"


def hook_words(client: str, user_wide: bool = False) -> list[str]:
    gate = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "gate.py")
    return [_python(), "-I", "-S", gate, client, *["--user"] * user_wide]


def mcp_words() -> list[str]:
    """Deaf to PYTHONPATH and to any `cued` folder in the repository."""
    return [_python(), "-E", "-P", "-m", MCP_MODULE]


def hook_command(words: list[str], shell: Shell) -> str:
    """Clients take some exit statuses as a refusal, so this is silent and exits 0 even after cued is deleted."""
    if shell == "powershell":
        # PowerShell takes the curly quotes for single ones too.
        quoted = " ".join("'" + re.sub("(['\u2018-\u201b])", r"\1\1", word) + "'" for word in words)
        return f"try {{ & {quoted} 2>$null }} catch {{}}; exit 0"
    words = [word.replace("\\", "/") for word in words] if is_windows() else words
    return f"{shlex.join(words)} 2>/dev/null || true"


def is_own_hook(command: str) -> bool:
    return is_older_hook(command) or bool(_GATE.search(command))


def is_older_hook(command: str) -> bool:
    return _OLDER_HOOK in command


def files_needed(command: str) -> list[str]:
    """The interpreter and the script that a hook command of ours names."""
    if command.startswith("try {"):
        quoted = re.findall(r"'((?:''|[^'])*)'", command)
        words = [re.sub("(['\u2018-\u201b])\\1", r"\1", word) for word in quoted]
    else:
        try:
            words = shlex.split(command)
        except ValueError:  # changed by hand; `doctor` runs it to find out
            words = []
    return [word for word in words if os.path.isabs(word)]


def through(shell: Shell, command: str) -> list[str]:
    """The words with which a client would run a command."""
    if shell == "powershell":
        program = on_path("pwsh") or on_path("powershell")
        return [program, "-NoProfile", "-NonInteractive", "-Command", command]
    return shlex.split(command) if shell == "none" else [git_bash() or "sh", "-c", command]


def git_bash() -> str:
    """The bash of Git for Windows. The one on the PATH there may be WSL's, which runs in another system."""
    if not is_windows():
        return ""
    folder = os.path.dirname(on_path("git"))
    beside = [os.path.normpath(os.path.join(folder, up, "bin", "bash.exe")) for up in ("..", "../..") if folder]
    return next(filter(os.path.isfile, [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""), *beside]), "")


def _python() -> str:
    # Resolving the interpreter's link would lead out of its virtual environment.
    return os.path.abspath(sys.executable)
