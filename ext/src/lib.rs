//! The loadable extension: an entry point, and its checks of the host.

mod fork;

use std::ffi::{CStr, c_char, c_int};

use rusqlite::{Connection, ffi};

/// Serves our own allocations only; the host's allocator is untouched.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const OLDEST_HOST: c_int = 3_034_001;
const TOO_OLD: &CStr = c"docword needs SQLite 3.34.1 or later";

/// The start of `sqlite3_api_routines`, as far as the two routines that every host has. The
/// layout is SQLite's stable ABI, and rusqlite keeps the fields private.
#[repr(C)]
struct OldestRoutines {
    earlier: [usize; 67],
    libversion_number: unsafe extern "C" fn() -> c_int,
    malloc: unsafe extern "C" fn(c_int) -> *mut c_char,
}

/// # Safety
/// SQLite calls this, with a live connection and its table of routines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sqlite3_docword_init(
    database: *mut ffi::sqlite3,
    error: *mut *mut c_char,
    routines: *mut ffi::sqlite3_api_routines,
) -> c_int {
    // SAFETY: the pointers are SQLite's, and the message is copied into room of its own length.
    unsafe {
        // rusqlite aborts the process on an old host, so ask first.
        if let Some(host) = routines.cast::<OldestRoutines>().as_ref()
            && (host.libversion_number)() < OLDEST_HOST
        {
            let length = TOO_OLD.count_bytes() + 1;
            *error = (host.malloc)(length as c_int);
            if !(*error).is_null() {
                TOO_OLD.as_ptr().copy_to_nonoverlapping(*error, length);
            }
            return ffi::SQLITE_ERROR;
        }
        Connection::extension_init2(database, error, routines, register)
    }
}

fn register(connection: Connection) -> rusqlite::Result<bool> {
    if !fork::has_threads() {
        return Err(rusqlite::Error::ModuleError(fork::LOST_THREADS.into()));
    }
    engine::register(&connection).map_err(|error| rusqlite::Error::ModuleError(engine::describe(&error)))?;
    // Stay loaded after the connection closes: the worker threads are still in our code.
    Ok(true)
}
