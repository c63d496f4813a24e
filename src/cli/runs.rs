//! `docword runs`.

use anyhow::Result;
use clap::Args;

use super::call::{Nothing, OnDatabase};

/// List the runs
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword runs tickets.db")]
pub struct Runs {
    #[command(flatten)]
    call: OnDatabase<Nothing>,
}

impl Runs {
    pub fn run(self) -> Result<()> {
        self.call.print("Runs")
    }
}
