//! `docword search` and `docword similar`. Each calls the procedure of its name.

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use serde::{Serialize, Serializer};

use super::shared::OnRun;

#[derive(Subcommand)]
pub enum Command {
    /// Find the documents that best answer a query
    #[command(after_help = "\
Examples:
  docword search tickets.db 'card has not arrived'
  docword search tickets.db refund --mode keyword --limit 0 -o refunds.csv")]
    Search(OnRun<Search>),

    /// Find the documents most like one document
    #[command(after_help = "\
Examples:
  docword similar tickets.db 1042
  docword similar tickets.db 1042 --mode tree")]
    Similar(OnRun<Similar>),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Search(call) => call.print("Search"),
            Self::Similar(call) => call.print("Similar"),
        }
    }
}

#[derive(Args, Serialize)]
pub struct Search {
    /// Plain text: no character in it is syntax
    #[arg(required = true)]
    #[serde(serialize_with = "as_one_text")]
    query: Vec<String>,
    /// How to rank
    #[arg(long, default_value = "mixed", ignore_case = true)]
    mode: Ranking,
    #[command(flatten)]
    #[serde(flatten)]
    hits: Hits,
}

fn as_one_text<S: Serializer>(words: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&words.join(" "))
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Ranking {
    /// By the query's words, the best matches' words, and clusters
    #[value(alias = "default")]
    Mixed,
    /// Only the documents that hold a word of the query
    Keyword,
    /// Whole clusters, by the weight of the query's words in each
    Cluster,
}

#[derive(Args, Serialize)]
pub struct Similar {
    /// The document's Name, which is its id in the source; or else its Doc number
    #[arg(value_name = "DOCUMENT", allow_negative_numbers = true)]
    doc: String,
    /// Which documents are alike
    #[arg(long, default_value = "nearest", ignore_case = true)]
    mode: Likeness,
    #[command(flatten)]
    #[serde(flatten)]
    hits: Hits,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Likeness {
    /// The nearest in the whole corpus, by embeddings if the run has them
    #[value(alias = "default")]
    Nearest,
    /// The nearest by their words
    Words,
    /// Its neighbours in its cluster's minimum spanning tree
    Tree,
}

#[derive(Args, Serialize)]
struct Hits {
    /// Print no more documents than this; 0 prints all
    #[arg(long, short = 'n', default_value = "10")]
    limit: u32,
    /// The corpus [default: the run's, or the only one]
    #[arg(long)]
    corpus: Option<String>,
}
