//! The options of `cluster` that place a run among the others.

use clap::Args;
use serde::Serialize;

/// Each is a parameter of the method.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Runs")]
pub struct RunOptions {
    /// A name for the run; a run that has it already is continued, with its numbers, names and edits
    #[arg(long)]
    name: Option<String>,
    /// Take the name, and carry nothing over
    #[arg(long, requires = "name")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    fresh: bool,
    /// Keep only the newest N runs of this name
    #[arg(long, value_name = "N", requires = "name")]
    keep: Option<u32>,
    /// Cluster only the documents that meet this SQL condition on your columns, Cluster or ClusterName
    #[arg(long, value_name = "SQL")]
    r#where: Option<String>,
    /// Cluster only the documents of these clusters, such as 2,5
    #[arg(long, value_name = "LIST")]
    clusters: Option<String>,
    /// Cluster only the documents of this run [default with --clusters: the current run]
    #[arg(long, value_name = "RUN")]
    within: Option<String>,
    /// Cluster only the documents that this search finds
    #[arg(long, value_name = "QUERY")]
    search: Option<String>,
    /// Steer a cluster with seed words, as 'Billing: invoice refund'; give it again for more
    #[arg(long = "topic", value_name = "NAME: WORDS")]
    topics: Vec<String>,
    /// Steer with the documents that have a label, and pin them
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    use_labels: bool,
}

impl RunOptions {
    pub fn steers(&self) -> bool {
        self.use_labels || !self.topics.is_empty()
    }
}
