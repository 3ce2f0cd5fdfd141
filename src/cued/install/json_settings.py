"""cued's entries in a JSON settings file. With `comments`, the file may hold // and /* */ comments."""

from collections.abc import Iterator, Mapping
from typing import Any

from cued.clients.payloads import Fields, fields, text
from cued.install.json_text import Keys, drop, parse, put
from cued.install.plan import HOOK_MODULE, Edit, hook_command


def json_entry(path: str, what: str, keys: tuple[str, ...], value: Fields, *, comments: bool = False) -> Edit:
    """One object that is cued's, such as its MCP server. Fields that the user added to it are kept."""

    def add(settings: str) -> str:
        present = _find(parse(settings, comments=comments), keys, dict) or {}
        return settings if present | value == present else put(settings, keys, present | value)

    def remove(settings: str) -> str:
        return settings if _find(parse(settings, comments=comments), keys, dict) is None else drop(settings, keys)

    return Edit(path, what, add, remove)


def json_hooks(
    path: str, client: str, matchers: Mapping[str, str], timeouts: Mapping[str, int], *, comments: bool = False
) -> Edit:
    """A hook for each event in `matchers`, laid out as {"hooks": {EVENT: [{"matcher": ..., "hooks": [...]}]}}.

    `timeouts` is in the client's own unit, by event, with the default under "".
    """

    def group(event: str) -> Fields:
        handler = {"type": "command", "command": hook_command(client), "timeout": timeouts.get(event, timeouts[""])}
        return ({"matcher": matchers[event]} if matchers[event] else {}) | {"hooks": [handler]}

    def add(settings: str) -> str:
        for event in matchers:
            settings = _put_group(settings, event, group(event), comments)
        return _drop_handlers(settings, comments, keep=matchers)

    return Edit(
        path,
        "hooks",
        add,
        remove=lambda settings: _drop_handlers(settings, comments, keep={}),
        commands=lambda settings: [command for _, command in own_handlers(parse(settings, comments=comments))],
    )


def own_handlers(settings: Fields) -> Iterator[tuple[tuple[str, int, int], str]]:
    """The event, group number and handler number of each of cued's hooks, with its command."""
    for event, groups in fields(settings.get("hooks")).items():
        for group_number, group in enumerate(groups if isinstance(groups, list) else ()):
            handlers = fields(group).get("hooks")
            for handler_number, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                command = text(fields(handler).get("command"))
                if f" -m {HOOK_MODULE} " in command:
                    yield (event, group_number, handler_number), command


def _put_group(settings: str, event: str, group: Fields, comments: bool) -> str:
    """Our group stays in its place or goes last, because a client may tie its trust in a hook to the position."""
    parsed = parse(settings, comments=comments)
    groups = _find(parsed, ("hooks", event), list) or []
    place = next((place for place, _ in own_handlers(parsed) if place[0] == event), None)
    if place is None:
        return put(settings, ("hooks", event, len(groups)), group)
    present = groups[place[1]]
    if len(present["hooks"]) == 1:
        return settings if present == group else put(settings, ("hooks", event, place[1]), group)
    handler, keys = group["hooks"][0], ("hooks", event, place[1], "hooks", place[2])
    return settings if present["hooks"][place[2]] == handler else put(settings, keys, handler)


def _drop_handlers(settings: str, comments: bool, keep: Mapping[str, str]) -> str:
    """Remove cued's hooks, apart from the first one of each event in `keep`."""
    places = [place for place, _ in own_handlers(parse(settings, comments=comments))]
    for index, (event, group, handler) in reversed(list(enumerate(places))):
        if event in keep and (index == 0 or places[index - 1][0] != event):
            continue
        alone = len(parse(settings, comments=comments)["hooks"][event][group]["hooks"]) == 1
        keys: Keys = ("hooks", event, group) if alone else ("hooks", event, group, "hooks", handler)
        settings = drop(settings, keys)
    return settings


def _find(settings: Fields, keys: tuple[str, ...], kind: type) -> Any:
    value: Any = settings
    for depth, key in enumerate(keys, 1):
        if key not in value:
            return None
        value, expected = value[key], kind if depth == len(keys) else dict
        if not isinstance(value, expected):
            raise ValueError(f"`{'.'.join(keys[:depth])}` is not {'a list' if expected is list else 'an object'}")
    return value
