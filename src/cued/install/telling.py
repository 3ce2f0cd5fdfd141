"""What `init` and `uninstall` say that they did."""

import os

from cued.install.clients import Outcome


def as_lines(outcome: Outcome, root: str) -> list[str]:
    return [
        f"{change.action:<9} {change.file.path.removeprefix(os.path.join(root, ''))}: {', '.join(change.what)}"
        for change in outcome.changes
    ]


def as_record(outcome: Outcome) -> dict[str, object]:
    changes = [
        {"path": change.file.path, "action": change.action, "what": list(change.what)} for change in outcome.changes
    ]
    return {"harnesses": [client.name for client in outcome.clients], "changes": changes, "remarks": outcome.remarks}
