"""cued's entries in a JSON settings file. With `comments`, the file may hold // and /* */ comments."""

from collections.abc import Iterator, Mapping
from typing import Any

from cued.clients.payloads import Fields, fields, text
from cued.install.json_text import Keys, drop, parse, put
from cued.install.plan import Edit
from cued.install.settings_file import read_settings
from cued.install.shells import is_own_hook


def json_entry(path: str, what: str, keys: tuple[str, ...], value: Fields, *, comments: bool = False) -> Edit:
    """One object that is cued's, such as its MCP server. Fields that the user added to it are kept."""

    def add(settings: str) -> str:
        present = _find(parse(settings, comments=comments), keys, dict) or {}
        return settings if present | value == present else put(settings, keys, present | value)

    def remove(settings: str) -> str:
        return settings if _find(parse(settings, comments=comments), keys, dict) is None else drop(settings, keys)

    return Edit(path, what, add, remove)


def json_value(path: str, what: str, keys: tuple[str, ...], value: str | bool, *, comments: bool = False) -> Edit:
    """One plain setting that is cued's."""

    def present(settings: str) -> object:
        return _find(parse(settings, comments=comments), keys, object)

    return Edit(
        path,
        what,
        add=lambda settings: settings if present(settings) == value else put(settings, keys, value),
        remove=lambda settings: settings if present(settings) is None else drop(settings, keys),
    )


def json_list_item(path: str, what: str, key: str, item: str) -> Edit:
    def present(settings: str) -> list[object]:
        return _find(parse(settings), (key,), list) or []

    def add(settings: str) -> str:
        return settings if item in (items := present(settings)) else put(settings, (key, len(items)), item)

    def remove(settings: str) -> str:
        return drop(settings, (key, items.index(item))) if item in (items := present(settings)) else settings

    return Edit(path, what, add, remove)


def read_json(path: str) -> Fields:
    """A client's settings. A file that cannot be parsed sets nothing; the client itself reports it."""
    try:
        return parse(read_settings(path).text, comments=True)
    except ValueError:
        return {}


def json_hooks(
    path: str, handler: Fields, matchers: Mapping[str, str], timeouts: Mapping[str, int], *, comments: bool = False
) -> Edit:
    """A hook for each event in `matchers`, laid out as {"hooks": {EVENT: [{"matcher": ..., "hooks": [...]}]}}.

    `timeouts` is in the client's own unit, by event, with the default under "".
    """

    def group(event: str) -> Fields:
        timed = {"type": "command", **handler, "timeout": timeouts.get(event, timeouts[""])}
        return ({"matcher": matchers[event]} if matchers[event] else {}) | {"hooks": [timed]}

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
                if is_own_hook(command):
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
