//! Words for a person to read.

use std::io::Write;

/// Prints a line on standard error, which may have been closed.
pub fn say(line: &str) {
    // In one write, since standard error has no buffer.
    std::io::stderr().write_all((printable(line) + "\n").as_bytes()).ok();
}

pub fn say_error(error: &anyhow::Error) {
    say(&format!("error: {}", docword::describe(error).trim_end()));
}

/// Without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

pub fn thousands(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// `1 row`, `2,000 rows`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}
