//! `docword classify`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::shared::options::EmbeddingOptions;
use super::shared::{OutputOptions, Script, SessionOptions};

#[derive(Clone, Copy, ValueEnum, Serialize)]
enum Method {
    /// A linear SVM, blended with EM where that helps: the most accurate
    Svm,
    /// The CDC paper's first: each cluster takes its nearest topics
    Cm1,
    /// The CDC paper's second: the labelled documents in each cluster vote
    Cm2,
}

/// Learn from the documents that have a label, and give topics to the rest
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword import tickets.db tickets.csv --label team
  docword classify tickets.db                        prints each best topic; DocTopic keeps five
  docword classify tickets.db --top 3 -o topics.csv
  docword classify tickets.db --report               precision, recall and F for each topic")]
pub struct Classify {
    /// The database
    db: PathBuf,
    #[command(flatten)]
    parameters: Parameters,
    /// Print how well each topic was learnt, in place of the documents
    #[arg(long)]
    report: bool,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    session: SessionOptions,
}

/// Each is a parameter of `Classify`.
#[derive(Args, Serialize)]
struct Parameters {
    /// How to classify [default: svm]
    #[arg(long, ignore_case = true)]
    method: Option<Method>,
    /// The corpus to use, where the database holds several
    #[arg(long)]
    corpus: Option<String>,
    /// Use only the documents that meet this condition
    #[arg(long, value_name = "SQL")]
    r#where: Option<String>,
    /// Keep and print this many topics a document [default: keep 5, print 1]
    #[arg(long, value_name = "N")]
    top: Option<u32>,
    /// Hold out one labelled document in this many at a time [default: 5]
    #[arg(long, value_name = "N")]
    folds: Option<u32>,
    /// The seed of all random draws [default: 0]
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<i64>,
    /// For cm1 and cm2, the number of contexts [default: chosen from the documents]
    #[arg(short, allow_negative_numbers = true)]
    k: Option<String>,
    /// For cm1 and cm2, cluster exactly as the paper does
    #[arg(long)]
    classic: bool,
    #[command(flatten)]
    #[serde(flatten)]
    embeddings: EmbeddingOptions,
}

impl Classify {
    pub fn run(self) -> Result<()> {
        let (session, printer) = (self.session.open(&self.db)?, self.output.printer()?);
        session.run(Script::calling("Classify").with_all(&self.parameters)?)?;
        session.print_with("EXEC Classify_Show ?1, ?2", &[self.report.into(), self.parameters.top.into()], printer)
    }
}
