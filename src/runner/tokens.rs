//! Splits a script into tokens, with their places in its text.

use std::ops::Range;

use anyhow::{Result, anyhow};
use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{self, Location, Tokenizer};

#[derive(Debug)]
struct ProcedureDialect;

impl Dialect for ProcedureDialect {
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_ascii_alphabetic() || c == '_' || c == '@' || !c.is_ascii()
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii()
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        matches!(c, '"' | '`' | '[')
    }
}

pub struct Token {
    pub bytes: Range<usize>,
    pub line: usize,
}

/// Every token but white space and comments.
pub fn tokenize(script: &str) -> Result<Vec<Token>> {
    let spanned = Tokenizer::new(&ProcedureDialect, script)
        .tokenize_with_location()
        .map_err(|error| anyhow!("line {}: {}", error.location.line, error.message))?;

    // sqlparser counts lines and characters; we need bytes.
    let mut rest = script.chars();
    let mut at = Location::new(1, 1);
    let mut offset_of = |target: Location| {
        while at < target {
            at = match rest.next() {
                Some('\n') => Location::new(at.line + 1, 1),
                Some(_) => Location::new(at.line, at.column + 1),
                None => break,
            };
        }
        script.len() - rest.as_str().len()
    };
    Ok(spanned
        .iter()
        .filter(|spanned| !matches!(spanned.token, tokenizer::Token::Whitespace(_)))
        .map(|spanned| Token {
            bytes: offset_of(spanned.span.start)..offset_of(spanned.span.end),
            line: spanned.span.start.line as usize,
        })
        .collect())
}

/// Writes each bare `?` as `?1`, `?2` and so on, since SQLite gets the script in pieces.
pub fn number_placeholders(script: &str) -> Result<String> {
    let (mut numbered, mut copied, mut highest) = (String::new(), 0, 0_usize);
    for token in tokenize(script)? {
        match script[token.bytes.clone()].strip_prefix('?') {
            Some("") => {
                highest = highest.saturating_add(1);
                numbered += &format!("{}{highest}", &script[copied..token.bytes.end]);
                copied = token.bytes.end;
            }
            Some(number) => highest = highest.max(number.parse().unwrap_or(0)),
            None => {}
        }
    }
    Ok(numbered + &script[copied..])
}
