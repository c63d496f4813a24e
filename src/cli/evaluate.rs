//! `docword evaluate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::shared::options::WEIGHTINGS;
use super::shared::{OutputOptions, Script, SessionOptions};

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
    pub fn run(self) -> Result<()> {
        let mut script = Script::calling("Evaluate");
        script.with("run", self.run.clone()).with("label", self.label).with("weighting", self.weighting);
        script.exec("Evaluate_Show").with("run", self.run).with("by", self.by);
        self.session.open(&self.db)?.print(&script, &self.output)
    }
}
