use anyhow::Result;

use crate::sqlite::Registry;

pub fn register(_: Registry<'_>) -> Result<()> {
    Ok(())
}
