//! The options of `cluster` that only contextual document clustering takes.

use clap::Args;
use serde::Serialize;

/// Each is a parameter of `CDC`.
#[derive(Args, Serialize, Default, PartialEq)]
#[command(next_help_heading = "CDC")]
pub struct CdcOptions {
    /// Drop words that occur fewer times than this
    #[arg(long, value_name = "N")]
    min_tf: Option<f64>,
    /// Drop words that occur more times than this
    #[arg(long, value_name = "N")]
    max_tf: Option<f64>,
    /// Build the contexts without documents of more words than this; below 1, the share to keep
    #[arg(long, value_name = "N")]
    max_length: Option<f64>,
    /// With --classic or --thesis, how many times wider each band of frequencies is than the last [default: 2]
    #[arg(long, value_name = "N")]
    pub alpha: Option<f64>,
}
