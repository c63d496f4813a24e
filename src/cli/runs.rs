//! The commands that list, pick, name and drop runs. Each calls the procedure of its name.

use anyhow::Result;
use clap::{Args, Subcommand};
use serde::Serialize;

use super::shared::{Nothing, OnDatabase, OnRun};

#[derive(Subcommand)]
pub enum Command {
    /// List the runs
    #[command(after_help = "\
Examples:
  docword runs tickets.db")]
    Runs(OnDatabase<Nothing>),

    /// Make a run the current one
    #[command(alias = "use")]
    #[command(after_help = "\
Examples:
  docword use-run tickets.db 4")]
    UseRun(OnDatabase<WhichRun>),

    /// Name a run, so that a refit can continue it
    #[command(after_help = "\
Examples:
  docword name-run tickets.db nightly
  docword cluster tickets.db --name nightly")]
    NameRun(OnRun<NewName>),

    /// Delete a run; its documents stay
    #[command(alias = "drop")]
    #[command(after_help = "\
Examples:
  docword drop-run tickets.db 4")]
    DropRun(OnDatabase<WhichRun>),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Runs(call) => call.print("Runs"),
            Self::UseRun(call) => call.change("UseRun", "Show"),
            Self::NameRun(call) => call.change("NameRun", "Show"),
            Self::DropRun(call) => call.print("DropRun"),
        }
    }
}

#[derive(Args, Serialize)]
pub struct WhichRun {
    /// The run's name or number
    run: String,
}

#[derive(Args, Serialize)]
pub struct NewName {
    /// The name
    name: String,
}
