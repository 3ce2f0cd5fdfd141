"""A small file in each language."""

from pathlib import Path

from cued.code.syntax import Parsed, parse

SAMPLES = {file.stem: file.read_text() for file in sorted(Path(__file__).with_name("samples").glob("*.sample"))}


def read(path: str, text: str | None = None) -> Parsed:
    parsed = parse(path, (SAMPLES[path] if text is None else text).encode())
    assert parsed
    return parsed
