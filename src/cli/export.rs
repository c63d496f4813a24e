//! `docword export`: the source's rows, with each run's clusters beside them.

mod original;
mod results;
mod run;
mod table;
mod workbook;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use self::table::Table;
use super::shared::{self, Destination, Printer, SessionOptions, counted, say};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Csv,
    Tsv,
    /// JSON Lines: one object a line
    #[value(alias = "ndjson")]
    Jsonl,
    /// One array of objects
    Json,
    /// An Excel workbook, with a summary sheet
    #[value(alias = "excel")]
    Xlsx,
    /// For reading in a terminal; long texts are cut
    Table,
}

/// Write every original row and column, in order, with the cluster beside it
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword export tickets.db -o tickets.xlsx
  docword export tickets.db --run coarse --run fine -o both.csv
  docword export tickets.db --format jsonl | head")]
pub struct Export {
    /// The database
    db: PathBuf,
    /// A run's name or number; repeat it for more cluster columns [default: the current run, and
    /// the newest on each other text column of its source]
    #[arg(long)]
    run: Vec<String>,
    /// Export this corpus's latest run alone
    #[arg(long, conflicts_with = "run")]
    corpus: Option<String>,
    /// Also export the documents that are in neither the runs nor the latest import
    #[arg(long)]
    all: bool,
    /// What to write [default: by the ending of -o, or else csv]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let (format, path) = (self.format()?, self.output.as_deref());
        ensure!(format != Format::Xlsx || path.is_some(), "a workbook needs a file: name one with -o");
        let session = SessionOptions::default().open(&self.db)?;
        // Every query below sees one state of the database.
        let _snapshot = session.database.connection().unchecked_transaction()?;
        let table = Table::read(&session.database, &self.run, self.corpus.as_deref(), self.all)?;
        match format {
            Format::Csv => print(&table, shared::Format::Csv, path),
            Format::Tsv => print(&table, shared::Format::Tsv, path),
            Format::Jsonl => print(&table, shared::Format::Jsonl, path),
            Format::Json => print(&table, shared::Format::Json, path),
            Format::Table => print(&table, shared::Format::Table, path),
            Format::Xlsx => workbook::write(&table, Destination::new(path)?),
        }?;
        if let Some(path) = path {
            say(&format!("Wrote {} to {}.", counted(table.len(), "row"), path.display()));
        }
        Ok(())
    }

    fn format(&self) -> Result<Format> {
        match (self.format, self.output.as_deref().and_then(Path::extension)) {
            (Some(format), _) => Ok(format),
            (None, None) => Ok(Format::Csv),
            (None, Some(ending)) => Format::from_str(&ending.to_string_lossy(), true).ok().with_context(|| {
                format!(
                    "export cannot write .{}: use .csv, .tsv, .jsonl, .json or .xlsx, or give --format",
                    ending.display()
                )
            }),
        }
    }
}

fn print(table: &Table<'_>, format: shared::Format, path: Option<&Path>) -> Result<()> {
    let mut printer = Printer::new(format, path)?;
    printer.start(&table.columns.iter().map(String::as_str).collect::<Vec<_>>())?;
    table.each_row(|cells| printer.row(cells.into_iter()))?;
    printer.finish()
}
