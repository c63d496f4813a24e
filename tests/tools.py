"""Outside tools that some tests need."""

import os

import pytest


def require(present, tool):
    """Skips the test where a tool is missing, except in CI, which must run everything."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {tool}")
