"""Corpora of counts alone, and their weights worked out in NumPy."""

import numpy as np
from support import run

WEIGHTINGS = ["boolean", "tf", "tfidf", "tfidf_max", "log_tfidf"]
ALL_WORDS = "@min_df = 1, @max_df = 1e9"


def random_counts(seed, documents=24, words=10):
    """Few words and small counts, so that ties are common; some rows are copies or multiples of others."""
    generator = np.random.default_rng(seed)
    counts = generator.integers(1, 4, (documents, words)) * (generator.random((documents, words)) < 0.25)
    counts[np.arange(documents), generator.integers(words, size=documents)] += 1
    for row in range(0, documents, 5):
        counts[row] = counts[generator.integers(documents)] * generator.integers(1, 3)
    return counts[:, counts.any(axis=0)]


def store(counts, db="m.db", labels=None):
    """Row r becomes document r + 1, and column c word c + 1."""
    entries = ", ".join(f"({doc + 1}, {word + 1}, {counts[doc, word]})" for doc, word in np.argwhere(counts))
    script = f"EXEC Init; INSERT INTO DocWord VALUES {entries}; EXEC Init;"
    for doc, label in enumerate([] if labels is None else labels, 1):
        script += f"UPDATE DocText SET Label = '{label}' WHERE Doc = {doc};"
    run("sql", db, stdin=script)
    return db


def weigh(counts, weighting):
    present = counts > 0
    n, df = len(counts), present.sum(axis=0)
    idf = present * np.log(n / df)
    return {
        "boolean": present * 1.0,
        "tf": counts * 1.0,
        "tfidf": counts * idf,
        "tfidf_max": counts / counts.max(axis=1)[:, None] * idf / idf.max(axis=1)[:, None],
        "log_tfidf": present * (1 + np.log(np.maximum(counts, 1))) * np.log((n + 1) / df),
    }[weighting]
