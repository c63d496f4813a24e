#!/usr/bin/env python3
"""Times `docword import` on each format beside pandas with CountVectorizer, which stores nothing.

Then times adding 100 documents to 100,000. The folder holds JSON Lines corpora, plain or gzipped.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from compare import measure, unpack
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from sklearn.feature_extraction.text import CountVectorizer

Writer = Callable[[pd.DataFrame, Path], object]
Reader = Callable[[Path], pd.DataFrame]


def write_workbook(table: pd.DataFrame, path: Path) -> None:
    """A cell holds 32,767 characters, none of them a control; one that starts with `=` is a formula."""
    text = table.text.str.replace(ILLEGAL_CHARACTERS_RE, " ", regex=True).str.lstrip("=").str[:32_767]
    table.assign(text=text).to_excel(path, index=False)


def write_lines(table: pd.DataFrame, path: Path) -> None:
    table.to_json(path, orient="records", lines=True)


def read_lines(path: Path) -> pd.DataFrame:
    return pd.read_json(path, lines=True, dtype=False)


FORMATS: dict[str, tuple[Writer, Reader]] = {
    "csv": (lambda table, path: table.to_csv(path, index=False, lineterminator="\r\n"), pd.read_csv),
    "jsonl": (write_lines, read_lines),
    "parquet": (lambda table, path: table.to_parquet(path, index=False), pd.read_parquet),
    "xlsx": (write_workbook, pd.read_excel),
}


def load(folder: Path, name: str, scratch: Path) -> pd.DataFrame:
    unpack(folder, name, scratch / "corpus.jsonl", None)
    return read_lines(scratch / "corpus.jsonl")


def time_docword(path: Path) -> tuple[float, float]:
    path.with_suffix(".db").unlink(missing_ok=True)
    return measure("import", path.with_suffix(".db"), path)


def time_peer(read: Reader, path: Path) -> float:
    start = time.perf_counter()
    CountVectorizer(stop_words="english").fit_transform(read(path).text.fillna(""))
    return time.perf_counter() - start


def time_additions(table: pd.DataFrame, scratch: Path, repeats: int) -> float:
    base, more = scratch / "base.jsonl", scratch / "more.jsonl"
    table = table.sample(frac=1, random_state=0)
    write_lines(table[:100_000], base)
    time_docword(base)
    seconds = []
    for start in range(100_000, 100_000 + 100 * repeats, 100):
        write_lines(table[start : start + 100], more)
        seconds.append(measure("import", base.with_suffix(".db"), more)[0])
    return statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", default="20ng")
    parser.add_argument("--large", default="reddit_selfposts", help="a corpus of over 101,000 documents, or ''")
    parser.add_argument("--formats", nargs="*", default=list(FORMATS), choices=FORMATS)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        table = load(args.folder, args.corpus, scratch)
        print("| format | docword, s | peak MB | pandas, s | docword's speed |\n| --- | --- | --- | --- | --- |")
        for ending in args.formats:
            (write, read), path = FORMATS[ending], scratch / f"table.{ending}"
            write(table, path)
            ours, megabytes = map(
                statistics.median, zip(*(time_docword(path) for _ in range(args.repeats)), strict=True)
            )
            theirs = statistics.median(time_peer(read, path) for _ in range(args.repeats))
            print(f"| {ending} | {ours:.2f} | {megabytes:.0f} | {theirs:.2f} | {theirs / ours:.1f}× |", flush=True)
        if args.large:
            seconds = time_additions(load(args.folder, args.large, scratch), scratch, args.repeats)
            print(f"\nAdding 100 documents to 100,000: {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    main()
