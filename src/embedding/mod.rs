//! Where embeddings come from: a sentence-transformer, or a column of the user's.
//!
//! An *embedder* is the text under which vectors are stored: `NAME#CHECKSUM` for a model, so that
//! other weights never meet the old vectors, or `column:NAME`.

#[cfg(feature = "embeddings")]
mod encoder;
#[cfg(not(feature = "embeddings"))]
#[path = "absent.rs"]
mod encoder;
#[cfg(feature = "embeddings")]
mod hub;
pub mod vector;

use anyhow::{Context, Result, ensure};
pub use encoder::Encoder;
use xxhash_rust::xxh3::xxh3_64;

/// The key under which a text's embedding is stored.
pub fn digest(text: &str) -> i64 {
    xxh3_64(text.as_bytes()) as i64
}

pub fn is_column(embedder: &str) -> bool {
    embedder.starts_with("column:")
}

/// The model that a run was fitted with. The name comes from a database, so nothing is downloaded.
pub fn reopen(embedder: &str) -> Result<Encoder> {
    let (name, _) = embedder.rsplit_once('#').with_context(|| format!("{embedder} is not a model"))?;
    let encoder =
        Encoder::open(name, false).with_context(|| format!("this run reads new text with the model {name}"))?;
    ensure!(encoder.embedder() == embedder, "the model {name} has changed since this run was made: cluster again");
    Ok(encoder)
}
