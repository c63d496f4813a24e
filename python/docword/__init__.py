"""Clusters, searches and classifies documents inside SQLite.

`cluster` takes texts and gives their clusters. `load` adds docword's SQL to a connection.
"""

from ._binaries import command_path, loadable_path

__all__ = ["Cluster", "Clustering", "DocwordError", "cluster", "command_path", "load", "loadable_path"]

# The wheel's `docword` command passes through here, so what it does not need is imported on first use. Even `typing`
# takes longer to import than a small query takes to run.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._cluster import Cluster, Clustering, cluster
    from ._command import DocwordError
    from ._extension import load
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'docword' has no attribute {name!r}")
        from . import _cluster, _extension

        return getattr(_extension if name == "load" else _cluster, name)

    def __dir__() -> list[str]:
        return __all__
