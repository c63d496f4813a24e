//! A process made by `fork` inherits rayon's pool but none of its threads, and would wait for
//! them for ever.

use std::sync::{Mutex, PoisonError};

/// The process that the pool belongs to, once it is started.
static OWNER: Mutex<Option<u32>> = Mutex::new(None);

pub const LOST_THREADS: &str = "docword ran before this process was forked, and its threads do not survive a fork. \
    Use it only after forking, or start processes afresh (in Python, multiprocessing's \"spawn\")";

/// Whether this process has the pool's threads, or can still start them.
pub fn has_threads() -> bool {
    let mut owner = OWNER.lock().unwrap_or_else(PoisonError::into_inner);
    let this = std::process::id();
    // Starting the pool fails just where the parent had started it.
    let usable = owner.is_none_or(|owner| owner == this) || rayon::ThreadPoolBuilder::new().build_global().is_ok();
    if usable {
        *owner = Some(this);
    }
    usable
}
