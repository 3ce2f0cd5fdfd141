"""Which remembered verdicts a change to some other file may have overtaken."""

from collections.abc import Collection

from cued.code.judging.cache import VerdictCache
from cued.code.judging.checkout import Checkout, kind_of
from cued.code.judging.listing import list_changed, list_uncommitted, mark
from cued.workspace.git import head
from cued.workspace.paths import Workspace

_MOST_FILES_READ = 200


def expire_lost(checkout: Checkout, cache: VerdictCache, edited: list[str] | None) -> None:
    """Lost code can turn up in any file."""
    if not (lost := cache.lost()):
        return
    changed = _changed_files(checkout.workspace, cache) if edited is None else edited
    is_unknown = changed is None or len(changed) > _MOST_FILES_READ
    texts: dict[str, list[bytes]] = {}
    for path in changed if changed and not is_unknown else ():
        if version := checkout.read_if_possible(path):
            texts.setdefault(kind_of(path), []).append(version.data)
    for key, path, search_words in lost:
        words = search_words.encode("utf-8", "replace").split()
        if is_unknown or any(all(word in text for word in words) for text in texts.get(kind_of(path), ())):
            cache.expire(path, key)
    cache.save()


def _changed_files(workspace: Workspace, cache: VerdictCache) -> Collection[str] | None:
    """Since the last call. None if git cannot tell."""
    before, last_commit = cache.marks("uncommitted"), cache.marks("round").get("commit")
    now, commit = {path: mark(workspace, path) for path in list_uncommitted(workspace)}, head(workspace).commit
    committed = [] if last_commit == commit else list_changed(workspace, last_commit) if last_commit else None
    changed = {path for path in before.keys() | now.keys() if before.get(path) != now.get(path)}
    if changed:
        cache.clear_marks("uncommitted")
        for path, signature in now.items():
            cache.set_mark("uncommitted", path, signature)
    cache.set_mark("round", "commit", commit)
    cache.clear_mark("round", "unwatched")
    return None if committed is None else changed.union(committed)
