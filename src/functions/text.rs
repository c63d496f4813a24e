//! `docword_tokens`, and the functions of `sql/corpus/vectorize.sql`.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension};

use crate::background::Background;
use crate::kernels::counts::{Counted, WordList};
use crate::schema;
use crate::sqlite::{Aggregate, Args, Registry, Rows, Value};
use crate::text::{Sample, Settings, Spellings, Texts, Tokenizer, WordCounter, WordCounts, languages_named, names_of};

/// A counter, with the batch that it is working on. Batches take turns, so words get the same
/// numbers every time.
struct Counting {
    counter: Arc<Mutex<WordCounter>>,
    counted: Arc<Mutex<Counted>>,
    latest: Mutex<Option<Background<WordCounts>>>,
}

impl Counting {
    fn start(&self, texts: Arc<Texts>) -> Result<Background<WordCounts>> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let (previous, counter, counted) = (latest.take(), self.counter.clone(), self.counted.clone());
        let counts = Background::start(move || {
            previous.map(|previous| previous.wait()).transpose()?;
            let counts = counter.lock().unwrap_or_else(PoisonError::into_inner).count(&texts);
            counted.lock().unwrap_or_else(PoisonError::into_inner).extend(&texts.docs, &counts.0)?;
            Ok(counts)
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
    register_settings(registry)?;
    register_counting(registry)
}

fn register_settings(registry: Registry<'_>) -> Result<()> {
    registry.aggregate::<Sample>("detect_language", 1)?;
    let names = |args: Args<'_>| Ok(args.text(0).map(|list| languages_named(&list).map(names_of)).transpose()?.into());
    registry.plain_scalar("language_names", 1, Box::new(names))?;
    registry.rows("language_stop_words", "language", "Text", |args| {
        let languages = args.text(0).map(|list| languages_named(&list)).transpose()?.unwrap_or_default();
        Ok(languages.iter().flat_map(|language| language.stop_words()).map(|word| [word.into()]).collect())
    })?;
    registry.rows("list_entries", "list", "Text", |args| {
        let entries = args.text(0).map(|list| serde_json::from_str(&list).unwrap_or_else(|_| vec![list.to_string()]));
        Ok(entries.unwrap_or_default().iter().map(|entry| [entry.trim().into()]).collect())
    })
}

fn register_counting(registry: Registry<'_>) -> Result<()> {
    registry.aggregate::<Texts>("text_batch", 2)?;
    registry.scalar("text_bytes", 1, |args| Ok(args.object::<Texts>(0)?.bytes()))?;
    registry.kernel("word_counter", 3, |args| {
        let tokenizer = Tokenizer::from_json(&args.get::<String>(0)?)?;
        let counter = WordCounter::new(tokenizer, args.object::<WordList>(1)?.iter(), args.get(2)?);
        Ok(Counting { counter: Arc::new(Mutex::new(counter)), counted: Arc::default(), latest: Mutex::default() })
    })?;
    registry.kernel("count_words", 2, |args| args.object::<Counting>(0)?.start(args.object(1)?))?;
    registry.rows("counted_words", "counts", "Doc, Word, Weight", |args| {
        let Some(counts) = args.optional_object::<Background<WordCounts>>(0)? else { return Ok(Rows::default()) };
        let counts = counts.wait()?;
        Ok(Rows::of_integers(counts.0.len(), move |row, column| counts.0[row][column]))
    })?;
    registry.kernel("all_counted", 1, |args| {
        Ok(std::mem::take(&mut *args.object::<Counting>(0)?.counted.lock().unwrap_or_else(PoisonError::into_inner)))
    })?;
    for (name, new) in [("new_words", true), ("old_words", false)] {
        registry.rows(name, "counter", "Word, Stem, Text, Spellings", move |args| {
            let met = args.object::<Counting>(0)?.counter.lock().unwrap_or_else(PoisonError::into_inner).met_words(new);
            Ok(Rows::new(met.words.len(), move |row, column| match column {
                0 => met.words[row].into(),
                _ => met.text(row, column).into(),
            }))
        })?;
    }
    registry.scalar("joined_spellings", 4, |args| Ok(joined_spellings(args).encode()))?;
    registry.scalar("commonest_spelling", 4, |args| Ok(joined_spellings(args).commonest().to_string()))
}

/// The arguments are two rows' `Text` and `Spellings`.
fn joined_spellings(args: Args<'_>) -> Spellings<'_> {
    let mut joined = Spellings::default();
    for (text, stored) in [0, 2].into_iter().filter_map(|first| args.text(first).zip(args.text(first + 1))) {
        joined.add_stored(text, &stored);
    }
    joined
}

/// The tokeniser of the named corpus, or of the only one, or else the default.
pub fn corpus_tokenizer(connection: &Connection, corpus: Option<&str>) -> Result<Tokenizer> {
    let sql = "SELECT max(Tokenizer) FROM docword_corpus WHERE HasText AND Corpus = coalesce(?1, Corpus)
               GROUP BY HasText HAVING count(*) = 1";
    let stored: Option<Option<String>> = match schema::stored_version(connection)? > 0 {
        true => connection.query_one(sql, [corpus], |row| row.get(0)).optional()?,
        false => None,
    };
    if let Some(corpus) = corpus {
        stored.as_ref().with_context(|| format!("there is no corpus of text named {corpus}"))?;
    }
    match stored.flatten() {
        Some(settings) => Tokenizer::from_json(&settings),
        None => Tokenizer::new(Settings::english()),
    }
}

impl Aggregate for Sample {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        if let ValueRef::Text(bytes) | ValueRef::Blob(bytes) = args.raw(0) {
            self.offer(bytes);
        }
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        Ok(names_of(self.languages()).into())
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
