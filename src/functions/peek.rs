//! A look at an input's columns, before any is chosen.

use std::path::Path;

use anyhow::Result;

use crate::import::{Options, Source, one_or_more};
use crate::sqlite::{Args, Registry};

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.plain_scalar("source_peek", 2, Box::new(|args| Ok(peek(args)?.into())))
}

/// `source_peek(files, options)`: the first input's layout. It is NULL for a pipe, which can be read
/// only once, and for a faulty input, which `source_open` goes on to report.
fn peek(args: Args<'_>) -> Result<Option<String>> {
    let files: Vec<_> = args.text(0).iter().flat_map(|files| one_or_more(files)).take(1).collect();
    if files
        .iter()
        .map(Path::new)
        .any(|path| path == "-" || path.starts_with("/dev") || !(path.is_file() || path.is_dir()))
    {
        return Ok(None);
    }
    let mut options: Options = serde_json::from_str(&args.get::<String>(1)?)?;
    // Any column will do for the text, and it spares a choice that may be in doubt.
    options.text.get_or_insert("1".into());
    options.query =
        options.query.map(|query| format!("SELECT * FROM ({}\n) LIMIT 0", query.trim().trim_end_matches(';')));
    let source = args.with_connection(|connection| Source::open(connection, files, options));
    Ok(source.ok().map(|source| serde_json::to_string(&source.layout)).transpose()?)
}
