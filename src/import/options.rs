//! What the user said about the input, and what the readers say back.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Deserializer};

/// The parameters of `Import_Open`. Each settles something that is otherwise found from the input.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Options {
    pub query: Option<String>,
    pub text: Option<String>,
    pub id: Option<String>,
    pub label: Option<String>,
    #[serde(deserialize_with = "bit")]
    pub no_id: Option<bool>,
    #[serde(deserialize_with = "bit")]
    pub folder_labels: Option<bool>,
    pub input_format: Option<String>,
    pub separator: Option<String>,
    #[serde(deserialize_with = "bit")]
    pub quotes: Option<bool>,
    pub encoding: Option<String>,
    /// The header's line, or 0 for none.
    pub header: Option<u64>,
    pub sheet: Option<String>,
    #[serde(deserialize_with = "bit")]
    pub html: Option<bool>,
    pub vocabulary: Option<PathBuf>,
    pub classes: Option<PathBuf>,
    #[serde(deserialize_with = "bit")]
    pub transpose: Option<bool>,
}

/// SQL writes truth as a number.
fn bit<'de, D: Deserializer<'de>>(json: D) -> Result<Option<bool>, D::Error> {
    Ok(Option::<i64>::deserialize(json)?.map(|bit| bit != 0))
}

impl Options {
    pub fn text_columns(&self) -> Vec<String> {
        self.text.as_deref().map(one_or_more).unwrap_or_default()
    }
}

/// A JSON array of names or numbers, or else one name.
pub fn one_or_more(names: &str) -> Vec<String> {
    match serde_json::from_str::<Vec<serde_json::Value>>(names) {
        Ok(list) => list.into_iter().map(|name| crate::Value::from(name).to_string()).collect(),
        Err(_) => vec![names.into()],
    }
}

/// What the reader of one input works with.
#[derive(Clone, Default)]
pub struct Reading {
    pub options: Arc<Options>,
    /// The input's name, where the import has several.
    pub among_several: Option<String>,
    notes: Arc<Mutex<Vec<String>>>,
}

impl Reading {
    pub fn new(options: Options) -> Self {
        Self { options: Arc::new(options), ..Self::default() }
    }

    /// Tells the user of a guess, or of something that was passed over.
    pub fn note(&self, note: String) {
        let note = self.among_several.as_ref().map_or(note.clone(), |name| format!("{name}: {note}"));
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).push(note);
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The same options, for a reader whose notes are too many to show.
    pub fn silenced(&self) -> Self {
        Self { notes: Arc::default(), ..self.clone() }
    }
}

/// Finds a column, a sheet or a table by its name in any letter case, its number, or a part of its
/// name that no other has.
pub fn pick(kind: &str, wanted: &str, names: &[String]) -> Result<usize> {
    let folded: Vec<_> = names.iter().map(|name| name.to_lowercase()).collect();
    let part = wanted.trim().to_lowercase();
    let number = part.parse::<usize>().ok();
    let exact = names.iter().position(|name| name == wanted).or_else(|| folded.iter().position(|name| *name == part));
    if let Some(place) = exact.or(number.and_then(|number| number.checked_sub(1)).filter(|&at| at < names.len())) {
        return Ok(place);
    }
    let holders: Vec<_> = (0..names.len()).filter(|&at| number.is_none() && folded[at].contains(&part)).collect();
    if holders.len() > 1 {
        bail!(
            "{wanted} is a part of several {kind}s' names. Give more of one, or its number:{}",
            listed(names, holders)
        );
    }
    let missing = || format!("there is no {kind} {wanted}. The {kind}s are:{}", listed(names, 0..names.len()));
    holders.first().copied().with_context(missing)
}

/// Some of the names with their numbers, one a line.
pub fn listed(names: &[String], places: impl IntoIterator<Item = usize>) -> String {
    const SHOWN: usize = 100;
    let line = |at: usize| format!("\n  {:>3}  {:.100}", at + 1, names[at].replace(char::is_control, " "));
    places.into_iter().take(SHOWN).map(line).chain(["\n".into()]).collect()
}
