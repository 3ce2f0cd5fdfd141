from cued.cli.common import Json, here, say, say_json
from cued.cli.init import Clients, Editors, User
from cued.install.clients import uninstall
from cued.install.plan import Target
from cued.install.telling import as_lines, as_record


def command(harness: Clients = None, editor: Editors = None, user: User = False, json: Json = False) -> None:
    """Take cued out of the clients' settings. Your notes are kept.

    Where cued is installed for all repositories, this opts the current one out.

    Example: `cued uninstall --user`
    """
    workspace = here()
    outcome = uninstall(Target(workspace, user), harness or [], editor or [])
    if json:
        say_json(as_record(outcome))
        return
    say(
        "\n".join(
            [
                *(as_lines(outcome, workspace.root) or ["There was nothing to remove."] * (not outcome.remarks)),
                *outcome.remarks,
            ]
        )
    )
    if workspace.is_set_up:
        say(f"The notes are kept, in {workspace.store}")
