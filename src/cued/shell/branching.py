"""What the git commands in one call did to branches, as far as their words tell."""

from cued.workspace.activity import Activity

_BRANCHING = {
    "git switch": ("-c", "-C", "--create"),
    "git checkout": ("-b", "-B"),
    "git branch": ("-m", "-M", "--move"),
}


def git_calls(activity: Activity) -> list[tuple[str, ...]]:
    if not activity.invocations:  # every entry of a journal is asked, and most need no table of programs
        return []
    from cued.shell.arguments import git_command

    return [git_command(each.words)[0] for each in activity.invocations if each.words[:1] == ("git",)]


def made_branch(activity: Activity) -> str:
    """The name of the branch that a command made, or gave to the current one."""
    for verb, *arguments in git_calls(activity):
        names = [word for word in arguments if not word.startswith("-")]
        is_plain = verb == "git branch" and names == arguments
        if names and (is_plain or set(arguments).intersection(_BRANCHING.get(verb, ()))):
            return names[-1] if verb == "git branch" and not is_plain else names[0]
    return ""


def resets(activity: Activity) -> bool:
    return any(verb == "git reset" for verb, *_ in git_calls(activity))


def committed_on(activity: Activity, branch: str) -> str | None:
    """The branch of the first commit, for a call that began on `branch`. HEAD may have left it again by the end."""
    for verb, *arguments in git_calls(activity) if activity.outcome != "failed" else ():
        names = [word for word in arguments if not word.startswith("-")]
        if verb == "git commit":
            return branch
        if verb == "git switch" or (verb == "git checkout" and set(arguments) & set(_BRANCHING[verb])):
            branch = names[0] if names else branch
        elif verb == "git checkout" and len(names) == 1 and "--" not in arguments and "." not in names[0]:
            branch = names[0]
    return None
