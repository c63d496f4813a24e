//! Reads an import's inputs in turn, a few batches ahead of the one that SQLite is storing.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use serde::Serialize;

use super::columns::{Roles, named};
use super::documents::{Document, Mapping, Names};
use super::options::{Options, Reading};
use super::table::{self, Input, Record, Unit, Vectors};
use super::{file, limits, query, vectors};
use crate::background::Background;

/// A batch stays in the processor's cache while it is stored.
const BATCH_BYTES: usize = 1 << 18;
const BATCH_DOCUMENTS: usize = 1024;
const BATCHES_AHEAD: usize = 4;

/// Consecutive documents of one input.
pub struct Batch {
    /// How many documents came before these.
    pub offset: usize,
    pub documents: Vec<Document>,
    pub has_labels: bool,
    /// An input of vectors is one batch.
    pub vectors: Option<Arc<Vectors>>,
}

/// The columns in their order and their roles, for `docword_corpus.Layout`.
#[derive(Clone, Default, Serialize)]
pub struct Layout {
    columns: Vec<String>,
    text: Vec<String>,
    id: Option<String>,
    label: Option<String>,
    part: Option<String>,
    vectors: bool,
}

pub struct Source {
    batches: Mutex<Receiver<Batch>>,
    /// The layout at the end, or why the reading stopped.
    outcome: Background<Layout>,
    reading: Reading,
    /// The first input's layout, which is known before any batch is.
    pub layout: Layout,
}

impl Source {
    /// With no files, the query runs on `connection`.
    pub fn open(connection: &Connection, files: Vec<String>, options: Options) -> Result<Self> {
        let reading = Reading::new(options);
        let mut reader = Reader {
            reading: reading.clone(),
            has_several: files.len() > 1,
            files: files.into_iter().map(PathBuf::from).collect::<Vec<_>>().into_iter(),
            ..Reader::default()
        };
        if !reader.open_next()? {
            let query = reading.options.query.as_deref().context("Import needs @query or @file")?;
            reader.names.origins.push("the query".into());
            query::open(connection, query)
                .and_then(|input| reader.begin(input, reading.clone()))
                .context("the query")?;
        }
        let layout = reader.layout.clone();
        let (sender, batches) = sync_channel(BATCHES_AHEAD);
        let outcome = Background::start(move || {
            while let Some(batch) = reader.batch()? {
                sender.send(batch).ok().context("the source is no longer wanted")?;
            }
            Ok(reader.layout)
        })?;
        Ok(Self { batches: Mutex::new(batches), outcome, reading, layout })
    }

    /// `None` at the end.
    pub fn next_batch(&self) -> Result<Option<Batch>> {
        match self.batches.lock().unwrap_or_else(PoisonError::into_inner).recv() {
            Ok(batch) => Ok(Some(batch)),
            Err(_) => self.outcome.wait().map(|_| None),
        }
    }

    /// With the columns that later rows and inputs have added.
    pub fn final_layout(&self) -> Result<Arc<Layout>> {
        ensure!(self.next_batch()?.is_none(), "the source has not been read to its end");
        self.outcome.wait()
    }

    pub fn take_notes(&self) -> Vec<String> {
        self.reading.take_notes()
    }

    /// A file's or a folder's own name, even if it is given as `.`.
    pub fn name(path: &Path) -> String {
        let whole = if path.file_name().is_some() { path.into() } else { path.canonicalize().unwrap_or(path.into()) };
        whole.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
    }
}

#[derive(Default)]
struct Reader {
    reading: Reading,
    files: std::vec::IntoIter<PathBuf>,
    has_several: bool,
    current: Option<Current>,
    names: Names,
    layout: Layout,
    documents: usize,
}

/// The input that is being read.
struct Current {
    input: Input,
    sample: std::vec::IntoIter<Record>,
    mapping: Mapping,
    reading: Reading,
}

