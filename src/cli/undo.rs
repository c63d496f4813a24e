//! `docword undo`.

use anyhow::Result;
use clap::Args;

use super::call::{Nothing, OnRun};

/// Drop the latest edit or refit, and return to the run before it
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword undo tickets.db
  docword undo tickets.db --run nightly")]
pub struct Undo {
    #[command(flatten)]
    call: OnRun<Nothing>,
}

impl Undo {
    pub fn run(self) -> Result<()> {
        self.call.change("Undo", "Show")
    }
}
