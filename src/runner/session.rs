//! One connection's state between calls, and the transaction around each call.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use rusqlite::Connection;

use super::ast::{Action, Effect, Statement};
use super::catalog::Catalog;
use super::handover::Handover;
use super::interpreter::Interpreter;
use super::observer::Observer;
use super::parser::parse;
use super::variables::Variables;
use crate::schema;
use crate::sqlite::{Value, transaction, without_panic};

/// Who holds the connection during a call.
#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    /// The library or the command, with no statement running.
    Owner,
    /// A statement that calls `docword()`.
    Statement,
}

/// What outlives a call that succeeds.
#[derive(Clone, Default)]
pub(super) struct State {
    pub catalog: Catalog,
    pub variables: Variables,
    pub handover: Handover,
}

#[derive(Default)]
pub struct Session {
    state: Mutex<State>,
    /// SQLite forgets an interrupt that falls between two statements; this does not.
    interrupted: AtomicBool,
}

impl Session {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stops the running call at its next statement.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    /// The text of a procedure, as it would run on this connection.
    pub fn explain(&self, connection: &Connection, name: &str) -> Result<String> {
        Ok(self.state().catalog.find(connection, name)?.text.clone())
    }

    /// Runs `script`, all or nothing, and gives the value of its last `EXEC` or `SELECT`.
    pub fn run(
        &self,
        connection: &Connection,
        caller: Caller,
        script: &str,
        arguments: &[Value],
        observer: &mut dyn Observer,
    ) -> Result<Value> {
        if caller == Caller::Owner {
            self.interrupted.store(false, Ordering::Relaxed);
        }
        // Enough for every statement of a method's loops.
        connection.set_prepared_statement_cache_capacity(128);
        let statements = parse(script)?;
        let standalone = |statement: &Statement| matches!(statement.action, Action::Sql(Effect::Standalone));
        if !statements.iter().any(standalone) {
            return self.call(connection, caller, &statements, arguments, observer);
        }
        ensure!(
            caller == Caller::Owner,
            "docword() is one transaction: run BEGIN, COMMIT, PRAGMA, ATTACH and VACUUM outside it"
        );
        // The script manages its own transactions, so each statement is a call.
        statements.chunks(1).try_fold(Value::Null, |_, one| self.call(connection, caller, one, arguments, observer))
    }

    fn call(
        &self,
        connection: &Connection,
        caller: Caller,
        statements: &[Statement],
        arguments: &[Value],
        observer: &mut dyn Observer,
    ) -> Result<Value> {
        // The handover is taken, so that a call that fails leaves none.
        let handover = std::mem::take(&mut self.state().handover);
        let mut state = State { handover, ..self.state().clone() };
        let effect = effect_of(statements, connection, &state.catalog);
        let work = || {
            state.handover.check(connection)?;
            match effect {
                Effect::NeedsSchema => schema::migrate(connection)?,
                Effect::Reads | Effect::Writes => drop(schema::stored_version(connection)?),
                Effect::Standalone => {}
            }
            let interpreter = Interpreter::new(connection, &self.interrupted, effect, arguments, observer);
            let value = interpreter.run(statements, &mut state)?;
            state.handover.mark(connection)?;
            Ok(value)
        };
        let value = match (effect, caller) {
            (Effect::Standalone, _) => without_panic(work),
            (Effect::Reads, _) => transaction::in_snapshot(connection, || without_panic(work)),
            (_, Caller::Owner) => transaction::atomically(connection, work),
            (_, Caller::Statement) => transaction::atomically_in_host(connection, work),
        }?;
        state.handover.settle(connection);
        *self.state() = state;
        Ok(value)
    }
}

fn effect_of(statements: &[Statement], connection: &Connection, catalog: &Catalog) -> Effect {
    // A nested `COMMIT` must not free the script from its transaction; it is refused when reached.
    let nested = |body| effect_of(body, connection, catalog).min(Effect::NeedsSchema);
    let defines = |name| if Catalog::is_built_in(name) { Effect::Reads } else { Effect::NeedsSchema };
    let effects = statements.iter().map(|statement| match &statement.action {
        Action::Sql(effect) => *effect,
        Action::Dynamic(_) => Effect::Writes,
        Action::If(_, then, otherwise) => nested(then).max(nested(otherwise)),
        Action::While(_, body) | Action::Block(body) => nested(body),
        Action::Create(procedure) => defines(&procedure.name),
        Action::Drop { name, .. } => defines(name),
        Action::Exec(call) => match catalog.find(connection, &call.procedure) {
            Ok(procedure) if procedure.read_only => Effect::Reads,
            _ => Effect::NeedsSchema,
        },
        _ => Effect::Reads,
    });
    effects.max().unwrap_or(Effect::Reads)
}
