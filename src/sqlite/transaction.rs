//! All or nothing: on a connection of our own, and from inside a host's running statement.

use std::borrow::Cow;
use std::cell::Cell;
use std::ffi::CStr;

use anyhow::{Context as _, Result};
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::vtab::{
    Context, CreateVTab, Filters, IndexInfo, Inserts, Module, UpdateVTab, Updates, VTab, VTabConfig, VTabConnection,
    VTabCursor, VTabKind,
};
use rusqlite::{Connection, ErrorCode, Statement, ffi};

use super::{called_by_sqlite, without_panic};

const BEGIN: &str = "SAVEPOINT docword_call";
const KEEP: &str = "RELEASE docword_call";
const UNDO: &str = "ROLLBACK TO docword_call; RELEASE docword_call";
const INSERT: &str = "INSERT INTO docword_call VALUES (?1)";

/// Runs `work` against one state of the database, whatever other connections commit meanwhile.
pub fn in_snapshot<T>(connection: &Connection, work: impl FnOnce() -> Result<T>) -> Result<T> {
    // An unfinished query holds the read transaction open, and cannot be left behind.
    let mut holder = connection.prepare("SELECT count(*) FROM main.sqlite_master")?;
    let mut rows = holder.query([])?;
    rows.next()?;
    work()
}

/// Keeps all that `work` writes or none of it, when no statement is running on the connection.
pub fn atomically<T>(connection: &Connection, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (begin, keep, undo) = match connection.is_autocommit() {
        // Taking the write lock first lets a second writer wait, where it would otherwise fail.
        true => ("BEGIN IMMEDIATE", "COMMIT", "ROLLBACK"),
        false => (BEGIN, KEEP, UNDO),
    };
    connection.execute_batch(begin)?;
    let outcome = without_panic(|| {
        let value = work()?;
        connection.execute_batch(keep)?;
        Ok(value)
    });
    // After an interrupt or a full disk SQLite has rolled back already. A late interrupt can
    // strike the rollback itself, and is spent by then.
    if outcome.is_err() && !connection.is_autocommit() && connection.execute_batch(undo).is_err() {
        connection.execute_batch("ROLLBACK").ok();
    }
    outcome
}

/// The same from inside a SQL function.
///
/// A savepoint alone does not survive an interrupt, because `ROLLBACK TO` is interrupted too. So
/// `work` runs inside an `INSERT` into a private virtual table: SQLite itself rolls back a write
/// statement that is interrupted.
pub fn atomically_in_host<T>(connection: &Connection, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outermost = connection.is_autocommit();
    let mut insert = connection.prepare(INSERT)?;
    if let Err(error) = connection.execute_batch(BEGIN) {
        if error.sqlite_error_code() != Some(ErrorCode::OperationInterrupted) {
            return Err(error)
                .context("docword() cannot run inside a statement that writes; call it with SELECT alone");
        }
        // A progress handler can stop a statement that has done its work.
        if outermost {
            undo_in_host(connection, "ROLLBACK", &mut insert);
        }
        return Err(error.into());
    }

    let (mut work, mut outcome, mut fresh_insert) = (Some(work), None, None);
    let mut run = || {
        outcome = work.take().map(without_panic);
        // The undo may need a write, and a change of schema has expired this one. After an interrupt
        // nothing can be prepared: then the error fails the running insert, and SQLite rolls back.
        fresh_insert = Some(connection.prepare(INSERT)?);
        Ok(())
    };
    let job: Job<'_> = Cell::new(Some(&mut run));
    let pointer = ToSqlOutput::Pointer((std::ptr::from_ref(&job).cast(), JOB_TAG, None));
    let inserted = insert.execute([pointer]);
    insert.clear_bindings();

    let outcome = outcome.transpose().and_then(|value| {
        inserted?;
        connection.execute_batch(KEEP)?;
        value.context("docword_call is the name of another table in this database")
    });
    if outcome.is_err() {
        // Where the savepoint began the transaction, a commit that met a lock leaves it open.
        undo_in_host(connection, if outermost { "ROLLBACK" } else { UNDO }, &mut fresh_insert.unwrap_or(insert));
    }
    outcome
}

