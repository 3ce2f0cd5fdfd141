"""From a tool call to what it did."""

from cued.shell.places import place
from cued.workspace.activity import Activity, Read, Search
from cued.workspace.config import Config
from cued.workspace.events import Event


def describe(event: Event, root: str, config: Config | None = None) -> Activity:
    """What the event's tool call did, or is about to do. The files that it names need not exist any more."""
    call = event.call
    if call is None or call.own:
        return Activity()
    if call.action == "run":
        from cued.shell.effects import describe_command

        # No path can hold a NUL, and bash drops it.
        return describe_command(event, call._replace(command=call.command.replace("\0", "")), root, config or Config())
    if call.failed:
        return Activity(outcome="failed")
    paths = tuple(dict.fromkeys(place(path, event.cwd, root) for path in call.paths if path))
    if call.action == "read":
        return Activity(reads=tuple(Read(path, call.first_line, call.last_line) for path in paths))
    if call.action == "search":
        where = paths or (place(".", event.cwd, root),)
        return Activity(searches=(Search(call.query, where, _is_name_pattern(call.query)),))
    return Activity(edits=paths) if call.action == "edit" else Activity()


def _is_name_pattern(query: str) -> bool:
    # Neither `**` nor a leading `*` is valid in a regular expression.
    return query.startswith("*") or "**/" in query or "/*." in query or query.endswith("/**")
