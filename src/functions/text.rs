//! `docword_tokens`, and the functions that settle a corpus's tokeniser.

use anyhow::{Context, Result};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension};

use crate::schema;
use crate::sqlite::{Aggregate, Args, Registry, Value};
use crate::text::{Sample, Settings, Tokenizer, languages_named, names_of};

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
    register_settings(registry)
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
