//! Parses and runs stored procedures: control flow of our own around plain SQLite statements.

mod ast;
mod catalog;
mod handover;
mod interpreter;
mod observer;
mod parser;
mod session;
mod tokens;
mod variables;

pub use catalog::built_in_names;
pub use observer::{Failure, Observer, ResultSet, Silent, Step};
pub use parser::is_complete;
pub use session::{Caller, Session};
