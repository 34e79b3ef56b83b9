//! What every step needs and none owns: the environment, errors, files, text and hashes.

pub mod client;
pub mod copies;
pub mod encoding;
pub mod env;
pub mod error;
pub mod files;
pub mod frontmatter;
pub mod git;
pub mod hash;
pub mod process;
pub mod text;
pub mod yaml;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// One thread's panic does not keep the others from their work.
pub(crate) fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
