//! From text to counts of words (thesis 3.3 and 3.4). Nothing here knows of SQLite.
//!
//! A *token* is a stretch of the text, its *spelling* is that in lower case, and its *stem* is the
//! word that it counts as. A *form* is a distinct token, or a pair of them.

mod answers;
mod characters;
mod composite;
mod counter;
mod detect;
mod inflection;
mod interner;
mod language;
mod lexicon;
mod phrases;
mod scan;
mod settings;
mod spellings;
mod tokenizer;

pub use answers::NonAnswers;
pub use characters::{is_han, is_unspaced};
pub use composite::{is_abbreviation, is_address};
pub use counter::{MetWords, Texts, WordCounter, WordCounts};
pub use detect::{Sample, stop_word_owners};
pub use language::{LANGUAGES, Language, languages_named, listed_words, names_of};
pub use lexicon::{Lexicon, PAIR_MARK};
pub use settings::Settings;
pub use spellings::Spellings;
pub use tokenizer::Tokenizer;
