"""What the timing benchmarks share: cued installed as a user has it, a clean environment, and a stopwatch."""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[1]
# What a download needs, wherever the benchmark runs.
_PASSED_ON = ("PATH", "HF_HUB_", "SSL_CERT", "REQUESTS_CA", "HTTP_PROXY", "HTTPS_PROXY")
# A child's peak memory starts from its parent's, so a small parent measures it.
_PEAK = (
    "import os, resource, sys; os.waitpid(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
)


class Run(NamedTuple):
    command: Sequence[str]
    stdin: str = ""
    expect: Callable[[str], bool] = lambda output: True  # a hook that does nothing is quick, and must not count


class Timing(NamedTuple):
    ratio: float  # of the medians, to a bare interpreter's
    milliseconds: float


def install_cued(folder: Path, interpreter: str = sys.executable) -> Path:
    """This checkout as a compiled, non-editable install in its own environment. Returns that environment's python."""
    python = folder / "bin" / "python"
    subprocess.run(["uv", "venv", "--quiet", "--allow-existing", "--python", interpreter, folder], check=True)
    install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--reinstall-package", "cued"]
    subprocess.run([*install, "--python", python, f"{CHECKOUT}[model]"], check=True)
    return python


def clean_environment(home: Path) -> dict[str, str]:
    home.mkdir(parents=True, exist_ok=True)
    identity = {f"GIT_{role}_{part}": "bench" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    kept = {name: value for name, value in os.environ.items() if name.upper().startswith(_PASSED_ON)}
    return kept | identity | {"HOME": str(home), "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}


def execute(run: Run, cwd: Path, environment: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        [*map(str, run.command)], input=run.stdin, cwd=cwd, env=environment, capture_output=True, text=True, check=False
    )
    if done.returncode or not run.expect(done.stdout):
        raise SystemExit(f"{run.command} on {run.stdin[:300]!r} gave {done.returncode}: {done.stdout}{done.stderr}")
    return done


def interleaved(
    cases: Mapping[str, Callable[[], Run | list[Run]]],
    python: Path,
    cwd: Path,
    environment: Mapping[str, str],
    rounds: int,
) -> dict[str, Timing]:
    """Whole processes in shuffled order, after one warm-up. Each case prepares its next runs off the clock."""
    every = {**cases, "": lambda: Run([str(python), "-I", "-S", "-c", "pass"])}
    seconds: dict[str, list[float]] = {name: [] for name in every}
    shuffler = random.Random(0)
    for _ in range(rounds + 1):
        for name in shuffler.sample([*every, ""], len(every) + 1):
            runs = every[name]()
            started = time.perf_counter()
            for run in runs if isinstance(runs, list) else [runs]:
                execute(run, cwd, environment)
            seconds[name].append(time.perf_counter() - started)
    medians = {name: statistics.median(taken[1:]) for name, taken in seconds.items()}
    return {name: Timing(median / medians[""], median * 1000) for name, median in medians.items()}


def peak_megabytes(run: Run, cwd: Path, environment: Mapping[str, str]) -> float:
    measured = run._replace(command=[sys.executable, "-I", "-S", "-c", _PEAK, *run.command])
    return int(execute(measured, cwd, environment).stderr.split()[-1]) / 1024


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (headings, ["---", *["--:"] * (len(headings) - 1)], *rows):
        print("| " + " | ".join(map(str, row)) + " |")
