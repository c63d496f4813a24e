#!/usr/bin/env python3
"""Runs docword on Spark, on one machine, and MLlib's k-means on TF-IDF, and prints NMI, time and ratios.

Spark runs in local mode with two workers. Both Spark jobs are timed from a cached DataFrame to collected clusters.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from compare import HERE, run_docword, unpack
from pyspark.ml import Estimator, Pipeline, Transformer
from pyspark.ml.clustering import KMeans
from pyspark.ml.feature import IDF, CountVectorizer, Normalizer, RegexTokenizer, StopWordsRemover
from pyspark.sql import DataFrame, SparkSession
from sklearn.metrics import normalized_mutual_info_score

PACKAGE = str(HERE.parent / "python")


def with_docword(frame: DataFrame, k: int) -> DataFrame:
    from docword.spark import cluster

    return cluster(frame, k=k)


def with_mllib(frame: DataFrame, k: int) -> DataFrame:
    steps: list[Estimator | Transformer] = [
        RegexTokenizer(inputCol="text", outputCol="tokens", pattern=r"\W+", minTokenLength=2),
        StopWordsRemover(inputCol="tokens", outputCol="words"),
        CountVectorizer(inputCol="words", outputCol="counts", minDF=3, maxDF=0.5),
        IDF(inputCol="counts", outputCol="weights"),
        Normalizer(inputCol="weights", outputCol="features"),
    ]
    vectors = Pipeline(stages=steps).fit(frame).transform(frame).select("label", "features").cache()
    return KMeans(k=k, seed=0, predictionCol="cluster").fit(vectors).transform(vectors)


TOOLS: dict[str, Callable[[DataFrame, int], DataFrame]] = {"docword.spark": with_docword, "mllib": with_mllib}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", default="reddit_selfposts")
    parser.add_argument("--sample", type=int, help="use a random sample of this many documents")
    parser.add_argument("--tools", nargs="+", choices=list(TOOLS), default=list(TOOLS))
    args = parser.parse_args()

    sys.path.insert(0, PACKAGE)
    os.environ.update(PYTHONPATH=PACKAGE, PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    builder = SparkSession.builder.master("local[2]").config("spark.driver.memory", "8g")
    spark = builder.config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false").getOrCreate()

    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch) / f"{args.corpus}.jsonl"
        k = unpack(args.folder, args.corpus, corpus, args.sample)
        alone = run_docword(corpus, k, 0, [])
        print("| tool | NMI | seconds | times one machine's |\n| --- | --- | --- | --- |")
        print(f"| one machine | {alone.nmi:.3f} | {alone.seconds:.1f} | 1.0 |", flush=True)

        frame = spark.read.schema("label string, text string").json(str(corpus)).cache()
        frame.count()
        for tool in args.tools:
            start = time.perf_counter()
            rows = TOOLS[tool](frame, k).select("label", "cluster").collect()
            seconds = time.perf_counter() - start
            nmi = normalized_mutual_info_score([row.label for row in rows], [row.cluster or 0 for row in rows])
            print(f"| {tool} | {nmi:.3f} | {seconds:.1f} | {seconds / alone.seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
