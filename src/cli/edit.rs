//! The commands that follow a run: edits, new documents, and the runs themselves.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use serde::Serialize;

use super::output::OutputOptions;
use super::script::Script;
use super::session::SessionOptions;

#[derive(Subcommand)]
pub enum Command {
    /// Give a cluster a name of your own
    #[command(after_help = "\
Examples:
  docword rename tickets.db 3 'Card not arrived'")]
    Rename(OnRun<Rename>),
    /// Pin documents to an old cluster or a new one
    #[command(after_help = "\
Examples:
  docword move tickets.db T-17 T-45 --to 3
  docword move tickets.db --where \"Text LIKE '%refund%'\" --name Refunds
  docword move tickets.db --proposal 1 --name 'Login outage'")]
    Move(OnRun<Move>),
    /// Join clusters into one
    #[command(after_help = "\
Examples:
  docword merge tickets.db 2 5 7
  docword merge tickets.db 2 --into 5")]
    Merge(OnRun<Merge>),
    /// Divide a cluster
    #[command(after_help = "\
Examples:
  docword split tickets.db 1
  docword split tickets.db Billing -k 3")]
    Split(OnRun<Split>),
    /// Drop the latest edit or refit, and return to the run before it
    #[command(after_help = "\
Examples:
  docword undo tickets.db
  docword undo tickets.db --run nightly")]
    Undo(OnRun<Nothing>),
    /// Add a corpus's new documents to a run with no refit, and propose new topics among them
    #[command(after_help = "\
Examples:
  docword import tickets.db today.csv
  docword assign tickets.db")]
    Assign(OnRun<Assign>),
    /// Give the cluster of any text, and store nothing
    #[command(after_help = "\
Examples:
  docword predict tickets.db 'my card has not arrived'
  docword predict tickets.db --top 2 < one-text-a-line.txt
  docword predict tickets.db --file today.csv -o clusters.csv")]
    Predict(OnRun<Predict>),
    /// List the runs
    #[command(after_help = "\
Examples:
  docword runs tickets.db")]
    Runs(OnDatabase<Nothing>),
    /// Make a run the current one
    #[command(
        alias = "use",
        after_help = "\
Examples:
  docword use-run tickets.db 4"
    )]
    UseRun(OnDatabase<WhichRun>),
    /// Name a run, so that a refit can continue it
    #[command(after_help = "\
Examples:
  docword name-run tickets.db nightly
  docword cluster tickets.db --name nightly")]
    NameRun(OnRun<NameRun>),
    /// Delete a run; its documents stay
    #[command(
        alias = "drop",
        after_help = "\
Examples:
  docword drop-run tickets.db 4"
    )]
    DropRun(OnDatabase<WhichRun>),
}

/// A command whose `options` are the parameters of a procedure.
#[derive(Args)]
pub struct OnDatabase<T: Args> {
    /// The database
    db: PathBuf,
    #[command(flatten)]
    options: T,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    session: SessionOptions,
}

pub type OnRun<T> = OnDatabase<WithRun<T>>;

#[derive(Args, Serialize)]
pub struct WithRun<T: Args> {
    #[command(flatten)]
    #[serde(flatten)]
    rest: T,
    /// The run's name or number [default: the current run]
    #[arg(long)]
    run: Option<String>,
}

#[derive(Args, Serialize)]
pub struct Nothing {}

#[derive(Args, Serialize)]
pub struct WhichRun {
    /// The run's name or number
    run: String,
}

#[derive(Args, Serialize)]
pub struct NameRun {
    /// The name
    name: String,
}

#[derive(Args, Serialize)]
pub struct Rename {
    /// The cluster's number or name
    cluster: String,
    /// Its new name
    name: String,
}

#[derive(Args, Serialize)]
pub struct Move {
    /// The documents' ids
    #[arg(value_name = "ID", required_unless_present_any = ["where", "proposal"])]
    docs: Vec<String>,
    /// The cluster's number or name [default: a new cluster]
    #[arg(long = "to", alias = "cluster", alias = "into")]
    cluster: Option<String>,
    /// A name for the cluster
    #[arg(long)]
    name: Option<String>,
    /// Move the documents that meet this SQL condition on your columns, Cluster or Score
    #[arg(long, value_name = "SQL")]
    r#where: Option<String>,
    /// Move the documents of a topic that assign proposed
    #[arg(long, value_name = "N")]
    proposal: Option<i64>,
}

