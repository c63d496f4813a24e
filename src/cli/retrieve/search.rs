//! `docword search` and `docword similar`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::cli::output::OutputOptions;
use crate::cli::script::Script;
use crate::cli::session::SessionOptions;

/// Find the documents that best answer a query
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword search tickets.db 'card has not arrived'
  docword search tickets.db refund --mode keyword --limit 0 -o refunds.csv")]
pub struct Search {
    /// The database
    db: PathBuf,
    /// Plain text: no character in it is syntax
    #[arg(required = true)]
    query: Vec<String>,
    /// How to rank
    #[arg(long, default_value = "mixed", ignore_case = true, value_parser = PossibleValuesParser::new([
        PossibleValue::new("mixed").alias("default").help("By the query's words, the best matches' words, and clusters"),
        PossibleValue::new("keyword").help("Only the documents that hold a word of the query"),
        PossibleValue::new("cluster").help("Whole clusters, by the weight of the query's words in each"),
    ]))]
    mode: String,
    #[command(flatten)]
    options: HitOptions,
}

/// Find the documents most like one document
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword similar tickets.db 1042
  docword similar tickets.db 1042 --mode tree")]
pub struct Similar {
    /// The database
    db: PathBuf,
    /// The document's Name, which is its id in the source; or else its Doc number
    #[arg(allow_negative_numbers = true)]
    document: String,
    /// Which documents are alike
    #[arg(long, default_value = "nearest", ignore_case = true, value_parser = PossibleValuesParser::new([
        PossibleValue::new("nearest").alias("default").help("The nearest in the whole corpus"),
        PossibleValue::new("tree").help("Its neighbours in its cluster's minimum spanning tree"),
    ]))]
    mode: String,
    #[command(flatten)]
    options: HitOptions,
}

#[derive(Args)]
struct HitOptions {
    /// Print no more documents than this; 0 prints all
    #[arg(long, short = 'n', default_value = "10")]
    limit: u32,
    /// The name or number of the run whose clusters are used [default: the current run]
    #[arg(long)]
    run: Option<String>,
    /// The corpus [default: the run's, or the only one]
    #[arg(long)]
    corpus: Option<String>,
    #[command(flatten)]
    output: OutputOptions,
}

impl HitOptions {
    fn print(self, db: &Path, script: &mut Script) -> Result<()> {
        script.with("run", self.run).with("corpus", self.corpus).with("limit", self.limit);
        SessionOptions::default().open(db)?.print(script, &self.output)
    }
}

impl Search {
    pub fn run(self) -> Result<()> {
        self.options
            .print(&self.db, Script::calling("Search").with("query", self.query.join(" ")).with("mode", self.mode))
    }
}

impl Similar {
    pub fn run(self) -> Result<()> {
        self.options.print(&self.db, Script::calling("Similar").with("doc", self.document).with("mode", self.mode))
    }
}
