"""`json.loads` and `json.dumps` for hooks and the bridge, straight from the standard library's C accelerator.

The `json` package imports `re` and compiles patterns that it does not use here, which is a third of a hook's time.
"""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def _unencodable(value: object) -> None:
    raise TypeError(f"{type(value).__name__} has no JSON form")


_scan: Any = _json.make_scanner(_Options)  # type: ignore[arg-type]
_encode: Any = _json.make_encoder(
    None, _unencodable, _json.encode_basestring_ascii, None, ": ", ", ", False, False, True
)


def loads(raw: bytes) -> Any:
    """UTF-8, with or without a byte order mark. Raises ValueError."""
    text = raw.decode(errors="replace").removeprefix("\ufeff").strip()
    try:
        value, end = _scan(text, 0)
    # Without the `json` package loaded, the accelerator has no error class of its own to raise.
    except (StopIteration, SystemError, RecursionError) as error:
        raise ValueError("not JSON") from error
    if end != len(text):
        raise ValueError("more than one JSON value")
    return value


def dumps(value: object) -> bytes:
    """All ASCII, which is also what hosts take most reliably."""
    return "".join(_encode(value, 0)).encode()
