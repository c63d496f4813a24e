//! Folders of text, Markdown, HTML and XML files. A document's id is its path within the folder.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::bytes::Peeked;
use super::file::ending;
use super::markup::{html_text, markdown_text, visible_text};
use super::options::Reading;
use super::table::{Cell, Columns, Fixed, Input, Record, Table, Unit};
use super::xml::Xml;

/// The column that holds a file's subfolder.
pub const FOLDER_COLUMN: &str = "folder";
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
            reading: reading.clone(),
        })
    }

    fn read_file(&mut self, path: &Path, steps: &[String]) -> Result<()> {
        let ending = ending(path);
        // A link may lead out of the folder.
        let is_wanted = path.symlink_metadata()?.is_file() && !OTHER_ENDINGS.contains(&&*ending);
        let bytes = is_wanted.then(|| Peeked::open(path)).transpose()?;
        let Some(bytes) = bytes.filter(|bytes| self.reading.options.encoding.is_some() || !bytes.is_binary()) else {
            let kind = if path.is_symlink() { "links".into() } else { format!("*.{ending}") };
            *self.skipped.entry(kind).or_default() += 1;
            return Ok(());
        };
        let text = bytes.decoded(&self.reading.silenced())?;
        let mut records = match &*ending {
            "xml" | "sgm" | "sgml" => self.xml_documents(text)?,
            _ => vec![vec![Cell::Missing, Cell::Missing, Cell::Text(document_text(text, &ending, &self.reading)?)]],
        };
        let (id, is_alone) = (steps.join("/"), records.len() == 1);
        for (mut cells, number) in records.drain(..).zip(1..) {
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

    fn report_skipped(&mut self) -> Result<()> {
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
            let Some(path) = self.files.next() else { return self.report_skipped().map(|()| None) };
            let within = path.strip_prefix(&self.root)?;
            // Several folders may hold files of the same name.
            let steps = self.reading.among_several.iter().cloned();
            let steps: Vec<_> = steps.chain(within.iter().map(|step| step.to_string_lossy().into())).collect();
            self.read_file(&path, &steps).with_context(|| within.display().to_string())?;
        }
        Ok(self.pending.pop_front())
    }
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
