//! The command line. Each command turns its options into a script, and prints what comes back.

// The commands.
mod assign;
mod classify;
mod cluster;
mod completions;
mod drop_run;
mod evaluate;
mod explain;
mod export;
mod import;
mod merge;
mod r#move;
mod name_run;
mod predict;
mod rename;
mod runs;
mod search;
mod show;
mod similar;
mod split;
mod sql;
mod sweep;
mod undo;
mod use_run;
mod web;

// What they share.
mod call;
mod cdc_options;
mod console;
mod hit_options;
mod output;
mod run_options;
mod script;
mod session;
mod tokenizer_options;
mod vector_options;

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
    Search(search::Search),
    Similar(similar::Similar),
    Predict(predict::Predict),
    Classify(Box<classify::Classify>),
    Evaluate(evaluate::Evaluate),
    Sweep(Box<sweep::Sweep>),
    Rename(rename::Rename),
    Move(r#move::Move),
    Merge(merge::Merge),
    Split(split::Split),
    Assign(assign::Assign),
    Undo(undo::Undo),
    Runs(runs::Runs),
    UseRun(use_run::UseRun),
    NameRun(name_run::NameRun),
    DropRun(drop_run::DropRun),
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
            Self::Similar(command) => command.run(),
            Self::Predict(command) => command.run(),
            Self::Classify(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Sweep(command) => command.run(),
            Self::Rename(command) => command.run(),
            Self::Move(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Split(command) => command.run(),
            Self::Assign(command) => command.run(),
            Self::Undo(command) => command.run(),
            Self::Runs(command) => command.run(),
            Self::UseRun(command) => command.run(),
            Self::NameRun(command) => command.run(),
            Self::DropRun(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Completions(command) => command.run(),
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
