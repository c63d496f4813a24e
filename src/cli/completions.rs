//! `docword completions`.

use std::io::Write;

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

/// Print the script that completes docword's commands and options in a shell
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword completions bash > ~/.local/share/bash-completion/completions/docword
  docword completions zsh > ~/.zfunc/_docword
  docword completions fish > ~/.config/fish/completions/docword.fish")]
pub struct Completions {
    /// The shell to write it for
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // `generate` panics if it cannot write, as on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "docword", &mut script);
        Ok(std::io::stdout().write_all(&script)?)
    }
}
