import re
from pathlib import Path

import cued
from cued.clients import HARNESSES

PACKAGE = Path(cued.__file__).parent


def test_only_clients_and_install_know_a_clients_name():
    # A comment may name one, and so may a file's name, such as CLAUDE.md or .claude.
    name = re.compile(rf"(?im)^[^#\n]*(?<!\.)\b({'|'.join(harness.program for harness in HARNESSES)})\b(?!\.md)")
    outside = [
        path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] not in ("clients", "install")
    ]
    # Recall, which lies below the clients, needs the table of the instruction files that each one loads.
    outside.remove(PACKAGE / "workspace/loading.py")
    assert [path.name for path in outside if name.search(path.read_text(encoding="utf-8"))] == []


def test_the_docs_name_the_versions_that_are_tested():
    checkout = Path(__file__).parents[2]
    pins = "".join((checkout / ".ci/clients" / name).read_text() for name in ("package.json", "install"))
    versions = set(re.findall(r'(?:": "|==)(\d+\.\d+\.\d+)', pins))
    assert len(versions) >= len(HARNESSES)
    assert versions == set(re.findall(r"\d+\.\d+\.\d+", (checkout / "docs/clients.md").read_text(encoding="utf-8")))
