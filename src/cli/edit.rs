use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {}
    }
}

/// The options of `cluster` that place the run among the others. Each is a parameter of the method.
#[derive(clap::Args, serde::Serialize)]
#[command(next_help_heading = "Runs")]
pub struct RunOptions {
    /// A name for the run
    #[arg(long)]
    name: Option<String>,
    /// Cluster only the documents that meet this SQL condition on your columns
    #[arg(long, value_name = "SQL")]
    r#where: Option<String>,
}
