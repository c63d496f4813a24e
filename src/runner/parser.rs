//! Parses control flow, and cuts out the text that SQLite is to parse.

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::ast::*;
use super::tokens::{Token, number_placeholders, tokenize};
use super::variables::Type;

/// Blocks nest no deeper than this, so that no script can overflow the host's stack.
const MAX_NESTING: usize = 32;
const UNFINISHED: &str = "the end of the script";

pub fn parse(script: &str) -> Result<Vec<Statement>> {
    let script = script.trim_start_matches('\u{feff}');
    let numbered = script.contains('?').then(|| number_placeholders(script)).transpose()?;
    let script = numbered.as_deref().unwrap_or(script);
    let mut parser = Parser { script, tokens: tokenize(script)?, at: 0, nesting: 0, loops: 0 };
    let mut statements = Vec::new();
    while parser.skip_separators() {
        statements.push(parser.statement()?);
    }
    Ok(statements)
}

/// Whether a prompt should run `script` now, or wait for another line.
pub fn is_complete(script: &str) -> bool {
    let Ok(tokens) = tokenize(script) else { return false };
    let Some(last) = tokens.last().map(|token| &script[token.bytes.clone()]) else { return true };
    match parse(script) {
        Ok(statements) => {
            let ends_in_block = statements.last().is_some_and(|last| !matches!(last.action, Action::Sql(_)));
            last == ";" || ends_in_block && last.eq_ignore_ascii_case("END")
        }
        Err(error) => !error.to_string().ends_with(UNFINISHED),
    }
}

struct Parser<'a> {
    script: &'a str,
    tokens: Vec<Token>,
    at: usize,
    nesting: usize,
    loops: usize,
}

impl<'a> Parser<'a> {
    fn statement(&mut self) -> Result<Statement> {
        let (start, line) = (self.at, self.line());
        self.nesting += 1;
        ensure!(self.nesting <= MAX_NESTING, "line {line}: blocks nest more than {MAX_NESTING} deep");
        let header_end;
        let action = if self.accept(&["IF"]) {
            let condition = self.condition()?;
            header_end = self.at;
            let then = self.branch()?;
            self.skip_separators();
            let otherwise = if self.accept(&["ELSE"]) { self.branch()? } else { Vec::new() };
            Action::If(condition, then, otherwise)
        } else if self.accept(&["WHILE"]) {
            let condition = self.condition()?;
            header_end = self.at;
            self.loops += 1;
            let body = self.branch()?;
            self.loops -= 1;
            Action::While(condition, body)
        } else if self.opens_block() {
            header_end = self.at + 1;
            Action::Block(self.block()?)
        } else if self.accept_definition() {
            let procedure = self.procedure(start)?;
            header_end = start + 2;
            Action::Create(Arc::new(procedure))
        } else {
            let action = self.simple_statement()?;
            header_end = self.at;
            if self.at < self.tokens.len() {
                self.expect(";")?;
            }
            action
        };
        self.nesting -= 1;
        Ok(Statement { line, text: self.text(start, header_end).into(), action })
    }

    fn simple_statement(&mut self) -> Result<Action> {
        Ok(if self.accept(&["DECLARE"]) {
            Action::Declare(self.list(Self::parameter)?)
        } else if self.accept(&["SET"]) {
            let names = self.list(Self::variable)?;
            self.expect("=")?;
            let is_query = self.is_any(&["SELECT", "WITH"]);
            let value = self.until(&[])?;
            Action::Set(names, if is_query { value.into() } else { format!("SELECT {value}") })
        } else if self.is_any(&["BREAK", "CONTINUE"]) {
            ensure!(self.loops > 0, "line {}: {} is outside any WHILE", self.line(), self.word());
            if self.next().eq_ignore_ascii_case("BREAK") { Action::Break } else { Action::Continue }
        } else if self.accept(&["RETURN"]) {
            Action::Return(if self.ends_statement() { Expression::Null } else { self.expression(&[])? })
        } else if self.accept(&["THROW"]) {
            Action::Throw(self.expression(&[])?)
        } else if self.accept(&["PRINT"]) {
            Action::Print(self.expression(&[])?)
        } else if self.accept(&["PROGRESS"]) {
            Action::Progress(format!("SELECT {}", self.until(&[])?))
        } else if self.accept(&["EXEC"]) || self.accept(&["EXECUTE"]) {
            if self.is("(") { Action::Dynamic(self.expression(&[])?) } else { Action::Exec(self.call()?) }
        } else if self.accept(&["DROP", "PROCEDURE"]) {
            Action::Drop { if_exists: self.accept(&["IF", "EXISTS"]), name: self.name()? }
        } else {
            Action::Sql(self.sql()?)
        })
    }

