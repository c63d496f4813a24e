//! The tokeniser's options, which `cluster` and `import` share.

use clap::Args;
use clap::builder::BoolishValueParser;
use serde::Serialize;

/// Each is a parameter of `Import` and `Vectorize`. The corpus remembers them.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Words")]
pub struct TokenizerOptions {
    /// Whose stop words and stemmer to use, such as german or en,es [default: auto]
    #[arg(long)]
    language: Option<String>,
    /// How words are reduced to stems [default: root]
    #[arg(long, value_parser = ["root", "inflectional", "none"])]
    stemming: Option<String>,
    /// Whether stop words are dropped [default: on]
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    stop_words: Option<bool>,
    /// Whether numbers are counted [default: on]
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    numbers: Option<bool>,
    /// Whether two words side by side also count as a pair [default: off]
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pairs: Option<bool>,
    /// More stop words, such as acme,ticket
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Words to count as one, such as 'credit card'; give it again for more
    #[arg(long, value_name = "TEXT")]
    phrase: Vec<String>,
    /// A word to count as another, such as parcel=package; give it again for more
    #[arg(long, value_name = "TEXT=MEANING")]
    synonym: Vec<String>,
    /// Count only these words and phrases, such as 'refund,credit card'
    #[arg(long, value_name = "TERMS", value_delimiter = ',')]
    term: Vec<String>,
}
