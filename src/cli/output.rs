//! Prints rows as a table, as CSV or as JSON.

use std::borrow::Cow;
use std::io::{BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use comfy_table::{Cell, CellAlignment, ContentArrangement, Table, presets};
use docword::Value;
use tempfile::NamedTempFile;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Json,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// How to print rows [default: by the ending of -o, or else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write the rows to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputOptions {
    pub fn printer(&self) -> Result<Printer> {
        let ending = self.output.as_deref().and_then(Path::extension).and_then(|ending| ending.to_str());
        ensure!(
            self.format.is_some() || !ending.is_some_and(|ending| ending.eq_ignore_ascii_case("xlsx")),
            "only docword export writes Excel workbooks: end the name with .csv or .json"
        );
        let format = self.format.or_else(|| Format::from_str(ending?, true).ok()).unwrap_or(Format::Table);
        Printer::new(format, self.output.as_deref())
    }
}

/// Standard output, or a file that is kept once it is finished.
pub struct Destination {
    pub out: BufWriter<Box<dyn Write + Send>>,
    file: Option<OutputFile>,
}

impl Destination {
    pub fn new(path: Option<&Path>) -> Result<Self> {
        let (out, file): (Box<dyn Write + Send>, _) = match path {
            None => (Box::new(std::io::stdout()), None),
            // A pipe or a device is written to, never replaced.
            Some(path) if path.exists() && !path.is_file() => {
                let opened = std::fs::File::options().write(true).open(path);
                (Box::new(opened.with_context(|| path.display().to_string())?), None)
            }
            Some(path) => {
                let file = OutputFile::create(path)?;
                (Box::new(file.writer()?), Some(file))
            }
        };
        Ok(Self { out: BufWriter::with_capacity(1 << 16, out), file })
    }

    pub fn finish(mut self) -> Result<()> {
        self.out.flush()?;
        drop(self.out);
        self.file.map_or(Ok(()), OutputFile::keep)
    }
}

/// A file that takes its name only once it is whole, so a failure spoils no earlier file.
pub struct OutputFile {
    path: PathBuf,
    draft: NamedTempFile,
}

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self> {
        ensure!(!is_database(path), "{} is a database, and is not written over", path.display());
        ensure!(path.is_file() || !path.exists(), "{} is not an ordinary file, and is not replaced", path.display());
        // A symbolic link stays one.
        let path = &path.canonicalize().unwrap_or_else(|_| path.into());
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        ensure!(folder.is_dir(), "{}: there is no such folder", folder.display());
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(
            path.metadata().map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), |old| old.permissions()),
        );
        let draft = builder.prefix(".docword").tempfile_in(folder);
        Ok(Self { path: path.into(), draft: draft.with_context(|| path.display().to_string())? })
    }

    pub fn writer(&self) -> Result<std::fs::File> {
        Ok(self.draft.as_file().try_clone()?)
    }

    pub fn keep(self) -> Result<()> {
        self.draft.persist(&self.path).map(drop).with_context(|| self.path.display().to_string())
    }
}

pub fn is_database(path: &Path) -> bool {
    let mut header = [0; 16];
    // Reading a pipe would take its first bytes from whoever reads it next.
    let read = path.is_file() && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
    read && &header == b"SQLite format 3\0"
}

pub struct Printer {
    format: Format,
    to: Destination,
    is_terminal: bool,
    columns: Vec<String>,
    table: Option<Table>,
    rows: usize,
    /// Whether what an `EXEC` gives back is printed as a row.
    pub shows_returns: bool,
    /// Whether a table shows only the start of a long text.
    pub cuts_cells: bool,
}

impl Printer {
    pub fn new(format: Format, path: Option<&Path>) -> Result<Self> {
        Ok(Self {
            format,
            to: Destination::new(path)?,
            is_terminal: path.is_none() && std::io::stdout().is_terminal(),
            columns: Vec::new(),
            table: None,
            rows: 0,
            shows_returns: false,
            cuts_cells: true,
        })
    }

    pub fn start(&mut self, columns: &[&str]) -> Result<()> {
        self.end_table()?;
        self.columns = columns.iter().map(|&name| name.into()).collect();
        match self.format {
            Format::Table => {
                let mut table = Table::new();
                table.load_style(presets::NOTHING).set_header(columns.iter().map(|name| printable(name)));
                if self.is_terminal {
                    table.load_style(presets::UTF8_FULL_CONDENSED).set_content_arrangement(ContentArrangement::Dynamic);
                }
                self.table = Some(table);
            }
            Format::Csv => self.csv_record(columns.iter().map(|name| spreadsheet_text(name)))?,
            Format::Json => {}
        }
        Ok(())
    }

    pub fn row(&mut self, values: &[Value]) -> Result<()> {
        self.rows += 1;
        if let Some(table) = &mut self.table {
            table.add_row(values.iter().map(|value| table_cell(value, self.cuts_cells)));
        } else if self.format == Format::Csv {
            self.csv_record(values.iter().map(csv_field))?;
        } else {
            let mut object = serde_json::Map::new();
            for (position, (name, value)) in self.columns.iter().zip(values).enumerate() {
                let key = if object.contains_key(name) { format!("{name}:{}", position + 1) } else { name.clone() };
                object.insert(key, value.to_json());
            }
            write!(self.to.out, "{}{}", if self.rows == 1 { "[" } else { ",\n " }, serde_json::Value::Object(object))?;
        }
        Ok(())
    }

    fn csv_record<'a>(&mut self, fields: impl Iterator<Item = Cow<'a, str>>) -> Result<()> {
        let mut record = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
        fields.into_iter().try_for_each(|field| record.write_field(&*field))?;
        record.write_record(None::<&[u8]>)?;
        Ok(self.to.out.write_all(&record.into_inner()?)?)
    }

    fn end_table(&mut self) -> Result<()> {
        self.table.take().map_or(Ok(()), |table| Ok(writeln!(self.to.out, "{}", table.trim_fmt())?))
    }

    pub fn finish(mut self) -> Result<()> {
        self.end_table()?;
        if self.format == Format::Json {
            writeln!(self.to.out, "{}]", if self.rows == 0 { "[" } else { "" })?;
        }
        self.to.finish()
    }
}

fn table_cell(value: &Value, cut: bool) -> Cell {
    const CUT_AT: usize = 70;
    match value {
        Value::Null => Cell::new(""),
        Value::Real(number) if cut => Cell::new(format!("{number:.4}")).set_alignment(CellAlignment::Right),
        Value::Integer(_) | Value::Real(_) => Cell::new(value).set_alignment(CellAlignment::Right),
        Value::Text(text) if cut => {
            let line = text.split_whitespace().take(CUT_AT).collect::<Vec<_>>().join(" ");
            let ellipsis = if line.chars().count() > CUT_AT { "…" } else { "" };
            Cell::new(printable(&format!("{line:.CUT_AT$}{ellipsis}")))
        }
        other => Cell::new(printable(&other.to_string())),
    }
}

/// Without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

pub fn csv_field(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::Text(text) => spreadsheet_text(text),
        other => other.to_string().into(),
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.len() > 1 && text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}").into() } else { text.into() }
}
