//! Folders of text, Markdown, HTML and XML files. A document's id is its path within the folder.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::bytes::{Peeked, ending};
use super::columns::FOLDER_COLUMN;
use super::markup::{html_text, markdown_text, visible_text};
use super::options::Reading;
use super::table::{Cell, Columns, Fixed, Input, Record, Table, Unit};
use super::xml::Xml;

/// Files of text that are not documents. Many documents have no ending, or an odd one.
const OTHER_ENDINGS: [&str; 14] =
    ["css", "csv", "db", "db-journal", "ini", "js", "json", "jsonl", "ndjson", "ps", "rtf", "sql", "svg", "tsv"];

pub struct Folder {
    root: PathBuf,
    files: std::vec::IntoIter<PathBuf>,
    /// The documents of the latest file.
    pending: VecDeque<Record>,
    columns: Columns,
    documents: u64,
    /// How many files of each ending were not read.
    skipped: BTreeMap<String, usize>,
    /// For each guess at an encoding, the first file that it was made for and how many there were.
    guesses: BTreeMap<String, (String, usize)>,
    reading: Reading,
}

impl Folder {
    pub fn new(root: &Path, reading: &Reading) -> Result<Self> {
        let walk = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
        let mut files = Vec::new();
        for entry in walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            let entry = entry?;
            if !entry.file_type().is_dir() {
                files.push(entry.into_path());
            }
        }
        Ok(Self {
            root: root.into(),
            files: files.into_iter(),
            pending: VecDeque::new(),
            columns: Columns::distinct(["id", FOLDER_COLUMN, "text"])?,
            documents: 0,
            skipped: BTreeMap::new(),
            guesses: BTreeMap::new(),
            reading: reading.clone(),
        })
    }

    fn read_file(&mut self, path: &Path, steps: &[String]) -> Result<()> {
        let ending = ending(path);
        let silenced = self.reading.silenced();
        let Some(text) = open_text(path, &ending, &silenced)? else {
            let kind = if path.is_symlink() { "links".into() } else { format!("*.{ending}") };
            *self.skipped.entry(kind).or_default() += 1;
            return Ok(());
        };
        let records = match &*ending {
            "xml" | "sgm" | "sgml" => self.xml_documents(text)?,
            _ => vec![vec![Cell::Missing, Cell::Missing, Cell::Text(document_text(text, &ending, &self.reading)?)]],
        };
        let (id, is_alone) = (steps.join("/"), records.len() == 1);
        for guess in silenced.take_notes() {
            self.guesses.entry(guess).or_insert((id.clone(), 0)).1 += 1;
        }
        for (mut cells, number) in records.into_iter().zip(1..) {
            cells[0] = Cell::Text(if is_alone { id.clone() } else { format!("{id}#{number}") });
            cells[1] = if steps.len() > 1 { Cell::Text(steps[0].clone()) } else { Cell::Missing };
            self.documents += 1;
            self.pending.push_back(Record { line: self.documents, cells });
        }
        Ok(())
    }

    fn xml_documents(&mut self, text: Peeked) -> Result<Vec<Vec<Cell>>> {
        let (mut xml, mut documents) = (Xml::of_documents(text, &self.reading), Vec::new());
        while let Some(record) = xml.next_record()? {
            let mut placed = Record { line: 0, cells: vec![Cell::Missing; 3] };
            for (name, cell) in xml.columns().iter().zip(record.cells).filter(|(_, cell)| *cell != Cell::Missing) {
                let name = name.to_lowercase();
                let is_taken = name == "id" || name == FOLDER_COLUMN;
                *placed.cell_mut(self.columns.place(&if is_taken { format!("xml_{name}") } else { name })?) = cell;
            }
            documents.push(placed.cells);
        }
        ensure!(!documents.is_empty(), "there is no XML element");
        Ok(documents)
    }

    fn report(&mut self) -> Result<()> {
        for (guess, (first, count)) in std::mem::take(&mut self.guesses) {
            let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            self.reading.note(format!("{first}{others}: {guess}"));
        }
        let kinds = std::mem::take(&mut self.skipped).into_iter().map(|(kind, count)| format!("{count} {kind}"));
        let kinds = kinds.take(20).collect::<Vec<_>>().join(", ");
        ensure!(
            self.documents > 0,
            "the folder has no text, Markdown, HTML or XML files{}",
            if kinds.is_empty() { String::new() } else { format!(", only {kinds}. Name tables one by one") }
        );
        if !kinds.is_empty() {
            self.reading.note(format!("Skipped the files that are not text, Markdown, HTML or XML: {kinds}."));
        }
        Ok(())
    }
}

impl Table for Folder {
    fn columns(&self) -> &[String] {
        &self.columns.names
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        while self.pending.is_empty() {
            let Some(path) = self.files.next() else { return self.report().map(|()| None) };
            let within = path.strip_prefix(&self.root)?;
            // Several folders may hold files of the same name.
            let steps = self.reading.among_several.iter().cloned();
            let steps: Vec<_> = steps.chain(within.iter().map(|step| step.to_string_lossy().into())).collect();
            self.read_file(&path, &steps).with_context(|| within.display().to_string())?;
        }
        Ok(self.pending.pop_front())
    }
}

/// `None` for a file of a folder that is not a document.
fn open_text(path: &Path, ending: &str, reading: &Reading) -> Result<Option<Peeked>> {
    // A link may lead out of the folder.
    if !path.symlink_metadata()?.is_file() || OTHER_ENDINGS.contains(&ending) {
        return Ok(None);
    }
    let bytes = Peeked::open(path)?;
    // UTF-16 looks binary until it is decoded.
    if bytes.is_binary() && reading.options.encoding.is_none() {
        return Ok(None);
    }
    Ok(Some(bytes.decoded(reading)?).filter(|text| !text.is_binary()))
}

/// A file that is one document.
pub fn open_document(path: &Path, text: Peeked, reading: &Reading) -> Result<Input> {
    let cells = [path.to_string_lossy().into(), document_text(text, &ending(path), reading)?].map(Cell::Text);
    let record = Record { line: 1, cells: cells.into() };
    Ok(Input::new(Fixed(Columns::distinct(["id", "text"])?, std::iter::once(Ok(record))), Unit::Document))
}

fn document_text(text: Peeked, ending: &str, reading: &Reading) -> Result<String> {
    let text = text.into_string()?;
    Ok(match (ending, reading.options.html) {
        ("md" | "markdown", _) => markdown_text(&text),
        ("html" | "htm" | "xhtml", None) => html_text(&text),
        (_, asked) => visible_text(&text, asked).unwrap_or(text),
    })
}
