"""Clusters, searches and classifies documents inside SQLite.

`cluster` takes texts and gives their clusters. `load` adds docword's SQL to a connection.
"""

from ._binaries import command_path, load, loadable_path
from ._cluster import Cluster, Clustering, cluster
from ._command import DocwordError

__all__ = ["Cluster", "Clustering", "DocwordError", "cluster", "command_path", "load", "loadable_path"]
