"""The languages that cued reads. Light enough to import on every hook."""

import os
from typing import NamedTuple


class Language(NamedTuple):
    name: str
    extensions: str  # separated by spaces
    package: str  # of the grammar
    queries: str = ""  # files in queries/, separated by spaces; empty for data and prose, which are not code
    modules: str = ""  # how its imports find files: a key of modules.SYSTEMS
    entry: str = "language"  # the package's function that gives the grammar

    @property
    def is_code(self) -> bool:
        return bool(self.queries)


LANGUAGES = (
    Language("python", ".py .pyi .pyw", "tree_sitter_python", "python", "python"),
)
_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.extensions.split()}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(os.path.splitext(path)[1].lower())
