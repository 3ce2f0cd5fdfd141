"""What the user has told cued to stay out of: a whole session, or some paths."""

import os

from cued.workspace.config import Config
from cued.workspace.errors import CuedError
from cued.workspace.globs import matches_path

HUSH_FOLDER = "hushed"  # in the store, for the checksums of private words
# No rule can tell which values in these are secret.
_FILES_OF_SECRETS = (".env", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials")
_NAMES_OF_SECRETS = ("credentials", "secrets", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".vault_pass")
_ENDINGS_OF_SECRETS = (".env", ".pem", ".key", ".p8", ".ppk", ".tfstate", ".secret", ".secrets", ".token")


def is_off() -> bool:
    """Whether this process belongs to a session that is neither recorded nor told anything."""
    return os.environ.get("CUED", "").strip().lower() in ("off", "0", "false", "no")


def refuse_when_off() -> None:
    if is_off():
        raise CuedError("cued is off in this session (CUED=off), so nothing was saved")


def is_ignored(config: Config, path: str) -> bool:
    """Whether `ignored_paths` covers a path from the root. Letter case is ignored, as some file systems ignore it."""
    return any(matches_path(_tidied(pattern), path.lower()) for pattern in config.ignored_paths if pattern.strip())


def holds_secrets(path: str) -> bool:
    """Whether a file is, by its name, one whose content is never copied. It may still be anchored and compared."""
    name = path.rpartition("/")[2].lower()
    return (
        name in _FILES_OF_SECRETS + _NAMES_OF_SECRETS or name.startswith(".env.") or name.endswith(_ENDINGS_OF_SECRETS)
    )


def _tidied(pattern: str) -> str:
    return pattern.strip().lower().replace("\\", "/")
