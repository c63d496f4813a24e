"""Workbooks, Parquet, folders and vectors past a stated limit are refused, under caps on memory and time."""

import gzip
import io
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hazards import cap_memory
from importing import imported, write
from support import COMMAND


def refusal(name):
    done = subprocess.run(
        [COMMAND, "import", "t.db", name],
        capture_output=True,
        text=True,
        timeout=60,
        preexec_fn=lambda: cap_memory(gigabytes=2),
    )
    assert done.returncode == 1 and not Path("t.db").exists(), done.stderr
    return done.stderr


def write_xlsx(cells):
    book = openpyxl.Workbook()
    for (row, column), text in cells.items():
        book.active.cell(row, column, text)
    book.save("t.xlsx")


class Pipe(io.BytesIO):
    """What is zipped into a pipe has each part's size after the part, as many programs write it."""

    def seek(self, *_):
        raise OSError


@pytest.mark.parametrize("sink", [io.BytesIO, Pipe])
def test_a_workbook_that_unpacks_to_too_much(sink):
    packed = sink()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as book:
        for name in ("xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"):
            book.writestr(name, "<a/>")
            book.getinfo(name).file_size = 1_100_000_000
    write("t.xlsx", packed.getvalue())
    assert "limit of 2 GB" in refusal("t.xlsx")


def test_a_sheet_of_too_many_cells():
    write_xlsx({(row, 16_384): "far" for row in range(1, 3100)})
    assert "more cells than the limit of 50000000" in refusal("t.xlsx")


def test_one_value_in_a_far_corner_is_within_the_limit():
    write_xlsx({(1, 1): "text", (2, 1): "The soup was cold", (1_048_576, 16_384): "far"})
    assert [document[1] for document in imported("t.xlsx", None, "--header", 1)] == ["The soup was cold", None]


@pytest.mark.parametrize(
    ("rows", "columns", "text", "message"),
    [(60_000, 1000, "a", "limit of 50000000"), (1, 20_000, "a", "limit of 16384"), (10**6, 1, "a" * 3000, "2 GB")],
    ids=range(3),
)
def test_an_opendocument_cell_that_repeats_too_often(rows, columns, text, message):
    cell = f'<table:table-cell office:value-type="string" table:number-columns-repeated="{columns}"><text:p>{text}'
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</text:p></table:table-cell></table:table-row>'
    with zipfile.ZipFile("t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<office:body><table:table table:name="One">{row}</table:table></office:body>')
    assert message in refusal("t.ods")


def test_gzipped_parquet_that_unpacks_to_too_much():
    write("t.gz", gzip.compress(b"PAR1\x15") + gzip.compress(bytes(1 << 22)) * 1000)
    assert "limit of 2 GB" in refusal("t.gz")


def test_a_parquet_row_that_is_too_long():
    pq.write_table(pa.table({"text": ["a" * (101 << 20)]}), "t.parquet", compression="zstd", use_dictionary=False)
    assert "limit of 100 MB" in refusal("t.parquet")


def test_a_parquet_file_of_too_many_columns():
    pq.write_table(pa.table({str(column): pa.nulls(0) for column in range(16_385)}), "t.parquet")
    assert "more columns than the limit of 16384" in refusal("t.parquet")


def test_a_folders_file_that_is_too_long():
    write("docs/a.txt.gz", gzip.compress(b"word " * 2**20) * 1000)
    assert "a.txt.gz: it is longer than the limit of 100 MB" in refusal("docs")


def test_a_matrix_that_declares_too_many_weights():
    write("t.mat", "1 1 500000001\n1 1\n")
    assert "line 1: there are more weights than the limit" in refusal("t.mat")
