//! Chooses which columns are the text, the id and the label.

use anyhow::{Result, bail, ensure};
use foldhash::HashSet;

use super::options::{Options, listed, pick};
use super::table::{Cell, Record};
use crate::text::is_unspaced;

/// The column that holds a file's subfolder.
pub const FOLDER_COLUMN: &str = "folder";

/// The columns' places.
#[derive(Default)]
pub struct Roles {
    pub text: Vec<usize>,
    pub id: Option<usize>,
    pub label: Option<usize>,
    /// Whether the text column was picked for its looks.
    pub guessed: bool,
}

pub fn named(columns: &[String], name: &str) -> Option<usize> {
    columns.iter().position(|column| column.trim().eq_ignore_ascii_case(name))
}

impl Roles {
    /// `usual_text` is the name of the text column where the user names none.
    pub fn choose(options: &Options, columns: &[String], sample: &[Record], usual_text: &str) -> Result<Self> {
        let asked = options.text_columns().into_iter().map(|name| pick("column", &name, columns));
        let asked: Vec<_> = asked.collect::<Result<_>>()?;
        let role = |asked_for: Option<&str>, usual| match asked_for {
            Some(name) => pick("column", name, columns).map(Some),
            None => Ok(named(columns, usual).filter(|column| !asked.contains(column))),
        };
        let (no_id, folder_labels) = (options.no_id == Some(true), options.folder_labels == Some(true));
        ensure!(!no_id || options.id.is_none(), "give --id (@id) or --no-id (@no_id), and not both");
        let id = role(options.id.as_deref(), "id")?.filter(|_| !no_id);
        let label = role(options.label.as_deref().or(folder_labels.then_some(FOLDER_COLUMN)), "label")?;
        let (text, guessed) = match named(columns, "text").or(named(columns, usual_text)) {
            _ if !asked.is_empty() => (asked, false),
            Some(column) => {
                // A second column named `text` has its number added, and is as likely to be meant.
                let is_twin = |&at: &usize| columns[at].eq_ignore_ascii_case(&format!("text ({})", at + 1));
                (sole(columns, [column].into_iter().chain((0..columns.len()).filter(is_twin)).collect())?, false)
            }
            None => (sole(columns, prose_columns(columns.len(), sample, [id, label]))?, true),
        };
        Ok(Self { text, id, label, guessed })
    }
}

fn sole(columns: &[String], candidates: Vec<usize>) -> Result<Vec<usize>> {
    match candidates[..] {
        [_] => Ok(candidates),
        [] => bail!(
            "no column holds text. If one does, name it with --text (@text in SQL). The columns are:{}",
            listed(columns, 0..columns.len())
        ),
        [first, second, ..] => bail!(
            "several columns could be the text. Choose one or more, as in --text {} --text {} (@text in SQL):{}",
            first + 1,
            second + 1,
            listed(columns, candidates)
        ),
    }
}

/// The columns of free sentences; failing that, of any phrases; failing that, of any words.
fn prose_columns(columns: usize, sample: &[Record], taken: [Option<usize>; 2]) -> Vec<usize> {
    const PROSE_WORDS: f64 = 2.5;
    let rank = |column: usize| {
        let cells = sample.iter().map(|record| record.cell(column)).filter(|cell| !matches!(cell, Cell::Json(_)));
        let texts: Vec<_> = cells.map(Cell::trimmed).filter(|text| !text.is_empty()).collect();
        let words = texts.iter().map(|text| count_words(text)).sum::<usize>() as f64 / texts.len().max(1) as f64;
        // The answers to a multiple-choice question are phrases too, but few.
        let is_choice = texts.len() >= 10 && texts.iter().collect::<HashSet<_>>().len() * 4 <= texts.len();
        u8::from(words > 0.0) + u8::from(words >= PROSE_WORDS) + u8::from(words >= PROSE_WORDS && !is_choice)
    };
    let free = (0..columns).filter(|&column| !taken.contains(&Some(column)));
    let ranked: Vec<_> = free.map(|column| (column, rank(column))).collect();
    let best = ranked.iter().map(|&(_, rank)| rank).max().unwrap_or(0).max(1);
    ranked.into_iter().filter(|&(_, rank)| rank == best).map(|(column, _)| column).collect()
}

/// Roughly, and no more than a hundred or so. Scripts without spaces have about two letters a word.
pub fn count_words(text: &str) -> usize {
    let words = text.split_whitespace().take(100).filter(|word| word.contains(char::is_alphabetic));
    words.map(|word| (word.chars().take(200).filter(|&c| is_unspaced(c)).count() / 2).max(1)).sum()
}
