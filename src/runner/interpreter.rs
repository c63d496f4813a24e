//! Walks a script's statements, and hands the SQL in them to SQLite.

mod call;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{CachedStatement, Connection};

use super::ast::*;
use super::catalog::Catalog;
use super::handover::HANDOVER;
use super::observer::{Failure, Observer, Step};
use super::parser::parse;
use super::session::State;
use super::variables::{Variables, undeclared};
use crate::sqlite::Value;

/// Calls and blocks together nest no deeper than this, so that recursion ends in an error and
/// not in a stack overflow.
const MAX_DEPTH: usize = 100;

pub struct Interpreter<'a> {
    connection: &'a Connection,
    interrupted: &'a AtomicBool,
    /// The most that the script's statements may do.
    allowed: Effect,
    arguments: &'a [Value],
    observer: &'a mut dyn Observer,
    catalog: Catalog,
    /// For `@call_arguments` and `@replaced_steps`, which a run records.
    call_arguments: serde_json::Map<String, serde_json::Value>,
    replaced_steps: BTreeSet<&'static str>,
    handover: RefCell<Value>,
    nesting: usize,
    result: Value,
}

struct Frame {
    procedure: Option<Arc<Procedure>>,
    is_built_in: bool,
    depth: usize,
    variables: Variables,
}

enum Flow {
    Next,
    Break,
    Continue,
    /// The value, and a heading to print above it.
    Return(Value, String),
}

impl<'a> Interpreter<'a> {
    pub fn new(
        connection: &'a Connection,
        interrupted: &'a AtomicBool,
        allowed: Effect,
        arguments: &'a [Value],
        observer: &'a mut dyn Observer,
    ) -> Self {
        Self {
            connection,
            interrupted,
            allowed,
            arguments,
            observer,
            catalog: Catalog::default(),
            call_arguments: serde_json::Map::new(),
            replaced_steps: BTreeSet::new(),
            handover: RefCell::default(),
            nesting: 0,
            result: Value::Null,
        }
    }

    pub fn run(mut self, statements: &[Statement], state: &mut State) -> Result<Value> {
        self.catalog = std::mem::take(&mut state.catalog);
        self.handover = std::mem::take(&mut state.handover.value).into();
        let variables = std::mem::take(&mut state.variables);
        let mut frame = Frame { procedure: None, is_built_in: false, depth: 0, variables };
        if let Flow::Return(value, _) = self.block(statements, &mut frame)? {
            self.result = value;
        }
        (state.catalog, state.variables, state.handover.value) = (self.catalog, frame.variables, self.handover.take());
        Ok(self.result)
    }

    fn block(&mut self, statements: &[Statement], frame: &mut Frame) -> Result<Flow> {
        ensure!(self.nesting < MAX_DEPTH, "calls and blocks nest more than {MAX_DEPTH} deep");
        self.nesting += 1;
        let mut flow = Flow::Next;
        for statement in statements {
            flow = self.statement(statement, frame).map_err(|cause| match cause.is::<Failure>() {
                true => cause,
                false => {
                    let procedure = frame.procedure.as_ref().map(|procedure| procedure.name.clone());
                    Failure { procedure, line: statement.line, cause }.into()
                }
            })?;
            if !matches!(flow, Flow::Next) {
                break;
            }
        }
        self.nesting -= 1;
        Ok(flow)
    }

    fn statement(&mut self, statement: &Statement, frame: &mut Frame) -> Result<Flow> {
        match &statement.action {
            Action::Block(body) => self.block(body, frame),
            Action::If(condition, then, otherwise) => {
                let holds = self.holds(condition, statement, frame)?;
                self.block(if holds { then } else { otherwise }, frame)
            }
            Action::While(condition, body) => {
                while self.holds(condition, statement, frame)? {
                    match self.block(body, frame)? {
                        Flow::Break => break,
                        Flow::Next | Flow::Continue => {}
                        returned => return Ok(returned),
                    }
                }
                Ok(Flow::Next)
            }
            Action::Exec(call) => self.exec(call, statement, frame).map(|()| Flow::Next),
            _ => self.as_step(statement, frame, |this, frame| this.simple_statement(statement, frame)),
        }
    }

    fn holds(&mut self, condition: &str, statement: &Statement, frame: &mut Frame) -> Result<bool> {
        self.as_step(statement, frame, |this, frame| Ok(this.first_row(condition, frame)?[0] != Value::Null))
    }

    /// Runs one step of the trace. An interrupt takes effect between steps.
    fn as_step<T>(
        &mut self,
        statement: &Statement,
        frame: &mut Frame,
        work: impl FnOnce(&mut Self, &mut Frame) -> Result<T>,
    ) -> Result<T> {
        ensure!(!self.interrupted.load(Ordering::Relaxed), "interrupted");
        if !self.observer.wants_steps() {
            return work(self, frame);
        }
        let (started, changes) = (Instant::now(), self.connection.total_changes());
        let outcome = work(self, frame)?;
        let changed_any = self.connection.total_changes() != changes;
        let step = Step {
            procedure: frame.procedure.as_ref().map(|procedure| procedure.name.as_str()),
            depth: frame.depth,
            line: statement.line,
            text: &statement.text,
            variables: frame.variables.iter().collect(),
            // The total also counts what triggers did.
            rows_changed: if changed_any { self.connection.changes() } else { 0 },
            elapsed: started.elapsed(),
        };
        self.observer.step(&step, self.connection)?;
        Ok(outcome)
    }

