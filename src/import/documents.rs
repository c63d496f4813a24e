//! Makes a document of a record: its name, text, labels and other fields.

use anyhow::{Result, bail, ensure};
use foldhash::{HashMap, HashSet};
use icu_normalizer::ComposingNormalizerBorrowed;
use xxhash_rust::xxh3::xxh3_64;

use super::columns::Roles;
use super::markup::visible_text;
use super::options::Reading;
use super::seen::Seen;
use super::table::{Cell, Record, Unit, json_object};

pub struct Document {
    pub name: String,
    pub text: Option<String>,
    pub labels: Vec<String>,
    pub fields: String,
}

/// Gives each document of an import a name of its own.
#[derive(Default)]
pub struct Names {
    /// The inputs so far, as messages call them.
    pub origins: Vec<String>,
    /// By hash: the input and line of each id, and the copies of each text that has none.
    ids: Seen,
    texts: Seen,
}

impl Names {
    const LINE_BITS: u32 = 40;

    fn of_id(&mut self, cell: &Cell, line: u64, unit: Unit) -> Result<String> {
        const REMEDY: &str = "Choose another column with --id (@id), or none with --no-id (@no_id = 1)";
        let trimmed = cell.trimmed();
        ensure!(!trimmed.is_empty(), "the id is empty. {REMEDY}");
        let is_number = matches!(cell, Cell::Json(_));
        let id = match unit {
            Unit::QueryRow => cell.as_text().unwrap_or_default(),
            // R and pandas store whole numbers as floats.
            _ if is_number => trimmed.strip_suffix(".0").unwrap_or(trimmed),
            _ => trimmed,
        };
        let has_exponent = id.as_bytes().windows(2).any(|pair| pair == b"E+" || (is_number && pair[0] == b'e'));
        ensure!(
            !has_exponent || id.parse::<f64>().is_err(),
            "the id {id} has lost digits, as a long number does in a spreadsheet. Save the column as text. {REMEDY}"
        );
        let input = self.origins.len() - 1;
        let place = (input as u64) << Self::LINE_BITS | line;
        let Some(earlier) = self.ids.update(xxh3_64(id.as_bytes()), |_| place)? else { return Ok(id.into()) };
        let (earlier_input, earlier_line) = ((earlier >> Self::LINE_BITS) as usize, earlier % (1 << Self::LINE_BITS));
        let of = if earlier_input == input { String::new() } else { format!(" of {}", self.origins[earlier_input]) };
        bail!("the id {id:.100} is repeated from {}{of}. {REMEDY}", unit.at(earlier_line))
    }

    /// The name follows the text, so that it stays the same when rows are added or sorted.
    fn of_text(&mut self, text: &str) -> Result<String> {
        let hash = xxh3_64(text.as_bytes());
        Ok(match self.texts.update(hash, |copies| copies.unwrap_or(0) + 1)? {
            None => format!("{hash:016x}"),
            Some(copies) => format!("{hash:016x}-{}", copies + 1),
        })
    }
}

/// How one input's records become documents.
pub struct Mapping {
    pub roles: Roles,
    unit: Unit,
    html: Option<bool>,
    /// How many texts were HTML.
    stripped: usize,
    /// The first thousand labels.
    labels: HashSet<String>,
}

impl Mapping {
    pub fn new(roles: Roles, unit: Unit, html: Option<bool>) -> Self {
        let html = if unit == Unit::Document { Some(false) } else { html };
        Self { roles, unit, html, stripped: 0, labels: HashSet::default() }
    }

    /// Says what the user may not expect, once the input is read.
    pub fn report(&self, reading: &Reading) {
        if self.stripped > 0 {
            reading.note(format!("Texts read as HTML: {}. --html off keeps them as they are.", self.stripped));
        }
        let mut labels: Vec<_> = self.labels.iter().collect();
        labels.sort_unstable();
        let mut folded = HashMap::default();
        for label in labels {
            if let Some(twin) = folded.insert(label.to_lowercase(), label) {
                return reading
                    .note(format!("The labels {twin} and {label} differ only in letter case, and are kept apart."));
            }
        }
    }

