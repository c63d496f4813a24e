//! `docword show`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::output::OutputOptions;
use super::script::Script;
use super::session::SessionOptions;

/// Print a run's clusters, or one cluster's documents
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword show tickets.db
  docword show tickets.db 3 --limit 10
  docword show tickets.db --tree")]
pub struct Show {
    /// The database
    db: PathBuf,
    /// A cluster's number or name; its documents are listed from typical to stray
    cluster: Option<String>,
    /// Print the tree in which the clusters merge, the most alike deepest
    #[arg(long, conflicts_with = "cluster")]
    tree: bool,
    /// The run's name or number [default: the current run]
    #[arg(long)]
    run: Option<String>,
    /// Print no more rows than this
    #[arg(long, short = 'n')]
    limit: Option<u32>,
    #[command(flatten)]
    output: OutputOptions,
}

impl Show {
    pub fn run(self) -> Result<()> {
        let mut script = Script::calling(if self.tree { "Tree" } else { "Show" });
        script.with("run", self.run).with("cluster", self.cluster).with("limit", self.limit);
        SessionOptions::default().open(&self.db)?.print(&script, &self.output)
    }
}
