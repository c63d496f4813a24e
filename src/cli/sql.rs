//! `docword sql`: a script from the argument or standard input, or a prompt.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::console::say;
use super::output::OutputOptions;
use super::session::{Session, SessionOptions, was_interrupted};

/// Run SQL and EXEC statements, from the argument, standard input or a prompt
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword sql tickets.db 'SELECT Name, Size FROM ClusterSummary'
  docword sql tickets.db 'EXEC KMeans @k = 8'
  docword sql tickets.db < nightly.sql")]
pub struct Sql {
    /// The database, which is created if the script writes to it
    db: PathBuf,
    /// The script, which is all or nothing
    #[arg(allow_hyphen_values = true)]
    sql: Option<String>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    session: SessionOptions,
}

impl Sql {
    pub fn run(self) -> Result<()> {
        let session = self.session.open_or_create(&self.db)?;
        match &self.sql {
            Some(script) => self.run_script(&session, script)?,
            None if std::io::stdin().is_terminal() => self.prompt(&session)?,
            None => self.run_script(&session, &std::io::read_to_string(std::io::stdin())?)?,
        }
        if !session.database.connection().is_autocommit() {
            say("A transaction was left open, so it is rolled back.");
        }
        Ok(())
    }

    fn run_script(&self, session: &Session, script: &str) -> Result<()> {
        let mut printer = self.output.printer()?;
        (printer.shows_returns, printer.cuts_cells) = (true, false);
        session.print_with(script, &[], printer)
    }

    fn prompt(&self, session: &Session) -> Result<()> {
        say("End each statement with a semicolon. Variables last until you leave, with Ctrl-D or .quit.");
        let mut editor = DefaultEditor::new()?;
        let mut script = String::new();
        loop {
            match editor.readline(if script.is_empty() { "docword> " } else { "     ...> " }) {
                Ok(line) if script.is_empty() && [".quit", ".exit", "quit", "exit"].contains(&line.trim()) => {
                    return Ok(());
                }
                Ok(line) => script += &(line + "\n"),
                Err(ReadlineError::Interrupted) => script.clear(),
                Err(ReadlineError::Eof) => return Ok(()),
                Err(error) => return Err(error.into()),
            }
            if docword::is_complete(&script) {
                editor.add_history_entry(script.trim())?;
                if let Err(error) = self.run_script(session, &std::mem::take(&mut script)) {
                    say(&format!("error: {}", docword::describe(&error)));
                }
                was_interrupted();
            }
        }
    }
}
