//! Turns a table's records into documents, a batch ahead of the one that SQLite is storing.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, bail, ensure};
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::columns::{Choice, Roles};
use super::table::{Cell, Record, Table};
use crate::background::Background;

/// How many records are looked at to choose the columns.
const SAMPLE_RECORDS: usize = 500;
/// A batch stays in SQLite's page cache while it is stored.
const BATCH_BYTES: usize = 1 << 20;
const BATCH_DOCUMENTS: usize = 4096;

pub struct Document {
    pub position: usize,
    pub name: String,
    pub text: Option<String>,
    pub labels: Vec<String>,
    pub fields: String,
}

pub struct Batch(pub Vec<Document>);

pub struct Source {
    reader: Arc<Mutex<Reader>>,
    next: Mutex<Background<Batch>>,
}

struct Reader {
    /// What errors call the input.
    origin: String,
    table: Box<dyn Table>,
    sample: std::vec::IntoIter<Record>,
    roles: Roles,
    /// By hash: the line of each id or, with no id column, the copies of each text.
    seen: HashMap<u64, u64>,
    position: usize,
}

fn locked<T>(mutex: &Mutex<T>) -> Result<std::sync::MutexGuard<'_, T>> {
    mutex.lock().map_err(|_| anyhow!("the source failed earlier"))
}

impl Source {
    pub fn new(origin: String, mut table: Box<dyn Table>, choice: &Choice) -> Result<Self> {
        let records = std::iter::from_fn(|| table.next_record().transpose());
        let sample: Vec<_> = records.take(SAMPLE_RECORDS).collect::<Result<_>>()?;
        ensure!(!table.columns().is_empty(), "there are no rows");
        let roles = Roles::choose(choice, table.columns(), &sample)?;
        let reader = Reader { origin, table, sample: sample.into_iter(), roles, seen: HashMap::default(), position: 0 };
        let reader = Arc::new(Mutex::new(reader));
        Ok(Self { next: Mutex::new(Self::read_ahead(reader.clone())?), reader })
    }

    fn read_ahead(reader: Arc<Mutex<Reader>>) -> Result<Background<Batch>> {
        Background::start(move || {
            let mut reader = locked(&reader)?;
            reader.batch().with_context(|| reader.origin.clone())
        })
    }

    /// `None` at the end.
    pub fn next_batch(&self) -> Result<Option<Arc<Batch>>> {
        let mut next = locked(&self.next)?;
        let batch = next.wait()?;
        if batch.0.is_empty() {
            return Ok(None);
        }
        *next = Self::read_ahead(self.reader.clone())?;
        Ok(Some(batch))
    }

    /// The columns in their order, and their roles.
    pub fn layout(&self) -> Result<serde_json::Value> {
        let reader = locked(&self.reader)?;
        let (columns, roles) = (reader.table.columns(), &reader.roles);
        let name = |column: usize| &columns[column];
        Ok(serde_json::json!({
            "columns": columns,
            "text": roles.text.iter().copied().map(name).collect::<Vec<_>>(),
            "id": roles.id.map(name),
            "label": roles.label.map(name),
            "guessed": roles.guessed,
        }))
    }
}

impl Reader {
    fn batch(&mut self) -> Result<Batch> {
        let (mut documents, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES && documents.len() < BATCH_DOCUMENTS {
            let Some(record) = self.sample.next().map(Ok).or_else(|| self.table.next_record().transpose()) else {
                break;
            };
            let record = record?;
            let line = record.line;
            let document = self.document(record).with_context(|| format!("line {line}"))?;
            bytes += document.text.as_ref().map_or(0, String::len) + document.fields.len();
            documents.push(document);
        }
        Ok(Batch(documents))
    }

    fn document(&mut self, mut record: Record) -> Result<Document> {
        record.cells.resize(self.table.columns().len(), Cell::Null);
        let fields = self.fields(&record.cells)?;
        let labels = self.roles.label.map_or(Vec::new(), |column| labels(&record.cells[column]));
        let id = self.roles.id.map(|column| record.cells[column].as_text().unwrap_or_default().to_owned());
        let parts = self.roles.text.iter().filter_map(|&column| std::mem::take(&mut record.cells[column]).into_text());
        let text = parts.reduce(|text, part| text + "\n" + &part);
        let name = match id {
            Some(id) => self.checked_id(id, record.line)?,
            None => self.name_from_text(text.as_deref().unwrap_or_default()),
        };
        self.position += 1;
        Ok(Document { position: self.position, name, text, labels, fields })
    }

    fn checked_id(&mut self, id: String, line: u64) -> Result<String> {
        ensure!(!id.trim().is_empty(), "the id is empty");
        match self.seen.insert(xxh3_64(id.as_bytes()), line) {
            Some(earlier) => bail!("the id {id} is repeated from line {earlier}"),
            None => Ok(id),
        }
    }

    fn name_from_text(&mut self, text: &str) -> String {
        let hash = xxh3_64(text.as_bytes());
        match *self.seen.entry(hash).and_modify(|copies| *copies += 1).or_insert(1) {
            1 => format!("{hash:016x}"),
            copy => format!("{hash:016x}-{copy}"),
        }
    }

    /// The other columns as a JSON object. Several text columns stay in it too, each on its own.
    fn fields(&self, cells: &[Cell]) -> Result<String> {
        let Roles { text, id, label, .. } = &self.roles;
        let mut json = b"{".to_vec();
        for (column, (name, cell)) in self.table.columns().iter().zip(cells).enumerate() {
            if text[..] == [column] || [*id, *label].contains(&Some(column)) {
                continue;
            }
            if json.len() > 1 {
                json.push(b',');
            }
            serde_json::to_writer(&mut json, name)?;
            json.push(b':');
            match cell {
                Cell::Null => json.extend(b"null"),
                Cell::Text(text) => serde_json::to_writer(&mut json, text)?,
                Cell::Json(raw) => json.extend(raw.as_bytes()),
                Cell::Blob(bytes) => serde_json::to_writer(&mut json, &crate::Value::Blob(bytes.clone()).to_string())?,
            }
        }
        json.push(b'}');
        Ok(String::from_utf8(json)?)
    }
}

/// A JSON array gives several labels, and a blank cell gives none.
fn labels(cell: &Cell) -> Vec<String> {
    let text = cell.as_text().unwrap_or_default().trim();
    let listed = text.starts_with('[').then(|| serde_json::from_str::<Vec<serde_json::Value>>(text).ok()).flatten();
    let mut labels = match listed {
        Some(list) => list
            .into_iter()
            .filter(|label| !label.is_null())
            .map(|label| crate::Value::from(label).to_string())
            .collect(),
        None => vec![text.to_owned()],
    };
    labels.retain(|label| !label.is_empty());
    labels
}
