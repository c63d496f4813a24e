//! The tokeniser's options, which `cluster` and `import` share.

use clap::Args;
use serde::Serialize;

/// Each is a parameter of `Import` and `Vectorize`.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Words")]
pub struct TokenizerOptions {
    /// The language whose stop words and stemmer to use
    #[arg(long)]
    language: Option<String>,
    /// How words are reduced to stems
    #[arg(long, value_parser = ["root", "none"])]
    stemming: Option<String>,
    /// Whether stop words are dropped
    #[arg(long, value_name = "on|off", value_parser = clap::builder::BoolishValueParser::new())]
    stop_words: Option<bool>,
}
