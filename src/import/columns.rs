//! Chooses which columns are the text, the id and the label.

use anyhow::{Context, Result, bail};

use super::table::{Cell, Record};

/// The columns that the user asked for, by name.
#[derive(Default)]
pub struct Choice {
    pub text: Vec<String>,
    pub id: Option<String>,
    pub label: Option<String>,
}

/// The columns' places.
pub struct Roles {
    pub text: Vec<usize>,
    pub id: Option<usize>,
    pub label: Option<usize>,
    /// Whether the text column was picked for its looks.
    pub guessed: bool,
}

impl Roles {
    pub fn choose(choice: &Choice, columns: &[String], sample: &[Record]) -> Result<Self> {
        let named = |name: &str| columns.iter().position(|column| column.to_lowercase() == name.to_lowercase());
        let required = |name: &String| {
            named(name).with_context(|| format!("there is no column {name}. The columns are {}", columns.join(", ")))
        };
        let asked: Vec<_> = choice.text.iter().map(required).collect::<Result<_>>()?;
        let role = |asked_for: &Option<String>, usual| match asked_for {
            Some(name) => required(name).map(Some),
            None => Ok(named(usual).filter(|column| !asked.contains(column))),
        };
        let (id, label) = (role(&choice.id, "id")?, role(&choice.label, "label")?);
        let (text, guessed) = match named("text") {
            _ if !asked.is_empty() => (asked, false),
            Some(column) => (vec![column], false),
            None => (vec![prose_column(columns, sample, [id, label])?], true),
        };
        Ok(Self { text, id, label, guessed })
    }
}

fn prose_column(columns: &[String], sample: &[Record], taken: [Option<usize>; 2]) -> Result<usize> {
    const PROSE_WORDS: f64 = 2.5;
    let free = (0..columns.len()).filter(|column| !taken.contains(&Some(*column)));
    let wordy: Vec<_> =
        free.map(|column| (column, mean_words(sample, column))).filter(|&(_, words)| words > 0.0).collect();
    let prose: Vec<_> = wordy.iter().copied().filter(|&(_, words)| words >= PROSE_WORDS).collect();
    match if prose.is_empty() { &wordy[..] } else { &prose[..] } {
        [(column, _)] => Ok(*column),
        [] => bail!("no column holds text. The columns are {}", columns.join(", ")),
        several => {
            let names: Vec<_> = several.iter().map(|&(column, _)| &*columns[column]).collect();
            bail!(
                "several columns could be the text: {}. Choose one or more with --text (@text in SQL)",
                names.join(", ")
            )
        }
    }
}

fn mean_words(sample: &[Record], column: usize) -> f64 {
    let texts = sample.iter().filter_map(|record| match record.cells.get(column) {
        Some(Cell::Text(text)) if !text.trim().is_empty() => Some(text),
        _ => None,
    });
    let words =
        |text: &String| text.split_whitespace().take(100).filter(|word| word.contains(char::is_alphabetic)).count();
    let counts: Vec<_> = texts.map(words).collect();
    counts.iter().sum::<usize>() as f64 / counts.len().max(1) as f64
}
