//! `docword predict`.

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;

use super::shared::OnRun;

/// Give the cluster of any text, and store nothing
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword predict tickets.db 'my card has not arrived'
  docword predict tickets.db --top 2 < one-text-a-line.txt
  docword predict tickets.db --file today.csv -o clusters.csv")]
pub struct Predict {
    #[command(flatten)]
    call: OnRun<Parameters>,
}

#[derive(Args, Serialize)]
struct Parameters {
    /// The texts [default: the lines of standard input]
    #[arg(value_name = "TEXT", conflicts_with = "file")]
    texts: Vec<String>,
    /// A file of documents, of any kind that import reads
    #[arg(long)]
    file: Option<String>,
    /// The file's column with the text; give it again for more
    #[arg(long, value_name = "COL", requires = "file")]
    text: Vec<String>,
    /// The file's column with each document's id
    #[arg(long, value_name = "COL", requires = "file")]
    id: Option<String>,
    /// How many clusters to give for each text [default: 1]
    #[arg(long, value_name = "N")]
    top: Option<u32>,
}

impl Predict {
    pub fn run(mut self) -> Result<()> {
        self.call.options.rest.read_texts()?;
        self.call.print("Predict")
    }
}

impl Parameters {
    fn read_texts(&mut self) -> Result<()> {
        if self.texts.is_empty() && self.file.is_none() {
            ensure!(!std::io::stdin().is_terminal(), "give a text, a --file, or texts on standard input");
            self.texts = std::io::read_to_string(std::io::stdin())?.lines().map(String::from).collect();
        }
        Ok(())
    }
}
