//! Brings Basic Memory's search up to date after a save, in a process that nobody waits for.
//!
//! However many saves come, one reindex runs and at most one waits. The waiting one has not begun,
//! so it covers every save that finds it there.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::base::error::IoContext;
use crate::base::{process, text};
use crate::features::handoff::memories::reindex_command;
use crate::store::state::errors;
use crate::store::{Lock, LockWait};
use crate::{Env, Error, Result};

/// How often a command's wait is spent on a reindex that still runs: half an hour in all.
const WAITS: usize = 90;
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
#[cfg(windows)]
const NO_WINDOW_OWN_GROUP: u32 = 0x0800_0200;

/// Starts `wrapup checkpoint reindex`, detached. Returns false if Basic Memory's CLI is not at hand.
pub fn start(env: &Env, project: &str) -> Result<bool> {
    if reindex_command(env, project).is_none() {
        return Ok(false);
    }
    let program = std::env::current_exe().at("find", Path::new("wrapup"))?;
    let mut command = Command::new(&program);
    command.args(["checkpoint", "reindex", "--", project]);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, NO_WINDOW_OWN_GROUP);
    command.spawn().map(|_| true).at("run", &program)
}

/// Does the work. A failure also goes to the error log, since nobody is watching.
pub fn run(env: &Env, project: &str) -> Result<()> {
    queue_and_run(env, project).or_else(|error| {
        errors::record(env, &format!("Basic Memory's search may lack a handoff: {error}"))?;
        Err(error)
    })
}

fn queue_and_run(env: &Env, project: &str) -> Result<()> {
    let waiting = match Lock::named(env, &format!("the next reindex of {project}"), LockWait::None)
    {
        Err(Error::Busy(_)) => return Ok(()),
        other => other?,
    };
    let take = || Lock::named(env, "a reindex of Basic Memory", LockWait::Command);
    let mut tries = std::iter::repeat_with(take).take(WAITS);
    let _running = tries.find(|lock| !matches!(lock, Err(Error::Busy(_)))).unwrap_or_else(take)?;
    drop(waiting);
    let Some(mut command) = reindex_command(env, project) else { return Ok(()) };
    let output = process::run(&mut command, b"", TIME_LIMIT)?;
    if output.status.success() {
        return Ok(());
    }
    let said = text::one_line(&String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    Err(Error::failed(format!("`basic-memory reindex` failed: {}", text::tail(&said, 300)), ""))
}
