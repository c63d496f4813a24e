//! `docword explain`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::shared::SessionOptions;

/// Print a procedure as text that loads back
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword explain EM
  docword explain EM_Iterate > mine.sql    then edit it, and pass --procedures mine.sql")]
pub struct Explain {
    /// The procedure; with none, the built-in ones are listed, and after them their steps, which have a _
    procedure: Option<String>,
    /// A database that stores procedures of your own
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    #[command(flatten)]
    session: SessionOptions,
}

impl Explain {
    pub fn run(self) -> Result<()> {
        let session = match &self.db {
            Some(db) => self.session.open(db)?,
            None => self.session.open_or_create(":memory:".as_ref())?,
        };
        let text = match &self.procedure {
            Some(name) => session.database.explain(name)?,
            None => {
                let mut names: Vec<_> = docword::built_in_names().collect();
                names.sort_by_key(|name| name.contains('_'));
                names.join("\n")
            }
        };
        Ok(writeln!(std::io::stdout(), "{text}")?)
    }
}
