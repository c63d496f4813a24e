//! Excel and OpenDocument workbooks.

mod size;

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use calamine::{Data, DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions};

use super::bytes::Peeked;
use super::grid::{Grid, Shape};
use super::limits;
use super::options::{Reading, listed, pick};
use super::table::{Cell, Input, Record, Unit};

type Workbook<'a> = Sheets<&'a File>;

pub fn open(path: &Path, bytes: Peeked, reading: &Reading) -> Result<Input> {
    let is_archive = bytes.head.starts_with(b"PK");
    let file = bytes.seekable(path)?;
    let mut workbook = workbook(&file, is_archive)?;

    let names = workbook.sheet_names();
    let sheet = match &reading.options.sheet {
        Some(wanted) => pick("sheet", wanted, &names)?,
        None => only_table(&mut workbook, reading)?,
    };
    let in_sheet = || format!("sheet {}", names[sheet]);
    let cells = Filled::read(&mut workbook, &names[sheet], usize::MAX).with_context(in_sheet)?;
    let grid = Grid::new(cells.into_rows().map(Ok), Shape::Sheet, reading).with_context(in_sheet)?;
    Ok(Input { part: (sheet > 0).then(|| names[sheet].clone()), ..Input::new(grid, Unit::Row) })
}

fn workbook(file: &File, is_archive: bool) -> Result<Workbook<'_>> {
    const UNREADABLE: &str =
        "this is not a workbook that can be read: it is damaged, has a password, or is another kind of archive";
    limits::check_unpacked(file.metadata()?.len())?;
    if is_archive {
        size::check_archive(file)?;
        return calamine::open_workbook_auto_from_rs(file).ok().context(UNREADABLE);
    }
    let mut options = XlsOptions::default();
    options.max_cells = limits::SHEET_CELLS as usize;
    let opened = Xls::new_with_options(file, options);
    if let Err(XlsError::CellLimitExceeded { requested, .. }) = opened {
        limits::check_cells(requested as u64)?;
    }
    opened.map(Sheets::Xls).ok().context(UNREADABLE)
}

/// The one visible sheet with rows in it. A few lines in one column, beside a table, are its notes.
fn only_table(workbook: &mut Workbook<'_>, reading: &Reading) -> Result<usize> {
    const NOTES_ROWS: usize = 10;
    let (names, sheets) = (workbook.sheet_names(), workbook.sheets_metadata().to_vec());
    ensure!(!names.is_empty(), "the workbook has no sheets");
    if names.len() == 1 {
        return Ok(0);
    }
    let (mut tables, mut notes) = (Vec::new(), Vec::new());
    for (place, sheet) in sheets.iter().enumerate() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let rows: Vec<_> = Filled::read(workbook, &sheet.name, NOTES_ROWS + 1)?.into_rows().collect();
            match &rows[..] {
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

/// The cells of a sheet that are not blank.
#[derive(Default)]
struct Filled {
    /// Each row's number, and its cells with their columns.
    rows: Vec<(u64, Vec<(usize, Cell)>)>,
    /// How many cells there are with the blanks to their left.
    spanned: u64,
    /// A text that many cells share is stored once in the file, and for each of them here.
    text_bytes: u64,
}

impl Filled {
    /// Stops at the start of row number `most`, not counting empty ones.
    fn read(workbook: &mut Workbook<'_>, sheet: &str, most: usize) -> Result<Self> {
        let mut filled = Self::default();
        let mut add = |next: calamine::Cell<DataRef<'_>>| -> Result<bool> {
            filled.add(next.get_position(), next.get_value().clone().into())?;
            Ok(filled.rows.len() < most)
        };
        // Cell by cell where the format allows it, so that one stray value in a far corner costs nothing.
        match workbook {
            Sheets::Xlsx(xlsx) => {
                let mut reader = xlsx.worksheet_cells_reader(sheet)?;
                while reader.next_cell()?.map_or(Ok(false), &mut add)? {}
            }
            Sheets::Xlsb(xlsb) => {
                let mut reader = xlsb.worksheet_cells_reader(sheet)?;
                while reader.next_cell()?.map_or(Ok(false), &mut add)? {}
            }
            Sheets::Xls(_) | Sheets::Ods(_) => {
                let range = workbook.worksheet_range(sheet)?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    filled.add((top + row as u32, left + column as u32), value.clone())?;
                    if filled.rows.len() == most {
                        break;
                    }
                }
            }
        }
        Ok(filled)
    }

    fn add(&mut self, (row, column): (u32, u32), value: Data) -> Result<()> {
        let (line, column, cell) = (u64::from(row) + 1, column as usize, cell(value));
        if cell.is_blank() {
            return Ok(());
        }
        self.text_bytes += cell.as_text().map_or(0, str::len) as u64;
        match self.rows.last_mut() {
            Some((last, cells)) if *last == line => {
                self.spanned += column.saturating_sub(cells.last().map_or(0, |before| before.0)) as u64;
                cells.push((column, cell));
            }
            _ => {
                self.spanned += column as u64 + 1;
                self.rows.push((line, vec![(column, cell)]));
            }
        }
        limits::check_columns(column + 1)?;
        limits::check_cells(self.spanned)?;
        limits::check_unpacked(self.text_bytes)
    }

    fn into_rows(self) -> impl Iterator<Item = Record> {
        // A table need not start in column A.
        let margin = self.rows.iter().flat_map(|(_, cells)| cells).map(|&(column, _)| column).min().unwrap_or(0);
        self.rows.into_iter().map(move |(line, cells)| {
            let mut record = Record { line, cells: Vec::new() };
            for (column, cell) in cells {
                *record.cell_mut(column - margin) = cell;
            }
            record
        })
    }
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
