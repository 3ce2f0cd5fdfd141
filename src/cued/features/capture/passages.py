"""Moved to `cued.features.importing.statements`."""

from cued.features.importing.statements import read_document
from cued.features.importing.statements import statements_in as passages_in
from cued.workspace.loading import MAX_DOCUMENT_BYTES

__all__ = ["MAX_DOCUMENT_BYTES", "passages_in", "read_document"]
