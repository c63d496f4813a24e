//! An Excel workbook: the rows on one sheet, and a summary of each run on another.

use anyhow::{Result, ensure};
use rust_xlsxwriter::{Format, Workbook, Worksheet};

use super::table::Table;
use crate::cli::shared::{Cell, Destination, counted, say};

/// Excel's limits. One row holds the header, and a cell's length is counted in UTF-16.
const MAX_ROWS: usize = 1_048_575;
const MAX_COLUMNS: usize = 16_384;
const MAX_CELL: usize = 32_767;

/// What a first pass over the rows finds out about a column.
#[derive(Clone)]
struct Column {
    /// A column is all numbers or all text, so that a sum never passes over some of its cells.
    is_numeric: bool,
    width: usize,
    /// How many more columns its longest text needs, and the first of them.
    continuations: usize,
    continued_at: usize,
}

pub fn write(table: &Table<'_>, mut to: Destination) -> Result<()> {
    const OTHERWISE: &str = "export to .csv or .jsonl";
    ensure!(table.len() <= MAX_ROWS, "there are {} rows, and Excel takes {MAX_ROWS}: {OTHERWISE}", table.len());
    let (columns, headings) = plan_columns(table)?;
    let width = headings.len();
    ensure!(width <= MAX_COLUMNS, "there are {width} columns, and Excel takes {MAX_COLUMNS}: {OTHERWISE}");

    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet_with_constant_memory()?.set_name("Documents")?;
    let widths = columns.iter().map(|column| column.width).chain(std::iter::repeat(usize::MAX));
    write_header(sheet, headings.iter().map(String::as_str).zip(widths))?;
    sheet.autofilter(0, 0, table.len() as u32, width as u16 - 1)?;
    let mut row = 0;
    table.each_row(|cells| {
        row += 1;
        (0..).zip(&columns).zip(&cells).try_for_each(|((at, column), cell)| write_cell(sheet, row, at, column, cell))
    })?;
    write_summary(workbook.add_worksheet().set_name("Summary")?, table)?;
    workbook.save_to_writer(&mut to)?;
    to.finish()
}

/// The table's columns, and the headings of the sheet's: those, and then their continuations.
fn plan_columns(table: &Table<'_>) -> Result<(Vec<Column>, Vec<String>)> {
    let blank = |(at, name): (usize, &String)| Column {
        is_numeric: !table.is_always_text(at),
        width: name.chars().count().min(30) + 2,
        continuations: 0,
        continued_at: 0,
    };
    let (mut columns, mut long_cells): (Vec<_>, _) = (table.columns.iter().enumerate().map(blank).collect(), 0);
    table.each_row(|cells| {
        for (column, cell) in columns.iter_mut().zip(&cells) {
            let text = cell.text();
            let Some(continuations) = pieces(&text).count().checked_sub(1) else { continue };
            column.is_numeric = column.is_numeric && exact_number(cell).is_some();
            column.width = column.width.max(text.len());
            column.continuations = column.continuations.max(continuations);
            long_cells += usize::from(continuations > 0);
        }
        Ok(())
    })?;

    let mut headings = table.columns.clone();
    for (column, name) in columns.iter_mut().zip(&table.columns) {
        column.continued_at = headings.len();
        headings.extend((0..column.continuations).map(|part| format!("{name} (part {})", part + 2)));
    }
    if let Some(first) = headings.get(columns.len()) {
        let count = counted(long_cells, "longer text");
        say(&format!(
            "An Excel cell holds {MAX_CELL} characters. For {count}, the rest is in the columns from \"{first}\" on."
        ));
    }
    Ok((columns, headings))
}

/// The text in pieces that each fit a cell.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut units = 0;
        let overflows = |&(_, letter): &(usize, char)| {
            units += letter.len_utf16();
            units > MAX_CELL
        };
        let end = if text.len() > MAX_CELL { text.char_indices().find(overflows) } else { None };
        let piece;
        (piece, text) = text.split_at(end.map_or(text.len(), |(at, _)| at));
        (!piece.is_empty()).then_some(piece)
    })
}

