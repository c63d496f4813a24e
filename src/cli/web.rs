//! `docword serve` and `docword report`. Both show what the procedures of `sql/explore/` select.

mod answer;
mod explorer;
mod guard;
mod job;
mod lesson;
mod report;
mod sandbox;
mod server;

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use clap::Subcommand;
use include_dir::{Dir, include_dir};

static ASSETS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/cli/web/assets");

#[derive(Subcommand)]
pub enum Command {
    Serve(server::Serve),
    Report(report::Report),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Serve(command) => command.run(),
            Self::Report(command) => command.run(),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
