//! Runs git, without ever letting it wait for a person.
//!
//! [`Git`] only reads, and is safe in a hook. [`command`] and [`run`] obey the repository's own
//! settings, and are for work that the user ordered, such as a commit or a push.

mod read;
mod reflog;
mod status;
#[cfg(all(test, unix))]
mod tests;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

pub use read::{Commit, Git};
pub use reflog::MadeHere;
pub use status::Status;

use crate::base::{process, text};
use crate::{Error, Result};

/// How long git gets when a person is waiting for it rather than a client.
pub const TIME_LIMIT: Duration = Duration::from_secs(300);

/// A git command in `dir` that asks for no password and takes paths literally.
pub fn command(dir: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(dir).args(["-c", "core.quotePath=false", "--literal-pathspecs"]);
    git.envs([
        ("GIT_TERMINAL_PROMPT", "0"),
        ("GCM_INTERACTIVE", "never"),
        ("GIT_OPTIONAL_LOCKS", "0"),
        ("LC_ALL", "C"),
    ]);
    git
}

/// What a git command printed, without the last line end. A failure carries git's own words.
pub fn run<S: AsRef<OsStr>>(dir: &Path, args: impl IntoIterator<Item = S>) -> Result<String> {
    output_of(command(dir).args(args))
}

/// Like [`run`], for a [`command`] that the caller has added to.
pub fn output_of(git: &mut Command) -> Result<String> {
    output_within(git, TIME_LIMIT)
}

fn output_within(git: &mut Command, limit: Duration) -> Result<String> {
    let output = process::run(git, b"", limit)?;
    if !output.status.success() {
        let said = text::one_line(&String::from_utf8_lossy(&output.stderr));
        return Err(Error::failed(format!("git failed: {}", text::head(&said, 400)), ""));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches(['\r', '\n']).to_owned())
}
