"""PowerShell's commands for files, as the POSIX programs that do the same."""

CMDLETS = {
    "get-content": "cat", "gc": "cat", "select-string": "grep", "sls": "grep", "get-childitem": "ls", "gci": "ls",
    "set-location": "cd", "push-location": "pushd", "pop-location": "popd", "write-output": "echo",
    "write-host": "echo", "select-object": "cat", "remove-item": "rm", "copy-item": "cp", "move-item": "mv",
    "new-item": "touch", "set-content": "tee", "add-content": "tee", "out-file": "tee",
}  # fmt: skip
_PATHS = ("-path", "-literalpath", "-filepath")
_UNUSED = ("-value", "-encoding", "-erroraction", "-itemtype", "-context", "-filter", "-include", "-exclude", "-skip")
_VIEWS = {"-totalcount": "head", "-head": "head", "-first": "head", "-tail": "tail", "-last": "tail"}


def as_posix(cmdlet: str, arguments: tuple[str, ...]) -> tuple[str, ...]:
    program, rest = CMDLETS[cmdlet], iter(arguments)
    options, operands, last = list[str](), list[str](), list[str]()
    for word in rest:
        name = word.lower()
        if name in _VIEWS and program == "cat":
            program, options = _VIEWS[name], ["-n", next(rest, "")]
        elif name in (*_PATHS, *_UNUSED, "-pattern", "-destination"):
            value = next(rest, "")
            operands += [value] if name in _PATHS else []
            options += ["-e", value] if name == "-pattern" else []
            last += [value] if name == "-destination" else []
        elif name == "-recurse":
            options.append("-r")
        elif not word.startswith("-"):
            operands.append(word)
    # The second operand of `Set-Content` is the text.
    return (program, *options, *(operands[:1] if program == "tee" else operands), *last)
