use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {}
    }
}

/// The options of `cluster` that shape the vectors and the fit. Each is a parameter of the method.
#[derive(clap::Args, serde::Serialize)]
#[command(next_help_heading = "Vectors")]
pub struct VectorOptions {
    /// Drop words in fewer documents than this; below 1, a share of them
    #[arg(long, value_name = "N")]
    min_df: Option<f64>,
    /// Drop words in more documents than this; below 1, a share of them
    #[arg(long, value_name = "N")]
    max_df: Option<f64>,
}
