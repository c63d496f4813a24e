//! A command's database: opening it, Ctrl-C, `--procedures` and `--trace`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use docword::{Database, Failure, Interrupter, Value};

use super::console::Console;
use super::output::{OutputOptions, Printer, is_database};
use super::script::Script;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static INTERRUPTER: Mutex<Option<Interrupter>> = Mutex::new(None);

/// Whether Ctrl-C was pressed since this was last asked.
pub fn was_interrupted() -> bool {
    INTERRUPTED.swap(false, Ordering::Relaxed)
}

fn on_ctrl_c() {
    // A second press leaves at once, and SQLite's journal undoes the call.
    if INTERRUPTED.swap(true, Ordering::Relaxed) {
        std::process::exit(130);
    }
    if let Some(interrupter) = &*INTERRUPTER.lock().unwrap_or_else(PoisonError::into_inner) {
        interrupter.interrupt();
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Procedures")]
pub struct SessionOptions {
    /// A script of your own procedures, which may stand in for built-in steps
    #[arg(long, value_name = "FILE")]
    pub procedures: Vec<PathBuf>,
    /// Print each statement as it runs, with its variables, rows changed and time
    #[arg(long)]
    trace: bool,
}

pub struct Session {
    pub database: Database,
    trace: bool,
    /// Whether an error says in which procedure and line it arose, which helps only those who read the SQL.
    pub locates_errors: bool,
    /// Declared after the database, so that the file is closed before it is looked at.
    _created: Option<RemovedIfEmpty>,
}

/// A command that fails leaves no new file behind.
struct RemovedIfEmpty(PathBuf);

impl Drop for RemovedIfEmpty {
    fn drop(&mut self) {
        if self.0.metadata().is_ok_and(|file| file.len() == 0) {
            std::fs::remove_file(&self.0).ok();
        }
    }
}

impl SessionOptions {
    /// Opens a database that must exist.
    pub fn open(&self, path: &Path) -> Result<Session> {
        ensure!(path.exists(), "{}: there is no such database", path.display());
        self.open_or_create(path)
    }

    pub fn open_or_create(&self, path: &Path) -> Result<Session> {
        let created = (!path.exists()).then(|| RemovedIfEmpty(path.into()));
        ensure!(
            is_database(path) || !path.metadata().is_ok_and(|file| file.len() > 0),
            "{}: file is not a database. docword cluster and docword import make one from documents",
            path.display()
        );
        let locates_errors = self.trace || !self.procedures.is_empty();
        let session = Session { database: Database::open(path)?, trace: self.trace, locates_errors, _created: created };
        let earlier =
            INTERRUPTER.lock().unwrap_or_else(PoisonError::into_inner).replace(session.database.interrupter());
        if earlier.is_none() {
            ctrlc::set_handler(on_ctrl_c)?;
        }
        for file in &self.procedures {
            let load = || session.database.execute(&std::fs::read_to_string(file)?, &[]);
            load().with_context(|| file.display().to_string())?;
        }
        Ok(session)
    }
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
        let result = self.database.run(text, arguments, &mut Console::new(self.trace, printer));
        result.map_err(|error| if self.locates_errors { error } else { unlocated(error) })
    }
}

/// The error without the place where it arose. One of input or output stays whole, as it may be a closed pipe.
fn unlocated(error: anyhow::Error) -> anyhow::Error {
    let is_located = error.is::<Failure>() && !error.chain().any(|cause| cause.is::<std::io::Error>());
    match docword::describe(&error).rsplit_once(" (raised by ") {
        Some((message, _)) if is_located => anyhow!("{}", message.trim_end()),
        _ => error,
    }
}
