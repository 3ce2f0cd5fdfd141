"""Set up the half-done tasks through real clients, and check them after a model was told only to continue.

python -m benchmarks.continuity.trial prepare NEW_FOLDER
python -m benchmarks.continuity.trial check FOLDER
"""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.continuity.half_done import TASKS, HalfDone
from tests.clients.drivers import driver_for
from tests.support.project import Project


def prepare(task: HalfDone, folder: Path) -> None:
    home = folder / "first-homes" / task.name
    home.mkdir(parents=True)
    project = Project.create(folder / task.name, home)
    for path, text in {".gitignore": "__pycache__/\n", **task.files}.items():
        project.write(path, text)
    project.commit()
    for client in {task.client, "claude-code"}:
        driver_for(client, project).install("--no-mcp")
    driver_for(task.client, project).run(task.prompt, *task.steps)
    if task.client != "claude-code":
        project.git("switch", "--quiet", "--create", task.name)
        project.git("commit", "--quiet", "--message", "Start", *task.files)


def passes(task: HalfDone, folder: Path) -> bool:
    done = subprocess.run([sys.executable, "-B", "-c", task.check], cwd=folder / task.name, capture_output=True)
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=("prepare", "check"))
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    for task in TASKS:
        if options.verb == "prepare":
            prepare(task, options.folder.resolve())
        print(task.name, "finished" if passes(task, options.folder) else "not finished")


if __name__ == "__main__":
    main()
