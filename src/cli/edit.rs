//! The commands that edit a run. Each calls the procedure of its name, and prints what has become of the run.

use anyhow::Result;
use clap::{Args, Subcommand};
use serde::Serialize;

use super::shared::{Nothing, OnRun};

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

    /// Add a corpus's new documents to a run with no refit, and propose new topics among them
    #[command(after_help = "\
Examples:
  docword import tickets.db today.csv
  docword assign tickets.db")]
    Assign(OnRun<Assign>),

    /// Drop the latest edit or refit, and return to the run before it
    #[command(after_help = "\
Examples:
  docword undo tickets.db
  docword undo tickets.db --run nightly")]
    Undo(OnRun<Nothing>),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Rename(call) => call.change("Rename", "Show"),
            Self::Move(call) => call.change("Move", "Show"),
            Self::Merge(call) => call.change("Merge", "Show"),
            Self::Split(call) => call.change("Split", "Show"),
            Self::Assign(call) => call.change("Assign", "Proposals"),
            Self::Undo(call) => call.change("Undo", "Show"),
        }
    }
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