    pub fn document(&mut self, mut record: Record, columns: &[String], names: &mut Names) -> Result<Document> {
        for &column in self.roles.text.iter().chain(&self.roles.id).chain(&self.roles.label) {
            let is_binary = matches!(record.cell(column), Cell::Blob(bytes) if str::from_utf8(bytes).is_err());
            ensure!(!is_binary, "the column {} holds bytes that are not UTF-8 text", columns[column]);
        }
        let labels = self.roles.label.map_or(Vec::new(), |column| labels(record.cell(column)));
        if self.labels.len() < 1000 {
            self.labels.extend(labels.first().filter(|label| !self.labels.contains(*label)).cloned());
        }
        let id = self.roles.id.map(|column| names.of_id(record.cell(column), record.line, self.unit)).transpose()?;
        let text = self.take_text(&mut record);
        let name = id.map_or_else(|| names.of_text(text.as_deref().unwrap_or_default()), Ok)?;

        let is_field = |&(column, _): &(usize, _)| ![self.roles.id, self.roles.label].contains(&Some(column));
        let members = columns.iter().map(String::as_str).zip(&record.cells).enumerate().filter(is_field);
        Ok(Document { name, text, labels, fields: json_object(members.map(|(_, member)| member))? })
    }

    /// A cell that is not the text as it stands, being HTML, a list or one of several, is left for `Fields`.
    fn take_text(&mut self, record: &mut Record) -> Option<String> {
        let (html, stripped) = (self.html, &mut self.stripped);
        let mut rewritten = |cell: &Cell| {
            let joined = joined_strings(cell);
            let text = joined.as_deref().or(cell.as_text())?;
            let visible = visible_text(text, html).filter(|visible| visible != text);
            *stripped += usize::from(visible.is_some());
            visible.or(joined)
        };
        if let [column] = self.roles.text[..] {
            return rewritten(record.cell(column)).or_else(|| std::mem::take(record.cell_mut(column)).into_text());
        }
        // A database's export spells out a missing part.
        let is_given = |cell: &&Cell| !matches!(cell.as_text(), None | Some("" | "NULL" | "\\N"));
        let cells = self.roles.text.iter().map(|&column| record.cell(column)).filter(is_given);
        let parts = cells.filter_map(|cell| rewritten(cell).or_else(|| cell.as_text().map(Into::into)));
        parts.reduce(|text, part| text + "\n" + &part)
    }
}

/// The strings in an array or an object, such as a list of paragraphs, one a line.
fn joined_strings(cell: &Cell) -> Option<String> {
    fn strings(value: &serde_json::Value) -> Vec<&str> {
        match value {
            serde_json::Value::Array(values) => values.iter().flat_map(strings).collect(),
            serde_json::Value::Object(members) => members.values().flat_map(strings).collect(),
            other => other.as_str().into_iter().collect(),
        }
    }
    let Cell::Json(json) = cell else { return None };
    let nested = json.starts_with(['[', '{']).then(|| serde_json::from_str(json).ok())??;
    Some(strings(&nested).join("\n"))
}

/// A JSON array gives several labels, and a blank cell gives none.
fn labels(cell: &Cell) -> Vec<String> {
    let text = cell.trimmed();
    let mut labels = if text.starts_with('[')
        && let Ok(list) = serde_json::from_str::<Vec<serde_json::Value>>(text)
    {
        let given = list.into_iter().filter(|label| !label.is_null());
        given.map(|label| composed(crate::Value::from(label).to_string().trim())).collect()
    } else {
        vec![composed(text)]
    };
    labels.retain(|label| !label.is_empty());
    labels
}

fn composed(label: &str) -> String {
    if label.is_ascii() { label.into() } else { ComposingNormalizerBorrowed::new_nfc().normalize(label).into() }
}