fn undo_in_host(connection: &Connection, undo: &str, insert: &mut Statement<'_>) {
    // The second try is for a progress handler that stopped the first, and then no more.
    for _ in 0..2 {
        if connection.is_autocommit() || connection.execute_batch(undo).is_ok() {
            return;
        }
        // The undo was interrupted. So is this write, and that makes SQLite roll back.
        insert.raw_execute().ok();
    }
}

type Job<'a> = Cell<Option<&'a mut dyn FnMut() -> Result<()>>>;
const JOB_TAG: &CStr = c"docword job";

/// Adds the private table that [`atomically_in_host`] needs.
pub fn register(connection: &Connection) -> Result<()> {
    const MODULE: Module<CallTable> = Module::update_module();
    Ok(connection.create_module("docword_call", &MODULE, None)?)
}

#[repr(C)]
struct CallTable {
    base: ffi::sqlite3_vtab,
    handle: *mut ffi::sqlite3,
}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab`.
unsafe impl VTab<'_> for CallTable {
    type Aux = ();
    type Cursor = NoRows;

    fn connect(
        connection: &mut VTabConnection,
        _: Option<&()>,
        _: &[u8],
        _: &[u8],
        _: &[u8],
        _: &[&[u8]],
    ) -> rusqlite::Result<(Cow<'static, CStr>, Self)> {
        connection.config(VTabConfig::DirectOnly)?;
        // SAFETY: the handle is used only while SQLite runs an insert into this table.
        let table = Self { base: ffi::sqlite3_vtab::default(), handle: unsafe { connection.handle() } };
        Ok((Cow::Borrowed(c"CREATE TABLE x(job)"), table))
    }

    fn best_index(&self, _: &mut IndexInfo) -> rusqlite::Result<bool> {
        Ok(true)
    }

    fn open(&mut self) -> rusqlite::Result<NoRows> {
        Ok(NoRows(ffi::sqlite3_vtab_cursor::default()))
    }
}

impl CreateVTab<'_> for CallTable {
    const KIND: VTabKind = VTabKind::EponymousOnly;
}

impl UpdateVTab<'_> for CallTable {
    fn insert(&mut self, values: &Inserts<'_>) -> rusqlite::Result<i64> {
        // SAFETY: the connection is running this insert. Only `atomically_in_host` makes pointers
        // with this tag, and it unbinds each before its job goes out of scope.
        let host_rowid = unsafe { ffi::sqlite3_last_insert_rowid(self.handle) };
        let is_pointer = values.iter().nth(2) == Some(ValueRef::Null);
        let job = is_pointer.then(|| unsafe { values.get_pointer::<Job<'static>>(2, JOB_TAG) });
        called_by_sqlite(|| {
            job.flatten().and_then(Cell::take).context("docword_call is private")?()?;
            // The host's `last_insert_rowid()` stays as it was.
            Ok(host_rowid)
        })
    }

    fn delete(&mut self, _: ValueRef<'_>) -> rusqlite::Result<()> {
        Ok(())
    }

    fn update(&mut self, _: &Updates<'_>) -> rusqlite::Result<()> {
        Ok(())
    }
}

#[repr(C)]
struct NoRows(ffi::sqlite3_vtab_cursor);

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for NoRows {
    fn filter(&mut self, _: i32, _: Option<&str>, _: &Filters<'_>) -> rusqlite::Result<()> {
        Ok(())
    }

    fn next(&mut self) -> rusqlite::Result<()> {
        Ok(())
    }

    fn eof(&self) -> bool {
        true
    }

    fn column(&self, _: &mut Context, _: i32) -> rusqlite::Result<()> {
        Ok(())
    }

    fn rowid(&self) -> rusqlite::Result<i64> {
        Ok(0)
    }
}
