//! Opens a file with the reader for its format. Content decides before the name's ending does.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::bytes::{Peeked, ending};
use super::folder::{self, Folder};
use super::json::Json;
use super::options::Reading;
use super::table::{Input, Unit};
use super::vectors::{self, VectorFormat};
use super::xml::Xml;
use super::{delimited, dump, parquet, query, workbook};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// Delimited text, which has a header unless it plainly has none.
    Csv,
    /// Delimited text if it looks so, and else a document a line.
    Text,
    Lines,
    Json,
    Xml,
    Workbook,
    Parquet,
    Dump,
    Database,
    Document,
    Vectors(VectorFormat),
}

/// Each format's name for `--input-format`, and then its other endings.
const NAMES: [(Format, &[&str]); 13] = [
    (Format::Csv, &["csv", "tsv", "psv", "tab"]),
    (Format::Lines, &["lines"]),
    (Format::Json, &["json", "jsonl", "ndjson"]),
    (Format::Xml, &["xml", "sgm", "sgml", "rss"]),
    (Format::Workbook, &["workbook", "xlsx", "xlsm", "xlsb", "xls", "ods"]),
    (Format::Parquet, &["parquet"]),
    (Format::Dump, &["sql"]),
    (Format::Document, &["document", "html", "htm", "xhtml", "md", "markdown"]),
    (Format::Vectors(VectorFormat::Triples), &["triples"]),
    (Format::Vectors(VectorFormat::Uci), &["uci"]),
    (Format::Vectors(VectorFormat::Cluto), &["cluto", "mat"]),
    (Format::Vectors(VectorFormat::MatrixMarket), &["matrixmarket", "mtx"]),
    (Format::Vectors(VectorFormat::Svmlight), &["svmlight", "libsvm", "svm"]),
];

impl Format {
    fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(name))).map(|known| known.0)
    }

    fn of_signature(head: &[u8]) -> Option<Self> {
        match head {
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Self::Workbook),
            [b'P', b'A', b'R', b'1', ..0x20, ..] => Some(Self::Parquet),
            _ => head.starts_with(b"SQLite format 3\0").then_some(Self::Database),
        }
    }

    fn of_text(head: &[u8], ending: &str) -> Result<Self> {
        let head = String::from_utf8_lossy(head);
        let start: String = head.chars().filter(|c| !c.is_whitespace()).take(16).collect::<String>().to_lowercase();
        let starts = |openings: &[&str]| openings.iter().any(|opening| start.starts_with(opening));
        Ok(match Self::named(ending) {
            Some(Self::Workbook) if starts(&["<"]) => {
                bail!(
                    "this is a web page or XML under a workbook's name. Open it in a spreadsheet, and save it as .xlsx"
                )
            }
            Some(format @ (Self::Json | Self::Xml | Self::Dump | Self::Document | Self::Vectors(_))) => format,
            _ if starts(&["{\"", "[{\"", "[\""]) => Self::Json,
            _ if starts(&["<!doctypehtml", "<html"]) => Self::Document,
            _ if starts(&["<?xml", "<doc>"]) => Self::Xml,
            _ if starts(&["pragma", "begintransaction", "createtable"]) && head.contains("INSERT INTO") => Self::Dump,
            named => match VectorFormat::of_text(&head) {
                Some(format) => Self::Vectors(format),
                None => named.filter(|&named| named == Self::Csv).unwrap_or(Self::Text),
            },
        })
    }
}

pub fn open(path: &Path, reading: &Reading) -> Result<Input> {
    const QUERY_NEEDS: &str = "--query (@query) reads a database or a .sql dump, and this is neither";
    let options = &reading.options;
    ensure!(path == "-" || path.exists(), "there is no such file");
    if path.is_dir() {
        ensure!(options.query.is_none(), QUERY_NEEDS);
        return Ok(Input::new(Folder::new(path, reading)?, Unit::Document));
    }
    let asked = options.input_format.as_deref().map(|name| match Format::named(name) {
        Some(format) => Ok(format),
        None => bail!("{name} is not a format. The formats are {}", NAMES.map(|(_, names)| names[0]).join(", ")),
    });
    let mut bytes = Peeked::open(path)?;
    let format = asked.transpose()?.or(Format::of_signature(&bytes.head));
    if !matches!(format, Some(Format::Workbook | Format::Parquet | Format::Database)) {
        bytes = bytes.decoded(reading)?;
        ensure!(
            !bytes.is_binary(),
            "this is neither text nor a format that docword reads. For UTF-16 with no byte-order mark, give \
             --encoding utf-16le (@encoding)"
        );
        ensure!(!bytes.is_whole() || !bytes.head.trim_ascii().is_empty(), "the file is empty");
    }
    let format = format.or(options.separator.as_ref().map(|_| Format::Csv));
    let format = format.map_or_else(|| Format::of_text(&bytes.head, &ending(path)), Ok)?;
    ensure!(options.query.is_none() || matches!(format, Format::Database | Format::Dump), QUERY_NEEDS);

    match format {
        Format::Csv => delimited::open(bytes, delimited::Expected::Table, reading),
        Format::Text => delimited::open(bytes, delimited::Expected::Either, reading),
        Format::Lines => delimited::open(bytes, delimited::Expected::Lines, reading),
        Format::Json => Json::open(bytes, reading),
        Format::Xml => Ok(Input::new(Xml::of_records(bytes, reading), Unit::Line)),
        Format::Workbook => workbook::open(path, bytes, reading),
        Format::Parquet => parquet::open(path, bytes),
        Format::Dump => dump::open(bytes, reading),
        Format::Database => query::open_database(path, reading),
        Format::Document => folder::open_document(path, bytes, reading),
        Format::Vectors(format) => vectors::open(path, bytes, format, reading),
    }
}
