//! `docword completions` and `docword classify`.

mod classify;

use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

#[derive(Subcommand)]
pub enum Command {
    Classify(Box<classify::Classify>),
    /// Print the script that completes docword's commands and options in a shell
    #[command(after_help = "\
Examples:
  docword completions bash > ~/.local/share/bash-completion/completions/docword
  docword completions zsh > ~/.zfunc/_docword
  docword completions fish > ~/.config/fish/completions/docword.fish")]
    Completions {
        /// The shell to write it for
        shell: Shell,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        let shell = match self {
            Self::Classify(command) => return command.run(),
            Self::Completions { shell } => shell,
        };
        // `generate` panics if it cannot write, as on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut super::Cli::command(), "docword", &mut script);
        Ok(std::io::stdout().write_all(&script)?)
    }
}
