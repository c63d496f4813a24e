//! The options that shape the vectors, which `cluster` and `sweep` share.

use clap::Args;
use serde::Serialize;

pub const WEIGHTINGS: [&str; 5] = ["boolean", "tf", "tfidf", "tfidf_max", "log_tfidf"];

/// Each is a parameter of the method.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Vectors")]
pub struct VectorOptions {
    /// Drop words in fewer documents than this; below 1, a share of them
    #[arg(long, value_name = "N")]
    min_df: Option<f64>,
    /// Drop words in more documents than this; below 1, a share of them
    #[arg(long, value_name = "N")]
    max_df: Option<f64>,
    /// The words' weights, for PAM, k-means and the thesis's EM [default: the method's own]
    #[arg(long, value_parser = WEIGHTINGS)]
    pub weighting: Option<String>,
    /// Keep only this many of each document's heaviest words
    #[arg(long, value_name = "N")]
    pub truncate: Option<u32>,
    /// Run PAM or k-means on this many LSA dimensions; 0 keeps the words
    #[arg(long, value_name = "N")]
    pub dimensions: Option<u32>,
    /// Stop after this many rounds
    #[arg(long, value_name = "N")]
    max_iter: Option<u32>,
    /// The megabytes that a fit, or PAM's dissimilarities, may take before it works on a sample
    #[arg(long, value_name = "MB")]
    memory: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    embeddings: EmbeddingOptions,
}

/// Each is a parameter of `Embed_Matrix`.
#[derive(Args, Serialize)]
pub struct EmbeddingOptions {
    /// Embed the texts with a sentence-transformer: a folder, or a name to download, such as all-MiniLM-L6-v2
    #[arg(long, value_name = "NAME_OR_FOLDER")]
    model: Option<String>,
    /// The column that holds your own embeddings, as JSON arrays or float32 blobs
    #[arg(long, value_name = "COLUMN", conflicts_with = "model")]
    embedding: Option<String>,
    /// How much the embeddings count beside the words [default: 2, and less for a model on long texts]
    #[arg(long, value_name = "WEIGHT")]
    embedding_weight: Option<f64>,
}
