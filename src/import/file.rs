//! Opens a file with the reader for its format.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::Result;
use flate2::read::MultiGzDecoder;

use super::delimited::Delimited;
use super::json::JsonLines;
use super::table::Table;

pub fn open(path: &Path) -> Result<Box<dyn Table>> {
    let file = File::open(path)?;
    let name = path.to_string_lossy().to_lowercase();
    let (name, bytes): (_, Box<dyn Read + Send>) = match name.strip_suffix(".gz") {
        Some(inner) => (inner, Box::new(MultiGzDecoder::new(file))),
        None => (&*name, Box::new(file)),
    };
    Ok(match name.rsplit('.').next() {
        Some("jsonl" | "ndjson") => Box::new(JsonLines::new(BufReader::with_capacity(1 << 18, bytes))),
        Some("tsv") => Box::new(Delimited::new(bytes, b'\t')?),
        _ => Box::new(Delimited::new(bytes, b',')?),
    })
}
