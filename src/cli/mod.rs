//! The command line. Each command turns its options into a script, and prints what comes back.

mod cluster;
mod console;
mod edit;
mod explain;
mod import;
mod install;
mod judge;
mod output;
mod retrieve;
mod script;
mod session;
mod show;
mod sql;
mod tokenizer;
mod web;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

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

#[derive(Subcommand)]
enum Command {
    Cluster(Box<cluster::Cluster>),
    Import(Box<import::Import>),
    Show(show::Show),
    Sql(sql::Sql),
    #[command(flatten)]
    Judge(judge::Command),
    #[command(flatten)]
    Retrieve(retrieve::Command),
    #[command(flatten)]
    Edit(edit::Command),
    #[command(flatten)]
    Web(web::Command),
    Explain(explain::Explain),
    #[command(flatten)]
    Install(install::Command),
}

impl Command {
    fn run(self) -> Result<()> {
        match self {
            Self::Cluster(command) => command.run(),
            Self::Import(command) => command.run(),
            Self::Show(command) => command.run(),
            Self::Sql(command) => command.run(),
            Self::Judge(command) => command.run(),
            Self::Retrieve(command) => command.run(),
            Self::Edit(command) => command.run(),
            Self::Web(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Install(command) => command.run(),
        }
    }
}

pub fn main() -> ExitCode {
    let Err(error) = Cli::parse().command.run() else { return ExitCode::SUCCESS };
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    if io_errors.any(|cause| cause.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    if session::was_interrupted() {
        console::say("Interrupted; nothing was written.");
        return ExitCode::from(130);
    }
    console::say(&format!("error: {}", docword::describe(&error)));
    ExitCode::FAILURE
}
