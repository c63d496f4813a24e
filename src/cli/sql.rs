//! `docword sql`: a script from the argument or standard input, or a prompt.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use docword::Value;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::shared::{OutputOptions, Session, SessionOptions, say, say_error, was_interrupted};

const PROMPT_HELP: &str = "\
SELECT * FROM ClusterSummary;   any SQL
EXEC EM @k = 8;                 a procedure; in a shell, docword explain lists and prints them
.tables                         the tables and views, without docword's internal ones
.schema NAME                    how one of them is defined
.quit                           leave, as Ctrl-D does";

const TABLES: &str = "SELECT name AS Name, type AS Type FROM sqlite_master
    WHERE type IN ('table', 'view') AND name NOT GLOB 'docword_*' AND name NOT GLOB 'sqlite_*' ORDER BY name";
const SCHEMA: &str = "SELECT sql AS Definition FROM sqlite_master WHERE name = ?1 COLLATE NOCASE";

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
        // Read before the database takes over Ctrl-C, which would leave the start of a script to run.
        let script = match &self.sql {
            None if !std::io::stdin().is_terminal() => Some(std::io::read_to_string(std::io::stdin())?),
            given => given.clone(),
        };
        let is_new = !self.db.exists() && self.db != *":memory:";
        let mut session = self.session.open_or_create(&self.db)?;
        session.locates_errors = true;
        match script {
            // A misspelt name would otherwise show only as a missing table.
            Some(script) if is_new => self
                .run_script(&session, &script, &[])
                .with_context(|| format!("in {}, which is a new database", self.db.display()))?,
            Some(script) => self.run_script(&session, &script, &[])?,
            None => self.prompt(&session)?,
        }
        if !session.database.connection().is_autocommit() {
            say("A transaction was left open, so it is rolled back.");
        }
        Ok(())
    }

    fn run_script(&self, session: &Session, script: &str, arguments: &[Value]) -> Result<()> {
        let mut printer = self.output.printer()?;
        (printer.shows_returns, printer.cuts_cells) = (true, false);
        session.print_with(script, arguments, printer)
    }

    /// The few dot commands that users of the sqlite3 shell type by habit.
    fn run_shortcut(&self, session: &Session, line: &str) -> Result<()> {
        match line.trim().trim_end_matches(';').split_whitespace().collect::<Vec<_>>()[..] {
            [".tables"] => self.run_script(session, TABLES, &[]),
            [".schema", name] => self.run_script(session, SCHEMA, &[name.into()]),
            _ => {
                say(PROMPT_HELP);
                Ok(())
            }
        }
    }

    fn prompt(&self, session: &Session) -> Result<()> {
        say("End each statement with a semicolon. Variables last until you leave. For more, type .help");
        let mut editor = DefaultEditor::new()?;
        let mut script = String::new();
        loop {
            match editor.readline(if script.is_empty() { "docword> " } else { "     ...> " }) {
                Ok(line) if script.is_empty() && [".quit", ".exit", "quit", "exit"].contains(&line.trim()) => {
                    return Ok(());
                }
                Ok(line) if script.is_empty() && (line.trim().starts_with('.') || line.trim() == "help") => {
                    editor.add_history_entry(line.trim())?;
                    report(self.run_shortcut(session, &line));
                    continue;
                }
                Ok(line) => script += &(line + "\n"),
                Err(ReadlineError::Interrupted) => script.clear(),
                Err(ReadlineError::Eof) => return Ok(()),
                Err(error) => return Err(error.into()),
            }
            if docword::is_complete(&script) {
                editor.add_history_entry(script.trim())?;
                report(self.run_script(session, &std::mem::take(&mut script), &[]));
            }
        }
    }
}

/// At the prompt, neither an error nor Ctrl-C ends the session.
fn report(result: Result<()>) {
    if let Err(error) = result {
        say_error(&error);
    }
    was_interrupted();
}
