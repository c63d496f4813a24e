//! A SQLite connection with docword in it.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, InterruptHandle, OpenFlags};

use crate::runner::{Caller, Observer, ResultSet, Session, Silent};
use crate::sqlite::Value;
use crate::{functions, schema};

/// How long a call waits for another writer.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// A connection that runs docword's procedures and functions.
pub struct Database {
    connection: Connection,
    session: Arc<Session>,
}

/// Stops a [`Database`]'s running call from another thread. The call writes nothing.
pub struct Interrupter(InterruptHandle, Arc<Session>);

impl Interrupter {
    /// Does nothing if no call is running.
    pub fn interrupt(&self) {
        self.1.interrupt();
        self.0.interrupt();
    }
}

impl Database {
    /// Opens a file, and creates it if it is missing. `:memory:` keeps nothing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path.as_ref(), OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)
    }

    /// Opens a file that exists, for reading alone.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path.as_ref(), OpenFlags::SQLITE_OPEN_READ_ONLY)
    }

    fn open_with(path: &Path, flags: OpenFlags) -> Result<Self> {
        let open = || {
            let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            // 32 MB, for this connection only. It reads the header, so a wrong file fails here.
            connection.execute_batch("PRAGMA cache_size = -32000")?;
            // Larger pages make an import a tenth quicker. A database that exists keeps its own.
            if connection.query_one("PRAGMA page_count", [], |row| row.get::<_, i64>(0))? == 0 {
                connection.execute_batch("PRAGMA page_size = 16384")?;
            }
            Self::from_connection(connection)
        };
        open().with_context(|| path.display().to_string())
    }

    /// Adds docword to a connection of yours.
    pub fn from_connection(connection: Connection) -> Result<Self> {
        let session = functions::register(&connection)?;
        Ok(Self { connection, session })
    }

    /// The connection, which has all our SQL functions.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Whether the database holds docword's tables.
    pub fn is_initialised(&self) -> Result<bool> {
        Ok(schema::stored_version(&self.connection)? > 0)
    }

    /// Runs SQL and `EXEC` statements, all or nothing, with `arguments` as `?1`, `?2` and so on.
    /// Gives the value of the last `EXEC` or `SELECT`; for a method, that is the run's number.
    pub fn execute(&self, script: &str, arguments: &[Value]) -> Result<Value> {
        self.run(script, arguments, &mut Silent)
    }

    /// The same, and gives the rows of the last `SELECT`.
    pub fn query(&self, script: &str, arguments: &[Value]) -> Result<ResultSet> {
        let mut rows = ResultSet::default();
        self.run(script, arguments, &mut rows)?;
        Ok(rows)
    }

    /// The same, with rows, notes and progress sent to `observer` as they come.
    pub fn run(&self, script: &str, arguments: &[Value], observer: &mut dyn Observer) -> Result<Value> {
        self.session.run(&self.connection, Caller::Owner, script, arguments, observer)
    }

    /// A procedure's text, which loads back.
    pub fn explain(&self, procedure: &str) -> Result<String> {
        self.session.explain(&self.connection, procedure)
    }

    /// A handle that stops this database's calls.
    pub fn interrupter(&self) -> Interrupter {
        Interrupter(self.connection.get_interrupt_handle(), self.session.clone())
    }
}
