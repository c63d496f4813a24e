//! `docword evaluate` and `docword sweep`, and the options that shape the vectors.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use serde::Serialize;

use super::output::OutputOptions;
use super::script::Script;
use super::session::SessionOptions;

#[derive(Subcommand)]
pub enum Command {
    Evaluate(Evaluate),
    Sweep(Box<Sweep>),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Evaluate(command) => command.run(),
            Self::Sweep(command) => command.run(),
        }
    }
}

const WEIGHTINGS: [&str; 5] = ["boolean", "tf", "tfidf", "tfidf_max", "log_tfidf"];

/// Measure a run: silhouette and coherence, and with labels purity, entropy, NMI and adjusted Rand
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword evaluate tickets.db
  docword evaluate tickets.db --by cluster --label region
  docword evaluate tickets.db --by document -o silhouettes.csv")]
pub struct Evaluate {
    /// The database
    db: PathBuf,
    /// The run's name or number [default: the current run]
    #[arg(long)]
    run: Option<String>,
    /// What to print the measures of
    #[arg(long, default_value = "run", value_parser = ["run", "cluster", "document"])]
    by: String,
    /// The imported column that holds the known classes [default: the documents' labels]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// The weights on which silhouettes are measured [default: tfidf]
    #[arg(long, value_parser = WEIGHTINGS)]
    weighting: Option<String>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    session: SessionOptions,
}

impl Evaluate {
    fn run(self) -> Result<()> {
        let mut script = Script::calling("Evaluate");
        script.with("run", self.run.clone()).with("label", self.label).with("weighting", self.weighting);
        script.exec("Evaluate_Show").with("run", self.run).with("by", self.by);
        self.session.open(&self.db)?.print(&script, &self.output)
    }
}

/// Try a range of k, and print a row of measures for each. The current run stays as it is
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword sweep tickets.db
  docword sweep tickets.db -k 5..50 --step 5
  docword sweep tickets.db -k 2..25 --method pam --classic -o pam.csv")]
pub struct Sweep {
    /// The database
    db: PathBuf,
    /// The first and last number of clusters [default: 2..20]
    #[arg(short, value_name = "FIRST..LAST", value_parser = range)]
    k: Option<(u32, u32)>,
    #[command(flatten)]
    options: SweepOptions,
    #[command(flatten)]
    vectors: VectorOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    session: SessionOptions,
}

#[derive(Args, Serialize)]
struct SweepOptions {
    /// The distance from one k to the next [default: 1]
    #[arg(long, value_name = "N")]
    step: Option<u32>,
    /// How to cluster [default: em]
    #[arg(long, value_parser = ["em", "pam", "kmeans"], ignore_case = true)]
    method: Option<String>,
    /// Run the thesis's algorithm exactly
    #[arg(long)]
    classic: bool,
    /// The seed of all random draws [default: 0]
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<i64>,
    /// The corpus, where the database has several
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,
    /// Use only the documents that meet this condition
    #[arg(long, value_name = "SQL")]
    r#where: Option<String>,
    /// The imported column that holds the known classes [default: the documents' labels]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
}

/// `2..20`, `2-20`, `2:20`, or one number for both ends.
fn range(text: &str) -> Result<(u32, u32)> {
    let (first, last) = ["..", "-", ":"].iter().find_map(|mark| text.split_once(mark)).unwrap_or((text, text));
    first.trim().parse().ok().zip(last.trim().parse().ok()).context("expected a range such as 2..20")
}

impl Sweep {
    fn run(self) -> Result<()> {
        let (first, last) = self.k.unzip();
        let mut script = Script::calling("Sweep");
        script.with("k_min", first).with("k_max", last).with_all(&self.options)?.with_all(&self.vectors)?;
        script.exec("Sweep_Show");
        self.session.open(&self.db)?.print(&script, &self.output)
    }
}

/// The options of `cluster` that shape the vectors and the fit. Each is a parameter of the method.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Vectors")]
pub struct VectorOptions {
    /// Drop words in fewer documents than this; below 1, a share of them
    #[arg(long, value_name = "N")]
    min_df: Option<f64>,
    /// Drop words in more documents than this; below 1, a share of them
    #[arg(long, value_name = "N")]
    max_df: Option<f64>,
    /// The words' weights, for PAM, k-means and the thesis's EM [default: the method's own]
    #[arg(long, value_parser = WEIGHTINGS)]
    weighting: Option<String>,
    /// Keep only this many of each document's heaviest words
    #[arg(long, value_name = "N")]
    truncate: Option<u32>,
    /// Run PAM or k-means on this many LSA dimensions; 0 keeps the words
    #[arg(long, value_name = "N")]
    dimensions: Option<u32>,
    /// Stop after this many rounds
    #[arg(long, value_name = "N")]
    max_iter: Option<u32>,
    /// The megabytes that PAM's dissimilarities may take before it samples [default: 64 or 256]
    #[arg(long, value_name = "MB")]
    memory: Option<f64>,
}
