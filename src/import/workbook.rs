//! Excel and OpenDocument workbooks.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use calamine::{Data, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets};

use super::bytes::Peeked;
use super::grid::{Grid, Shape};
use super::limits;
use super::options::{Reading, listed, pick};
use super::table::{Cell, Input, Record, Unit};

type Workbook = Sheets<Cursor<Bytes>>;

pub fn open(file: Peeked, reading: &Reading) -> Result<Input> {
    let mut bytes = Vec::new();
    file.stream().take(limits::UNPACKED_BYTES + 1).read_to_end(&mut bytes)?;
    let bytes = Cursor::new(Bytes::from(bytes));
    let unpacked = zip::ZipArchive::new(bytes.clone()).ok().and_then(|archive| archive.decompressed_size());
    limits::check_unpacked(unpacked.unwrap_or(bytes.get_ref().len() as u128))?;
    let mut workbook = calamine::open_workbook_auto_from_rs(bytes).ok().context(
        "this is not a workbook that can be read: it is damaged, has a password, or is another kind of archive",
    )?;

    let names = workbook.sheet_names();
    let sheet = match &reading.options.sheet {
        Some(wanted) => pick("sheet", wanted, &names)?,
        None => only_table(&mut workbook, reading)?,
    };
    let in_sheet = || format!("sheet {}", names[sheet]);
    let rows = rows(&mut workbook, &names[sheet], usize::MAX).with_context(in_sheet)?;
    let grid = Grid::new(rows.into_iter().map(Ok), Shape::Sheet, reading).with_context(in_sheet)?;
    Ok(Input { part: (sheet > 0).then(|| names[sheet].clone()), ..Input::new(grid, Unit::Row) })
}

/// The one visible sheet with rows in it. A few lines in one column, beside a table, are its notes.
fn only_table(workbook: &mut Workbook, reading: &Reading) -> Result<usize> {
    const NOTES_ROWS: usize = 10;
    let (names, sheets) = (workbook.sheet_names(), workbook.sheets_metadata().to_vec());
    ensure!(!names.is_empty(), "the workbook has no sheets");
    if names.len() == 1 {
        return Ok(0);
    }
    let (mut tables, mut notes) = (Vec::new(), Vec::new());
    for (place, sheet) in sheets.iter().enumerate() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            match &rows(workbook, &sheet.name, NOTES_ROWS + 1)?[..] {
                [] | [_] => {}
                few if few.len() <= NOTES_ROWS && few.iter().all(|row| row.extent() == 1) => notes.push(place),
                _ => tables.push(place),
            }
        }
    }
    let tables = if tables.is_empty() { notes } else { tables };
    if tables.len() > 1 {
        bail!("several sheets hold rows. Choose one with --sheet (@sheet):{}", listed(&names, tables));
    }
    let sheet = tables.first().copied().unwrap_or(0);
    reading.note(format!("Reading the sheet {}. --sheet picks another of the {}.", names[sheet], names.len()));
    Ok(sheet)
}

/// The first `most` rows that are not empty.
fn rows(workbook: &mut Workbook, sheet: &str, most: usize) -> Result<Vec<Record>> {
    let (mut rows, mut cells) = (Vec::<Record>::new(), 0);
    let mut add = |(row, column): (u32, u32), value: Data| -> Result<bool> {
        let (line, column, cell) = (u64::from(row) + 1, column as usize, cell(value));
        if cell.is_blank() {
            return Ok(true);
        }
        limits::check_columns(column + 1)?;
        if rows.last().is_none_or(|last| last.line != line) {
            rows.push(Record { line, cells: Vec::new() });
        }
        if let Some(last) = rows.last_mut() {
            cells += (column + 1).saturating_sub(last.cells.len());
            *last.cell_mut(column) = cell;
        }
        ensure!(cells <= limits::SHEET_CELLS, "there are more cells than the limit of {}", limits::SHEET_CELLS);
        Ok(rows.len() < most)
    };
    if let Sheets::Xlsx(xlsx) = workbook {
        // Cell by cell, so that one stray value in a far corner costs nothing.
        let mut reader = xlsx.worksheet_cells_reader(sheet)?;
        while let Some(next) = reader.next_cell()?
            && add(next.get_position(), next.get_value().clone().into())?
        {}
    } else {
        let range = workbook.worksheet_range(sheet)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            add((top + row as u32, left + column as u32), value.clone())?;
        }
    }
    // A table need not start in column A.
    let margin = rows.iter().filter_map(|row| row.cells.iter().position(|cell| *cell != Cell::Missing)).min();
    for row in &mut rows {
        row.cells.drain(..margin.unwrap_or(0));
    }
    Ok(rows)
}

fn cell(value: Data) -> Cell {
    /// Past this, a float does not hold every digit.
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match value {
        Data::Empty => Cell::Missing,
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => Cell::Text(text),
        Data::Float(number) if number.abs() < EXACT => Cell::Json(number.to_string()),
        Data::Float(number) if number.is_finite() => Cell::Json(format!("{number:e}")),
        Data::Int(_) | Data::Bool(_) => Cell::Json(value.to_string()),
        Data::DateTime(moment) => Cell::Text(iso_8601(moment)),
        Data::Float(_) | Data::Error(_) => Cell::Text(value.to_string()),
    }
}

fn iso_8601(moment: ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let seconds = (moment.as_f64() * 86_400.0).round() as i64;
        return format!("{:02}:{:02}:{:02}", seconds / 3600, (seconds / 60 % 60).abs(), (seconds % 60).abs());
    }
    match moment.as_datetime() {
        Some(moment) => moment.to_string().trim_end_matches(" 00:00:00").into(),
        None => moment.as_f64().to_string(),
    }
}
