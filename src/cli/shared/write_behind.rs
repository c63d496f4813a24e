//! Sends a new database to the disk while the command computes, so that its commit has little to wait for.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

use anyhow::Result;
use docword::rusqlite::Connection;

/// Closing any handle of a file frees all the locks that the process has on it, so this must outlive
/// the connection.
pub struct WriteBehind {
    file: Arc<File>,
    sync: SyncSender<()>,
}

impl WriteBehind {
    pub fn open(path: &Path) -> Result<Self> {
        let (file, (sync, requests)) = (Arc::new(File::open(path)?), sync_channel(1));
        let synced = file.clone();
        std::thread::Builder::new().spawn(move || requests.iter().try_for_each(|()| synced.sync_data()))?;
        Ok(Self { file, sync })
    }

    /// Writing early shuts readers out, so it is only for a file that has nothing to read yet.
    pub fn is_wanted(&self) -> bool {
        self.file.metadata().is_ok_and(|file| file.len() == 0)
    }

    /// After a failure here, SQLite fails the next statement or the commit, which reports it.
    pub fn start(&self, connection: &Connection) {
        if connection.cache_flush().is_ok() {
            self.sync.try_send(()).ok();
        }
    }
}
