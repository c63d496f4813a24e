//! `docword serve` and `docword report`. Both show what the procedures of `sql/explore/` select.

mod answer;
mod explorer;
mod guard;
mod job;
mod lesson;
mod report;
mod sandbox;
mod server;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use clap::Subcommand;
use docword::Database;
use include_dir::{Dir, include_dir};

use super::shared::require_database;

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

fn open_reader(path: &Path) -> Result<Database> {
    require_database(path)?;
    let database = Database::open_read_only(path)?;
    // Views that read a column of every document are several times quicker so.
    database.connection().pragma_update(None, "mmap_size", i32::MAX)?;
    Ok(database)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