/// The cell's number, if Excel would keep and show it as it is written: not `007`, `1e5` or a long id.
fn exact_number(cell: &Cell<'_>) -> Option<f64> {
    /// Excel shows a longer whole number with an exponent.
    const SHOWN_IN_FULL: f64 = 1e11;
    let text = cell.text();
    let number = text.parse::<f64>().ok().filter(|number| number.abs() < SHOWN_IN_FULL)?;
    let decimals = text.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(30));
    let has_exponent = !matches!(cell, Cell::Text(_)) && text.contains(['e', 'E']);
    (has_exponent || number.to_string() == text || format!("{number:.decimals$}") == text).then_some(number)
}

fn write_cell(sheet: &mut Worksheet, row: u32, at: u16, column: &Column, cell: &Cell<'_>) -> Result<()> {
    match (column.is_numeric.then(|| exact_number(cell)).flatten(), cell) {
        (Some(number), Cell::Text(text)) if text.contains('.') && text.ends_with('0') => {
            let zeros = "0".repeat(text.rsplit('.').next().map_or(0, str::len));
            sheet.write_number_with_format(row, at, number, &Format::new().set_num_format(format!("0.{zeros}")))?;
        }
        (Some(number), _) => {
            sheet.write_number(row, at, number)?;
        }
        (None, Cell::Json(json)) if json == "true" || json == "false" => {
            sheet.write_boolean(row, at, json == "true")?;
        }
        (None, _) => {
            for (at, piece) in std::iter::once(at).chain(column.continued_at as u16..).zip(pieces(&cell.text())) {
                sheet.write_string(row, at, piece)?;
            }
        }
    }
    Ok(())
}

/// Takes each column's heading, and the characters in its longest cell.
fn write_header<'a>(sheet: &mut Worksheet, columns: impl Iterator<Item = (&'a str, usize)>) -> Result<()> {
    let bold = Format::new().set_bold();
    for (at, (heading, width)) in (0..).zip(columns) {
        sheet.write_string_with_format(0, at, heading, &bold)?.set_column_width(at, width.clamp(6, 60) as f64 + 2.0)?;
    }
    sheet.set_freeze_panes(1, 0)?;
    Ok(())
}

/// A row for each cluster, with its share of the rows that have one, and a row for each reason to have none.
fn write_summary(sheet: &mut Worksheet, table: &Table<'_>) -> Result<()> {
    let headings = ["Run", "Cluster", "Name", "Size", "Share", "Keywords", "Example", "Unplaced"];
    write_header(sheet, headings.into_iter().zip([20, 8, 36, 8, 8, 50, 60, 10]))?;
    let (percent, mut row) = (Format::new().set_num_format("0.0%"), 0);
    for (run, docs) in table.runs.iter().zip(&table.docs) {
        let (title, tally) = (run.title(&table.runs), run.tally(docs));
        let clustered = tally.clusters.values().sum::<usize>().max(1);
        for (&number, cluster) in &run.clusters {
            row += 1;
            let size = tally.clusters.get(&number).copied().unwrap_or_default() as f64;
            sheet.write_string(row, 0, &title)?.write_number(row, 1, number as f64)?.write_number(row, 3, size)?;
            sheet.write_number_with_format(row, 4, size / clustered as f64, &percent)?;
            sheet.write_number(row, 7, tally.unplaced.get(&number).copied().unwrap_or_default() as f64)?;
            for (at, value) in [(2, &cluster.name), (5, &cluster.keywords), (6, &cluster.example)] {
                sheet.write_string(row, at, pieces(&Cell::from(value).text()).next().unwrap_or_default())?;
            }
        }
        for (reason, &size) in &tally.reasons {
            row += 1;
            sheet.write_string(row, 0, &title)?.write_string(row, 2, format!("({reason})"))?;
            sheet.write_number(row, 3, size as f64)?;
        }
    }
    Ok(())
}
