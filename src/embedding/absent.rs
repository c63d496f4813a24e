//! Stands in for the runtime in a build without the `embeddings` feature.

use anyhow::{Result, bail};

pub enum Encoder {}

impl Encoder {
    pub fn needs_download(_name: &str) -> bool {
        false
    }

    pub fn open(_name: &str, _may_download: bool) -> Result<Self> {
        bail!(
            "this build of docword cannot run a model: build it with `--features embeddings`, or use the docword \
             command. Embeddings of your own (@embedding) work in every build"
        )
    }

    pub fn embedder(&self) -> &str {
        match *self {}
    }

    pub fn embed(&self, _texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        match *self {}
    }
}
