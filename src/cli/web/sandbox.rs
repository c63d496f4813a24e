//! The SQL box: one query on a read-only connection, with listed functions only, and within limits.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use docword::rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use docword::rusqlite::limits::Limit;
use docword::rusqlite::types::ValueRef;
use docword::rusqlite::{self, ErrorCode};
use docword::{Database, Value};
use serde::Serialize;

use super::answer::{Table, cell};

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_ROWS: usize = 1_000;
/// Of text in one cell, and in all of them.
const MAX_CELL_BYTES: usize = 10_000;
const MAX_BYTES: usize = 5_000_000;
/// Of one value in a query. A stored model must fit.
const MAX_VALUE_BYTES: i32 = 200_000_000;
/// SQLite has one limit for the whole process. Its other connections need a small part of this.
const MAX_HEAP_BYTES: i64 = 1_000_000_000;

/// What a query may call besides SQLite's own scalar and aggregate functions. None writes or opens a file.
const ALLOWED: &str = "json_each json_tree ln exp sqrt floor ceil power match bm25 highlight snippet \
    word_vector doc_vector vector_json cosine js_divergence log_prob entropy log_sum_exp column_grain value_group \
    docword_tokens docword_search docword_similar docword_predict docword_version";

#[derive(Default, Serialize)]
pub struct Outcome {
    table: Table,
    /// Whether rows were left out.
    cut: bool,
    milliseconds: f64,
}

pub struct Sandbox {
    database: Database,
    /// Set while the user's text is compiled. The statements that our own functions run are not theirs.
    compiling: Arc<AtomicBool>,
}

impl Sandbox {
    pub fn new(database: Database) -> Result<Self> {
        let connection = database.connection();
        let names = |sql: &str| -> Result<HashSet<String>> {
            Ok(connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        };
        let mut functions = names("SELECT name FROM pragma_function_list WHERE builtin AND name <> 'load_extension'")?;
        // Row functions look like tables to the authorizer.
        let mut closed_tables = names("SELECT lower(name) FROM pragma_module_list")?;
        for name in ALLOWED.split_whitespace() {
            functions.insert(name.into());
            closed_tables.remove(name);
        }

        connection.pragma_update(None, "hard_heap_limit", MAX_HEAP_BYTES)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        let compiling = Arc::new(AtomicBool::new(false));
        let is_users = compiling.clone();
        connection.authorizer(Some(move |context: AuthContext<'_>| {
            let allowed = match context.action {
                _ if !is_users.load(Ordering::Relaxed) => true,
                AuthAction::Select | AuthAction::Recursive => true,
                AuthAction::Function { function_name } => functions.contains(&function_name.to_lowercase()),
                AuthAction::Read { table_name, .. } => {
                    let name = table_name.to_lowercase();
                    !closed_tables.contains(&name) && !name.starts_with("pragma_")
                }
                _ => false,
            };
            if allowed { Authorization::Allow } else { Authorization::Deny }
        }))?;
        Ok(Self { database, compiling })
    }

    pub fn query(&self, sql: &str) -> Result<Outcome> {
        let (started, interrupter) = (Instant::now(), self.database.interrupter());
        let (finished, wait) = mpsc::channel::<()>();
        let outcome = std::thread::scope(|scope| {
            scope.spawn(move || {
                // Again and again, since SQLite forgets an interrupt that comes before the first step.
                while wait.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                    if started.elapsed() > TIME_LIMIT {
                        interrupter.interrupt();
                    }
                }
            });
            let _finished = finished;
            self.rows(sql)
        });
        match outcome {
            Ok(outcome) => Ok(Outcome { milliseconds: started.elapsed().as_secs_f64() * 1e3, ..outcome }),
            Err(_) if started.elapsed() > TIME_LIMIT => {
                Err(anyhow!("the query was stopped after {} seconds; docword sql has no limit", TIME_LIMIT.as_secs()))
            }
            Err(error) => Err(error),
        }
    }

    fn rows(&self, sql: &str) -> Result<Outcome> {
        self.compiling.store(true, Ordering::Relaxed);
        let statement = self.database.connection().prepare(sql);
        self.compiling.store(false, Ordering::Relaxed);
        let mut statement = statement.map_err(|error| match error {
            rusqlite::Error::MultipleStatement => anyhow!("the SQL box runs one statement at a time"),
            _ if error.sqlite_error_code() == Some(ErrorCode::AuthorizationForStatementDenied) => anyhow!(ONLY_READS),
            _ => error.into(),
        })?;
        ensure!(statement.column_count() > 0 && statement.readonly(), ONLY_READS);

        let mut outcome = Outcome::default();
        let Table { columns, rows, .. } = &mut outcome.table;
        *columns = statement.column_names().into_iter().map(String::from).collect();
        let (mut found, mut bytes) = (statement.query([])?, 0);
        while let Some(row) = found.next()? {
            if rows.len() == MAX_ROWS || bytes > MAX_BYTES {
                outcome.cut = true;
                break;
            }
            let cells: Vec<_> = (0..columns.len()).map(|column| cell(&shortened(row.get_ref_unwrap(column)))).collect();
            bytes += cells.iter().map(|cell| cell.as_str().map_or(8, str::len)).sum::<usize>();
            rows.push(cells);
        }
        Ok(outcome)
    }
}

const ONLY_READS: &str = "the SQL box only runs queries that read this database; docword sql runs the rest";

fn shortened(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Text(text) if text.len() > MAX_CELL_BYTES => {
            format!("{}…", String::from_utf8_lossy(&text[..MAX_CELL_BYTES]).trim_end_matches('\u{fffd}')).into()
        }
        _ => value.into(),
    }
}
