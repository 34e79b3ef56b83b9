//! Git with nobody watching: it asks for no password, and is ended when it takes too long.

use std::path::Path;
use std::process::Command;

use crate::base::git::TIME_LIMIT;
use crate::base::{process, text};
use crate::redact::Redactor;
use crate::{Error, Result};

/// A git command that may reach a remote.
pub(crate) fn command(dir: &Path) -> Command {
    let mut git = crate::base::git::command(dir);
    // An empty program turns off every password dialog, the configured ones too.
    git.env("GIT_ASKPASS", "");
    // Forced to ask a program that fails, ssh leaves the terminal alone whatever its own settings.
    git.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
    git
}

pub(crate) fn run(dir: &Path, args: &[&str]) -> Result<Vec<u8>> {
    finish(command(dir).args(args), b"")
}

/// Feeds a command its input and returns what it printed.
pub(crate) fn finish(git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let output = process::run(git, input, TIME_LIMIT)?;
    if output.status.success() { Ok(output.stdout) } else { Err(failure(&output.stderr)) }
}

/// Like [`finish`], for a command whose answer may be no. A git that died has not said so.
pub(crate) fn ask(git: &mut Command) -> Result<Option<Vec<u8>>> {
    let output = process::run(git, b"", TIME_LIMIT)?;
    match output.status.code() {
        Some(0) => Ok(Some(output.stdout)),
        Some(1..128) => Ok(None),
        _ => Err(failure(&output.stderr)),
    }
}

fn failure(stderr: &[u8]) -> Error {
    let said = String::from_utf8_lossy(stderr);
    let said: Vec<_> = said.lines().filter(|line| !line.starts_with("hint:")).collect();
    let said = without_credentials(&text::one_line(&said.join(" ")));
    Error::failed(format!("git failed: {}", text::head(&said, 300)), "")
}

pub(crate) fn without_credentials(text: &str) -> String {
    Redactor::new(&Default::default()).redact(text).into_owned()
}

/// The fields of output that git ended with NUL bytes.
pub(crate) fn fields(output: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(output).split_terminator('\0').map(str::to_owned).collect()
}
