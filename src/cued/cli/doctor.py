import typer

from cued.cli.common import Json, finish_what_hooks_left, here, say_json, say_table
from cued.features.upkeep.health import examine
from cued.install.checkup import check_clients


def command(json: Json = False) -> None:
    """Check that cued works here: run each installed hook, and look at the store, notes, settings and model.

    Exits 1 if a check failed. Example: `cued doctor --json`
    """
    workspace = here()
    finish_what_hooks_left()
    checks = [*check_clients(workspace), *examine(workspace)]
    if json:
        say_json([check._asdict() for check in checks])
    else:
        say_table(("check", "result", "detail"), checks)
    if any(check.level == "failed" for check in checks):
        raise typer.Exit(1)
