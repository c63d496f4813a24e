//! `docword export`: the source's rows, with each run's clusters beside them.

mod cell;
mod original;
mod run;
mod table;
mod workbook;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use docword::{Database, Observer, Value};

use self::cell::Cell;
use self::table::Table;
use super::console::say;
use super::output::{self, Destination, Printer, spreadsheet_text};
use super::session::SessionOptions;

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
            Format::Csv => write_delimited(&table, b',', Destination::new(path)?),
            Format::Tsv => write_delimited(&table, b'\t', Destination::new(path)?),
            Format::Jsonl => write_objects(&table, ["", "\n", "\n"], Destination::new(path)?),
            Format::Json => write_objects(&table, ["[", ",\n ", "]\n"], Destination::new(path)?),
            Format::Xlsx => workbook::write(&table, Destination::new(path)?),
            Format::Table => print_table(&table, Printer::new(output::Format::Table, path)?),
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

fn write_delimited(table: &Table<'_>, separator: u8, mut to: Destination) -> Result<()> {
    let (mut record, mut guarded) = (Vec::new(), 0);
    let mut write = |cells: &[Cell<'_>]| {
        // Writing to memory first keeps a closed pipe's error from being wrapped in the crate's own.
        let mut writer = csv::WriterBuilder::new().delimiter(separator).buffer_capacity(1024).from_writer(&mut record);
        for cell in cells {
            let text = cell.text();
            let field = spreadsheet_text(text);
            guarded += usize::from(field.len() > text.len());
            writer.write_field(&*field)?;
        }
        writer.write_record(None::<&[u8]>)?;
        drop(writer);
        to.out.write_all(&record)?;
        record.clear();
        Ok(())
    };
    write(&table.columns.iter().map(|name| Cell::from(name.as_str())).collect::<Vec<_>>())?;
    table.each_row(write)?;
    if guarded > 0 {
        say(&format!(
            "An apostrophe was put before {} that a spreadsheet would run as a formula. .xlsx and .jsonl need none.",
            counted(guarded, "cell")
        ));
    }
    to.finish()
}

fn write_objects(table: &Table<'_>, [start, between, end]: [&str; 3], mut to: Destination) -> Result<()> {
    let keys = table.columns.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
    let mut before = "";
    write!(to.out, "{start}")?;
    table.each_row(|cells| {
        write!(to.out, "{}{{", std::mem::replace(&mut before, between))?;
        for (position, (key, cell)) in keys.iter().zip(cells).enumerate() {
            write!(to.out, "{}{key}:{}", if position > 0 { "," } else { "" }, cell.json()?)?;
        }
        Ok(write!(to.out, "}}")?)
    })?;
    if table.len() > 0 || !start.is_empty() {
        write!(to.out, "{end}")?;
    }
    to.finish()
}

fn print_table(table: &Table<'_>, mut printer: Printer) -> Result<()> {
    printer.start(&table.columns.iter().map(String::as_str).collect::<Vec<_>>())?;
    table.each_row(|cells| printer.row(&cells.iter().map(|cell| Value::from(cell.text())).collect::<Vec<_>>()))?;
    printer.finish()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Calls one of the procedures in `sql/export/`, and hands over each row as it comes.
fn each_result<const COLUMNS: usize>(
    database: &Database,
    procedure: &str,
    argument: impl Into<Value>,
    mut take: impl FnMut(&[Value; COLUMNS]) -> Result<()>,
) -> Result<()> {
    struct Taker<F>(F, Option<anyhow::Error>);
    impl<F: FnMut(&[Value]) -> Result<()>> Observer for Taker<F> {
        fn row(&mut self, values: &[Value]) -> Result<()> {
            // Our own error is kept aside, since it is no fault of a line in the procedure.
            self.1 = self.0(values).err();
            ensure!(self.1.is_none());
            Ok(())
        }
    }
    let mut taker = Taker(|values: &[Value]| take(values.try_into()?), None);
    let outcome = database.run(&format!("EXEC {procedure} ?1"), &[argument.into()], &mut taker);
    taker.1.map_or(outcome.map(drop), Err)
}
