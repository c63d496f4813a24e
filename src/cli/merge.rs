//! `docword merge`.

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::call::OnRun;

/// Join clusters into one
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword merge tickets.db 2 5 7
  docword merge tickets.db 2 --into 5")]
pub struct Merge {
    #[command(flatten)]
    call: OnRun<Parameters>,
}

#[derive(Args, Serialize)]
struct Parameters {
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

impl Merge {
    pub fn run(self) -> Result<()> {
        self.call.change("Merge", "Show")
    }
}