    fn sql(&mut self) -> Result<Effect> {
        let start = self.at;
        let is_one_of = |word: &str, words: &[&str]| words.iter().any(|w| w.eq_ignore_ascii_case(word));
        let is_trigger = self.is("CREATE") && (1..3).any(|ahead| is_one_of(self.peek(ahead), &["TRIGGER"]));
        let first = self.word();
        self.until(&[])?;
        // A trigger's body holds semicolons, and ends at "; END".
        while is_trigger && !self.accept(&[";", "END"]) {
            self.expect(";")?;
            self.until(&[])?;
        }
        let words = || self.tokens[start..self.at].iter().map(|token| &self.script[token.bytes.clone()]);
        let standalone =
            ["BEGIN", "COMMIT", "END", "ROLLBACK", "SAVEPOINT", "RELEASE", "VACUUM", "ATTACH", "DETACH", "PRAGMA"];
        Ok(if is_one_of(first, &standalone) {
            Effect::Standalone
        } else if is_one_of(first, &["CREATE", "DROP", "ALTER", "ANALYZE", "REINDEX"])
            || !is_one_of(first, &["SELECT", "EXPLAIN"]) && words().any(|w| is_one_of(w, &["INTO", "UPDATE", "DELETE"]))
        {
            Effect::Writes
        } else {
            Effect::Reads
        })
    }

    fn accept_definition(&mut self) -> bool {
        self.accept(&["CREATE", "PROCEDURE"])
            || self.accept(&["ALTER", "PROCEDURE"])
            || self.accept(&["CREATE", "OR", "ALTER", "PROCEDURE"])
            || self.accept(&["CREATE", "OR", "REPLACE", "PROCEDURE"])
    }

    fn procedure(&mut self, start: usize) -> Result<Procedure> {
        ensure!(self.nesting == 1, "line {}: a procedure cannot be defined inside a block", self.line());
        let name = self.name()?;
        let (mut parameters, mut likes) = (Vec::<Parameter>::new(), Vec::new());
        while !self.is_any(&["AS", "READ"]) {
            if self.accept(&["LIKE"]) {
                likes.push(self.name()?);
            } else {
                let parameter = self.parameter()?;
                let repeated = parameters.iter().any(|p| p.name.eq_ignore_ascii_case(&parameter.name));
                ensure!(!repeated, "line {}: {name} has two parameters named {}", self.line(), parameter.name);
                parameters.push(parameter);
            }
            if !self.accept(&[","]) {
                break;
            }
        }
        let read_only = self.accept(&["READ", "ONLY"]);
        self.expect("AS")?;
        let body = self.block()?;

        let after_previous = start.checked_sub(1).map_or(0, |previous| self.tokens[previous].bytes.end);
        let comment = self.script[after_previous..self.tokens[start].bytes.start].trim_start();
        let text = format!("{comment}{}", self.text(start, self.at));
        Ok(Procedure { name, parameters, likes, read_only, body, text })
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let name = self.variable()?;
        let kind = Type::named(self.word()).ok_or_else(|| self.expected(&format!("a type ({})", Type::NAMES)))?;
        self.at += 1;
        let ends = [",", "OUTPUT", "AS", "READ"];
        let default = self.accept(&["="]).then(|| self.expression(&ends)).transpose()?;
        Ok(Parameter { name, kind, default, output: self.accept(&["OUTPUT"]) })
    }

    fn call(&mut self) -> Result<Call> {
        let mut call = Call { procedure: self.name()?, arguments: Vec::new(), forwards: false };
        while !self.ends_statement() {
            if self.accept(&["*"]) {
                call.forwards = true;
                break;
            }
            let is_named = self.word().starts_with('@') && self.peek(1) == "=";
            let parameter = is_named.then(|| self.variable()).transpose()?;
            self.at += usize::from(is_named);
            let value = self.expression(&[",", "OUTPUT"])?;
            let output = self.accept(&["OUTPUT"]);
            let is_variable = matches!(value, Expression::Variable(_));
            ensure!(is_variable || !output, "line {}: OUTPUT must follow a variable", self.line());
            call.arguments.push(Argument { parameter, value, output });
            if !self.accept(&[","]) {
                break;
            }
        }
        Ok(call)
    }

