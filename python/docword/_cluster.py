"""Clusters a list of texts or a pandas column."""

from __future__ import annotations

import sqlite3
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar, overload

from ._command import DocwordError, StrPath, as_flags, database_file, run
from ._documents import json_lines

if TYPE_CHECKING:
    import pandas

Labels = TypeVar("Labels")
Names = TypeVar("Names")
Scores = TypeVar("Scores")
Method = Literal["em", "pam", "cdc", "kmeans"]

_CLUSTERS = "SELECT Cluster, Name, Size, Keywords, Example FROM ClusterSummary ORDER BY Cluster"
_MEMBERS = """
    SELECT m.Cluster, m.Score
    FROM ClusterRun r
    CROSS JOIN docword_source_row s ON s.Corpus = r.Corpus
    LEFT JOIN docword_member m ON m.Run = r.Run AND m.Doc = s.Doc
    WHERE r.Run = (SELECT CurrentRun FROM docword_state)
    ORDER BY s.Position"""


class Cluster(NamedTuple):
    """A row of `ClusterSummary`."""

    cluster: int
    name: str
    size: int
    keywords: str
    example: str


@dataclass(frozen=True)
class Clustering(Generic[Labels, Names, Scores]):
    """What `cluster` found. The first three fields have an entry for each text, in the input's order.

    They are lists or, for a pandas column, columns with its index. A text with no usable word has a missing entry.
    """

    labels: Labels = field(repr=False)
    """Each text's cluster, counted from 1."""
    names: Names = field(repr=False)
    """The name of that cluster."""
    scores: Scores = field(repr=False)
    """How well the text fits it; higher is better."""
    clusters: list[Cluster]
    """The clusters. `pandas.DataFrame(result.clusters)` makes a table of them."""
    notes: list[str]
    """What docword said on the way, such as how it chose k."""

    def __str__(self) -> str:
        return "\n".join(f"{row.cluster:>3} {row.size:>7}  {row.keywords}" for row in self.clusters)


@overload
def cluster(  # type: ignore[overload-overlap, unused-ignore]
    texts: list[Any] | tuple[Any, ...] | Iterator[Any],
    k: int | None = None,
    *,
    method: Method = "em",
    seed: int = 0,
    db: StrPath | None = None,
    ids: Iterable[object] | None = None,
    **options: object,
) -> Clustering[list[int | None], list[str | None], list[float | None]]: ...


@overload
def cluster(
    texts: pandas.Series | Iterable[Any],
    k: int | None = None,
    *,
    method: Method = "em",
    seed: int = 0,
    db: StrPath | None = None,
    ids: Iterable[object] | None = None,
    **options: object,
) -> Clustering[Any, Any, Any]: ...


def cluster(
    texts: Iterable[Any],
    k: int | None = None,
    *,
    method: Method = "em",
    seed: int = 0,
    db: StrPath | None = None,
    ids: Iterable[object] | None = None,
    **options: object,
) -> Clustering[Any, Any, Any]:
    """Clusters texts by topic: `tickets["topic"] = docword.cluster(tickets["text"]).names`.

    Args:
        texts: Strings, or a pandas column. None and NaN stand for missing texts.
        k: The number of clusters. By default it is chosen from the texts.
        method: How to cluster.
        seed: The seed of all random draws.
        db: A database in which to keep the documents and the run. By default nothing is kept.
        ids: A name for each text in that database.
        options: Any other option of `docword cluster`: `min_df=2` is `--min-df 2`.

    Raises:
        DocwordError: The texts or an option cannot be used.
    """
    if isinstance(texts, str | bytes | Mapping) or getattr(texts, "ndim", 1) != 1:
        raise TypeError(f"texts must be a list of strings or one column, not {type(texts).__name__}")
    pandas = sys.modules.get("pandas")
    index = texts.index if pandas and isinstance(texts, pandas.Series) else None  # type: ignore[attr-defined, unused-ignore]

    if db == ":memory:":
        db = None

    lines = json_lines(texts, ids)
    first = next(lines, None)
    if first is None:
        raise DocwordError("there are no texts")

    flags = as_flags("cluster", {"k": k, "method": method, "seed": seed, **options})
    with database_file(db) as path:
        notes = run("cluster", "-", "--db", path, *flags, stdin=chain([first], lines))
        with closing(sqlite3.connect(path)) as connection:
            clusters = [Cluster(*row) for row in connection.execute(_CLUSTERS)]
            members = connection.execute(_MEMBERS).fetchall()
    if db is None:
        notes = [note for note in notes if str(path) not in note]

    name_of = {row.cluster: row.name for row in clusters}
    labels, scores = [label for label, _ in members], [score for _, score in members]
    names = [name_of.get(label) for label in labels]
    if pandas is None or index is None:
        return Clustering(labels, names, scores, clusters, notes)
    return Clustering(
        pandas.Series(labels, index, "Int64", "cluster"),
        pandas.Series(names, index, "string", "cluster_name"),
        pandas.Series(scores, index, "float64", "score"),
        clusters,
        notes,
    )
