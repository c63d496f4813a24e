//! `docword rename`.

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::call::OnRun;

/// Give a cluster a name of your own
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword rename tickets.db 3 'Card not arrived'")]
pub struct Rename {
    #[command(flatten)]
    call: OnRun<Parameters>,
}

#[derive(Args, Serialize)]
struct Parameters {
    /// The cluster's number or name
    cluster: String,
    /// Its new name
    name: String,
}

impl Rename {
    pub fn run(self) -> Result<()> {
        self.call.change("Rename", "Show")
    }
}
