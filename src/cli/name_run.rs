//! `docword name-run`.

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::call::OnRun;

/// Name a run, so that a refit can continue it
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword name-run tickets.db nightly
  docword cluster tickets.db --name nightly")]
pub struct NameRun {
    #[command(flatten)]
    call: OnRun<Parameters>,
}

#[derive(Args, Serialize)]
struct Parameters {
    /// The name
    name: String,
}

impl NameRun {
    pub fn run(self) -> Result<()> {
        self.call.change("NameRun", "Show")
    }
}
