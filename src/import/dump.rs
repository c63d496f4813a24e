//! `.sql` dumps. A dump runs in a scratch database, where it can touch no other file.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode};

use super::bytes::{Lines, Peeked};
use super::dump_dialect::{DumpDialect, push_unescaped, quoted};
use super::options::{Reading, listed, pick};
use super::table::Input;
use super::{limits, query};

/// A dump may do work in proportion to its size: this many of SQLite's steps for each byte.
const STEPS_PER_BYTE: i64 = 100;
const STEPS_PER_CHECK: i32 = 1000;

pub fn open(text: Peeked, reading: &Reading) -> Result<Input> {
    let (scratch, dialect) = (Scratch::new()?, DumpDialect::of(&text.head));
    let run = |sql: &str| dialect.translate(sql)?.map_or(Ok(true), |sql| scratch.run(&sql));
    let (mut lines, mut statement) = (Lines::new(text), Statement { dialect, ..Statement::default() });
    let mut line = 1;
    while let Some(text) = lines.next_line().with_context(|| format!("line {line}"))? {
        let scanned = statement.scan(text, line, run);
        scanned.with_context(|| format!("line {}", statement.line))?;
        line += 1;
    }
    let is_complete = run(&statement.text).with_context(|| format!("line {}", statement.line))?;
    ensure!(is_complete, "line {}: the file ends inside this statement", statement.line);
    scratch.connection.progress_handler(0, None::<fn() -> bool>)?;

    if let Some(query) = &reading.options.query {
        return query::open(&scratch.connection, query);
    }
    let sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'";
    let tables: Vec<String> =
        scratch.connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let table = match (&reading.options.sheet, tables.len()) {
        (_, 0) => bail!("the dump creates no table"),
        (Some(wanted), _) => pick("table", wanted, &tables)?,
        (None, 1) => 0,
        (None, all) => {
            bail!("the dump has several tables. Choose one with --table (@sheet):{}", listed(&tables, 0..all))
        }
    };
    let input = query::open(&scratch.connection, &format!("SELECT * FROM {}", quoted(&tables[table])))?;
    Ok(Input { part: (table > 0).then(|| tables[table].clone()), ..input })
}

struct Scratch {
    connection: Connection,
    steps_left: Arc<AtomicI64>,
}

impl Scratch {
    fn new() -> Result<Self> {
        // With no name, SQLite keeps the database in a temporary file that it deletes.
        let connection = Connection::open("")?;
        connection.execute_batch("PRAGMA foreign_keys = OFF; BEGIN")?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, limits::ROW_BYTES as i32)?;
        connection.authorizer(Some(|context: AuthContext<'_>| match context.action {
            AuthAction::Attach { .. } | AuthAction::CreateVtable { .. } | AuthAction::Pragma { .. } => {
                Authorization::Deny
            }
            AuthAction::Function { function_name: "zeroblob" | "randomblob" | "load_extension" } => Authorization::Deny,
            _ => Authorization::Allow,
        }))?;
        let steps_left = Arc::new(AtomicI64::new(1_000_000));
        let steps = steps_left.clone();
        let is_spent = move || steps.fetch_sub(STEPS_PER_CHECK.into(), Ordering::Relaxed) < 0;
        connection.progress_handler(STEPS_PER_CHECK, Some(is_spent))?;
        Ok(Self { connection, steps_left })
    }

    /// `false` if the statement goes on, as a trigger does past its first semicolon.
    fn run(&self, sql: &str) -> Result<bool> {
        ensure!(!sql.contains('\0'), "the statement has a NUL character in it, at which SQLite would stop");
        self.steps_left.fetch_add(STEPS_PER_BYTE * sql.len() as i64, Ordering::Relaxed);
        let Err(error) = self.connection.execute_batch(sql) else { return Ok(true) };
        match (error.sqlite_error_code(), crate::describe(&error.into())) {
            (_, cause) if cause == "incomplete input" => Ok(false),
            (Some(ErrorCode::OperationInterrupted), _) => bail!("this statement computes far more than a dump may"),
            (_, cause) => Err(anyhow!("{cause:.200}. A dump may create tables and fill them")),
        }
    }
}

/// Gathers a statement from lines, up to a semicolon outside strings and comments.
#[derive(Default)]
struct Statement {
    dialect: DumpDialect,
    text: String,
    /// Where it starts.
    line: u64,
    /// What ends the string or the comment that is open.
    awaited: Option<&'static str>,
}

impl Statement {
    fn scan(&mut self, mut rest: &str, line: u64, mut run: impl FnMut(&str) -> Result<bool>) -> Result<()> {
        const PAIRS: [(&str, &str); 6] = [("'", "'"), ("\"", "\""), ("`", "`"), ("[", "]"), ("--", "\n"), ("/*", "*/")];
        limits::check_row(self.text.len())?;
        // A line such as `\connect` is for PostgreSQL's client.
        if self.awaited.is_none() && rest.starts_with('\\') {
            return Ok(());
        }
        while !rest.is_empty() {
            if self.awaited == Some("'")
                && self.dialect == DumpDialect::MySql
                && let Some((plain, marked)) = rest.find(['\\', '\'']).map(|at| rest.split_at(at))
                && let Some(escaped) = marked.strip_prefix('\\').and_then(|after| after.chars().next())
            {
                self.text += plain;
                push_unescaped(&mut self.text, escaped);
                rest = &marked[1 + escaped.len_utf8()..];
                continue;
            }
            if let Some(closer) = self.awaited {
                let end = rest.find(closer).map(|at| at + closer.len());
                let (inside, after) = rest.split_at(end.unwrap_or(rest.len()));
                self.text += if ["\n", "*/"].contains(&closer) { " " } else { inside };
                (rest, self.awaited) = (after, self.awaited.filter(|_| end.is_none()));
                continue;
            }
            if self.text.trim_start().is_empty() {
                (rest, self.line) = (rest.trim_start(), line);
                self.text.clear();
            }
            let (plain, marked) = rest.split_at(rest.find(['\'', '"', '`', '[', '-', '/', ';']).unwrap_or(rest.len()));
            let pair = PAIRS.iter().find(|(opener, _)| marked.starts_with(opener));
            let (mark, after) = marked.split_at(pair.map_or(marked.len().min(1), |(opener, _)| opener.len()));
            self.text += plain;
            self.text += if mark.len() == 1 { mark } else { "" };
            (rest, self.awaited) = (after, pair.map(|&(_, closer)| closer));
            if mark == ";" && run(&self.text)? {
                self.text.clear();
            }
        }
        Ok(())
    }
}
