"""cued's table in a TOML settings file."""

import tomllib

import tomlkit

from cued.harnesses.payloads import Fields, fields
from cued.harnesses.setup.plan import Edit


def toml_table(path: str, what: str, section: str, name: str, value: Fields) -> Edit:
    """The table `[section.name]`. Keys that the user added to it are kept."""

    def present(settings: str) -> Fields | None:
        tables = tomllib.loads(settings).get(section, {})
        if not isinstance(tables, dict) or not isinstance(tables.get(name, {}), dict):
            raise ValueError(f"`{section}.{name}` cannot be a table there")
        return tables.get(name)

    def add(settings: str) -> str:
        if (table := present(settings)) is not None and table | value == table:
            return settings
        document = tomlkit.parse(settings)
        document.setdefault(section, tomlkit.table(is_super_table=True))
        fields(document[section]).setdefault(name, {})
        fields(document[section])[name].update(value)
        return _checked(tomlkit.dumps(document))

    def remove(settings: str) -> str:
        if present(settings) is None:
            return settings
        document = tomlkit.parse(settings)
        del fields(document[section])[name]
        if not document[section]:
            del document[section]
        return _checked(tomlkit.dumps(document).rstrip("\n") + "\n").lstrip("\n")

    return Edit(path, what, add, remove)


def _checked(settings: str) -> str:
    tomllib.loads(settings)
    return settings
