//! From text to counts of words. Nothing here knows of SQLite.

mod counter;
mod interner;
mod scan;
mod settings;
mod spellings;
mod tokenizer;

pub use counter::{Texts, WordCounter, WordCounts};
pub use settings::{Settings, language_named};
pub use spellings::Spellings;
pub use tokenizer::Tokenizer;
