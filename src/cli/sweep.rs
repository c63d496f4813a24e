//! `docword sweep`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;

use super::shared::options::VectorOptions;
use super::shared::{OutputOptions, Script, SessionOptions};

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
    pub fn run(self) -> Result<()> {
        let (first, last) = self.k.unzip();
        let mut script = Script::calling("Sweep");
        script.with("k_min", first).with("k_max", last).with_all(&self.options)?.with_all(&self.vectors)?;
        script.exec("Sweep_Show");
        self.session.open(&self.db)?.print(&script, &self.output)
    }
}
