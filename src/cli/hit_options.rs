//! The options that `search` and `similar` share.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::output::OutputOptions;
use super::script::Script;
use super::session::SessionOptions;

#[derive(Args)]
pub struct HitOptions {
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
    pub fn print(self, db: &Path, script: &mut Script) -> Result<()> {
        script.with("run", self.run).with("corpus", self.corpus).with("limit", self.limit);
        SessionOptions::default().open(db)?.print(script, &self.output)
    }
}
