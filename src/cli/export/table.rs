//! Joins the runs of one source to its rows.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use docword::{Database, Value};
use foldhash::{HashMap, HashSet};

use super::original::{Layout, Original, unused_name};
use super::run::{self, Run};
use crate::cli::shared::{Cell, counted, say};

pub struct Table<'a> {
    database: &'a Database,
    original: Original,
    /// The source's, and then each run's. No two have one name.
    pub columns: Vec<String>,
    pub runs: Vec<Run>,
    /// For each run, its own document for each row.
    pub docs: Vec<Vec<Option<i64>>>,
}

impl<'a> Table<'a> {
    pub fn read(database: &'a Database, named: &[String], corpus: Option<&str>, all: bool) -> Result<Self> {
        let runs = Run::choose(database, named, corpus)?;
        // The newest run has seen the newest state of the source, so its corpus gives the rows.
        let lead = runs.iter().max_by_key(|run| run.number).context("there is no run to export")?;
        let original_of = |run: &Run| {
            let is_member = |doc| runs.iter().any(|other| other.members.contains_key(&doc));
            Original::read(database, &run.corpus, run.layout.clone(), |doc| all || is_member(doc))
        };
        let original = original_of(lead)?;
        if original.left_out > 0 {
            let count = counted(original.left_out, "document");
            say(&format!("Left out: {count} in neither the run nor the latest import. --all exports them too."));
        }

        let docs_of = |run: &Run| {
            if run.corpus == lead.corpus {
                return Ok(original.docs.iter().copied().map(Some).collect());
            }
            let apart =
                || format!("runs {} and {} are of different sources: export each by itself", run.number, lead.number);
            ensure!(run.source == lead.source && run.source != Value::Null, apart());
            matching_docs(database, &original, &original_of(run)?, run.number)
        };
        let docs = runs.iter().map(docs_of).collect::<Result<_>>()?;

        let columns = headings(&original.layout.columns, &runs);
        Ok(Self { database, original, columns, runs, docs })
    }

    pub fn len(&self) -> usize {
        self.original.docs.len()
    }

    /// Whether a column holds ids or the clustered text, whatever its cells look like.
    pub fn is_always_text(&self, column: usize) -> bool {
        let Layout { columns, text, id, .. } = &self.original.layout;
        columns.get(column).is_some_and(|name| text.contains(name) || id.as_ref() == Some(name))
    }

    pub fn each_row(&self, mut take: impl FnMut(Vec<Cell<'_>>) -> Result<()>) -> Result<()> {
        let mut row = 0;
        self.original.each_row(self.database, |_, cells| {
            let clusters = self.runs.iter().zip(&self.docs).flat_map(|(run, docs)| run.cells(docs[row]));
            let cells = cells.into_iter().chain(clusters).collect();
            row += 1;
            take(cells)
        })
    }
}

fn headings(source: &[String], runs: &[Run]) -> Vec<String> {
    let (mut headings, mut seen) = (source.to_vec(), HashSet::default());
    for (at, name) in source.iter().enumerate() {
        if !seen.insert(name) {
            headings[at] = unused_name(name, &headings);
        }
    }
    for run in runs {
        let prefix = if runs.len() > 1 { run.title(runs) + " " } else { String::new() };
        for name in run::COLUMNS {
            headings.push(unused_name(&format!("{prefix}{name}"), &headings));
        }
    }
    headings
}

/// For each of `rows`, the document of another corpus with the same id and text.
///
/// Positions would not do, since the source may have changed between the two imports.
fn matching_docs(database: &Database, rows: &Original, other: &Original, run: i64) -> Result<Vec<Option<i64>>> {
    let names: Vec<_> = other.layout.id.iter().chain(&other.layout.text).collect();
    let each_key = |original: &Original, take: &mut dyn FnMut(i64, Vec<String>)| {
        let place = |name: &&String| {
            let place = original.layout.columns.iter().position(|column| column == *name);
            place.with_context(|| {
                format!("the source no longer has the column {name} of run {run}: choose runs with --run")
            })
        };
        let places = names.iter().map(place).collect::<Result<Vec<_>>>()?;
        original.each_row(database, |doc, cells| {
            take(doc, places.iter().map(|&place| cells[place].text().trim().into()).collect());
            Ok(())
        })
    };
    let (mut waiting, mut matched) = (HashMap::<_, VecDeque<_>>::default(), Vec::new());
    each_key(other, &mut |doc, key| waiting.entry(key).or_default().push_back(doc))?;
    each_key(rows, &mut |_, key| matched.push(waiting.get_mut(&key).and_then(VecDeque::pop_front)))?;
    let unmatched = waiting.values().map(VecDeque::len).sum();
    if unmatched > 0 {
        say(&format!(
            "Left out: {} of run {run} that the source has since changed or lost.",
            counted(unmatched, "document")
        ));
    }
    Ok(matched)
}
