"""Finds the compiled command and extension: in the wheel or, in a checkout, where cargo leaves them."""

import sqlite3
import sys
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def _find(bundled: str, built: str, suffix: str) -> Path:
    places = [_PACKAGE / "bin" / bundled, _PACKAGE.parent.parent / built]
    for place in places:
        if place.with_suffix(suffix).is_file():
            return place.with_suffix(suffix)
    raise FileNotFoundError(f"{bundled}{suffix} is in neither {places[0].parent} nor {places[1].parent}")


def command_path() -> str:
    """The path of the `docword` command."""
    return str(_find("docword", "target/release/docword", ".exe" if sys.platform == "win32" else ""))


def loadable_path() -> str:
    """The path of the SQLite extension, without the ending that SQLite adds itself."""
    built = "docword" if sys.platform == "win32" else "libdocword"
    suffix = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
    return str(_find("libdocword", f"ext/target/release/{built}", suffix).with_suffix(""))


def load(connection: sqlite3.Connection) -> None:
    """Adds `docword()` and the other SQL functions to a connection.

    If the connection does not allow extensions yet, they are allowed for this one call.
    """
    if not hasattr(connection, "load_extension"):
        raise sqlite3.NotSupportedError(
            "this Python was built without support for SQLite extensions. "
            "docword.cluster() and the docword command work without it"
        )
    try:
        connection.load_extension(loadable_path())
    except sqlite3.OperationalError as error:
        if "not authorized" not in str(error):
            raise
        connection.enable_load_extension(True)
        try:
            connection.load_extension(loadable_path())
        finally:
            connection.enable_load_extension(False)