    #[inline(never)] // Keeps its locals out of the stack frames that recursion repeats.
    fn simple_statement(&mut self, statement: &Statement, frame: &mut Frame) -> Result<Flow> {
        match &statement.action {
            Action::Sql(effect) => self.execute(&statement.text, *effect, frame)?,
            Action::Dynamic(text) => match &parse(&self.evaluate(text, frame)?.to_string())?[..] {
                [Statement { text, action: Action::Sql(effect), .. }] => self.execute(text, *effect, frame)?,
                _ => bail!("text that runs as SQL must be a single SQLite statement"),
            },
            Action::Declare(variables) => {
                for variable in variables {
                    let value = self.evaluate(variable.default.as_ref().unwrap_or(&Expression::Null), frame)?;
                    frame.variables.declare(&variable.name, variable.kind, value)?;
                }
            }
            Action::Set(names, query) => {
                let values = self.first_row(query, frame)?;
                ensure!(values.len() == names.len(), "SET has {} variables and {} values", names.len(), values.len());
                for (name, value) in names.iter().zip(values) {
                    match name.as_str() {
                        HANDOVER if frame.variables.get(name).is_none() => *self.handover.get_mut() = value,
                        _ => frame.variables.set(name, value)?,
                    }
                }
            }
            Action::Break => return Ok(Flow::Break),
            Action::Continue => return Ok(Flow::Continue),
            Action::Return(value) => {
                let heading = match value {
                    Expression::Variable(name) => capitalised(&name[1..]),
                    _ => "Result".into(),
                };
                return Ok(Flow::Return(self.evaluate(value, frame)?, heading));
            }
            Action::Throw(message) => bail!("{}", self.evaluate(message, frame)?),
            Action::Print(note) => match self.evaluate(note, frame)? {
                Value::Null => {}
                note => self.observer.note(&note.to_string()),
            },
            Action::Progress(query) => {
                let values = self.first_row(query, frame)?;
                let number = |position: usize| values.get(position).and_then(Value::as_integer);
                self.observer.progress(&values[0].to_string(), number(1), number(2));
            }
            Action::Create(procedure) => self.catalog.create(self.connection, procedure)?,
            Action::Drop { name, if_exists } => self.catalog.remove(self.connection, name, *if_exists)?,
            Action::Block(_) | Action::If(..) | Action::While(..) | Action::Exec(_) => {}
        }
        Ok(Flow::Next)
    }

    fn evaluate(&self, expression: &Expression, frame: &Frame) -> Result<Value> {
        match expression {
            Expression::Null => Ok(Value::Null),
            Expression::Variable(name) => self.lookup(name, frame),
            Expression::Query(query) => Ok(self.first_row(query, frame)?.swap_remove(0)),
        }
    }

    fn lookup(&self, name: &str, frame: &Frame) -> Result<Value> {
        if let Some(value) = frame.variables.get(name) {
            return Ok(value.clone());
        }
        if let Some(Ok(position)) = name.strip_prefix('?').map(str::parse::<usize>) {
            let argument = self.arguments.get(position.wrapping_sub(1)).cloned();
            return argument.with_context(|| format!("the script uses {name}, and no value was given for it"));
        }
        match name {
            HANDOVER => Ok(self.handover.borrow().clone()),
            "@call_arguments" => Ok(serde_json::to_string(&self.call_arguments)?.into()),
            "@replaced_steps" if self.replaced_steps.is_empty() => Ok(Value::Null),
            "@replaced_steps" => Ok(Vec::from_iter(self.replaced_steps.iter().copied()).join(", ").into()),
            _ => Err(undeclared(name)),
        }
    }

    fn prepare(&self, sql: &str, frame: &Frame) -> Result<CachedStatement<'a>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let reads_only = self.allowed == Effect::Reads && !statement.readonly() && statement.is_explain() == 0;
        ensure!(!reads_only, "a READ ONLY procedure cannot write");
        if !frame.is_built_in && !statement.readonly() {
            self.handover.take();
        }
        for position in 1..=statement.parameter_count() {
            if let Some(name) = statement.parameter_name(position) {
                let value = self.lookup(name, frame)?;
                statement.raw_bind_parameter(position, value)?;
            }
        }
        Ok(statement)
    }

    /// The query's first row, or NULLs if it has none. It has at least one value.
    fn first_row(&self, query: &str, frame: &Frame) -> Result<Vec<Value>> {
        let mut statement = self.prepare(query, frame)?;
        let columns = statement.column_count();
        ensure!(columns > 0, "expected a query");
        let mut rows = statement.raw_query();
        match rows.next()? {
            Some(row) => (0..columns).map(|column| Value::from_row(row, column)).collect(),
            None => Ok(vec![Value::Null; columns]),
        }
    }

    fn execute(&mut self, sql: &str, effect: Effect, frame: &Frame) -> Result<()> {
        let may_stand_alone = self.allowed == Effect::Standalone;
        ensure!(
            effect != Effect::Standalone || may_stand_alone,
            "a call is one transaction, and cannot hold: {sql:.40}"
        );
        let mut statement = self.prepare(sql, frame)?;
        let columns = statement.column_count();
        if columns > 0 {
            self.observer.columns(&statement.column_names())?;
            self.result = Value::Null;
        }
        let mut rows = statement.raw_query();
        let mut is_first = true;
        while let Some(row) = rows.next()? {
            let values = (0..columns).map(|column| Value::from_row(row, column)).collect::<Result<Vec<_>>>()?;
            if std::mem::take(&mut is_first) {
                self.result = values.first().cloned().unwrap_or_default();
            }
            self.observer.row(&values)?;
        }
        Ok(())
    }
}

fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
