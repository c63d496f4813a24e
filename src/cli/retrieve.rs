//! The commands that take documents out of a database.

mod export;
mod search;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    Search(search::Search),
    Similar(search::Similar),
    Export(export::Export),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Search(command) => command.run(),
            Self::Similar(command) => command.run(),
            Self::Export(command) => command.run(),
        }
    }
}
