#!/usr/bin/env python3
"""Repeats the experiments of the thesis's chapter 5 (tables 5.1 to 5.9), and plots them.

FOLDER holds 20ng, reuters_r8 and webkb as JSON Lines, plain or gzipped, with `id`, `label` and
`text`. It prints the summaries, and writes tables.md, sweeps.csv and purity.png. It needs pandas
and matplotlib.
"""

import argparse
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

BUILT = Path(__file__).resolve().parent.parent / "target" / "release" / "docword"


@dataclass
class Corpus:
    name: str
    documents: int
    last_k: int
    tables: tuple[str, str, str]  # the thesis's tables for PAM, for EM and for the summary
    thesis_purity: float  # its best


CORPORA = [
    Corpus("20ng", 2000, 25, ("5.1", "5.2", "5.3"), 0.554),
    Corpus("reuters_r8", 1981, 25, ("5.4", "5.5", "5.6"), 0.712),
    Corpus("webkb", 4199, 10, ("5.7", "5.8", "5.9"), 0.618),
]

# Whether stop words are removed, and the bounds on document frequency (thesis 5.2.3).
PREPROCESSINGS = {
    "all words": (0, "@min_df = 1, @max_df = 1e9"),
    "frequency bounds": (0, "@min_df = 0.002, @max_df = 0.15"),
    "bounds and stop words": (1, "@min_df = 0.002, @max_df = 0.15"),
}


def sample(folder: Path, corpus: Corpus, seed: int) -> pd.DataFrame:
    """As many of each newsgroup, and the other corpora's classes in proportion."""
    paths = [path for path in (folder / f"{corpus.name}.jsonl{end}" for end in ("", ".gz")) if path.exists()]
    if not paths:
        sys.exit(f"{folder} has no {corpus.name}.jsonl or {corpus.name}.jsonl.gz")
    documents = pd.read_json(paths[0], lines=True, dtype=False)[["id", "label", "text"]]
    documents = documents.sample(frac=1, random_state=seed)
    classes = documents.groupby("label")
    turn = classes.cumcount() + 0.5
    if corpus.name != "20ng":
        turn /= classes["id"].transform("size")
    return documents.loc[turn.sort_values(kind="stable").index[: corpus.documents]]


def sweeps(command: str, documents: pd.DataFrame, last_k: int, seed: int) -> pd.DataFrame:
    """A row for each edition, method, preprocessing and k."""
    editions = [("classic", name, stop, f"@classic = 1, {bounds}") for name, (stop, bounds) in PREPROCESSINGS.items()]
    editions.append(("default", "defaults", 1, "@classic = 0"))
    script = ""
    names: list[dict[str, object]] = []
    for edition, preprocessing, stop_words, options in editions:
        script += f"EXEC Vectorize @stop_words = {stop_words};"
        for method in ("pam", "em"):
            script += f"EXEC Sweep 2, {last_k}, @method = '{method}', @seed = {seed}, {options};"
            names.append({"Sweep": len(names) + 1, "Edition": edition, "Words": preprocessing})

    with tempfile.TemporaryDirectory() as scratch:
        source, db = Path(scratch) / "sample.jsonl", Path(scratch) / "sample.db"
        documents.to_json(source, orient="records", lines=True)
        subprocess.run([command, "import", str(db), str(source)], check=True)
        subprocess.run([command, "sql", str(db), script], check=True, stdout=subprocess.DEVNULL)
        with closing(sqlite3.connect(db)) as connection:
            rows = pd.read_sql("SELECT * FROM ClusterSweep", connection)
    return pd.DataFrame(names).merge(rows).drop(columns=["Sweep", "Corpus", "Options"])


def markdown(title: str, table: pd.DataFrame) -> str:
    cells = [
        [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in table.itertuples(False)
    ]
    lines = [list(table.columns), ["---"] * len(table.columns), *cells]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def by_k(rows: pd.DataFrame, method: str) -> pd.DataFrame:
    """The thesis's layout, with its means over clusters."""
    classic = rows[(rows.Edition == "classic") & (rows.Method == method)].set_index("K")
    columns = {
        f"{measure.lower()}, {words}": classic[classic.Words == words][f"{measure}Unweighted"]
        for words in PREPROCESSINGS
        for measure in ("Silhouette", "Purity", "Entropy")
    }
    return pd.DataFrame(columns).reset_index()


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Each sweep's best figures, with the k that gave them."""

    def best(sweep: pd.DataFrame, column: str) -> str:
        row = sweep.sort_values(column, ascending=column.startswith("Entropy"), kind="stable").iloc[0]
        filled = "" if row.Clusters == row.K else f", {row.Clusters} filled"
        return f"{row[column]:.3f} ({row.K}{filled})"

    columns = {
        "silhouette": "SilhouetteUnweighted",
        "purity, unweighted": "PurityUnweighted",
        "purity, by size": "Purity",
        "entropy": "EntropyUnweighted",
    }
    return pd.DataFrame(
        {"method": f"{edition} {method.upper()}", "words": words}
        | {heading: best(sweep, column) for heading, column in columns.items()}
        for (edition, words, method), sweep in rows.groupby(["Edition", "Words", "Method"], sort=False)
    )


def plot(results: dict[str, pd.DataFrame], path: Path) -> None:
    figure = Figure(figsize=(14, 4.5), layout="constrained")
    styles = dict(zip([*PREPROCESSINGS, "defaults"], [":", "-.", "--", "-"], strict=True))
    for axes, corpus in zip(figure.subplots(1, len(CORPORA), sharey=True), CORPORA, strict=True):
        for (edition, words, method), sweep in results[corpus.name].groupby(["Edition", "Words", "Method"]):
            label = f"{edition} {method.upper()}" + (f", {words}" if edition == "classic" else "")
            axes.plot(sweep.K, sweep.Purity, styles[words], color="C0" if method == "em" else "C1", label=label)
        axes.axhline(corpus.thesis_purity, color="grey", linewidth=1, label="the thesis's best")
        axes.set(title=f"{corpus.name}, {corpus.documents:,} documents", xlabel="k", ylim=(0, 1))
        axes.locator_params("x", integer=True)
    figure.axes[0].set_ylabel("purity, weighted by size")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path("thesis-experiments"), help="a folder")
    parser.add_argument("--seed", type=int, default=0, help="of the samples and the methods")
    parser.add_argument("--docword", default=str(BUILT) if BUILT.exists() else shutil.which("docword"))
    args = parser.parse_args()
    if not args.docword:
        sys.exit("docword is not on the PATH: install it, or name it with --docword")

    samples = [sample(args.folder, corpus, args.seed) for corpus in CORPORA]
    results, tables = {}, []
    for corpus, documents in zip(CORPORA, samples, strict=True):
        rows = results[corpus.name] = sweeps(args.docword, documents, corpus.last_k, args.seed)
        for number, method in zip(corpus.tables, ("pam", "em"), strict=False):
            tables.append(markdown(f"Table {number}: {corpus.name}, classic {method.upper()}", by_k(rows, method)))
        tables.append(markdown(f"Table {corpus.tables[2]}: {corpus.name}, the best figures and their k", summary(rows)))
        print(tables[-1], flush=True)

    args.output.mkdir(parents=True, exist_ok=True)
    (args.output / "tables.md").write_text("\n".join(tables))
    pd.concat(results, names=["Corpus"]).droplevel(1).to_csv(args.output / "sweeps.csv")
    plot(results, args.output / "purity.png")
    print(f"The tables and the plot are in {args.output}.", file=sys.stderr)


if __name__ == "__main__":
    main()
