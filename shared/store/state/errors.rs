//! The hooks' error log: one line a failure, bounded in size.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use chrono::{DateTime, Local, SecondsFormat};
use serde::Serialize;

use crate::base::error::IoContext;
use crate::base::{files, text};
use crate::{Env, Result};

/// Past this size the older half goes.
const MAX_BYTES: u64 = 64 << 10;
const MAX_MESSAGE_CHARS: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Failure {
    pub at: DateTime<Local>,
    pub message: String,
}

pub fn path(env: &Env) -> PathBuf {
    env.state_dir.join("errors.log")
}

/// Exists while there is a failure that the user has not been told of.
fn unreported_flag(env: &Env) -> PathBuf {
    env.state_dir.join("errors.untold")
}

pub fn record(env: &Env, message: &str) -> Result<()> {
    let path = path(env);
    let message = text::one_line(&text::printable(&text::head(message, MAX_MESSAGE_CHARS)));
    let line = format!("{} {message}\n", env.now.to_rfc3339_opts(SecondsFormat::Secs, false));
    if std::fs::metadata(&path).is_ok_and(|log| log.len() + line.len() as u64 > MAX_BYTES) {
        let old = files::read(&path, MAX_BYTES * 2).unwrap_or_default();
        let newer_half =
            old[old.len() / 2..].splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
        files::write_hint(&path, newer_half)?;
    }
    files::open_private(&path, File::options().append(true))?
        .write_all(line.as_bytes())
        .at("write", &path)?;
    files::open_private(&unreported_flag(env), File::options().write(true)).map(drop)
}

/// The failures on record, oldest first.
pub fn all(env: &Env) -> Vec<Failure> {
    let bytes = files::read(&path(env), MAX_BYTES * 2).unwrap_or_default();
    let failure = |line: &str| {
        let (at, message) = line.split_once(' ')?;
        Some(Failure { at: at.parse().ok()?, message: message.to_owned() })
    };
    String::from_utf8_lossy(&bytes).lines().filter_map(failure).collect()
}

/// The latest failure, if the user has yet to hear of it.
pub fn unreported(env: &Env) -> Option<Failure> {
    unreported_flag(env).exists().then(|| all(env).pop())?
}

pub fn mark_reported(env: &Env) -> Result<()> {
    files::discard(&unreported_flag(env))
}
