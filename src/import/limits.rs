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
pub const SHEET_CELLS: usize = 50_000_000;
/// So is a file of vectors, since it may have to be transposed.
pub const VECTOR_ENTRIES: u64 = 500_000_000;
pub const VECTOR_DOCUMENTS: u64 = 20_000_000;

pub fn check_row(bytes: usize) -> Result<()> {
    ensure!(bytes <= ROW_BYTES, "it is longer than the limit of {} MB", ROW_BYTES >> 20);
    Ok(())
}

pub fn check_columns(columns: usize) -> Result<()> {
    ensure!(columns <= COLUMNS, "there are more columns than the limit of {COLUMNS}");
    Ok(())
}

pub fn check_unpacked(bytes: u128) -> Result<()> {
    ensure!(bytes <= UNPACKED_BYTES.into(), "it unpacks to more than the limit of {} GB", UNPACKED_BYTES >> 30);
    Ok(())
}
