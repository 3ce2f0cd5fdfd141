"""cued's table in a TOML settings file."""

import re

import tomlkit
from tomlkit.items import InlineTable

from cued.clients.payloads import Fields, fields
from cued.install.plan import Edit
from cued.workspace.toml_text import parse_toml


def toml_table(path: str, what: str, section: str, name: str, value: Fields) -> Edit:
    """The table `[section.name]`. Keys that the user added to it are kept."""

    def present(settings: str) -> Fields | None:
        tables = parse_toml(settings).get(section, {})
        if not isinstance(tables, dict) or not isinstance(tables.get(name, {}), dict):
            raise ValueError(f"`{section}.{name}` cannot be a table there")
        return tables.get(name)

    def add(settings: str) -> str:
        if (table := present(settings)) is not None and table | value == table:
            return settings
        document = tomlkit.parse(settings)
        if table is None and not isinstance(document.get(section), InlineTable):
            # Among dotted keys, tomlkit would put the header where it takes in the keys that follow.
            edited = (settings and f"{settings}\n") + tomlkit.dumps({section: {name: value}})
        else:
            fields(document[section]).setdefault(name, {}).update(value)
            edited = tomlkit.dumps(document)
        return _checked(settings, edited, section, name)

    def remove(settings: str) -> str:
        if present(settings) is None:
            return settings
        # To tomlkit the comment above the next table is part of this one, so only the keys and the header go.
        document = tomlkit.parse(settings)
        table = fields(document[section])[name]
        for key in list(table):
            del table[key]
        document = tomlkit.parse(re.sub(rf'(?m)^\[{section}\."?{name}"?\]$\n?', "", tomlkit.dumps(document)))
        fields(document.get(section)).pop(name, None)
        return _checked(settings, (tomlkit.dumps(document).rstrip("\n") + "\n").lstrip("\n"), section, name)

    return Edit(path, what, add, remove)


def _checked(before: str, after: str, section: str, name: str) -> str:
    old, new = parse_toml(before), parse_toml(after)
    for settings in (old, new):
        settings.setdefault(section, {}).pop(name, None)
    if old != new:
        raise ValueError("it holds TOML that cued cannot edit in place")
    return after
