//! `docword import`, and the options of a source, which `cluster` shares.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;
use serde::Serialize;

use super::shared::options::TokenizerOptions;
use super::shared::{OutputOptions, Script, Session, SessionOptions, is_database, say};

/// Add documents to a database
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword import tickets.db january.csv february.csv --text subject --text body
  docword import survey.db survey.xlsx --sheet Answers --text 12 --dry-run
  docword import news.db articles/ --folder-labels --replace
  docword import nips.db docword.nips.txt.gz --vocabulary vocab.nips.txt
  docword import app.db --query 'SELECT id, body, region FROM tickets'")]
pub struct Import {
    /// The database, which is created if it is missing
    db: PathBuf,
    /// Files or folders, or - for standard input; with --query, a database to read in place of DB
    #[arg(required_unless_present = "query")]
    input: Vec<PathBuf>,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    output: OutputOptions,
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
    /// The text's column, by name, part of it or number; repeat for more [default: as before, text, or the prose]
    #[arg(long, value_name = "COL")]
    text: Vec<String>,
    /// The column with each document's id [default: as before, or id]
    #[arg(long, value_name = "COL")]
    id: Option<String>,
    /// Name documents by their text, even if a column is named id
    #[arg(long, conflicts_with = "id")]
    no_id: bool,
    /// The column with a known class [default: as before, or label]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// In a folder, take each file's subfolder as its label
    #[arg(long, conflicts_with = "label")]
    folder_labels: bool,
    /// Also drop the corpus's documents that the input lacks
    #[arg(long)]
    replace: bool,
    /// Write nothing; show the columns chosen, the counts and the first documents' tokens
    #[arg(long)]
    #[serde(skip)]
    pub dry_run: bool,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ReadingOptions,
    #[command(flatten)]
    #[serde(skip)]
    pub tokenizer: TokenizerOptions,
}

/// Each is a parameter of `Import_Open`.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Reading (each is told from the file unless you give it)")]
struct ReadingOptions {
    /// csv, lines, json, xml, workbook, parquet, sql, document, triples, uci, cluto, matrixmarket or svmlight
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<String>,
    /// The character between cells, or tab, space or none
    #[arg(long, alias = "delimiter", value_name = "CHAR")]
    separator: Option<String>,
    /// Whether quotation marks enclose cells
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new())]
    quotes: Option<bool>,
    /// Such as utf-8, utf-16le, windows-1252 or shift_jis
    #[arg(long)]
    encoding: Option<String>,
    /// The line that names the columns
    #[arg(long, value_name = "LINE")]
    header: Option<u32>,
    /// No line names the columns
    #[arg(long, conflicts_with = "header")]
    #[serde(skip)]
    no_header: bool,
    /// A workbook's sheet, a dump's table, or the XML element of a document
    #[arg(long, visible_aliases = ["table", "element"], value_name = "NAME")]
    sheet: Option<String>,
    /// Whether the texts are HTML, of which only the visible part counts
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new())]
    html: Option<bool>,
    /// For vectors: the words, one a line
    #[arg(long, alias = "vocab", value_name = "FILE")]
    vocabulary: Option<String>,
    /// For vectors: the documents' labels, one a line
    #[arg(long, value_name = "FILE")]
    classes: Option<String>,
    /// For vectors: whether the matrix's columns are the documents
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new())]
    transpose: Option<bool>,
}

impl SourceOptions {
    pub fn chooses_columns(&self) -> bool {
        !self.text.is_empty() || self.id.is_some() || self.label.is_some()
    }

    /// Adds an `EXEC Import` of `inputs` into `db`, which leaves the corpus's name in `@corpus`.
    pub fn add_import<'a>(&self, script: &'a mut Script, db: &Path, inputs: &[PathBuf]) -> Result<&'a mut Script> {
        script.arguments.push(self.corpus.clone().into());
        script.text += &format!("; DECLARE @corpus text = ?{}", script.arguments.len());
        for input in inputs {
            let name = input.display();
            ensure!(input == "-" || input.exists(), "{name}: there is no such file");
            ensure!(
                self.query.is_some() || !is_database(input),
                "{name} is a database: choose its documents with --query"
            );
        }
        let others: Vec<_> = inputs.iter().filter(|input| !is_same_file(input, db)).collect();
        ensure!(others.is_empty() || others.len() == inputs.len(), "{} cannot be one of several inputs", db.display());
        let files = (!others.is_empty()).then(|| serde_json::to_string(&others)).transpose()?;
        script.exec("Import").raw("@corpus = @corpus OUTPUT").with("file", files);
        script.with("header", self.reading.no_header.then_some(0)).with_all(self)?.with_all(&self.tokenizer)
    }
}

/// Runs a script that imports, prints the start of what it stored, and takes it all back.
pub fn dry_run(session: &Session, mut script: Script, output: &OutputOptions) -> Result<()> {
    script.exec("Import_Preview").raw("@corpus");
    let connection = session.database.connection();
    connection.execute_batch("BEGIN IMMEDIATE")?;
    let printed = session.print(&script, output);
    if !connection.is_autocommit() {
        connection.execute_batch("ROLLBACK")?;
    }
    printed.map(|()| say("This was a dry run: nothing was written."))
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

impl Import {
    pub fn run(self) -> Result<()> {
        let mut script = Script::default();
        self.source.add_import(&mut script, &self.db, &self.input)?;
        let session = self.session.open_or_create(&self.db)?;
        if self.source.dry_run {
            return dry_run(&session, script, &self.output);
        }
        session.run(script.exec("Import_SuggestAssign").raw("@corpus")).map(drop)
    }
}
