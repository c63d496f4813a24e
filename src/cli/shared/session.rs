//! A command's database: opening it, Ctrl-C, `--procedures` and `--trace`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use clap::Args;
use docword::{Database, Failure, Interrupter, Value};

use super::console::Console;
use super::files::{is_unfinished, require_database};
use super::printer::{OutputOptions, Printer};
use super::script::Script;
use super::write_behind::WriteBehind;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Whether Ctrl-C was pressed since this was last asked.
pub fn was_interrupted() -> bool {
    INTERRUPTED.swap(false, Ordering::Relaxed)
}

/// A process can do this once, and a command has one session.
fn stop_on_ctrl_c(interrupter: Interrupter) -> Result<()> {
    Ok(ctrlc::set_handler(move || {
        // A second press leaves at once, and SQLite's journal undoes the call.
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
        interrupter.interrupt();
    })?)
}

#[derive(Args, Default)]
#[command(next_help_heading = "Procedures")]
pub struct SessionOptions {
    /// A script of your own procedures, which may stand in for built-in steps
    #[arg(long, value_name = "FILE")]
    procedures: Vec<PathBuf>,
    /// Print each statement as it runs, with its variables, rows changed and time
    #[arg(long)]
    trace: bool,
}

pub struct Session {
    pub database: Database,
    trace: bool,
    /// Whether an error says in which procedure and line it arose, which helps only those who read the SQL.
    pub locates_errors: bool,
    /// These two are declared after the database, so that it is closed before they are dropped.
    write_behind: Option<WriteBehind>,
    _created: Option<RemovedIfEmpty>,
}

/// A command that fails leaves no new file behind.
struct RemovedIfEmpty(PathBuf);

impl Drop for RemovedIfEmpty {
    fn drop(&mut self) {
        if is_unfinished(&self.0) {
            drop(Database::open(&self.0));
        }
        if self.0.metadata().is_ok_and(|file| file.len() == 0) {
            std::fs::remove_file(&self.0).ok();
        }
    }
}

impl SessionOptions {
    /// Opens a database that must exist.
    pub fn open(&self, path: &Path) -> Result<Session> {
        require_database(path)?;
        self.start(path, None)
    }

    pub fn open_or_create(&self, path: &Path) -> Result<Session> {
        if path.exists() { self.open(path) } else { self.start(path, Some(RemovedIfEmpty(path.into()))) }
    }

    fn start(&self, path: &Path, created: Option<RemovedIfEmpty>) -> Result<Session> {
        let database = Database::open(path)?;
        stop_on_ctrl_c(database.interrupter())?;
        load_procedures(&database, &self.procedures)?;
        let locates_errors = self.trace || !self.procedures.is_empty();
        let write_behind = created.as_ref().and_then(|_| WriteBehind::open(path).ok());
        Ok(Session { database, trace: self.trace, locates_errors, write_behind, _created: created })
    }
}

/// Runs the user's scripts, whose procedures then stand in for the built-in steps of the same names.
pub fn load_procedures(database: &Database, files: &[PathBuf]) -> Result<()> {
    for file in files {
        let load = || database.execute(&std::fs::read_to_string(file)?, &[]);
        load().with_context(|| file.display().to_string())?;
    }
    Ok(())
}

impl Session {
    /// Runs a script for its effects. Notes and progress go to standard error.
    pub fn run(&self, script: &Script) -> Result<Value> {
        self.run_with(&script.text, &script.arguments, None)
    }

    /// Runs a script, and prints the rows of its `SELECT`s.
    pub fn print(&self, script: &Script, output: &OutputOptions) -> Result<()> {
        self.print_with(&script.text, &script.arguments, output.printer()?)
    }

    pub fn print_with(&self, text: &str, arguments: &[Value], mut printer: Printer) -> Result<()> {
        self.run_with(text, arguments, Some(&mut printer))?;
        printer.finish()
    }

    fn run_with(&self, text: &str, arguments: &[Value], printer: Option<&mut Printer>) -> Result<Value> {
        let write_behind = self.write_behind.as_ref().filter(|it| it.is_wanted());
        let on_new_stage = || write_behind.iter().for_each(|it| it.start(self.database.connection()));
        let result = self.database.run(text, arguments, &mut Console::new(self.trace, printer, &on_new_stage));
        result.map_err(|error| if self.locates_errors { error } else { unlocated(error) })
    }
}

/// A script's error without the procedure and line where it arose.
pub fn unlocated(error: anyhow::Error) -> anyhow::Error {
    error.downcast().map_or_else(|other| other, Failure::into_cause)
}
