//! Reads the procedures of `sql/export/` a row at a time, so that no export holds every text.

use anyhow::Result;
use docword::{Database, Observer, Value};

use crate::cli::shared::unlocated;

struct EachRow<F>(F);

impl<F: FnMut(&[Value]) -> Result<()>> Observer for EachRow<F> {
    fn row(&mut self, values: &[Value]) -> Result<()> {
        self.0(values)
    }
}

pub fn each_result<const COLUMNS: usize>(
    database: &Database,
    procedure: &str,
    argument: impl Into<Value>,
    mut take: impl FnMut(&[Value; COLUMNS]) -> Result<()>,
) -> Result<()> {
    let mut observer = EachRow(|values: &[Value]| take(values.try_into()?));
    database.run(&format!("EXEC {procedure} ?1"), &[argument.into()], &mut observer).map(drop).map_err(unlocated)
}
