"""Telling without a parser, and without an import, that a command can neither edit a file nor be risky."""

# Every command that edits files or is risky by the table of programs has one of these words, in any case, or a `>`.
WAKING_WORDS = frozenset({
    "rm", "sponge", "unlink", "tee", "touch", "truncate", "cp", "install", "ln", "mv", "apply_patch", "applypatch",
    "patch", "dd", "perl", "sed", "gsed", "inplace", "yq", "delete",
    "write", "write_text", "write_bytes", "writelines", "writefilesync", "dump",
    "apply", "am", "cherry", "merge", "pull", "rebase", "revert", "switch", "checkout", "restore", "reset", "clean",
    "stash", "branch", "push",
    "format", "fmt", "fix", "generate", "spotlessapply", "ktlintformat", "black", "isort", "prettier", "rubocop",
    "autopep8", "yapf", "gofmt", "goimports", "shfmt", "rustfmt", "pre",
    "publish", "upload", "destroy", "dropdb", "item", "content", "out",
})  # fmt: skip
_HARMLESS_REDIRECTIONS = (">&1", ">&2", ">/dev/null", "> /dev/null")
_IN_PLACE = ("-i", "-Ei", "-ri", "-ni")
_WRITING_CMDLETS = ("-item", "set-content", "add-content", "out-file")
_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum() and chr(code) != "_"}
_QUOTES = dict.fromkeys(map(ord, "'\"\\\0"))


def may_edit_or_be_risky(command: str) -> bool:
    """False only if it is neither, short of a program's name that is put together from variables or braces."""
    unquoted = command.replace("\\\n", "").translate(_QUOTES)
    words = WAKING_WORDS.intersection(f"{command} {unquoted}".lower().translate(_SEPARATORS).split())
    if not any(option in unquoted for option in _IN_PLACE):
        words -= {"sed", "gsed"}
    if not any(cmdlet in unquoted.lower() for cmdlet in _WRITING_CMDLETS):
        words -= {"item", "content", "out"}
    ended = f"{unquoted} ".replace(";", " ").replace("\n", " ").replace(")", " ").replace("|", " ")
    return bool(words) or ended.count(">") > sum(ended.count(f"{form} ") for form in _HARMLESS_REDIRECTIONS)
