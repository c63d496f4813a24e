//! Registers Rust closures as SQL functions.

use std::marker::PhantomData;
use std::panic::AssertUnwindSafe;

use anyhow::{Context as _, Result};
use rusqlite::Connection;
use rusqlite::functions::{self, Context, FunctionFlags};

use super::args::{Args, Origin};
use super::row_function::{RowFunction, Rows};
use super::{Value, called_by_sqlite};

/// An aggregate function's running state.
pub trait Aggregate: Default + 'static {
    fn step(&mut self, args: Args<'_>) -> Result<()>;
    fn finish(self) -> Result<Value>;
}

/// Adds functions to one connection. A function's errors are prefixed with its name.
#[derive(Clone, Copy)]
pub struct Registry<'a> {
    connection: &'a Connection,
    flags: FunctionFlags,
}

type Scalar = Box<dyn Fn(Args<'_>) -> Result<Value> + Send>;

impl<'a> Registry<'a> {
    /// Its functions cannot be called from a stored view or trigger, which anyone may have written.
    pub fn new(connection: &'a Connection) -> Self {
        let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DIRECTONLY;
        Self { connection, flags }
    }

    /// For functions that depend on their arguments alone, and are safe anywhere.
    pub fn pure(self) -> Self {
        let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
        Self { flags, ..self }
    }

    pub fn connection(self) -> &'a Connection {
        self.connection
    }

    /// `arity` is −1 for any number of arguments.
    pub fn scalar<T: Into<Value>>(
        self,
        name: &'static str,
        arity: i32,
        function: impl Fn(Args<'_>) -> Result<T> + Send + 'static,
    ) -> Result<()> {
        self.plain_scalar(name, arity, Box::new(move |args| Ok(function(args).context(name)?.into())))
    }

    /// A scalar function that makes an object for a procedure's variable.
    pub fn kernel<T: Send + Sync + 'static>(
        self,
        name: &'static str,
        arity: i32,
        function: impl Fn(Args<'_>) -> Result<T> + Send + 'static,
    ) -> Result<()> {
        self.scalar(name, arity, move |args| function(args).map(Value::object))
    }

    /// A scalar function whose errors are already worded for users, and get no prefix.
    pub fn plain_scalar(self, name: &'static str, arity: i32, function: Scalar) -> Result<()> {
        let call = move |context: &Context<'_>| called_by_sqlite(|| function(Args(Origin::Function(context))));
        Ok(self.connection.create_scalar_function(name, arity, self.flags, call)?)
    }

    pub fn aggregate<A: Aggregate>(self, name: &'static str, arity: i32) -> Result<()> {
        let adapter = Adapter::<A>(name, PhantomData);
        Ok(self.connection.create_aggregate_function(name, arity, self.flags, adapter)?)
    }

    /// A table-valued function. Both lists are separated by commas, and every parameter may be
    /// left out. `DESC` after a column says that the rows come in that order. Its errors get no prefix.
    pub fn rows(
        self,
        name: &'static str,
        parameters: &'static str,
        columns: &'static str,
        function: impl Fn(Args<'_>) -> Result<Rows> + Send + Sync + 'static,
    ) -> Result<()> {
        RowFunction { parameters, columns, call: Box::new(function) }.register(self.connection, name)
    }
}

struct Adapter<A>(&'static str, PhantomData<A>);

impl<A: Aggregate> functions::Aggregate<AssertUnwindSafe<A>, Value> for Adapter<A> {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<AssertUnwindSafe<A>> {
        Ok(AssertUnwindSafe(A::default()))
    }

    fn step(&self, context: &mut Context<'_>, state: &mut AssertUnwindSafe<A>) -> rusqlite::Result<()> {
        called_by_sqlite(|| state.0.step(Args(Origin::Function(context))).context(self.0))
    }

    fn finalize(&self, _: &mut Context<'_>, state: Option<AssertUnwindSafe<A>>) -> rusqlite::Result<Value> {
        called_by_sqlite(|| state.unwrap_or_default().0.finish().context(self.0))
    }
}
