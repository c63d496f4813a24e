//! `docword move`.

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::call::OnRun;

/// Pin documents to an old cluster or a new one
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword move tickets.db T-17 T-45 --to 3
  docword move tickets.db --where \"Text LIKE '%refund%'\" --name Refunds
  docword move tickets.db --proposal 1 --name 'Login outage'")]
pub struct Move {
    #[command(flatten)]
    call: OnRun<Parameters>,
}

#[derive(Args, Serialize)]
struct Parameters {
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

impl Move {
    pub fn run(self) -> Result<()> {
        self.call.change("Move", "Show")
    }
}
