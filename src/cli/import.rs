//! `docword import`, and the options of a source, which `cluster` shares.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;

use super::output::is_database;
use super::script::Script;
use super::session::SessionOptions;
use super::tokenizer::TokenizerOptions;

/// Add documents to a database
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword import tickets.db january.csv february.csv --text subject --text body
  docword import app.db --query 'SELECT id, body, region FROM tickets'")]
pub struct Import {
    /// The database, which is created if it is missing
    db: PathBuf,
    /// Files to read; with --query, a database to read in place of DB
    #[arg(required_unless_present = "query")]
    input: Vec<PathBuf>,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    session: SessionOptions,
}

/// Each is a parameter of `Import`.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Source")]
pub struct SourceOptions {
    /// A SELECT that gives the documents
    #[arg(long, value_name = "SQL")]
    pub query: Option<String>,
    /// The corpus to use, where the database holds several
    #[arg(long)]
    #[serde(skip)]
    pub corpus: Option<String>,
    /// The column with the text; give it again for more [default: text, or the one that is prose]
    #[arg(long, value_name = "COL")]
    text: Vec<String>,
    /// The column with each document's id [default: id]
    #[arg(long, value_name = "COL")]
    id: Option<String>,
    /// The column with a known class [default: label]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// Also drop the corpus's documents that the input lacks
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    #[serde(skip)]
    pub tokenizer: TokenizerOptions,
}

impl SourceOptions {
    /// Adds an `EXEC Import` of `inputs` into `db`, which leaves the corpus's name in `@corpus`.
    pub fn add_import<'a>(&self, script: &'a mut Script, db: &Path, inputs: &[PathBuf]) -> Result<&'a mut Script> {
        script.arguments.push(self.corpus.clone().into());
        script.text += &format!("; DECLARE @corpus text = ?{}", script.arguments.len());
        let others: Vec<_> = inputs.iter().filter(|input| !is_same_file(input, db)).collect();
        ensure!(others.len() <= 1, "give one input at a time");
        for input in inputs {
            ensure!(
                self.query.is_some() || !is_database(input),
                "{} is a database: choose its documents with --query",
                input.display()
            );
        }
        let file = others.first().map(|file| file.to_string_lossy().into_owned());
        script
            .exec("Import")
            .raw("@corpus = @corpus OUTPUT")
            .with("file", file)
            .with_all(self)?
            .with_all(&self.tokenizer)
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

impl Import {
    pub fn run(self) -> Result<()> {
        let mut script = Script::default();
        self.source.add_import(&mut script, &self.db, &self.input)?;
        self.session.open_or_create(&self.db)?.run(&script).map(drop)
    }
}
