//! `docword drop-run`.

use anyhow::Result;
use clap::Args;

use super::call::{OnDatabase, WhichRun};

/// Delete a run; its documents stay
#[derive(Args)]
#[command(
    alias = "drop",
    after_help = "\
Examples:
  docword drop-run tickets.db 4"
)]
pub struct DropRun {
    #[command(flatten)]
    call: OnDatabase<WhichRun>,
}

impl DropRun {
    pub fn run(self) -> Result<()> {
        self.call.print("DropRun")
    }
}
