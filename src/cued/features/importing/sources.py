"""Finding what `import` and `distill` read."""

import os
from typing import NamedTuple

from cued.clients import Harness
from cued.clients.instructions import instruction_files
from cued.clients.memories import MemoryFile, memory_files
from cued.clients.transcripts import detect, find_transcripts
from cued.features.importing.documents import Document, instruction_document
from cued.notes.copies import DOCUMENT_SUFFIXES, MEMORY
from cued.workspace.config import load_config
from cued.workspace.errors import CuedError
from cued.workspace.files import list_files
from cued.workspace.loading import clients_loading, with_includes
from cued.workspace.paths import Workspace
from cued.workspace.privacy import is_ignored


class ImportSources(NamedTuple):
    exports: list[str]
    documents: list[Document]
    transcripts: list[tuple[Harness, str]]
    is_everything: bool = False  # so that a file which is not among them has been deleted


def found_here(workspace: Workspace) -> ImportSources:
    documents = [each for path in instruction_files(workspace) for each in _with_includes(workspace, path)]
    documents += map(_memory, memory_files(workspace))
    return ImportSources([], _each_once(documents), oldest_first(find_transcripts(workspace)), is_everything=True)


def named(workspace: Workspace, paths: list[str]) -> ImportSources:
    sources = ImportSources([], [], [])
    for path in paths:
        if os.path.isdir(path):
            for entry in sorted(list_files(path, ""), key=lambda entry: entry.name):
                is_document = entry.name.lower().endswith(DOCUMENT_SUFFIXES)
                sources.documents.extend(_named_document(workspace, entry.path, is_chosen=False) if is_document else ())
        elif path != "-" and not os.path.exists(path):
            raise CuedError(f"there is no file {path}; name an export, a transcript or a Markdown file")
        elif path.lower().endswith(DOCUMENT_SUFFIXES):
            sources.documents.extend(_named_document(workspace, path, is_chosen=True))
        else:
            try:
                sources.transcripts.append((detect(path), path))
            except CuedError:
                sources.exports.append(path)
    return ImportSources(sources.exports, _each_once(sources.documents), oldest_first(sources.transcripts))


def oldest_first(transcripts: list[tuple[Harness, str]]) -> list[tuple[Harness, str]]:
    """A fix is linked to a failure only if the failure is known by then. Sessions in a database keep their order."""
    return sorted(transcripts, key=lambda pair: os.path.getmtime(pair[1]) if os.path.exists(pair[1]) else 0)


def _named_document(workspace: Workspace, path: str, is_chosen: bool) -> list[Document]:
    if name := workspace.relative(path, os.getcwd()):
        if is_chosen and is_ignored(load_config(workspace), name):
            raise CuedError(f"{name} is covered by the setting `ignored_paths`, so cued does not read it")
        return _with_includes(workspace, name)
    real = os.path.realpath(path)
    own = [_memory(each) for each in memory_files(workspace) if os.path.realpath(each.path) == real]
    return own or [Document(path, MEMORY + os.path.basename(path), is_memory=True)]


def _with_includes(workspace: Workspace, name: str) -> list[Document]:
    config, clients = load_config(workspace), clients_loading(name)
    # Instructions also include such files as package.json, which make no statements.
    names = with_includes(workspace, [name]) if clients else [name]
    return [
        instruction_document(
            workspace.root, each, clients_loading(each) or clients, "" if clients_loading(each) else name
        )
        for each in names
        if each.lower().endswith(DOCUMENT_SUFFIXES) and not is_ignored(config, each)
    ]


def _memory(file: MemoryFile) -> Document:
    name = f"{MEMORY}{file.name}"
    return Document(file.path, name, (file.client,), is_memory=True, is_about_all_projects=file.is_about_all_projects)


def _each_once(documents: list[Document]) -> list[Document]:
    found: dict[str, Document] = {}
    for document in documents:
        found.setdefault(os.path.realpath(document.path), document)
    return list(found.values())
