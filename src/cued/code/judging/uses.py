"""The functions, constants and constructors that anchored code uses directly, and whether they have changed."""

from cued.code.anchors import Ref, Stamp
from cued.code.judging.cache import VerdictCache
from cued.code.judging.checkout import Checkout
from cued.code.judging.history import History, is_commit
from cued.code.judging.snapshots import load_snapshot
from cued.code.judging.sources import UNTOUCHED, CheckoutSources, Found, Used, definition
from cued.code.judging.version import CONTAINERS, Version
from cued.code.outline import Reference
from cued.workspace.tuples import NamedTuple

_MOST_USES = 60
_MOST_NAMED = 3
_OWN = ("self", "this", "cls", "Self", "static")
_NEEDS_SELF = ("python", "javascript", "typescript", "tsx", "php", "go", "rust")  # a bare name is never a member


class ChangedUse(NamedTuple):
    label: str
    text: str  # the hash of its lines as they were stamped
    now: Used | None


class Uses:
    """A use is labelled as the body writes it, with `()` after a call, so the same body has the same labels."""

    def __init__(self, checkout: Checkout, history: History, cache: VerdictCache) -> None:
        self._history = history
        self._checkout = checkout
        self._sources = CheckoutSources(checkout, cache)

    def describe(self, version: Version, ref: Ref) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The `uses` and `imports` of a stamp."""
        entries: list[str] = []
        paths: set[str] = set()
        for label in dict.fromkeys(_label(each) for each in _references(version, ref) if each.receiver != "?"):
            used, on_the_way = self._find(version, ref, label)
            if used and len(entries) < _MOST_USES:
                entries.append(f"{label}={used.digest}.{used.text}")
                paths |= on_the_way
        return tuple(entries), tuple(sorted(paths - {ref.path}))

    def compare(self, version: Version, ref: Ref, stamp: Stamp) -> tuple[str, str, list[ChangedUse]]:
        """The state that the uses give to unchanged code, why, and those that have changed."""
        changed, unknown, uses = [], [], []
        for entry in stamp.uses[:_MOST_USES]:
            label, _, hashes = entry.rpartition("=")
            digest, _, text = hashes.partition(".")
            used, paths = self._find(version, ref, label, text)
            for path in paths:
                self._checkout.depend_on(path)
            name = label.removesuffix("()")
            digest = digest or (self._digest_then(used, label, text, ref, stamp) if used else "")
            if used and used.digest in (digest, UNTOUCHED):
                continue
            if not digest:
                unknown.append(name)
                continue
            uses.append(ChangedUse(label, text, used))
            if used:
                changed.append(f"{name}{f' in {used.path}' * (used.path != ref.path)}, which changed")
            else:
                changed.append(f"{name}, which is no longer where it was")
        if changed:
            more = f"; and {len(changed) - _MOST_NAMED} more" * (len(changed) > _MOST_NAMED)
            return "suspect", f"uses {'; '.join(changed[:_MOST_NAMED])}{more}", uses
        why = "which was stamped by another version of cued and may have changed"
        return ("unchecked", f"uses {unknown[0]}, {why}", []) if unknown else ("fresh", "", [])

    def named(self, version: Version, ref: Ref, name: str) -> Used | None:
        """The definition that the code at `ref` means by a name, whatever stands before its dot."""
        labels = (_label(each) for each in _references(version, ref) if each.name == name and each.receiver != "?")
        used, paths = self._find(version, ref, label) if (label := next(labels, "")) else (None, ())
        for path in paths:
            self._checkout.depend_on(path)
        return used

    def _digest_then(self, used: Used, label: str, text: str, ref: Ref, stamp: Stamp) -> str:
        """Today's digest of a definition as it was stamped in another scheme, if that text is at hand."""
        if used.text == text:
            return used.digest
        versions = [load_snapshot(self._checkout.workspace, ref.path, stamp.file) if used.path == ref.path else None]
        versions += [self._history.version(stamp.commit, used.path)] if is_commit(stamp.commit) else []
        old = (definition(version, used.name, label.endswith("()"), ref.symbol) for version in versions if version)
        return next((each.digest for each in old if each and each.text == text), "")

    def _find(self, version: Version, ref: Ref, label: str, text: str = "") -> Found:
        name, is_call = label.removesuffix("()"), label.endswith("()")
        scope = ref.symbol or _symbol_around(version, ref)
        for qualified in _in_scope(version, scope, name):
            is_itself = f"{qualified}.".startswith(f"{ref.symbol}.")
            if is_itself and text:  # a stamp lists no such use, and looking inside a function is dear
                continue
            if version.defined(qualified):
                used = None if is_itself else definition(version, qualified, is_call, ref.symbol, text)
                return Found(used, frozenset())
        receiver, _, member = name.partition(".")
        if receiver in _OWN and member:
            # The methods of a type, unlike those of a class, may be spread over several files.
            owner = scope.rpartition(".")[0]
            if not owner or version.kind_of(owner) == "class":
                return Found(None, frozenset())
            name = f"{owner}.{member}"
        return self._sources.imported(version.path, name, is_call)


def without_digests(uses: tuple[str, ...]) -> tuple[str, ...]:
    """For a stamp of another scheme, whose digests mean nothing now."""
    return tuple(f"{entry.rpartition('=')[0]}=.{entry.rpartition('.')[2]}" for entry in uses)


def _references(version: Version, ref: Ref) -> list[Reference]:
    """A whole file has none: nearly every commit would make it suspect."""
    if not (ref.symbol or ref.first_line) or not version.parsed or not version.parsed.language.is_code:
        return []
    if ref.symbol:
        return list(version.parsed.uses(ref.symbol))
    return version.parsed.references(ref.first_line, ref.last_line, on_locals=False)


def _label(reference: Reference) -> str:
    return f"{reference.receiver}.{reference.name}".lstrip(".") + "()" * reference.is_call


def _symbol_around(version: Version, ref: Ref) -> str:
    around = [name for name, (first, last) in version.names.items() if first <= ref.first_line <= ref.last_line <= last]
    return max(around, key=len, default="")


def _in_scope(version: Version, symbol: str, name: str) -> list[str]:
    """The qualified names that `name` may mean inside the symbol, innermost first."""
    parts = symbol.split(".") if symbol else []
    scopes = [".".join(parts[:length]) for length in range(len(parts), 0, -1)]
    receiver, _, member = name.partition(".")
    if receiver in _OWN and member:
        return [f"{scope}.{member}" for scope in scopes]
    if version.parsed and version.parsed.language.name in _NEEDS_SELF:
        scopes = [scope for scope in scopes if version.kind_of(scope) not in ("", *CONTAINERS)]
    return [*(f"{scope}.{name}" for scope in scopes), name]
