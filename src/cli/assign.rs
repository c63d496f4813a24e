//! `docword assign`.

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::call::OnRun;

/// Add a corpus's new documents to a run with no refit, and propose new topics among them
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword import tickets.db today.csv
  docword assign tickets.db")]
pub struct Assign {
    #[command(flatten)]
    call: OnRun<Parameters>,
}

#[derive(Args, Serialize)]
struct Parameters {
    /// Look for no new topics, which is quicker
    #[arg(long = "no-propose", action = clap::ArgAction::SetFalse)]
    propose: bool,
}

impl Assign {
    pub fn run(self) -> Result<()> {
        self.call.change("Assign", "Proposals")
    }
}
