"""Turns Python's values into the JSON Lines that the command reads."""

from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

_TEXTS_A_CHUNK = 64
# The backslash comes first, since the other escapes hold one.
_ESCAPES = [(b"\\", b"\\\\"), (b'"', b'\\"'), (b"\n", b"\\n")]
_ESCAPES += [(bytes([code]), b"\\u%04x" % code) for code in range(32) if code != ord("\n")]
# No UTF-8 holds these bytes, so they can mark where one string ends and the next starts.
_NEXT_DOCUMENT, _AFTER_ID = b"\xff", b"\xfe"


def json_lines(texts: Iterable[object], ids: Iterable[object] | None = None) -> Iterator[bytes]:
    """A line for each text, many lines to a chunk.

    Each chunk is escaped as a whole, which takes a quarter of the time that the `json` module does.
    """
    opening = b'{"text":"'
    documents: Iterator[bytes] = map(_utf8, texts)
    if ids is not None:
        opening, documents = b'{"id":"', _after_ids(ids, documents)
    replacements = [*_ESCAPES, (_AFTER_ID, b'","text":"'), (_NEXT_DOCUMENT, b'"}\n' + opening)]
    while some := list(islice(documents, _TEXTS_A_CHUNK)):
        chunk = _NEXT_DOCUMENT.join(some)
        for old, new in replacements:
            chunk = chunk.replace(old, new)
        yield opening + chunk + b'"}\n'


def _after_ids(ids: Iterable[object], texts: Iterable[bytes]) -> Iterator[bytes]:
    names = (_utf8(name if _is_missing(name) else str(name)) for name in ids)
    for name, text in zip_longest(names, texts):
        if name is None or text is None:
            raise ValueError(f"there are {'fewer' if name is None else 'more'} ids than texts")
        yield name + _AFTER_ID + text


def _utf8(cell: object) -> bytes:
    """A column of answers may also hold numbers, and several kinds of missing value."""
    if isinstance(cell, str):
        # Half of a surrogate pair cannot be written in UTF-8.
        return cell.encode("utf-8", "replace")
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace").encode()
    if isinstance(cell, Iterable):
        raise TypeError(f"each text must be a string, not {type(cell).__name__}")
    return b"" if _is_missing(cell) else str(cell).encode()


def _is_missing(cell: object) -> bool:
    """Only a NaN or a NaT, of whatever type, differs from itself. pandas's NA will not say."""
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)