#[derive(Args, Serialize)]
pub struct Merge {
    /// The clusters' numbers or names
    #[arg(required = true)]
    clusters: Vec<String>,
    /// The cluster that keeps its number and name [default: the lowest number, named anew]
    #[arg(long, value_name = "CLUSTER")]
    into: Option<String>,
    /// A name for the merged cluster
    #[arg(long)]
    name: Option<String>,
}

#[derive(Args, Serialize)]
pub struct Split {
    /// The cluster's number or name
    cluster: String,
    /// The number of parts [default: 2]
    #[arg(short, allow_negative_numbers = true)]
    k: Option<String>,
    /// The seed of all random draws [default: 0]
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<i64>,
}

#[derive(Args, Serialize)]
pub struct Assign {
    /// Look for no new topics, which is quicker
    #[arg(long = "no-propose", action = clap::ArgAction::SetFalse)]
    propose: bool,
}

#[derive(Args, Serialize)]
pub struct Predict {
    /// The texts [default: the lines of standard input]
    #[arg(value_name = "TEXT", conflicts_with = "file")]
    texts: Vec<String>,
    /// A file of documents, of any kind that import reads
    #[arg(long)]
    file: Option<String>,
    /// The file's column with the text; give it again for more
    #[arg(long, value_name = "COL", requires = "file")]
    text: Vec<String>,
    /// The file's column with each document's id
    #[arg(long, value_name = "COL", requires = "file")]
    id: Option<String>,
    /// How many clusters to give for each text [default: 1]
    #[arg(long, value_name = "N")]
    top: Option<u32>,
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Rename(command) => command.change("Rename", "Show"),
            Self::Move(command) => command.change("Move", "Show"),
            Self::Merge(command) => command.change("Merge", "Show"),
            Self::Split(command) => command.change("Split", "Show"),
            Self::Undo(command) => command.change("Undo", "Show"),
            Self::UseRun(command) => command.change("UseRun", "Show"),
            Self::Assign(command) => command.change("Assign", "Proposals"),
            Self::DropRun(command) => command.print("DropRun"),
            Self::NameRun(command) => command.change("NameRun", "Show"),
            Self::Runs(command) => command.print("Runs"),
            Self::Predict(mut command) => {
                command.options.rest.read_texts()?;
                command.print("Predict")
            }
        }
    }
}

impl<T: Args + Serialize> OnDatabase<T> {
    fn script(&self, procedure: &str) -> Result<Script> {
        let mut script = Script::calling(procedure);
        script.with_all(&self.options)?;
        Ok(script)
    }

    fn print(self, procedure: &str) -> Result<()> {
        self.session.open(&self.db)?.print(&self.script(procedure)?, &self.output)
    }

    /// Calls a procedure that writes and, once that is committed, prints `report` on the run that it returns.
    fn change(self, procedure: &str, report: &str) -> Result<()> {
        let (session, printer) = (self.session.open(&self.db)?, self.output.printer()?);
        let run = session.run(&self.script(procedure)?)?;
        let mut script = Script::calling(report);
        script.with("run", run);
        session.print_with(&script.text, &script.arguments, printer)
    }
}

impl Predict {
    fn read_texts(&mut self) -> Result<()> {
        if self.texts.is_empty() && self.file.is_none() {
            ensure!(!std::io::stdin().is_terminal(), "give a text, a --file, or texts on standard input");
            self.texts = std::io::read_to_string(std::io::stdin())?.lines().map(String::from).collect();
        }
        Ok(())
    }
}

/// The options of `cluster` that place the run among the others. Each is a parameter of the method.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Runs")]
pub struct RunOptions {
    /// A name for the run; a run that has it already is continued, with its numbers, names and edits
    #[arg(long)]
    name: Option<String>,
    /// Take the name, and carry nothing over
    #[arg(long, requires = "name")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    fresh: bool,
    /// Keep only the newest N runs of this name
    #[arg(long, value_name = "N", requires = "name")]
    keep: Option<u32>,
    /// Cluster only the documents that meet this SQL condition on your columns, Cluster or ClusterName
    #[arg(long, value_name = "SQL")]
    r#where: Option<String>,
    /// Cluster only the documents of these clusters, such as 2,5
    #[arg(long, value_name = "LIST")]
    clusters: Option<String>,
    /// Cluster only the documents of this run [default with --clusters: the current run]
    #[arg(long, value_name = "RUN")]
    within: Option<String>,
    /// Cluster only the documents that this search finds
    #[arg(long, value_name = "QUERY")]
    search: Option<String>,
    /// Steer a cluster with seed words, as 'Billing: invoice refund'; give it again for more
    #[arg(long = "topic", value_name = "NAME: WORDS")]
    topics: Vec<String>,
    /// Steer with the documents that have a label, and pin them
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    use_labels: bool,
}
