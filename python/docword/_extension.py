"""Loads the SQLite extension."""

import sqlite3

from ._binaries import loadable_path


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
