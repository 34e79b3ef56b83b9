//! Git with nobody watching: it asks for no password, and is ended when it takes too long.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use tempfile::tempfile;

use crate::base::error::IoContext;
use crate::base::text;
use crate::redact::Redactor;
use crate::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(300);
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(5);

/// A git command that may reach a remote.
pub fn command(dir: &Path) -> Command {
    let mut git = crate::base::git::command(dir);
    // An empty program turns off every password dialog, the configured ones too.
    git.env("GIT_ASKPASS", "");
    // Forced to ask a program that fails, ssh leaves the terminal alone whatever its own settings.
    git.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
    git
}

pub fn run(dir: &Path, args: &[&str]) -> Result<Vec<u8>> {
    finish(command(dir).args(args), b"")
}

/// Feeds a command its input and returns what it printed.
pub fn finish(git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let (status, printed) = capture(git, input).at("run", Path::new("git"))?;
    if status.success() { Ok(printed) } else { Err(failure(&printed)) }
}

/// Like [`finish`], for a command whose answer may be no. A git that died has not said so.
pub fn ask(git: &mut Command) -> Result<Option<Vec<u8>>> {
    let (status, printed) = capture(git, b"").at("run", Path::new("git"))?;
    match status.code() {
        Some(0) => Ok(Some(printed)),
        Some(1..128) => Ok(None),
        _ => Err(failure(&printed)),
    }
}

fn failure(stderr: &[u8]) -> Error {
    let said = String::from_utf8_lossy(stderr);
    let said: Vec<_> = said.lines().filter(|line| !line.starts_with("hint:")).collect();
    let said = without_credentials(&text::one_line(&said.join(" ")));
    Error::failed(format!("git failed: {}", text::head(&said, 300)), "")
}

pub fn without_credentials(text: &str) -> String {
    Redactor::new(&Default::default()).redact(text).into_owned()
}

/// How the command ended, with its standard output if it succeeded, else its standard error.
///
/// The streams are files: a pipe would stay open for as long as git's own children live.
fn capture(git: &mut Command, input: &[u8]) -> io::Result<(ExitStatus, Vec<u8>)> {
    let [mut stdin, stdout, stderr] = [tempfile()?, tempfile()?, tempfile()?];
    stdin.write_all(input)?;
    stdin.rewind()?;
    git.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let status = wait(git.spawn()?, TIME_LIMIT)?;
    let (mut stream, mut bytes) = (if status.success() { stdout } else { stderr }, Vec::new());
    stream.rewind()?;
    stream.read_to_end(&mut bytes)?;
    Ok((status, bytes))
}

/// Past the limit the child is ended, and that is an error.
fn wait(mut child: Child, limit: Duration) -> io::Result<ExitStatus> {
    if let Some(status) = status_within(&mut child, limit)? {
        return Ok(status);
    }
    // Asked to end, git removes its lock files; killed, it would leave the repository locked.
    let asked = cfg!(unix)
        && Command::new("sh").args(["-c", "kill $0", &child.id().to_string()]).status().is_ok();
    if !asked || status_within(&mut child, TIME_TO_CLEAN_UP)?.is_none() {
        child.kill()?;
        child.wait()?;
    }
    Err(io::Error::new(
        io::ErrorKind::TimedOut,
        format!("it did not finish within {} s", limit.as_secs()),
    ))
}

fn status_within(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    loop {
        let status = child.try_wait()?;
        if status.is_some() || started.elapsed() > limit {
            return Ok(status);
        }
        std::thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(100)),
        );
    }
}

/// The fields of output that git ended with NUL bytes.
pub fn fields(output: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(output).split_terminator('\0').map(str::to_owned).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_past_its_limit_may_clean_up_before_it_ends() {
        let dir = tempfile::tempdir().unwrap();
        let script = "trap 'echo > tidied; exit' TERM; echo; while :; do sleep 0.05; done";
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(dir.path()).stdout(std::process::Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();

        assert_eq!(wait(child, Duration::ZERO).unwrap_err().kind(), io::ErrorKind::TimedOut);
        assert!(dir.path().join("tidied").exists());
    }
}