    /// `BEGIN` opens a block, unless it starts a transaction.
    fn opens_block(&self) -> bool {
        let transaction = ["", ";", "TRANSACTION", "DEFERRED", "IMMEDIATE", "EXCLUSIVE"];
        self.is("BEGIN") && !transaction.iter().any(|word| word.eq_ignore_ascii_case(self.peek(1)))
    }

    fn block(&mut self) -> Result<Vec<Statement>> {
        self.expect("BEGIN")?;
        let mut statements = Vec::new();
        while self.skip_separators() && !self.is("END") {
            statements.push(self.statement()?);
        }
        self.expect("END")?;
        Ok(statements)
    }

    fn branch(&mut self) -> Result<Vec<Statement>> {
        if self.is("BEGIN") { self.block() } else { Ok(vec![self.statement()?]) }
    }

    fn condition(&mut self) -> Result<Query> {
        ensure!(self.accept(&["("]), self.expected("a condition in parentheses"));
        let condition = self.until(&[")"])?;
        self.expect(")")?;
        Ok(format!("SELECT CASE WHEN {condition} THEN 1 END"))
    }

    fn expression(&mut self, ends: &[&str]) -> Result<Expression> {
        let start = self.at;
        Ok(match self.until(ends)? {
            text if text.eq_ignore_ascii_case("NULL") => Expression::Null,
            text if text.starts_with('@') && self.at == start + 1 => Expression::Variable(text.into()),
            // The parentheses keep a forgotten comma or semicolon from reading as a column's alias.
            text => Expression::Query(format!("SELECT ({text})")),
        })
    }

    /// The text up to a semicolon or, outside parentheses, one of `ends`.
    fn until(&mut self, ends: &[&str]) -> Result<&'a str> {
        let (start, mut depth) = (self.at, 0_usize);
        while !(self.ends_statement() || depth == 0 && self.is_any(ends)) {
            match self.next() {
                "(" => depth += 1,
                ")" => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        ensure!(depth == 0, self.expected(")"));
        ensure!(self.at > start, self.expected("an expression or a statement"));
        Ok(self.text(start, self.at))
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(&[","]) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn variable(&mut self) -> Result<String> {
        ensure!(self.word().len() > 1 && self.word().starts_with('@'), self.expected("a @variable"));
        Ok(self.next().into())
    }

    fn name(&mut self) -> Result<String> {
        let mut parts = Vec::new();
        loop {
            let part = self.word().trim_matches(['[', ']', '"', '`']);
            let is_name = !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_');
            ensure!(is_name, self.expected("a procedure's name"));
            parts.push(part);
            self.at += 1;
            if !self.accept(&["."]) {
                return Ok(parts.join("."));
            }
        }
    }

    /// Passes over spare semicolons, and says whether anything is left.
    fn skip_separators(&mut self) -> bool {
        while self.accept(&[";"]) || self.accept(&["GO"]) {}
        self.at < self.tokens.len()
    }

    fn ends_statement(&self) -> bool {
        self.is_any(&["", ";"])
    }

    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.at + ahead).map_or("", |token| &self.script[token.bytes.clone()])
    }

    fn word(&self) -> &'a str {
        self.peek(0)
    }

    fn next(&mut self) -> &'a str {
        let word = self.word();
        self.at += 1;
        word
    }

    fn is(&self, word: &str) -> bool {
        self.word().eq_ignore_ascii_case(word)
    }

    fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }

    fn accept(&mut self, words: &[&str]) -> bool {
        let found = words.iter().enumerate().all(|(i, word)| self.peek(i).eq_ignore_ascii_case(word));
        self.at += if found { words.len() } else { 0 };
        found
    }

    fn expect(&mut self, word: &str) -> Result<()> {
        if self.accept(&[word]) { Ok(()) } else { Err(self.expected(word)) }
    }

    fn expected(&self, wanted: &str) -> anyhow::Error {
        let found = if self.word().is_empty() { UNFINISHED } else { self.word() };
        anyhow!("line {}: expected {wanted}, and found {found:.40}", self.line())
    }

    fn line(&self) -> usize {
        self.tokens.get(self.at).or(self.tokens.last()).map_or(1, |token| token.line)
    }

    fn text(&self, start: usize, end: usize) -> &'a str {
        &self.script[self.tokens[start].bytes.start..self.tokens[end - 1].bytes.end]
    }
}
