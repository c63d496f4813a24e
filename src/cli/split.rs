//! `docword split`.

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::call::OnRun;

/// Divide a cluster
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword split tickets.db 1
  docword split tickets.db Billing -k 3")]
pub struct Split {
    #[command(flatten)]
    call: OnRun<Parameters>,
}

#[derive(Args, Serialize)]
struct Parameters {
    /// The cluster's number or name
    cluster: String,
    /// The number of parts [default: 2]
    #[arg(short, allow_negative_numbers = true)]
    k: Option<String>,
    /// The seed of all random draws [default: 0]
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<i64>,
}

impl Split {
    pub fn run(self) -> Result<()> {
        self.call.change("Split", "Show")
    }
}
