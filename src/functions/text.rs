//! `docword_tokens`, and the functions of `sql/corpus/vectorize.sql`.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension};

use crate::background::Background;
use crate::kernels::counts::WordList;
use crate::sqlite::{Aggregate, Args, Registry, Rows, Value, has_table};
use crate::text::{Settings, Spellings, Texts, Tokenizer, WordCounter, WordCounts, language_named};

/// A counter, with the batch that it is working on. Batches take turns, so words get the same
/// numbers every time.
struct Counting {
    counter: Arc<Mutex<WordCounter>>,
    latest: Mutex<Option<Background<WordCounts>>>,
}

impl Counting {
    fn start(&self, texts: Arc<Texts>) -> Result<Background<WordCounts>> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let (previous, counter) = (latest.take(), self.counter.clone());
        let counts = Background::start(move || {
            previous.map(|previous| previous.wait()).transpose()?;
            Ok(counter.lock().unwrap_or_else(PoisonError::into_inner).count(&texts))
        })?;
        Ok(latest.insert(counts).clone())
    }
}

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.rows("docword_tokens", "text, corpus", "Token, Stem, Position", |args| {
        let tokenizer = args.with_connection(|connection| corpus_tokenizer(connection, args.text(1).as_deref()))?;
        let tokens = tokenizer.tokens(&args.text(0).unwrap_or_default()).into_iter();
        let kept = tokens.filter_map(|token| Some((token.spelling, token.stem?)));
        Ok(kept
            .zip(1..)
            .map(|((spelling, stem), position): (_, i64)| [spelling.into(), stem.into(), position.into()])
            .collect())
    })?;
    registry.rows("language_stop_words", "language", "Text", |args| {
        Ok(language_named(&args.get::<String>(0)?)?.stop_words().iter().map(|&word| [word.into()]).collect())
    })?;
    registry.plain_scalar(
        "language_name",
        1,
        Box::new(|args| Ok(language_named(&args.get::<String>(0)?)?.name.into())),
    )?;

    registry.aggregate::<Texts>("text_batch", 2)?;
    registry.scalar("text_bytes", 1, |args| Ok(args.object::<Texts>(0)?.bytes()))?;
    registry.kernel("word_counter", 3, |args| {
        let tokenizer = Tokenizer::from_json(&args.get::<String>(0)?)?;
        let counter = WordCounter::new(tokenizer, args.object::<WordList>(1)?.iter(), args.get(2)?);
        Ok(Counting { counter: Arc::new(Mutex::new(counter)), latest: Mutex::default() })
    })?;
    registry.kernel("count_words", 2, |args| args.object::<Counting>(0)?.start(args.object(1)?))?;
    registry.rows("counted_words", "counts", "Doc, Word, Weight", |args| {
        let Some(counts) = args.optional_object::<Background<WordCounts>>(0)? else { return Ok(Rows::default()) };
        let counts = counts.wait()?;
        Ok(Rows::new(counts.0.len(), move |row, column| counts.0[row][column].into()))
    })?;
    registry.rows("met_words", "counter", "Word, Stem, Text, Spellings", |args| {
        let words = args.object::<Counting>(0)?.counter.lock().unwrap_or_else(PoisonError::into_inner).met_words();
        Ok(Rows::new(words.len(), move |row, column| match (&words[row], column) {
            (met, 0) => met.word.into(),
            (met, 1) => met.stem.as_str().into(),
            (met, 2) => met.text.as_str().into(),
            (met, _) => met.spellings.as_str().into(),
        }))
    })?;
    registry.scalar("joined_spellings", 2, |args| Ok(serde_json::to_string(&joined_spellings(args)?)?))?;
    registry.scalar("commonest_spelling", 2, |args| Ok(joined_spellings(args)?.commonest().map(String::from)))
}

fn joined_spellings(args: Args<'_>) -> Result<Spellings> {
    let mut joined = Spellings::default();
    for json in (0..2).filter_map(|index| args.text(index)) {
        joined.merge(&serde_json::from_str(&json)?);
    }
    Ok(joined)
}

/// The tokeniser of the named corpus, or of the only one, or else the default.
pub fn corpus_tokenizer(connection: &Connection, corpus: Option<&str>) -> Result<Tokenizer> {
    let sql = "SELECT max(Tokenizer) FROM docword_corpus WHERE HasText AND Corpus = coalesce(?1, Corpus) GROUP BY HasText HAVING count(*) = 1";
    let stored: Option<Option<String>> = match has_table(connection, "docword_corpus")? {
        true => connection.query_one(sql, [corpus], |row| row.get(0)).optional()?,
        false => None,
    };
    if let Some(corpus) = corpus {
        stored.as_ref().with_context(|| format!("there is no corpus of text named {corpus}"))?;
    }
    match stored.flatten() {
        Some(settings) => Tokenizer::from_json(&settings),
        None => {
            let mut settings = Settings::default();
            settings.stop_list =
                language_named(&settings.language)?.stop_words().iter().map(|&word| word.into()).collect();
            Tokenizer::new(&settings)
        }
    }
}

impl Aggregate for Texts {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        self.push(args.get(0)?, &args.text(1).unwrap_or_default());
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        Ok(Value::object(self))
    }
}
