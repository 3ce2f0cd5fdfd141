"""Which remembered verdicts a change to some other file may have overtaken."""

from collections.abc import Sequence

from cued.code.judging.cache import VerdictCache
from cued.code.judging.listing import list_uncommitted, mark
from cued.workspace.errors import CuedError
from cued.workspace.paths import Workspace

_LARGEST_READ = 2_000_000
_MOST_FILES_READ = 200


def expire_lost(workspace: Workspace, cache: VerdictCache, edited: Sequence[str] | None) -> None:
    """Lost code can turn up in any file. Commits are not looked at: its verdict rests on HEAD already."""
    lost = [(key, path, needles) for key, path, _, needles in cache.away() if needles is not None]
    changed = (_changed_files(workspace, cache) if edited is None else edited) if lost else ()
    if len(changed) > _MOST_FILES_READ:
        cache.expire(key for key, _, _ in lost)
    elif changed:
        from cued.code.judging.checkout import kind_of

        texts: dict[str, list[bytes]] = {}
        for path in changed:
            texts.setdefault(kind_of(path), []).append(_content(workspace, path))
        for key, path, needles in lost:
            words = needles.encode("utf-8", "replace").split()
            if any(all(word in text for word in words) for text in texts.get(kind_of(path), ())):
                cache.expire([key])
    cache.save()


def _changed_files(workspace: Workspace, cache: VerdictCache) -> list[str]:
    before = cache.marks("uncommitted")
    now = {path: mark(workspace, path) for path in list_uncommitted(workspace)}
    changed = [path for path in before.keys() | now.keys() if before.get(path) != now.get(path)]
    if changed:
        cache.clear_marks("uncommitted")
        for path, signature in now.items():
            cache.set_mark("uncommitted", path, signature)
    return changed


def _content(workspace: Workspace, path: str) -> bytes:
    from cued.code.judging.checkout import read_file

    try:
        return read_file(workspace, path, _LARGEST_READ) or b""
    except CuedError:
        workspace.check_time("looking for lost code")
        return b""
