"""`cued failures`."""

import os
import time
from typing import Annotated

import typer

from cued.cli.author import current_author
from cued.cli.common import Json, here, say, say_json, tell
from cued.features.failures import lists
from cued.features.failures.records import Failure
from cued.features.failures.text import describe, render
from cued.workspace.errors import CuedError
from cued.workspace.paths import Workspace
from cued.workspace.text import timestamp

_MOST_PATHS = 10


def command(
    only_open: Annotated[bool, typer.Option("--open", help="List only what is unresolved.")] = False,
    abandoned: Annotated[str | None, typer.Option(metavar="TEXT", help="Record an approach that was given up.")] = None,
    why: Annotated[str, typer.Option(metavar="TEXT", help="Why it was given up.")] = "",
    pattern: Annotated[str, typer.Option("--command", metavar="PATTERN", help="Bring it back at this command.")] = "",
    path: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Bring it back at this file or folder.")
    ] = None,
    dismiss: Annotated[str | None, typer.Option(metavar="ID", help="Never bring this record up again.")] = None,
    forget: Annotated[str | None, typer.Option(metavar="ID", help="Delete this record's text.")] = None,
    as_json: Json = False,
) -> None:
    """List the commands that failed and what mended them, or record an approach that was given up.

    Example: `cued failures --abandoned "Cache in the parser" --why "Stale after a reload" --path src/parser.py`
    """
    workspace = here()
    if sum(option is not None for option in (abandoned, dismiss, forget)) + only_open > 1:
        raise CuedError("--open, --abandoned, --dismiss and --forget do different things; give one of them")
    if abandoned is None and (why or pattern or path):
        raise CuedError("--why, --command and --path describe an abandoned approach; add --abandoned TEXT")
    if abandoned is not None:
        _report(_abandon(workspace, abandoned, why, pattern, path or []), "Recorded", as_json)
    elif dismiss is not None:
        _report(lists.dismiss(workspace, dismiss), "Dismissed", as_json)
    elif forget is not None:
        _report(lists.forget(workspace, forget), "Forgot", as_json)
    else:
        _list(workspace, only_open, as_json)


def _abandon(workspace: Workspace, approach: str, why: str, pattern: str, paths: list[str]) -> Failure:
    if len(paths) > _MOST_PATHS:
        raise CuedError(f"the limit is {_MOST_PATHS} paths; name a folder or a glob instead")
    author = current_author()
    given = Failure(
        (),
        approach=approach,
        why=why,
        command=pattern,
        area=tuple(_from_root(workspace, path) for path in paths),
        last_time=time.time(),
        sessions=(author.session,) if author.session else (),
        client=author.client,
        by="agent" if workspace.is_sandboxed else author.by,
    )
    failure, secrets = lists.abandon(workspace, given)
    if secrets:
        tell(f"Redacted before saving: {', '.join(secrets)}.")
    return failure


def _from_root(workspace: Workspace, path: str) -> str:
    relative = workspace.relative(path, os.getcwd())
    if relative is None:
        raise CuedError(f"{path} is outside the checkout; give a path inside it")
    return "**" if relative == "." else relative


def _list(workspace: Workspace, only_open: bool, as_json: bool) -> None:
    failures = [f for f in lists.all_failures(workspace) if f.status == "open" or not only_open]
    for problem in lists.problems(workspace):
        tell(f"Skipped: {problem}")
    if as_json:
        say_json([_as_json(failure) for failure in failures])
    elif failures:
        say("\n".join(map(render, failures)))
    else:
        tell("No open failures." if only_open else "No failures recorded. Hooks record them as commands fail.")


def _report(failure: Failure, done: str, as_json: bool) -> None:
    if as_json:
        say_json({"id": failure.id, "status": failure.status})
    else:
        say(f"{done} {failure.id}.")


def _as_json(failure: Failure) -> dict[str, object]:
    fix = {
        "time": timestamp(failure.fix_time),
        "edits": failure.fix_edits,
        "commands": failure.fix_commands,
        "instead": failure.fix_instead or None,
        "pass_observed": failure.fix_passed,
    }
    plain = ("id", "status", "command", "errors", "area", "times", "client", "branch", "approach", "why")
    return {name: getattr(failure, name) for name in plain} | {
        "text": describe(failure),
        "first": timestamp(failure.first_time),
        "last": timestamp(failure.last_time),
        "fix": fix if failure.fix_time else None,
    }
