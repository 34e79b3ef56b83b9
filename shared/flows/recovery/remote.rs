//! Git with nobody watching: it asks for no password, and is ended when it takes too long.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::tempfile;

use crate::adapters::git;
use crate::base::error::IoContext;
use crate::base::text;
use crate::facts::redact::Redactor;
use crate::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(120);

/// A git command that may reach a remote.
pub fn command(dir: &Path) -> Command {
    let mut git = git::command(dir);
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
///
/// The streams are files: a pipe would stay open for as long as git's own children live.
pub fn finish(git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let streams = || -> std::io::Result<_> {
        let [mut stdin, mut stdout, mut stderr] = [tempfile()?, tempfile()?, tempfile()?];
        stdin.write_all(input)?;
        stdin.rewind()?;
        git.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let succeeded = wait(git.spawn()?)?;
        let (stream, mut bytes) = (if succeeded { &mut stdout } else { &mut stderr }, Vec::new());
        stream.rewind()?;
        stream.read_to_end(&mut bytes)?;
        Ok((succeeded, bytes))
    };
    match { streams }().at("run", Path::new("git"))? {
        (true, stdout) => Ok(stdout),
        (false, stderr) => {
            let said = String::from_utf8_lossy(&stderr);
            let said: Vec<_> = said.lines().filter(|line| !line.starts_with("hint:")).collect();
            let said = Redactor::new(&Default::default())
                .redact(&text::one_line(&said.join(" ")))
                .into_owned();
            Err(Error::failed(format!("git failed: {}", text::head(&said, 300)), ""))
        }
    }
}

fn wait(mut child: std::process::Child) -> std::io::Result<bool> {
    let started = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status.success());
        }
        if started.elapsed() > TIME_LIMIT {
            child.kill()?;
            child.wait()?;
            let cause = format!("it did not finish within {} s", TIME_LIMIT.as_secs());
            return Err(std::io::Error::new(std::io::ErrorKind::TimedOut, cause));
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
