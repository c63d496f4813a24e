//! Long work: one piece at a time, with progress that the page polls, and a way to cancel.

use std::sync::{Mutex, TryLockError};

use anyhow::{Result, bail};
use docword::{Database, Interrupter, Observer};
use serde::Serialize;

use super::lock;

#[derive(Clone, Default, Serialize)]
pub struct Progress {
    stage: String,
    done: Option<i64>,
    total: Option<i64>,
    notes: Vec<String>,
    cancelled: bool,
}

#[derive(Default)]
pub struct Jobs {
    turn: Mutex<()>,
    interrupter: Mutex<Option<Interrupter>>,
    progress: Mutex<Progress>,
}

impl Jobs {
    /// Does `work` on `database`, and gives its result with the notes that it printed.
    pub fn run<T>(
        &self,
        database: &Database,
        work: impl FnOnce(&mut dyn Observer) -> Result<T>,
    ) -> Result<(T, Vec<String>)> {
        let turn = self.turn.try_lock();
        if matches!(turn, Err(TryLockError::WouldBlock)) {
            bail!("other work is still running: wait for it, or cancel it");
        }
        *lock(&self.progress) = Progress::default();
        *lock(&self.interrupter) = Some(database.interrupter());
        let result = work(&mut &*self);
        *lock(&self.interrupter) = None;
        match (result, std::mem::take(&mut *lock(&self.progress))) {
            (Err(_), Progress { cancelled: true, .. }) => bail!("cancelled; nothing was changed"),
            (result, progress) => Ok((result?, progress.notes)),
        }
    }

    pub fn progress(&self) -> Progress {
        lock(&self.progress).clone()
    }

    pub fn cancel(&self) {
        if let Some(interrupter) = &*lock(&self.interrupter) {
            lock(&self.progress).cancelled = true;
            interrupter.interrupt();
        }
    }

    /// Cancels, and waits until the work has been rolled back.
    pub fn stop(&self) {
        self.cancel();
        drop(lock(&self.turn));
    }
}

impl Observer for &Jobs {
    fn note(&mut self, text: &str) {
        const MAX_NOTES: usize = 20;
        let notes = &mut lock(&self.progress).notes;
        if notes.len() < MAX_NOTES {
            notes.push(text.into());
        }
    }

    fn progress(&mut self, stage: &str, done: Option<i64>, total: Option<i64>) {
        let mut progress = lock(&self.progress);
        (progress.stage, progress.done, progress.total) = (stage.into(), done, total);
    }
}
