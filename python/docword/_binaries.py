"""Finds the compiled command and extension: in the wheel or, in a checkout, where cargo leaves them."""

import os
import sys

_PACKAGE = os.path.dirname(os.path.realpath(__file__))
_CHECKOUT = os.path.dirname(os.path.dirname(_PACKAGE))


def _find(bundled: str, built: str, suffix: str) -> str:
    """The file's path, without its suffix."""
    places = [os.path.join(_PACKAGE, "bin", bundled), os.path.normpath(os.path.join(_CHECKOUT, built))]
    for place in places:
        if os.path.isfile(place + suffix):
            return place
    raise FileNotFoundError(f"there is neither {places[0]}{suffix} nor {places[1]}{suffix}")


def command_path() -> str:
    """The path of the `docword` command."""
    suffix = ".exe" if sys.platform == "win32" else ""
    return _find("docword", "target/release/docword", suffix) + suffix


def loadable_path() -> str:
    """The path of the SQLite extension, without the ending that SQLite adds itself."""
    built = "docword" if sys.platform == "win32" else "libdocword"
    suffix = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
    return _find("libdocword", f"ext/target/release/{built}", suffix)
