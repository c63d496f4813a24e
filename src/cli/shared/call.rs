//! What the small commands share: each calls one procedure, and its options are the parameters.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::printer::OutputOptions;
use super::script::Script;
use super::session::SessionOptions;

/// A command whose `options` are the parameters of a procedure.
#[derive(Args)]
pub struct OnDatabase<T: Args> {
    /// The database
    db: PathBuf,
    #[command(flatten)]
    pub options: T,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    session: SessionOptions,
}

/// The same, with `--run`.
pub type OnRun<T> = OnDatabase<WithRun<T>>;

#[derive(Args, Serialize)]
pub struct WithRun<T: Args> {
    #[command(flatten)]
    #[serde(flatten)]
    pub rest: T,
    /// The run's name or number [default: the current run]
    #[arg(long)]
    run: Option<String>,
}

#[derive(Args, Serialize)]
pub struct Nothing {}

impl<T: Args + Serialize> OnDatabase<T> {
    fn script(&self, procedure: &str) -> Result<Script> {
        let mut script = Script::calling(procedure);
        script.with_all(&self.options)?;
        Ok(script)
    }

    /// Calls a procedure, and prints the rows that it selects.
    pub fn print(self, procedure: &str) -> Result<()> {
        self.session.open(&self.db)?.print(&self.script(procedure)?, &self.output)
    }

    /// Calls a procedure that writes and, once that is committed, prints `report` on the run that it returns.
    pub fn change(self, procedure: &str, report: &str) -> Result<()> {
        let (session, printer) = (self.session.open(&self.db)?, self.output.printer()?);
        let run = session.run(&self.script(procedure)?)?;
        let mut script = Script::calling(report);
        script.with("run", run);
        session.print_with(&script.text, &script.arguments, printer)
    }
}
