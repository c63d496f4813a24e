//! What a script is, once parsed. Expressions and statements stay as text, for SQLite.

use std::sync::Arc;

use super::variables::Type;

/// A `SELECT` whose first row gives the values of one or more expressions.
pub type Query = String;

pub struct Procedure {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// `LIKE Other`: procedures whose input parameters this one takes too, after its own.
    pub likes: Vec<String>,
    pub read_only: bool,
    pub body: Vec<Statement>,
    /// The definition with the comment above it. It loads back.
    pub text: String,
}

/// A parameter, or a variable in `DECLARE`.
#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub kind: Type,
    pub default: Option<Expression>,
    pub output: bool,
}

#[derive(Clone)]
pub enum Expression {
    Null,
    Variable(String),
    Query(Query),
}

pub struct Statement {
    pub line: usize,
    /// The source text; for `IF` and `WHILE`, up to the end of the condition.
    pub text: String,
    pub action: Action,
}

pub enum Action {
    /// For SQLite, as it stands in `Statement::text`.
    Sql(Effect),
    /// `EXEC (text)`: one statement built at run time.
    Dynamic(Expression),
    Declare(Vec<Parameter>),
    Set(Vec<String>, Query),
    If(Query, Vec<Statement>, Vec<Statement>),
    While(Query, Vec<Statement>),
    Block(Vec<Statement>),
    Break,
    Continue,
    Return(Expression),
    Throw(Expression),
    Print(Expression),
    Progress(Query),
    Exec(Call),
    Create(Arc<Procedure>),
    Drop {
        name: String,
        if_exists: bool,
    },
}

/// What a statement needs from the transaction around it, in rising order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Reads,
    Writes,
    /// Writes to our tables, which must exist first.
    NeedsSchema,
    /// `COMMIT`, `VACUUM` and the like, which cannot run inside a call.
    Standalone,
}

pub struct Call {
    pub procedure: String,
    pub arguments: Vec<Argument>,
    /// `*`: every other parameter takes the caller's variable of the same name, if there is one.
    pub forwards: bool,
}

pub struct Argument {
    pub parameter: Option<String>,
    pub value: Expression,
    pub output: bool,
}
