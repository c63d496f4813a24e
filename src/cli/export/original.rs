//! Puts a corpus's documents back together as the rows that they were imported from.

use std::collections::{HashSet, VecDeque};
use std::fmt;

use anyhow::{Context, Result};
use docword::{Database, Value};
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::results::each_result;
use crate::cli::shared::Cell;

/// `docword_corpus.Layout`: the source's columns, and their roles.
#[derive(Clone, Deserialize)]
pub struct Layout {
    pub columns: Vec<String>,
    pub text: Vec<String>,
    pub id: Option<String>,
    pub label: Option<String>,
}

impl Default for Layout {
    /// For documents that were inserted, not imported.
    fn default() -> Self {
        let [id, text] = ["Name", "Text"].map(String::from);
        Self { columns: vec![id.clone(), text.clone()], text: vec![text], id: Some(id), label: None }
    }
}

/// The members of `Fields`, in their order. Two columns of a file may have one name.
struct Fields<'a>(VecDeque<(String, &'a RawValue)>);

impl<'a> Fields<'a> {
    fn parse(doc: &Value, fields: &'a Value) -> Result<Self> {
        let Value::Text(json) = fields else { return Ok(Self(VecDeque::new())) };
        let parsed = serde_json::Deserializer::from_str(json).deserialize_map(Self(VecDeque::new()));
        parsed.with_context(|| format!("the Fields of Doc {doc} are not a JSON object"))
    }

    fn take(&mut self, column: &str) -> Result<Option<Cell<'a>>> {
        let found = self.0.iter().position(|(name, _)| name == column);
        found.and_then(|at| self.0.remove(at)).map(|(_, json)| Cell::from_json(json.get())).transpose()
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push_back(member);
        }
        Ok(self)
    }
}

/// Some documents of one corpus, in the order of its source.
pub struct Original {
    pub layout: Layout,
    pub docs: Vec<i64>,
    /// How many of the corpus's documents are not among them.
    pub left_out: usize,
}

impl Original {
    /// The documents of the latest import, and the others that are `wanted`.
    pub fn read(database: &Database, corpus: &str, mut layout: Layout, wanted: impl Fn(i64) -> bool) -> Result<Self> {
        let (mut placed, mut left_out) = (Vec::new(), 0);
        each_result(database, "Export_Order", corpus, |[doc, position]| {
            match (position.as_integer(), doc.as_integer().unwrap_or_default()) {
                (None, doc) if !wanted(doc) => left_out += 1,
                row => placed.push(row),
            }
            Ok(())
        })?;
        // Rows of several imports have no common positions, so they go in the order that they came.
        match placed.iter().all(|(position, _)| position.is_some()) {
            true => placed.sort_unstable(),
            false => placed.sort_unstable_by_key(|&(_, doc)| doc),
        }
        // Vectors have no text, so only a name tells their rows apart.
        if layout.text.is_empty() && layout.id.is_none() {
            let name = unused_name("Name", &layout.columns);
            layout.columns.insert(0, name.clone());
            layout.id = Some(name);
        }
        let mut original = Self { layout, docs: placed.into_iter().map(|(_, doc)| doc).collect(), left_out };
        original.add_other_columns(database)?;
        Ok(original)
    }

    /// Earlier imports and other clients may have stored columns that the latest source lacks.
    fn add_other_columns(&mut self, database: &Database) -> Result<()> {
        let (layout, docs) = (&mut self.layout, serde_json::to_string(&self.docs)?);
        let mut known: HashSet<_> = layout.columns.iter().cloned().collect();
        each_result(database, "Export_Documents", docs, |[doc, _, _, label, _, fields]| {
            for (name, _) in Fields::parse(doc, fields)?.0 {
                if !known.contains(&name) {
                    known.insert(name.clone());
                    layout.columns.push(name);
                }
            }
            if *label != Value::Null && layout.label.is_none() {
                let name = unused_name("Label", &layout.columns);
                layout.columns.push(name.clone());
                layout.label = Some(name);
            }
            Ok(())
        })
    }

    /// Gives each document's `Doc`, and a cell for each of the layout's columns.
    pub fn each_row(&self, database: &Database, mut take: impl FnMut(i64, Vec<Cell<'_>>) -> Result<()>) -> Result<()> {
        let Layout { columns, text: text_columns, id, label } = &self.layout;
        let place = |name: Option<&String>| columns.iter().position(|column| Some(column) == name);
        let [id_at, text_at, label_at] = [id.as_ref(), text_columns.first(), label.as_ref()].map(place);
        let docs = serde_json::to_string(&self.docs)?;
        each_result(database, "Export_Documents", docs, |[doc, name, text, label, labels, fields]| {
            let mut fields = Fields::parse(doc, fields)?;
            let cell = |(at, column): (usize, &String)| {
                Ok(match Some(at) {
                    at if at == id_at => name.into(),
                    at if at == label_at => match labels {
                        Value::Text(several) => Cell::Json(several.into()),
                        _ => label.into(),
                    },
                    // Text that was joined from several columns, or taken out of HTML, has its cells in Fields.
                    at if at == text_at => fields.take(column)?.unwrap_or_else(|| text.into()),
                    _ => fields.take(column)?.unwrap_or_default(),
                })
            };
            take(doc.as_integer().unwrap_or_default(), columns.iter().enumerate().map(cell).collect::<Result<_>>()?)
        })
    }
}

/// `wanted`, with a number after it if that is taken in any letter case.
pub fn unused_name(wanted: &str, taken: &[String]) -> String {
    let names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted} {number}")));
    names.into_iter().find(|name| !taken.iter().any(|other| other.eq_ignore_ascii_case(name))).unwrap_or_default()
}
