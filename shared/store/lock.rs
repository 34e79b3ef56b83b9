//! Locks that the operating system frees when their process dies. Lock files are never deleted.

use std::fs::File;
use std::io::ErrorKind;
use std::time::{Duration, Instant};

use crate::base::error::{IoContext, if_readable};
use crate::base::{files, hash};
use crate::{Env, Error, Result};

/// How long to wait for another process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LockWait {
    None,
    /// A hook gives up soon: the next one catches up.
    Hook,
    Command,
    /// As long as a command, for work that only reads. It creates no lock file, and so needs no
    /// write: where there is none, nobody has been writing.
    Reader,
}

#[must_use]
#[derive(Debug)]
pub struct Lock {
    /// Closing the file frees the lock.
    _file: Option<fd_lock::RwLock<File>>,
}

impl Lock {
    /// The lock that all writers of a token's files share. Tokens share 4,096 lock files, so that
    /// these do not pile up; therefore a thread never holds two such locks.
    pub fn session(env: &Env, token: &str, wait: LockWait) -> Result<Self> {
        Self::take(
            env,
            &format!("session-{}", hash::prefix(token, 3)),
            &format!("session {token}"),
            wait,
        )
    }

    /// A lock on anything else, such as "the sweep". It may be taken under a session's lock.
    pub fn named(env: &Env, what: &str, wait: LockWait) -> Result<Self> {
        Self::take(env, &hash::prefix(what, 16), what, wait)
    }

    fn take(env: &Env, name: &str, what: &str, wait: LockWait) -> Result<Self> {
        let path = env.state_dir.join("locks").join(name);
        let file = if wait == LockWait::Reader {
            let existing = files::never_waiting(File::options().read(true)).open(&path);
            if_readable(existing.at("open", &path))?
        } else {
            Some(files::open_private(&path, File::options().write(true))?)
        };
        let Some(mut file) = file.map(fd_lock::RwLock::new) else {
            return Ok(Self { _file: None });
        };
        let limit = Duration::from_millis(match wait {
            LockWait::None => 0,
            LockWait::Hook => 700,
            LockWait::Command | LockWait::Reader => 20_000,
        });
        let started = Instant::now();
        loop {
            let taken = match wait {
                LockWait::Reader => file.try_read().map(std::mem::forget),
                _ => file.try_write().map(std::mem::forget),
            };
            match taken {
                Ok(()) => return Ok(Self { _file: Some(file) }),
                Err(error)
                    if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
                {
                    return Err(error).at("lock", &path);
                }
                Err(_) if started.elapsed() >= limit => return Err(Error::Busy(what.to_owned())),
                Err(_) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}
