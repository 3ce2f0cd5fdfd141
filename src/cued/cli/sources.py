"""Finding what `import` and `distill` read."""

import os
from typing import NamedTuple

from cued.clients import Harness
from cued.clients.instructions import clients_loading, instruction_files
from cued.clients.transcripts import detect, find_transcripts, native_memory
from cued.features.capture.importers.documents import Document
from cued.workspace.errors import CuedError
from cued.workspace.files import list_files
from cued.workspace.paths import Workspace

_DOCUMENT_SUFFIXES = (".md", ".mdc", ".markdown", ".cursorrules")


class Sources(NamedTuple):
    exports: list[str]
    documents: list[Document]
    transcripts: list[tuple[Harness, str]]


def found_here(workspace: Workspace) -> Sources:
    documents = [Document(workspace.inside(path), path, clients_loading(path)) for path in instruction_files(workspace)]
    for folder in native_memory(workspace):
        documents += [_document(workspace, entry.path) for entry in list_files(folder, ".md")]
    return Sources([], documents, oldest_first(find_transcripts(workspace)))


def named(workspace: Workspace, paths: list[str]) -> Sources:
    sources = Sources([], [], [])
    for path in paths:
        if os.path.isdir(path):
            sources.documents.extend(_document(workspace, entry.path) for entry in list_files(path, ".md"))
        elif path != "-" and not os.path.exists(path):
            raise CuedError(f"there is no file {path}; name an export, a transcript or a Markdown file")
        elif path.lower().endswith(_DOCUMENT_SUFFIXES):
            sources.documents.append(_document(workspace, path))
        else:
            try:
                sources.transcripts.append((detect(path), path))
            except CuedError:
                sources.exports.append(path)
    return sources._replace(transcripts=oldest_first(sources.transcripts))


def oldest_first(transcripts: list[tuple[Harness, str]]) -> list[tuple[Harness, str]]:
    """A fix is linked to a failure only if the failure is known by then. Sessions in a database keep their order."""
    return sorted(transcripts, key=lambda pair: os.path.getmtime(pair[1]) if os.path.exists(pair[1]) else 0)


def _document(workspace: Workspace, path: str) -> Document:
    if name := workspace.relative(path, os.getcwd()):
        return Document(path, name, clients_loading(name))
    name = os.path.basename(path)
    return Document(path, f"memory file {name}", clients_loading(f"~/memory/{name}"), is_memory=True)
