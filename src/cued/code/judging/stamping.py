"""Turning what someone typed into a canonical ref with a stamp."""

import os

from cued.code.anchors import Anchor, Ref, parse_ref
from cued.code.judging.checkout import Checkout
from cued.code.judging.history import History
from cued.code.judging.moves import find_twins
from cued.code.judging.pieces import basis_of, describe, telling_words
from cued.code.judging.snapshots import save_snapshot
from cued.code.judging.uses import Uses
from cued.code.judging.version import PLAIN, Piece, Version
from cued.workspace.errors import CuedError
from cued.workspace.text import counted, timestamp

_SUGGESTIONS = 4


def stamp_anchor(checkout: Checkout, history: History, uses: Uses, text: str, quick: bool) -> Anchor:
    version, ref = _resolve_typed(checkout, parse_ref(text))
    if ref.symbol and version.parsed and (lines := version.parsed.lines_with_hidden_overloads(ref.symbol)):
        ref = Ref(ref.path, "", *lines)  # the symbol alone would be narrower than it seems
    described = describe(version, ref, quick)
    if described is None:
        raise CuedError(f"{ref} has only blank lines; give the lines that the note is about")
    piece, stamp = described
    used, imports = uses.describe(version, piece.ref) if stamp.scheme != PLAIN else ((), ())
    stamp = stamp._replace(
        date=timestamp()[:10],
        commit=history.head.commit,
        branch=history.head.branch,
        uncommitted=int(bool(checkout.workspace.git_dir) and not _is_committed(history, version, piece)),
        words=telling_words(version, piece) if ref.symbol or ref.first_line or not quick else (),
        uses=used,
        imports=imports,
    )
    if stamp.uncommitted or not stamp.commit or not quick:
        save_snapshot(checkout.workspace, version)
    twins = find_twins(checkout, piece, stamp, quick)
    return Anchor(str(piece.ref), (stamp._replace(basis=basis_of(checkout, piece.ref, stamp), twins=twins),))


def resolve(checkout: Checkout, ref: Ref) -> tuple[Version, Ref]:
    """The file and the full ref that `ref` stands for. Raises CuedError with the nearest matches."""
    version = checkout.read(ref.path)
    path = checkout.workspace.relative(ref.path) or ref.path
    if version is None:
        if os.path.isdir(checkout.workspace.inside(path)):
            raise CuedError(f"{path} is a folder, and an anchor names a file; use --path '{path}/**' to cue a folder")
        raise CuedError(f"there is no file {path}; {_suggest(_nearest_paths(path, checkout.files), 'check the path')}")
    version, ref = checkout.read(path) or version, ref._replace(path=path)
    if ref.symbol:
        return version, ref._replace(symbol=_full_name(version, ref.symbol))
    if ref.first_line or ref.last_line:
        if version.is_binary:
            raise CuedError(f"{path} is binary and has no lines; anchor the whole file")
        if not 1 <= ref.first_line <= ref.last_line <= len(version.lines):
            count = counted(len(version.lines), "line")
            raise CuedError(f"{path} has {count}, so {ref.first_line}-{ref.last_line} is no range in it; correct that")
    return version, ref


def _resolve_typed(checkout: Checkout, ref: Ref) -> tuple[Version, Ref]:
    """People also give the wrong file, or none. Only stamping has the time to look through all the others."""
    version = checkout.read(ref.path)
    try:
        return resolve(checkout, ref)
    except CuedError:
        # In `Schema::load` no file is named either.
        names_no_file = not version and ref.symbol and ref.path.isidentifier()
        name = _dotted(str(ref) if names_no_file else ref.symbol or ref.path)
        is_lost = ref.symbol and (not version or name.rpartition(".")[2] not in version.text)
        is_bare = not version and (names_no_file or not ref.symbol) and "/" not in name and not ref.first_line
        if (is_lost or is_bare) and (elsewhere := checkout.definitions(name.strip("`"))):
            if is_bare and len(elsewhere) == 1:
                return resolve(checkout, elsewhere[0])
            raise CuedError(f"there is no {ref}; {_suggest(list(map(str, elsewhere[:_SUGGESTIONS])), '')}") from None
        raise


def _dotted(symbol: str) -> str:
    return symbol.removesuffix("()").replace("::", ".").replace("#", ".").strip(". ")


def _as_heading(text: str) -> str:
    """Without the marks that a person copies along with a heading or a name."""
    return " ".join(text.replace("`", "").lstrip("# ").split())


def _full_name(version: Version, wanted: str) -> str:
    path = version.path
    if not version.parsed:
        raise CuedError(f"cued cannot read symbols in {path}; anchor the whole file, or lines as {path}:10-20")
    if version.defined(wanted):
        return wanted
    name, heading = _dotted(wanted), _as_heading(wanted)
    fitting = [each for each in version.names if each == name]
    fitting = fitting or [each for each in version.names if each.endswith((f".{name}", f".{wanted}"))]
    fitting = fitting or [each for each in version.names if f".{_as_heading(each)}".endswith(f".{heading}")]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise CuedError(f"`{wanted}` is ambiguous in {path}; {_suggest([f'{path}::{n}' for n in fitting[:8]], '')}")
    nearest = [f"{path}::{each}" for each in _nearest_names(name, list(version.names))]
    broken = "" if version.parsed.sound else ", which has a syntax error"
    raise CuedError(f"there is no symbol `{wanted}` in {path}{broken}; {_suggest(nearest, 'anchor the file or lines')}")


def _nearest_names(wanted: str, names: list[str]) -> list[str]:
    from difflib import SequenceMatcher

    def nearness(name: str) -> float:
        tail = ".".join(name.lower().split(".")[-wanted.count(".") - 1 :])
        return SequenceMatcher(None, wanted[:100].lower(), tail[:100]).ratio()

    return sorted(names[:5000], key=nearness, reverse=True)[:_SUGGESTIONS]


def _nearest_paths(wanted: str, paths: list[str]) -> list[str]:
    from difflib import get_close_matches

    by_name: dict[str, list[str]] = {}
    for path in paths:
        if path != wanted:
            by_name.setdefault(os.path.basename(path).lower(), []).append(path)
    names = get_close_matches(os.path.basename(wanted).lower()[:100], by_name, _SUGGESTIONS, 0.7)
    return get_close_matches(wanted[:200], [path for name in names for path in by_name[name]], _SUGGESTIONS, 0)


def _suggest(nearest: list[str], otherwise: str) -> str:
    return f"did you mean {' or '.join(nearest)}?" if nearest else otherwise


def _is_committed(history: History, version: Version, piece: Piece) -> bool:
    if history.is_at_head(version):
        return True
    committed = history.version(history.head.commit, version.path) if history.head.commit else None
    if committed is None or committed.hash == version.hash:
        return committed is not None
    if piece.ref.symbol:
        old = committed.symbol(piece.ref.symbol)
        return bool(old and old.digest == piece.digest)
    return bool(piece.ref.first_line) and "\n".join(version.between(*piece[2:4])) in committed.text
