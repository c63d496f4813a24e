//! `docword(script, args...)`, the one function that writes, and `docword_notes`.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_128;

use crate::runner::{Caller, Observer, Session};
use crate::sqlite::{Args, Registry, Value, transaction, without_panic};

/// A loop that prints without end must not fill the host's memory.
const MAX_NOTES: usize = 10_000;

struct Notes(Vec<String>);

impl Observer for Notes {
    fn note(&mut self, text: &str) {
        if self.0.len() < MAX_NOTES {
            self.0.push(text.into());
        }
    }
}

#[derive(Default)]
struct Calls {
    session: Arc<Session>,
    running: AtomicBool,
    last_notes: Mutex<Vec<String>>,
}

impl Calls {
    fn call(&self, args: Args<'_>) -> Result<Value> {
        let script = args.text(0).context("docword() needs a script, such as 'EXEC EM @k = 8'")?;
        let arguments: Vec<_> = (1..args.count()).map(|index| args.value(index)).collect();
        // SQLite copies a call into a WHERE clause that names its result; it must still run once.
        let done = args.statement_state::<Mutex<HashMap<u128, Value>>>()?;
        let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match done.entry(xxh3_128(format!("{script}\0{arguments:?}").as_bytes())) {
            Entry::Occupied(earlier) => earlier.get().clone(),
            Entry::Vacant(first) => first.insert(self.run(args, &script, &arguments)?).clone(),
        })
    }

    fn run(&self, args: Args<'_>, script: &str, arguments: &[Value]) -> Result<Value> {
        ensure!(!self.running.swap(true, Ordering::Relaxed), "docword() cannot be called inside docword(): use EXEC");
        let mut notes = Notes(Vec::new());
        let run = |connection: &_| self.session.run(connection, Caller::Statement, script, arguments, &mut notes);
        let result = without_panic(|| args.with_connection(run));
        self.running.store(false, Ordering::Relaxed);
        *self.last_notes.lock().unwrap_or_else(PoisonError::into_inner) = notes.0;
        result
    }
}

pub fn register(registry: Registry<'_>) -> Result<Arc<Session>> {
    let calls = Arc::new(Calls::default());
    let (session, for_notes) = (calls.session.clone(), calls.clone());
    transaction::register(registry.connection())?;
    registry.plain_scalar("docword", -1, Box::new(move |args| calls.call(args)))?;
    registry.rows("docword_notes", "", "Note", move |_| {
        let notes = for_notes.last_notes.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(notes.iter().map(|note| [note.as_str().into()]).collect())
    })?;
    registry.pure().scalar("docword_version", 0, |_| Ok(env!("CARGO_PKG_VERSION")))?;
    Ok(session)
}
