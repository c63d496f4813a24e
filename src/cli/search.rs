//! `docword search`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};

use super::hit_options::HitOptions;
use super::script::Script;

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

impl Search {
    pub fn run(self) -> Result<()> {
        self.options
            .print(&self.db, Script::calling("Search").with("query", self.query.join(" ")).with("mode", self.mode))
    }
}
