//! What the commands share. A command makes a [`Script`] of its options, runs it in a [`Session`], and sends the
//! rows to a [`Printer`].

mod call;
mod cell;
mod console;
mod files;
mod message;
pub mod options;
mod printer;
mod script;
mod session;
mod write_behind;

pub use call::{Nothing, OnDatabase, OnRun};
pub use cell::Cell;
pub use files::{Destination, is_database, require_database};
pub use message::{counted, say, say_error, thousands};
pub use printer::{Format, OutputOptions, Printer};
pub use script::Script;
pub use session::{Session, SessionOptions, load_procedures, unlocated, was_interrupted};
