"""Public scanners on the same cases. Any finding in a case's file counts, and nothing is checked against a service."""

import json
import subprocess
from pathlib import Path


def kingfisher(folder: Path) -> set[int]:
    options = ["--no-validate", "--no-update-check", "--no-dedup", "--confidence", "low", "--jobs", "1"]
    output = _run(["kingfisher", "scan", ".", *options, "--format", "jsonl"], folder)
    records = (json.loads(line) for line in output.splitlines() if line.startswith("{"))
    return {_number(folder, record["finding"]["path"]) for record in records if "finding" in record}


def detect_secrets(folder: Path) -> set[int]:
    output = _run(["detect-secrets", "--cores", "1", "scan", "--all-files", "--no-verify"], folder)
    return {_number(folder, path) for path in json.loads(output)["results"]}


def _run(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if not done.stdout:
        raise SystemExit(f"{command[0]} failed: {done.stderr}")
    return done.stdout


def _number(folder: Path, path: str) -> int:
    return int((folder / path).resolve().relative_to(folder.resolve()).parts[0])


SCANNERS = {"kingfisher": kingfisher, "detect-secrets": detect_secrets}
