//! `docword use-run`.

use anyhow::Result;
use clap::Args;

use super::call::{OnDatabase, WhichRun};

/// Make a run the current one
#[derive(Args)]
#[command(
    alias = "use",
    after_help = "\
Examples:
  docword use-run tickets.db 4"
)]
pub struct UseRun {
    #[command(flatten)]
    call: OnDatabase<WhichRun>,
}

impl UseRun {
    pub fn run(self) -> Result<()> {
        self.call.change("UseRun", "Show")
    }
}
