//! `docword report`: its options, and the figures that it reads.

mod map;
mod markup;
mod page;

use std::collections::BTreeMap;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use docword::Database;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::answer::Answer;
use super::open_reader;
use crate::cli::shared::{Destination, Script, say};

/// Write one HTML file with the clusters, a map and examples, for someone who has no docword
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword report tickets.db -o tickets.html
  docword report tickets.db --column region --examples 3 -o tickets.html
  docword report survey.db --all --title 'Spring survey' -o survey.html")]
pub struct Report {
    /// The database
    db: PathBuf,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A run's name or number; give it again for several [default: the current run]
    #[arg(long)]
    run: Vec<String>,
    /// One run for each corpus, such as each question of a survey
    #[arg(long, conflicts_with = "run")]
    all: bool,
    /// The heading [default: the database's name]
    #[arg(long)]
    title: Option<String>,
    /// How many documents to quote for each cluster; 0 quotes none
    #[arg(long, value_name = "N", default_value_t = 5)]
    examples: u32,
    /// How many characters of each to quote
    #[arg(long, value_name = "N", default_value_t = 400)]
    length: u32,
    /// Show each quoted document's id
    #[arg(long)]
    ids: bool,
    /// Show each cluster's commonest values of this column, by its name or a part of it; give it again for several
    #[arg(long, value_name = "COL")]
    column: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Run {
    run: i64,
    heading: String,
    corpus: String,
    method: String,
    created: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Cluster {
    cluster: i64,
    name: Option<String>,
    size: usize,
    keywords: Option<String>,
}

/// The documents that have no cluster for one reason.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct LeftOut {
    status: String,
    size: usize,
    answered: u8,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Example {
    cluster: i64,
    name: Option<String>,
    text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Column {
    name: String,
    path: Option<String>,
    grain: String,
}

/// The documents of one cluster that have one value in a column.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Count {
    cluster: i64,
    value: Json,
    size: usize,
}

/// All that the report says of one run.
struct Section {
    run: Run,
    clusters: Vec<Cluster>,
    left_out: Vec<LeftOut>,
    places: Vec<map::Place>,
    examples: BTreeMap<i64, Vec<Example>>,
    columns: Vec<(Column, BTreeMap<i64, Vec<Count>>)>,
}

impl Report {
    pub fn run(self) -> Result<()> {
        ensure!(self.output.is_some() || !std::io::stdout().is_terminal(), "name the file to write: -o FILE.html");
        let database = open_reader(&self.db)?;
        let mut to = Destination::new(self.output.as_deref())?;
        // One snapshot, so that the figures agree while others write.
        let _snapshot = database.connection().unchecked_transaction()?;
        let sections = self.runs(&database)?.into_iter().map(|run| self.section(&database, run));
        let sections = sections.collect::<Result<Vec<_>>>()?;

        to.write_all(page::page(&self, &sections).as_bytes())?;
        to.finish()?;
        say(&page::contents(&self, &sections));
        Ok(())
    }

    fn runs(&self, database: &Database) -> Result<Vec<Json>> {
        if self.all {
            let runs: Vec<Json> = select(database, "Report_Corpora", json!({}))?;
            return Ok(runs.iter().map(|row| row["Run"].clone()).collect());
        }
        Ok(if self.run.is_empty() { vec![Json::Null] } else { self.run.iter().map(|run| json!(run)).collect() })
    }

    fn section(&self, database: &Database, run: Json) -> Result<Section> {
        let run: Run = select(database, "Report_Run", json!({ "run": run }))?.pop().context("the run is gone")?;
        let this = || json!({ "run": run.run });
        let quoted = json!({ "run": run.run, "count": self.examples, "length": self.length });
        Ok(Section {
            clusters: select(database, "Explore_Clusters", this())?,
            left_out: select(database, "Explore_Overview", this())?,
            places: select(database, "Explore_Map", this())?,
            examples: by_cluster(select(database, "Report_Examples", quoted)?, |example: &Example| example.cluster),
            columns: self.column.iter().map(|name| counts(database, &run, name)).collect::<Result<_>>()?,
            run,
        })
    }
}

fn counts(database: &Database, run: &Run, name: &str) -> Result<(Column, BTreeMap<i64, Vec<Count>>)> {
    let columns = select(database, "Explore_Columns", json!({ "run": run.run }))?;
    let column = find_column(columns, name).with_context(|| format!("run {}", run.run))?;
    let arguments = json!({ "run": run.run, "path": column.path, "grain": column.grain });
    Ok((column, by_cluster(select(database, "Explore_Table", arguments)?, |count: &Count| count.cluster)))
}

/// The column that has this name, or else the only one whose name holds it, in any letter case.
fn find_column(mut columns: Vec<Column>, name: &str) -> Result<Column> {
    ensure!(!columns.is_empty(), "it has no columns besides the text and the id");
    let (all, wanted) = (names(&columns), name.to_lowercase());
    columns.retain(|column| column.name.to_lowercase().contains(&wanted));
    let exact = columns.iter().position(|column| column.name == name);
    if let Some(at) = exact.or_else(|| columns.iter().position(|column| column.name.to_lowercase() == wanted)) {
        return Ok(columns.swap_remove(at));
    }
    ensure!(columns.len() < 2, "{name} is in the names of several columns:{}", names(&columns));
    columns.pop().with_context(|| format!("there is no column {name}. The columns that have values are:{all}"))
}

fn names(columns: &[Column]) -> String {
    columns.iter().map(|column| format!("\n    {}", column.name)).collect()
}

/// The rows of a procedure's first `SELECT`.
fn select<T: DeserializeOwned>(database: &Database, procedure: &str, arguments: Json) -> Result<Vec<T>> {
    let answer = Answer::of(database, Script::calling(procedure).with_all(&arguments)?)?;
    answer.tables.first().map_or(Ok(Vec::new()), |table| table.records())
}

fn by_cluster<T>(rows: impl IntoIterator<Item = T>, cluster: impl Fn(&T) -> i64) -> BTreeMap<i64, Vec<T>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    rows.into_iter().for_each(|row| groups.entry(cluster(&row)).or_default().push(row));
    groups
}

impl Cluster {
    fn title(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("Cluster {}", self.cluster))
    }

    /// The class of `theme.css` that gives its colour.
    fn colour(&self) -> String {
        format!("c{}", (self.cluster - 1).rem_euclid(24))
    }
}
