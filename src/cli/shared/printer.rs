//! Prints rows as a table, as delimited text or as JSON.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use comfy_table::{CellAlignment, ContentArrangement, Table, presets};

use super::cell::Cell;
use super::files::Destination;
use super::message::{counted, printable, say};

/// How many characters of a text a table shows.
const CUT_AT: usize = 70;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Tsv,
    Json,
    #[value(alias = "ndjson")]
    Jsonl,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// How to print rows [default: by the ending of -o, or else table]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write the rows to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputOptions {
    pub fn printer(&self) -> Result<Printer> {
        let ending = self.output.as_deref().and_then(Path::extension).unwrap_or_default().to_string_lossy();
        ensure!(
            self.format.is_some() || !ending.eq_ignore_ascii_case("xlsx"),
            "only docword export writes Excel workbooks: end the name with .csv or .json"
        );
        let format = self.format.or(Format::from_str(&ending, true).ok()).unwrap_or(Format::Table);
        Printer::new(format, self.output.as_deref())
    }
}

pub struct Printer {
    format: Format,
    to: Destination,
    is_terminal: bool,
    /// The rows so far, since a table's widths depend on them all.
    table: Option<Table>,
    /// The columns' names as JSON strings, no two alike.
    keys: Vec<String>,
    rows: usize,
    /// How many cells were kept from running as a formula.
    guarded: usize,
    /// Whether what an `EXEC` gives back is printed as a row.
    pub shows_returns: bool,
    /// Whether a table shows only the start of a long text, and four decimals.
    pub cuts_cells: bool,
}

impl Printer {
    pub fn new(format: Format, path: Option<&Path>) -> Result<Self> {
        Ok(Self {
            format,
            to: Destination::new(path)?,
            is_terminal: path.is_none() && std::io::stdout().is_terminal(),
            table: None,
            keys: Vec::new(),
            rows: 0,
            guarded: 0,
            shows_returns: false,
            cuts_cells: true,
        })
    }

    /// Starts the rows of another `SELECT`.
    pub fn start(&mut self, columns: &[&str]) -> Result<()> {
        self.end_table()?;
        match self.format {
            Format::Table => self.start_table(columns),
            Format::Csv | Format::Tsv => self.record(columns.iter().map(|&name| name.into()))?,
            Format::Json | Format::Jsonl => self.keys = json_keys(columns)?,
        }
        Ok(())
    }

    pub fn row<'a>(&mut self, cells: impl Iterator<Item = Cell<'a>>) -> Result<()> {
        self.rows += 1;
        match self.format {
            Format::Table => {
                self.table.get_or_insert_default().add_row(cells.map(|cell| table_cell(&cell, self.cuts_cells)));
                Ok(())
            }
            Format::Csv | Format::Tsv => self.record(cells),
            Format::Json => self.object(if self.rows == 1 { "[" } else { ",\n " }, cells, ""),
            Format::Jsonl => self.object("", cells, "\n"),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.end_table()?;
        if self.format == Format::Json {
            writeln!(self.to, "{}", if self.rows == 0 { "[]" } else { "]" })?;
        }
        self.to.finish()?;
        if self.guarded > 0 {
            say(&format!(
                "An apostrophe was put before {} that a spreadsheet would run as a formula. JSON needs none, nor does \
                 a workbook from docword export.",
                counted(self.guarded, "cell")
            ));
        }
        Ok(())
    }

    fn start_table(&mut self, columns: &[&str]) {
        let table = self.table.insert(Table::new());
        table.load_style(presets::NOTHING).set_header(columns.iter().map(|name| printable(name)));
        if self.is_terminal {
            table.load_style(presets::UTF8_FULL_CONDENSED).set_content_arrangement(ContentArrangement::Dynamic);
        }
    }

    fn end_table(&mut self) -> Result<()> {
        if let Some(table) = self.table.take() {
            writeln!(self.to, "{}", table.trim_fmt())?;
        }
        Ok(())
    }

    fn record<'a>(&mut self, cells: impl Iterator<Item = Cell<'a>>) -> Result<()> {
        let separator = if self.format == Format::Tsv { b'\t' } else { b',' };
        // Writing to memory first keeps a closed pipe's error from being wrapped in the crate's own.
        let mut record = csv::WriterBuilder::new().delimiter(separator).buffer_capacity(1024).from_writer(Vec::new());
        for cell in cells {
            if cell.is_formula() {
                self.guarded += 1;
                record.write_field(format!("'{}", cell.text()))?;
            } else {
                record.write_field(&*cell.text())?;
            }
        }
        record.write_record(None::<&[u8]>)?;
        Ok(self.to.write_all(&record.into_inner()?)?)
    }

    fn object<'a>(&mut self, before: &str, cells: impl Iterator<Item = Cell<'a>>, after: &str) -> Result<()> {
        write!(self.to, "{before}{{")?;
        for (position, (key, cell)) in self.keys.iter().zip(cells).enumerate() {
            write!(self.to, "{}{key}:{}", if position > 0 { "," } else { "" }, cell.json()?)?;
        }
        Ok(write!(self.to, "}}{after}")?)
    }
}

/// A name that comes again has its position after it, as in `Name:3`.
fn json_keys(columns: &[&str]) -> serde_json::Result<Vec<String>> {
    let key = |(at, name): (usize, &&str)| match columns[..at].contains(name) {
        true => serde_json::to_string(&format!("{name}:{}", at + 1)),
        false => serde_json::to_string(name),
    };
    columns.iter().enumerate().map(key).collect()
}

fn table_cell(cell: &Cell<'_>, cut: bool) -> comfy_table::Cell {
    let text = match cell {
        Cell::Real(number) if cut => format!("{number:.4}"),
        Cell::Text(text) | Cell::Json(text) if cut => first_words(text),
        _ => cell.text().into(),
    };
    let is_number = matches!(cell, Cell::Integer(_) | Cell::Real(_));
    let alignment = if is_number { CellAlignment::Right } else { CellAlignment::Left };
    comfy_table::Cell::new(printable(&text)).set_alignment(alignment)
}

/// The start of a text, on one line.
fn first_words(text: &str) -> String {
    let line = text.split_whitespace().take(CUT_AT).collect::<Vec<_>>().join(" ");
    let ellipsis = if line.chars().count() > CUT_AT { "…" } else { "" };
    format!("{line:.CUT_AT$}{ellipsis}")
}
