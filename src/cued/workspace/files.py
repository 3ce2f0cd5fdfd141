"""Reading and writing files so that a killed process never leaves half of one."""

import errno
import os
import sys
import time

from cued.workspace.errors import CuedError

TYPE_CHECKING = False  # the gate imports this module
if TYPE_CHECKING:
    from collections.abc import Callable

IS_WINDOWS = os.name == "nt"
_PAUSES = (0.005, 0.02, 0.05, 0.1, 0.2)
_LOCKED_BYTE = 2**31 - 2  # past the end of any log, so that readers are not locked out
# A file written twice within one tick of the file system's clock keeps its timestamps.
_FINE_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_000_000_000
# Git carries no entry of this name, so a folder that has one came with no clone and with no archive of a commit.
_MADE_HERE = ".git"


def read_text(path: str | int, limit: int | None = None) -> str:
    """A UTF-8 file as text, without its BOM and with plain newlines. `limit` is in bytes."""
    if limit is not None and os.path.getsize(path) > limit:
        raise CuedError(f"{path} is larger than the limit of {limit:,} bytes; shorten or split it")
    try:
        with open(path, encoding="utf-8") as file:
            return file.read().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise CuedError(f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8") from None


def write_atomic(path: str, text: str | bytes, *, private: bool = True, durable: bool = True) -> None:
    """Replace a file in one step. Derived data can skip the wait for the disk with `durable=False`."""
    folder, name = os.path.split(path)
    if private:
        make_private_folder(folder)
    else:
        os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda target, flags: os.open(target, flags, mode)) as file:
            file.write(text if isinstance(text, bytes) else text.encode("utf-8", "replace"))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        replace(draft, path)
    finally:
        remove(draft)


def append_line(path: str, line: str) -> None:
    """Add a line to a private log in a single write, so that parallel writers do not interleave."""
    make_private_folder(os.path.dirname(path))
    with open(path, "ab", buffering=0, opener=lambda target, flags: os.open(target, flags, 0o600)) as file:
        data = f"{line}\n".encode("utf-8", "replace")
        if sys.platform == "win32":  # there, appending is a seek and then a write
            import msvcrt

            file.seek(_LOCKED_BYTE)
            _once_closed(lambda: msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1))
        if (written := file.write(data)) < len(data):
            file.truncate(file.tell() - written)  # or the next line would be joined to the torn one
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)


def file_name_for(name: str) -> str:
    """A client's id for something, as a name that is safe in any folder."""
    safe = "".join(c if c.isascii() and (c.isalnum() or c in "-_") else f"%{ord(c):x}" for c in name)
    return safe[-150:] or "none"


def remove(path: str) -> None:
    try:  # noqa: SIM105 - plain enough, and on the hook's path
        _once_closed(os.remove, path)
    except FileNotFoundError:
        pass


def replace(draft: str, path: str) -> None:
    _once_closed(os.replace, draft, path)


def _once_closed(change: "Callable[..., None]", *paths: str) -> None:
    """Windows refuses to replace or delete a file while another hook, an editor or a virus scanner has it open."""
    for pause in _PAUSES if IS_WINDOWS else ():
        try:
            return change(*paths)
        except PermissionError:
            time.sleep(pause)
    return change(*paths)


def list_files(folder: str, suffix: str) -> list[os.DirEntry[str]]:
    """The regular files in a folder that end in `suffix`, in any letter case.

    Links are not followed. A name that is not UTF-8 is left out, since no index could hold it.
    """
    try:
        with os.scandir(folder) as entries:
            found = [e for e in entries if e.name.lower().endswith(suffix) and e.is_file(follow_symlinks=False)]
        return [e for e in found if e.name.isascii() or e.name.encode("utf-8", "replace").decode() == e.name]
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            raise
        return []


def make_private_folder(folder: str) -> str:
    """Its missing parents are private too, which `makedirs` would not make them."""
    if not os.path.isdir(folder):
        if (parent := os.path.dirname(folder)) not in ("", folder):
            make_private_folder(parent)
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder


def make_ignored_folder(folder: str) -> str:
    """A private folder in the work tree that never shows in `git status`."""
    refuse_planted(folder)
    make_private_folder(os.path.join(make_private_folder(folder), _MADE_HERE))
    ignore = os.path.join(folder, ".gitignore")
    if not os.path.exists(ignore):
        write_atomic(ignore, "*\n")
    return folder


def is_made_here(folder: str) -> bool:
    """Whether `make_ignored_folder` made this folder, in this very place."""
    return os.path.isdir(os.path.join(folder, _MADE_HERE)) and os.path.realpath(folder) == folder


def refuse_planted(folder: str) -> None:
    """Private data is never read from, or written through, what someone else put in its place."""
    has_content = os.path.isdir(folder) and os.listdir(folder)
    if os.path.realpath(folder) != folder or (has_content and not is_made_here(folder)):
        raise CuedError(f"{folder} is behind a link, or holds files that cued did not make here; move it away")


def signature(path: str | os.DirEntry[str]) -> str:
    """A value that differs whenever the file or folder does, without reading it."""
    try:
        return _signature(os.stat(path), time.time_ns())
    except OSError:  # also a loop of links, or a name that is too long
        return "absent"


def plain_signature(path: str) -> str:
    """What `signature` will be once the clock has moved on, for one who knows that nobody else is writing."""
    try:
        return _signature(os.stat(path), 2**70)
    except OSError:
        return "absent"


def signatures(folder: str, suffix: str) -> dict[str, str]:
    """The signature of each file that `list_files` finds, by name."""
    now = time.time_ns()
    found = {}
    for entry in list_files(folder, suffix):
        try:
            found[entry.name] = _signature(entry.stat(), now)
        except FileNotFoundError:
            continue
    return found


def changed_at(status: os.stat_result) -> int:
    """When a file last changed in any way, in nanoseconds. On Windows `ctime` is when it was created."""
    return max(status.st_ctime_ns, status.st_mtime_ns) if IS_WINDOWS else status.st_ctime_ns


def _signature(status: os.stat_result, now: int) -> str:
    changed = changed_at(status)
    tick = _FINE_TICK_NS if changed % 1_000_000_000 else _COARSE_TICK_NS
    if -_COARSE_TICK_NS < now - changed < tick:
        return os.urandom(8).hex()
    return f"{status.st_mtime_ns}:{changed}:{status.st_size}"
