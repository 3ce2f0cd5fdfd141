"""Whether the hooks in the clients' settings really work."""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping

from cued.clients import HARNESSES, Harness
from cued.install.clients import is_in_use
from cued.install.installer import is_current, is_present
from cued.install.layouts import installation_of
from cued.install.plan import Edit, Target
from cued.install.presence import installed_at
from cued.install.receipts import Receipts
from cued.install.settings_file import is_tracked, read_settings
from cued.install.shells import is_older_hook, through
from cued.workspace.diagnosis import Diagnosis
from cued.workspace.errors import CuedError
from cued.workspace.opting import has_opted_out
from cued.workspace.paths import Workspace

_PROBE_ANSWER = "cued-probe-ok"
_PATIENCE = 30


def check_clients(workspace: Workspace) -> list[Diagnosis]:
    checks: list[Diagnosis] = []
    absent, scope = [], ""
    for harness in HARNESSES:
        try:
            targets = installed_at(harness, workspace)
            for target in targets:
                checks += dict.fromkeys(_check(harness, target))
        except CuedError as error:
            checks.append(Diagnosis(harness.name, "failed", str(error)))
            continue
        scope = " --user" if any(target.plugin for target in targets) else scope
        if len(targets) > 1:
            twice = "is installed twice, so each event starts a second process that does nothing; run `cued init`"
            checks.append(Diagnosis(harness.name, "warning", twice))
        if not targets and is_in_use(harness, Target(workspace)):
            absent.append(harness.name)
    checks += [Diagnosis(name, "warning", f"has no hooks; run `cued init --harness {name}{scope}`") for name in absent]
    if has_opted_out(workspace):
        checks.append(Diagnosis("clients", "warning", "this repository has opted out; `cued init` opts in again"))
    return checks or [Diagnosis("clients", "warning", "no client has cued's hooks; run `cued init`")]


def _check(harness: Harness, target: Target) -> Iterator[Diagnosis]:
    installation = installation_of(harness, target)
    remedy = f"run `cued init --harness {harness.name}{' --user' if target.user else ''}`"
    for edit in [*installation.hooks, *filter(is_present, installation.mcp)]:
        if not is_present(edit):
            yield Diagnosis(harness.name, "failed", f"{edit.path} lacks cued's {edit.what}; {remedy}")
            continue
        current = is_current(edit)
        commands = dict.fromkeys(edit.commands(read_settings(edit.path).text))
        if not current:
            fault = "an older, slower command" if any(map(is_older_hook, commands)) else "not what this cued installs"
            yield Diagnosis(harness.name, "warning", f"{edit.what} in {edit.path}: {fault}; {remedy}")
        for command in commands:
            if not current and not _was_written_here(edit, target):
                yield Diagnosis(
                    harness.name, "failed", f"{edit.path} came from elsewhere, so its hook was not run; {remedy}"
                )
            elif _answers(through(installation.shell, command), installation.probe, target.root):
                yield Diagnosis(harness.name, "ok", f"the hook in {edit.path} ran and answered")
            else:
                yield Diagnosis(
                    harness.name, "failed", f"the hook `{command}` in {edit.path} does not answer; {remedy}"
                )
    yield from (Diagnosis(harness.name, "failed", problem) for problem in installation.problems())


def _was_written_here(edit: Edit, target: Target) -> bool:
    """A cloned repository can bring settings whose command merely looks like cued's."""
    outside = not edit.path.startswith((os.path.join(target.root, ""), os.path.join(target.main_root, "")))
    return outside or (Receipts(target).get(edit.path) is not None and not is_tracked(edit.path))


def _answers(words: list[str], payload: Mapping[str, object], cwd: str) -> bool:
    try:
        done = subprocess.run(
            words,
            input=json.dumps(payload).encode(),
            cwd=cwd,
            env=os.environ | {"CUED_PROBE": "1"},
            capture_output=True,
            timeout=_PATIENCE,
            check=False,
        )
    except (subprocess.TimeoutExpired, OSError):
        return False
    return done.returncode == 0 and _PROBE_ANSWER.encode() in done.stdout
