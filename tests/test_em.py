"""The default EM against its equations, as docs/em.md gives them."""

import random

import numpy as np
import pytest
from support import labelled_partition, partition, run, topic_corpus, value, write_csv


def mean_best_score(counts, clusters, stages):
    """For clusters so far apart that every membership is 0 or 1."""
    n, k = len(counts), clusters.max() + 1
    members, df = np.eye(k)[clusters], (counts > 0).sum(axis=0)
    local = np.where(counts > 0, 1 + np.log(np.maximum(counts, 1)), 0)
    factors = np.maximum(0.7, np.log((n + 1) / df)) ** -0.2 * df / (df + min(5, 3500 / n))

    def weighted(factors):
        return local * factors / (local * factors).sum(axis=1, keepdims=True)

    x, sizes = weighted(factors), members.sum(axis=0)
    for _ in range(stages - 1):
        sums, trust = x.T @ members, (df / (df + 10))[:, None]
        spread = trust * sums / sums.sum(axis=1, keepdims=True) + (1 - trust) * sizes / n
        x = weighted(factors * (0.65 + (spread * np.log(spread / (sizes / n))).sum(axis=1)) ** 2)

    background, prior = x.mean(axis=0), n / k
    others = (x.T @ members).T[clusters] - x
    lifts = (others + prior * background) / ((sizes[clusters] - 1 + prior)[:, None] * background)
    return (x * np.log(lifts)).sum(axis=1).mean()


@pytest.mark.parametrize("stages", [1, 2, 3])
def test_the_fit_is_that_of_the_equations(stages):
    generator = random.Random(stages)
    records = topic_corpus(stages, size=25)[:-8]
    for record in records:
        record["text"] += "".join(f" shared{generator.randrange(6)}" for _ in range(3))
    run("import", "t.db", write_csv("t.csv", records))
    fit = value("t.db", f"EXEC EM 3, @max_iter = {stages}, @last_logl = @fit OUTPUT; SELECT @fit")
    assert partition("t.db") == labelled_partition(records)

    texts = [record["text"].split() for record in records]
    counts = np.array([[text.count(word) for word in sorted(set().union(*texts))] for text in texts])
    clusters = np.array([int(record["label"][-1]) for record in records])
    assert fit == pytest.approx(mean_best_score(counts, clusters, stages), abs=1e-4)
