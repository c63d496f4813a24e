//! `docword similar`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};

use super::hit_options::HitOptions;
use super::script::Script;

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
        PossibleValue::new("nearest").alias("default").help("The nearest in the whole corpus, by embeddings if the run has them"),
 PossibleValue::new("words").help("The nearest by their words"),
        PossibleValue::new("tree").help("Its neighbours in its cluster's minimum spanning tree"),
    ]))]
    mode: String,
    #[command(flatten)]
    options: HitOptions,
}

impl Similar {
    pub fn run(self) -> Result<()> {
        self.options.print(&self.db, Script::calling("Similar").with("doc", self.document).with("mode", self.mode))
    }
}