impl Reader {
    fn open_next(&mut self) -> Result<bool> {
        let Some(path) = self.files.next() else { return Ok(false) };
        let origin = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
        self.names.origins.push(origin.clone());
        let mut reading = self.reading.clone();
        reading.among_several = self.has_several.then(|| Source::name(&path));
        file::open(&path, &reading).and_then(|input| self.begin(input, reading)).context(origin)?;
        Ok(true)
    }

    fn begin(&mut self, input: Input, reading: Reading) -> Result<()> {
        let mut input = vectors::from_table(input, &reading)?;
        let sample = table::sample(input.records())?;
        let (columns, options) = (input.table.columns(), &reading.options);
        ensure!(!sample.is_empty() || input.unit == Unit::QueryRow, "there are no rows");

        let roles = match input.vectors {
            Some(_) => Roles { id: named(columns, "id"), label: named(columns, "label"), ..Roles::default() },
            None => Roles::choose(options, columns, &sample, self.layout.text.first().map_or("text", String::as_str))?,
        };
        if roles.guessed {
            reading.note(format!("Taking the text from the column {}.", columns[roles.text[0]]));
        }
        if self.names.origins.len() == 1 {
            self.layout = Layout {
                text: roles.text.iter().map(|&column| columns[column].clone()).collect(),
                part: input.part.clone(),
                vectors: input.vectors.is_some(),
                ..Layout::default()
            };
        }
        ensure!(self.layout.vectors == input.vectors.is_some(), "one corpus cannot hold both texts and vectors");
        let mapping = Mapping::new(roles, input.unit, options.html);
        let current = self.current.insert(Current { input, sample: sample.into_iter(), mapping, reading });
        self.layout.extend(current);
        Ok(())
    }

    /// `None` at the end.
    fn batch(&mut self) -> Result<Option<Batch>> {
        while let Some(current) = &mut self.current {
            let batch = current.batch(self.documents, &mut self.names);
            let batch = batch.with_context(|| self.names.origins.last().cloned().unwrap_or_default())?;
            if !batch.documents.is_empty() {
                self.documents += batch.documents.len();
                return Ok(Some(batch));
            }
            current.mapping.report(&current.reading);
            self.layout.extend(current);
            self.current = None;
            self.open_next()?;
        }
        Ok(None)
    }
}

impl Current {
    fn batch(&mut self, offset: usize, names: &mut Names) -> Result<Batch> {
        let (mut documents, mut bytes) = (Vec::new(), 0);
        let mut known_columns = 0;
        while self.input.vectors.is_some() || (bytes < BATCH_BYTES && documents.len() < BATCH_DOCUMENTS) {
            let Some(record) = self.sample.next().map(Ok).or_else(|| self.input.records().next()).transpose()? else {
                break;
            };
            let (line, columns, roles) = (record.line, self.input.table.columns(), &mut self.mapping.roles);
            // In JSON, the first label may come at any row.
            if roles.label.is_none() && std::mem::replace(&mut known_columns, columns.len()) < columns.len() {
                roles.label = named(columns, "label").filter(|&at| !roles.text.contains(&at) && roles.id != Some(at));
            }
            let size = record.bytes();
            let document = limits::check_row(size).and_then(|()| self.mapping.document(record, columns, names));
            documents.push(document.with_context(|| self.input.unit.at(line))?);
            bytes += size;
        }
        Ok(Batch {
            offset,
            documents,
            has_labels: self.mapping.roles.label.is_some(),
            vectors: self.input.vectors.clone(),
        })
    }
}

impl Layout {
    /// Adds an input's columns. Each role keeps the name that it had first.
    fn extend(&mut self, current: &Current) {
        let (columns, roles) = (current.input.table.columns(), &current.mapping.roles);
        let mut present: foldhash::HashSet<_> = self.columns.iter().cloned().collect();
        for (column, name) in columns.iter().enumerate() {
            let name = match Some(column) {
                id if id == roles.id => self.id.get_or_insert_with(|| name.clone()),
                label if label == roles.label => self.label.get_or_insert_with(|| name.clone()),
                _ if roles.text == [column] => self.text.first().unwrap_or(name),
                _ => name,
            };
            if present.insert(name.clone()) {
                self.columns.push(name.clone());
            }
        }
    }
}
