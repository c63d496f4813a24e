//! The command line. Each command turns its options into a script, and prints what comes back.
//!
//! Every module here but `shared` is a command, or a family of them.

mod classify;
mod cluster;
mod completions;
mod edit;
mod evaluate;
mod explain;
mod export;
mod import;
mod predict;
mod runs;
mod search;
mod shared;
mod show;
mod sql;
mod sweep;
mod web;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use docword::rusqlite::ffi;

/// Clusters, searches and classifies documents inside SQLite.
#[derive(Parser)]
#[command(
    name = "docword",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  docword cluster tickets.csv
  docword cluster app.db --query 'SELECT id, body, region FROM tickets' -k 12
  docword sql tickets.db 'SELECT Name, Size FROM ClusterSummary'"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// In the order that `--help` lists them: cluster, look, ask, judge, edit, manage.
#[derive(Subcommand)]
enum Command {
    Cluster(Box<cluster::Cluster>),
    Import(Box<import::Import>),
    Show(show::Show),
    Sql(sql::Sql),
    #[command(flatten)]
    Web(web::Command),
    Export(export::Export),
    #[command(flatten)]
    Search(search::Command),
    Predict(predict::Predict),
    Classify(Box<classify::Classify>),
    Evaluate(evaluate::Evaluate),
    Sweep(Box<sweep::Sweep>),
    #[command(flatten)]
    Edit(edit::Command),
    #[command(flatten)]
    Runs(runs::Command),
    Explain(explain::Explain),
    Completions(completions::Completions),
}

impl Command {
    fn run(self) -> Result<()> {
        match self {
            Self::Cluster(command) => command.run(),
            Self::Import(command) => command.run(),
            Self::Show(command) => command.run(),
            Self::Sql(command) => command.run(),
            Self::Web(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Search(command) => command.run(),
            Self::Predict(command) => command.run(),
            Self::Classify(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Sweep(command) => command.run(),
            Self::Edit(command) => command.run(),
            Self::Runs(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    // Only the explorer's limit on memory needs SQLite to count it, which takes a lock for each allocation.
    if !matches!(command, Command::Web(_)) {
        // SAFETY: SQLite has not been used yet, and this option takes one integer.
        unsafe { ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0) };
    }
    let Err(error) = command.run() else { return ExitCode::SUCCESS };
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    if io_errors.any(|cause| cause.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    if shared::was_interrupted() {
        shared::say("Interrupted; nothing was written.");
        return ExitCode::from(130);
    }
    shared::say_error(&error);
    ExitCode::FAILURE
}
