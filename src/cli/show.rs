//! `docword show`.

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::shared::OnRun;

/// Print a run's clusters, or one cluster's documents
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword show tickets.db
  docword show tickets.db 3 --limit 10
  docword show tickets.db --tree")]
pub struct Show {
    /// Print the tree in which the clusters merge, the most alike deepest
    #[arg(long, conflicts_with = "cluster")]
    tree: bool,
    #[command(flatten)]
    call: OnRun<Parameters>,
}

#[derive(Args, Serialize)]
struct Parameters {
    /// A cluster's number or name; its documents are listed from typical to stray
    cluster: Option<String>,
    /// Print no more rows than this
    #[arg(long, short = 'n')]
    limit: Option<u32>,
}

impl Show {
    pub fn run(self) -> Result<()> {
        self.call.print(if self.tree { "Tree" } else { "Show" })
    }
}
