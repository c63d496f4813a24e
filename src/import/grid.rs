//! Makes a table of the bare rows of delimited text or of a sheet.

use std::iter::Chain;

use anyhow::{Context, Result, ensure};

use super::header::{self, commonest};
use super::options::Reading;
use super::table::{self, Cell, Columns, Record, Table};

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// A stray separator shifts a row's cells, so no row may be wider than the header.
    Delimited,
    /// One column, which seldom has a name.
    Lines,
    Sheet,
}

pub struct Grid<I> {
    rows: Chain<std::vec::IntoIter<Result<Record>>, I>,
    shape: Shape,
    header: Vec<Cell>,
    columns: Columns,
    /// The most fields that a row may fill, and that it may have.
    width: usize,
    padded_width: usize,
    short_rows: Tally,
    repeated_headers: Tally,
    reading: Reading,
}

/// How many rows of some kind there were, and the line of the first.
#[derive(Default)]
struct Tally(Option<(u64, u64)>);

impl Tally {
    fn add(&mut self, line: u64) {
        self.0.get_or_insert((0, line)).0 += 1;
    }

    fn report(&mut self, what: &str, reading: &Reading) {
        if let Some((count, first)) = self.0.take() {
            reading.note(format!("Rows {what}: {count}, the first on line {first}."));
        }
    }
}

impl<I: Iterator<Item = Result<Record>>> Grid<I> {
    pub fn new(mut rows: I, shape: Shape, reading: &Reading) -> Result<Self> {
        let mut sample = table::sample(rows.by_ref())?;
        ensure!(!sample.is_empty(), "there are no rows");
        let header = take_header(&mut sample, shape, reading)?;
        let usual_width = commonest(sample.iter().map(|row| row.cells.len()));

        let mut columns = Columns::default();
        let named = header.as_ref().map_or(usual_width, Record::extent);
        let header = header.unwrap_or_default().cells;
        let width = match shape {
            Shape::Sheet => usize::MAX,
            _ => header.len().max(named),
        };
        // Columns with neither a name nor a value are what a trailing separator leaves.
        let used = sample.iter().map(Record::extent).max().unwrap_or(0).min(width).max(named);
        for column in 0..used {
            let unnamed = if used == 1 { "text" } else { "" };
            columns.push(header.get(column).map_or(unnamed, Cell::trimmed))?;
        }
        Ok(Self {
            rows: sample.into_iter().map(Ok).collect::<Vec<_>>().into_iter().chain(rows),
            shape,
            header,
            columns,
            width,
            padded_width: width.max(usual_width),
            short_rows: Tally::default(),
            repeated_headers: Tally::default(),
            reading: reading.clone(),
        })
    }

    /// Files that were joined end to end repeat their header, and any byte-order mark before it.
    fn repeats_header(&self, row: &Record) -> bool {
        let (Some((name, names)), Some((cell, cells))) = (self.header.split_first(), row.cells.split_first()) else {
            return false;
        };
        match cell.as_text().and_then(|text| text.strip_prefix('\u{feff}')) {
            Some(marked) => cells == names && marked.trim_matches('"').trim() == name.trimmed(),
            None => !names.is_empty() && cell == name && cells == names,
        }
    }

    fn fit(&mut self, row: &mut Record) -> Result<()> {
        let (fields, named) = (row.cells.len(), self.columns.names.len());
        if fields > named {
            let extent = row.extent();
            ensure!(
                extent <= self.width && fields <= self.padded_width,
                "the row has {fields} fields, and the table has {} columns. Put quotation marks around a cell that \
                 holds the separator, or see --separator and --header",
                self.width
            );
            (named..extent).try_for_each(|_| self.columns.push(""))?;
            row.cells.truncate(named.max(extent));
        } else if fields < named.min(self.header.len()) && self.shape == Shape::Delimited {
            self.short_rows.add(row.line);
        }
        Ok(())
    }
}

/// Takes the header out of `sample`, with all that is above it.
fn take_header(sample: &mut Vec<Record>, shape: Shape, reading: &Reading) -> Result<Option<Record>> {
    let options = &reading.options;
    let mut asked = options.text_columns();
    asked.extend(options.id.iter().chain(&options.label).cloned());
    let place = match options.header {
        Some(0) => None,
        Some(line) => {
            let place = sample.iter().position(|row| row.line == line);
            Some(place.with_context(|| format!("the header cannot be on line {line}: no row starts there"))?)
        }
        None if shape == Shape::Lines => {
            let first = sample[0].cell(0).trimmed();
            (first.eq_ignore_ascii_case("text") || asked.iter().any(|name| name.eq_ignore_ascii_case(first)))
                .then_some(0)
        }
        None => {
            let place = header::find(sample, &asked);
            match place {
                None => reading.note("Reading the first row as a document. If it names the columns, give --header 1.".into()),
                Some(0) => {}
                Some(place) => reading.note(format!(
                    "Taking the columns' names from line {}, and skipping what is above it. --header picks another line.",
                    sample[place].line
                )),
            }
            place
        }
    };
    let Some(header) = place.and_then(|place| sample.drain(..=place).next_back()) else { return Ok(None) };
    for row in sample.drain(..header::continued(&header, sample)) {
        reading.note(format!("Skipping line {}, which is a part of the header.", row.line));
    }
    Ok(Some(header))
}

impl<I: Iterator<Item = Result<Record>> + Send> Table for Grid<I> {
    fn columns(&self) -> &[String] {
        &self.columns.names
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        while let Some(mut row) = self.rows.next().transpose()? {
            if self.repeats_header(&row) {
                self.repeated_headers.add(row.line);
                continue;
            }
            let line = row.line;
            self.fit(&mut row).with_context(|| format!("line {line}"))?;
            return Ok(Some(row));
        }
        self.short_rows.report("that were read with fewer fields than the header has", &self.reading);
        self.repeated_headers.report("that were skipped because they repeat the header", &self.reading);
        Ok(None)
    }
}
