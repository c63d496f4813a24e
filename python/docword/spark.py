"""EM on Apache Spark: `docword.spark.cluster(frame, "text", k=100)`.

This module only moves data. Each step is a procedure in `sql/spark/`, run by the command, so every worker needs the
`docword` package too.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import count, starmap
from typing import Any, TypeVar

try:
    import pyarrow
    from pyspark import RDD, Broadcast, StorageLevel, TaskContext
    from pyspark.sql import DataFrame, functions
    from pyspark.sql.types import DoubleType, IntegerType, StringType, StructField, StructType
except ImportError as error:
    raise ImportError(f"docword.spark needs the extra docword[spark]: {error}") from error

from ._command import DocwordError, StrPath, as_flags, database_file, run
from ._documents import json_lines
from ._steps import call

__all__ = ["cluster"]

Item = TypeVar("Item")
State = dict[str, bytes]
"""A block of documents between rounds: its counts, its memberships and its part of the sums."""

# A worker holds one block at a time, so these bound its memory, whatever the size of a partition.
_BLOCK_CHARACTERS = 100_000_000
_BLOCK_DOCUMENTS = 200_000

_ADDED = {"cluster": IntegerType(), "cluster_name": StringType(), "score": DoubleType()}


def cluster(
    frame: DataFrame,
    text: str = "text",
    k: int | None = None,
    *,
    db: StrPath | None = None,
    corpus: str = "spark",
    name: str | None = None,
    seed: int = 0,
    sample: int | None = None,
    max_iter: int | None = None,
    min_df: float | None = None,
    max_df: float | None = None,
    **options: object,
) -> DataFrame:
    """Fits EM to a column of texts, and returns the frame with `cluster`, `cluster_name` and `score` added.

    Args:
        frame: The documents. It is read several times, so cache one that is costly to compute.
        text: The column with the texts.
        k: The number of clusters. By default it is chosen from the sample.
        db: A database on the driver, in which to keep the model and the sample. By default nothing is kept.
        corpus: The sample's corpus in that database.
        name: The run's name in that database.
        seed: The seed of all random draws.
        sample: How many documents the start is fitted on: by default 250 a cluster, and at least 50,000.
        max_iter: The most rounds to run over all documents.
        min_df: The fewest documents of the sample that a word must be in; below 1, a share of them.
        max_df: The most, likewise.
        options: The tokeniser's options, as `docword import` has them: `language="spanish"`.

    Raises:
        DocwordError: The texts or an option cannot be used.
    """
    _check_columns(frame, text)
    if sample is not None and sample < 1:
        raise DocwordError(f"sample must be at least 1, not {sample}")
    # mapInArrow cannot take a column with a dot in its name.
    position, numbered = frame.columns.index(text), frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))
    texts = numbered.select(numbered[position].alias("text")).dropna()
    total = texts.count()
    if total == 0:
        raise DocwordError(f"there are no texts in the column {text}")
    sampled = _sample(texts, total, sample or max(50_000, 250 * (k or 0)), seed)

    settings = {"corpus": corpus, "k": k, "seed": seed, "name": name, "min_df": min_df, "max_df": max_df}
    with database_file(db) as path:
        run("import", path, "-", *as_flags("import", {"corpus": corpus, **options}), stdin=json_lines(sampled))
        start = call("Spark_Start", settings, db=path)["model"]
        sums = _iterate(texts, total, start, max_iter)
        saved = call("Spark_Save", {**settings, "model": start, "sums": sums}, db=path)

    model = frame.sparkSession.sparkContext.broadcast(saved["model"])
    clusters = {component: (number, title) for component, number, title in json.loads(saved["clusters"])}
    schema = StructType([*numbered.schema, *starmap(StructField, _ADDED.items())])
    return numbered.mapInArrow(partial(_place, position, model, clusters), schema).toDF(*frame.columns, *_ADDED)


def _check_columns(frame: DataFrame, text: str) -> None:
    if text not in frame.columns:
        raise DocwordError(f"there is no column {text}. The columns are {', '.join(frame.columns)}")
    if not isinstance(frame.schema[text].dataType, StringType):
        raise DocwordError(f"the column {text} holds {frame.schema[text].dataType.simpleString()}, not strings")
    for column in frame.columns:
        if column.lower() in _ADDED:
            raise DocwordError(f"the frame has a column {column} already: rename or drop it")


def _sample(texts: DataFrame, total: int, size: int, seed: int) -> list[str]:
    """Every text if there are few, and otherwise the distinct ones with the lowest hashes, whatever their order."""
    if total <= size:
        return [row.text for row in texts.collect()]
    draw = functions.pmod(functions.xxhash64("text", functions.lit(seed)), functions.lit(2**53)) / 2**53
    share = 1.1 * size / total
    while True:
        rows = texts.where(draw < share).distinct().orderBy(draw).limit(size).collect()
        # Where most texts are copies, a share of them holds too few.
        if len(rows) == size or share >= 1:
            return [row.text for row in rows]
        share *= 4


def _iterate(texts: DataFrame, total: int, start: bytes, max_iter: int | None) -> bytes:
    """Runs rounds until `Spark_Settled` says to stop, and returns the last sums."""
    context = texts.sparkSession.sparkContext
    # Each block pays for a whole table of words by clusters, so small partitions are joined.
    partitions = texts.rdd.coalesce(max(context.defaultParallelism, total // _BLOCK_DOCUMENTS))
    shared = context.broadcast(start)
    states: RDD[State] = partitions.mapPartitions(partial(_prepare, shared))
    cached: list[RDD[State]] = []
    try:
        for rounds in count():
            cached.append(states.persist(StorageLevel.MEMORY_AND_DISK))
            sums = states.map(lambda state: state["sums"]).treeReduce(_add)
            shared.unpersist()
            if len(cached) > 1:
                cached.pop(0).unpersist()
            if call("Spark_Settled", {"sums": sums, "rounds": rounds, "max_iter": max_iter})["settled"]:
                break
            shared = context.broadcast(sums)
            states = states.map(partial(_round, shared))
    finally:
        for held in cached:
            held.unpersist()
    return sums


def _on_worker(procedure: str, arguments: Mapping[str, object], texts: Iterable[str | None] = ()) -> dict[str, Any]:
    task = TaskContext.get()
    return call(procedure, arguments, texts=texts, threads=task.cpus() if task else None)


def _blocks(items: Iterable[Item], size: Callable[[Item], tuple[int, int]]) -> Iterator[list[Item]]:
    """Groups items, given the documents and the characters in each."""
    block, documents, characters = [], 0, 0
    for item in items:
        more_documents, more_characters = size(item)
        block.append(item)
        documents, characters = documents + more_documents, characters + more_characters
        if documents >= _BLOCK_DOCUMENTS or characters >= _BLOCK_CHARACTERS:
            yield block
            block, documents, characters = [], 0, 0
    if block:
        yield block


def _prepare(model: Broadcast[bytes], rows: Iterable[tuple[str]]) -> Iterator[State]:
    for texts in _blocks((row[0] for row in rows), lambda text: (1, len(text))):
        yield _on_worker("Spark_Prepare", {"model": model.value}, texts)


def _round(sums: Broadcast[bytes], state: State) -> State:
    return state | _on_worker("Spark_Round", state | {"sums": sums.value})


def _add(sums: bytes, more: bytes) -> bytes:
    return _on_worker("Spark_Add", {"sums": sums, "more": more})["sums"]


def _place(
    column: int,
    model: Broadcast[bytes],
    clusters: Mapping[int, tuple[int, str]],
    batches: Iterable[pyarrow.RecordBatch],
) -> Iterator[pyarrow.RecordBatch]:
    for block in _blocks(batches, lambda batch: (batch.num_rows, batch.nbytes)):
        table = pyarrow.Table.from_batches(block)
        placed = _on_worker("Spark_Place", {"model": model.value}, table.column(column).to_pylist())["placed"]
        rows = {row: (*clusters[part], score) for row, part, score in json.loads(placed) if part in clusters}
        added = zip(*(rows.get(row, (None, None, None)) for row in range(len(table))), strict=True)
        for name, values, kind in zip(_ADDED, added, ["int32", "string", "double"], strict=True):
            table = table.append_column(name, pyarrow.array(values, kind))
        yield from table.to_batches()
