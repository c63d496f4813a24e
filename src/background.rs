//! Work that runs on another thread while SQLite writes.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};

use crate::sqlite::{describe, without_panic};

/// A result that may not be ready yet.
pub struct Background<T>(Arc<OnceLock<Result<Arc<T>, String>>>);

impl<T: Send + Sync + 'static> Background<T> {
    pub fn start(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<Self> {
        let slot = Arc::new(OnceLock::new());
        let filled = slot.clone();
        // A thread of its own, since the work may block on a file, which rayon's threads must not.
        std::thread::Builder::new().spawn(move || {
            filled.get_or_init(|| without_panic(work).map(Arc::new).map_err(|error| describe(&error)));
        })?;
        Ok(Self(slot))
    }

    pub fn wait(&self) -> Result<Arc<T>> {
        self.0.wait().clone().map_err(|message| anyhow!(message))
    }
}
