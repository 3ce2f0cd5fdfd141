"""The functions, constants and constructors that a symbol's body uses directly, and whether they have changed."""

from typing import NamedTuple

from cued.code.anchors import Ref, Stamp
from cued.code.judging.cache import VerdictCache
from cued.code.judging.checkout import Checkout
from cued.code.judging.version import Version, digest_of

_MOST_USES = 60
_OWN = ("self", "this", "cls", "Self", "static")
_NEEDS_SELF = ("python", "javascript", "typescript", "tsx", "php", "go", "rust")  # a bare name is never a member


class Used(NamedTuple):
    path: str
    digest: str
    text: str  # a hash that outlasts a change of scheme


class Uses:
    """A use is labelled as the body writes it, with `()` after a call, so the same body has the same labels."""

    def __init__(self, checkout: Checkout, cache: VerdictCache) -> None:
        self._checkout = checkout
        self._cache = cache

    def describe(self, version: Version, ref: Ref) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The `uses` and `imports` of a stamp."""
        references = version.parsed.uses(ref.symbol) if version.parsed and version.parsed.language.is_code else ()
        labels = [f"{each.receiver}.{each.name}".lstrip(".") + "()" * each.is_call for each in references]
        before = self._checkout.rests
        self._checkout.rests = {}
        found = [
            (label, used) for label in labels if "?" not in label[:1] and (used := self._find(version, ref, label))
        ]
        read, self._checkout.rests = self._checkout.rests, before
        entries = tuple(f"{label}={used.digest}.{used.text}" for label, used in found[:_MOST_USES])
        return entries, tuple(sorted(read.keys() - {ref.path})) if entries else ()

    def compare(self, version: Version, ref: Ref, stamp: Stamp) -> tuple[str, str]:
        """The state that the uses give to unchanged code, and why."""
        changed, unknown = [], []
        for entry in stamp.uses[:_MOST_USES]:
            label, _, hashes = entry.rpartition("=")
            digest, _, text = hashes.partition(".")
            used = self._find(version, ref, label)
            name = label.removesuffix("()")
            if used and (used.digest == digest if digest else used.text == text):
                continue
            if not digest:
                unknown.append(name)
            elif used:
                changed.append(f"{name}{f' in {used.path}' * (used.path != ref.path)}, which changed")
            else:
                changed.append(f"{name}, which is no longer where it was")
        if changed:
            more = f"; and {len(changed) - 3} more" * (len(changed) > 3)
            return "suspect", f"uses {'; '.join(changed[:3])}{more}"
        if unknown:
            return "unchecked", f"uses {unknown[0]}, which was stamped by another version of cued and may have changed"
        return "fresh", ""

    def _find(self, version: Version, ref: Ref, label: str) -> Used | None:
        name, is_call = label.removesuffix("()"), label.endswith("()")
        for qualified in _in_scope(version, ref, name):
            if version.symbol(qualified):
                is_itself = f"{qualified}.".startswith(f"{ref.symbol}.")
                return None if is_itself else _definition(version, qualified, is_call, ref.symbol)
        return None


def without_digests(uses: tuple[str, ...]) -> tuple[str, ...]:
    """For a stamp of another scheme, whose digests mean nothing now."""
    return tuple(f"{entry.rpartition('=')[0]}=.{entry.rpartition('.')[2]}" for entry in uses)


def _in_scope(version: Version, ref: Ref, name: str) -> list[str]:
    """The qualified names that `name` may mean inside the symbol, innermost first."""
    parts = ref.symbol.split(".")
    scopes = [".".join(parts[:length]) for length in range(len(parts), 0, -1)]
    receiver, _, member = name.partition(".")
    if receiver in _OWN and member:
        return [f"{scope}.{member}" for scope in scopes]
    if version.parsed and version.parsed.language.name in _NEEDS_SELF:
        symbols = [(scope, version.parsed.symbol(scope)) for scope in scopes]
        scopes = [scope for scope, symbol in symbols if symbol and symbol.kind not in ("class", "type")]
    return [*(f"{scope}.{name}" for scope in scopes), name]


def _definition(version: Version, name: str, is_call: bool, user: str = "") -> Used | None:
    """A class counts by its constructor alone: with all of its methods, most users would be suspect."""
    symbol = version.parsed.symbol(name) if version.parsed else None
    if version.parsed and symbol and symbol.kind in ("class", "type"):
        members = [each for each in version.parsed.symbols() if each.name.rpartition(".")[0] == name] * is_call
        names = [each.name for each in members if each.kind == "constructor" and each.name != user]
    else:
        names = [name]
    pieces = [piece for each in names if (piece := version.symbol(each))]
    if not pieces:
        return None
    text = digest_of((version.text_hash(piece.first_line, piece.last_line) for piece in pieces), 6)
    return Used(version.path, digest_of((piece.digest for piece in pieces), 8), text)
