"""`json` by its C parts alone. The package imports `re` and `enum`, and compiles six patterns."""

import _json

TYPE_CHECKING = False  # the gate imports this module
if TYPE_CHECKING:
    from typing import IO, Any


class _Decoding:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float, parse_int, parse_constant = float, int, float


def loads(data: str | bytes) -> "Any":
    try:
        text = (data.decode() if isinstance(data, bytes) else data).strip(" \t\r\n")
        value, end = _json.make_scanner(_Decoding)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:  # noqa: BLE001 - the bare scanner raises odd types, so the package says what is wrong
        pass
    import json

    return json.loads(data)


def load(file: "IO[str] | IO[bytes]") -> "Any":
    return loads(file.read())


def dumps(value: object, *, ensure_ascii: bool = True, separators: tuple[str, str] = (", ", ": ")) -> str:
    quote = _json.encode_basestring_ascii if ensure_ascii else _json.encode_basestring
    encode = _json.make_encoder({}, _refuse, quote, None, separators[1], separators[0], False, False, True)
    return "".join(encode(value, 0))


def _refuse(value: object) -> None:
    raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")
