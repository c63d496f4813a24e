//! Whose dump it is, and what of it SQLite needs to run.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use sqlparser::dialect::GenericDialect;
use sqlparser::tokenizer::{Token, Tokenizer};

use super::is_among;

/// Statements that hold no data.
const SKIPPED: &str = "PRAGMA BEGIN START COMMIT END SET USE LOCK UNLOCK ANALYZE GRANT COMMENT SELECT";
/// What starts a part of `CREATE TABLE` that is not a column.
const CONSTRAINTS: &str = "CHECK CONSTRAINT EXCLUDE FOREIGN FULLTEXT INDEX KEY PRIMARY SPATIAL UNIQUE";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum DumpDialect {
    #[default]
    Sqlite,
    MySql,
    Postgres,
}

impl DumpDialect {
    /// Only what comes before the first row counts, since a text may speak of any database.
    pub fn of(head: &[u8]) -> Self {
        let head = String::from_utf8_lossy(head);
        let opening = head.split("INSERT INTO").next().unwrap_or_default();
        if ["MySQL dump", "MariaDB dump", ") ENGINE=", "/*!40"].iter().any(|sign| opening.contains(sign)) {
            Self::MySql
        } else if opening.contains("PostgreSQL database dump") {
            Self::Postgres
        } else {
            Self::Sqlite
        }
    }

    /// The statement for SQLite; `None` if it can be left out.
    pub fn translate(self, sql: &str) -> Result<Option<Cow<'_, str>>> {
        let mut words = sql.split(|c: char| c.is_whitespace() || "(;".contains(c)).filter(|word| !word.is_empty());
        let [verb, kind, table] = std::array::from_fn(|_| words.next().unwrap_or_default());
        let inserts = is_among(verb, "INSERT REPLACE");
        Ok(match self {
            _ if is_among(verb, "COPY") => bail!("rows in a COPY are not read: make the dump with pg_dump --inserts"),
            _ if is_among(verb, SKIPPED) || table.trim_start_matches('"').starts_with("sqlite_") => None,
            Self::Sqlite => Some(sql.into()),
            Self::Postgres if inserts => match table.split_once('.') {
                Some((_schema, name)) => Some(sql.replacen(table, name, 1).into()),
                None => Some(sql.into()),
            },
            _ if inserts || is_among(verb, "UPDATE DELETE") => Some(sql.into()),
            _ if is_among(verb, "CREATE") && is_among(kind, "TABLE") => Some(bare_table(sql)?.into()),
            _ => None,
        })
    }
}

/// A `CREATE TABLE` with the columns' names alone.
fn bare_table(sql: &str) -> Result<String> {
    let tokens = Tokenizer::new(&GenericDialect, sql).tokenize()?;
    let (mut table, mut columns, mut depth, mut starts_part) = (None, Vec::new(), 0, false);
    for token in tokens.iter().filter(|token| !matches!(token, Token::Whitespace(_))) {
        match token {
            Token::LParen => depth += 1,
            Token::RParen if depth == 1 => break,
            Token::RParen => depth -= 1,
            Token::Word(word) if depth == 0 => table = Some(word),
            Token::Word(word) if starts_part && (word.quote_style.is_some() || !is_among(&word.value, CONSTRAINTS)) => {
                columns.push(quoted(&word.value));
            }
            _ => {}
        }
        starts_part = depth == 1 && matches!(token, Token::LParen | Token::Comma);
    }
    Ok(format!("CREATE TABLE {} ({})", quoted(&table.context("the table has no name")?.value), columns.join(", ")))
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// What MySQL means by a backslash and this character, as it is written in a string of SQLite's.
pub fn push_unescaped(text: &mut String, escaped: char) {
    match escaped {
        '\'' => text.push_str("''"),
        'n' => text.push('\n'),
        'r' => text.push('\r'),
        't' => text.push('\t'),
        '0' | 'Z' | 'b' => text.push(' '),
        other => text.push(other),
    }
}
