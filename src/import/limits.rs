//! How much an import takes. `docs/import.md` states each of these.

use anyhow::{Result, ensure};

/// A row, a statement of a dump or a file in a folder is held in memory several times over.
pub const ROW_BYTES: usize = 100 << 20;
/// As many as a spreadsheet has.
pub const COLUMNS: usize = 16_384;
/// serde_json's own limit, and well within SQLite's.
pub const JSON_NESTING: usize = 128;
/// A workbook is read whole.
pub const UNPACKED_BYTES: u64 = 2 << 30;
pub const SHEET_CELLS: u64 = 50_000_000;
/// So is a file of vectors, since it may have to be transposed.
const VECTOR_WEIGHTS: u64 = 500_000_000;
pub const VECTOR_DOCUMENTS: u64 = 20_000_000;

pub fn check_row(bytes: usize) -> Result<()> {
    ensure!(bytes <= ROW_BYTES, "it is longer than the limit of {} MB", ROW_BYTES >> 20);
    Ok(())
}

pub fn check_columns(columns: usize) -> Result<()> {
    ensure!(columns <= COLUMNS, "there are more columns than the limit of {COLUMNS}");
    Ok(())
}

pub fn check_unpacked(bytes: u64) -> Result<()> {
    ensure!(bytes <= UNPACKED_BYTES, "it unpacks to more than the limit of {} GB", UNPACKED_BYTES >> 30);
    Ok(())
}

pub fn check_cells(cells: u64) -> Result<()> {
    ensure!(cells <= SHEET_CELLS, "there are more cells than the limit of {SHEET_CELLS}");
    Ok(())
}

pub fn check_vectors(documents: u64, weights: u64) -> Result<()> {
    ensure!(documents <= VECTOR_DOCUMENTS, "there are more documents than the limit of {VECTOR_DOCUMENTS}");
    ensure!(weights <= VECTOR_WEIGHTS, "there are more weights than the limit of {VECTOR_WEIGHTS}");
    Ok(())
}
