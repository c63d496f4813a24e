//! Groups of options. Each field is named like the parameter of a procedure that it fills.

mod cdc;
mod run;
mod tokenizer;
mod vector;

pub use cdc::CdcOptions;
pub use run::RunOptions;
pub use tokenizer::TokenizerOptions;
pub use vector::{EmbeddingOptions, VectorOptions, WEIGHTINGS};
