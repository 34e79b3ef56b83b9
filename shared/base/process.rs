//! The one way to run a program to its end: with its input given, and a time limit.
//!
//! The streams are unnamed files. A pipe would stay open for as long as the program's own children
//! live, and `crontab` would take input that a kill cut short for the whole table.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output};
use std::time::{Duration, Instant};

use crate::Result;
use crate::base::error::IoContext;

const MAX_TIME_TO_CLEAN_UP: Duration = Duration::from_secs(5);

/// How the program ended and what it printed. Past `limit` it is ended, and that is an error.
pub fn run(command: &mut Command, input: &[u8], limit: Duration) -> Result<Output> {
    let [stdin, stdout, stderr] = streams(input).at("write to", &std::env::temp_dir())?;
    let capture = || {
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let status = wait(command.spawn()?, limit)?;
        Ok(Output { status, stdout: contents(stdout)?, stderr: contents(stderr)? })
    };
    capture().at("run", Path::new(command.get_program()))
}

fn streams(input: &[u8]) -> io::Result<[File; 3]> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    Ok([stdin, tempfile::tempfile()?, tempfile::tempfile()?])
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn wait(mut child: Child, limit: Duration) -> io::Result<ExitStatus> {
    if let Some(status) = status_within(&mut child, limit)? {
        return Ok(status);
    }
    // Asked to end, git removes its lock files; killed, it would leave the repository locked.
    let grace = (limit / 8).min(MAX_TIME_TO_CLEAN_UP);
    if !ask_to_end(&child) || status_within(&mut child, grace)?.is_none() {
        child.kill()?;
        // Even a killed program can hang on a dead network drive.
        status_within(&mut child, grace)?;
    }
    let cause = format!("it did not finish within {} s", limit.as_secs_f32());
    Err(io::Error::new(io::ErrorKind::TimedOut, cause))
}

#[cfg(unix)]
fn ask_to_end(child: &Child) -> bool {
    use rustix::process::{Pid, Signal, kill_process};
    kill_process(Pid::from_child(child), Signal::TERM).is_ok()
}

#[cfg(not(unix))]
fn ask_to_end(_: &Child) -> bool {
    false
}

/// Polls, since a timed wait would need a signal handler for the whole process.
fn status_within(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    loop {
        let status = child.try_wait()?;
        if status.is_some() || started.elapsed() > limit {
            return Ok(status);
        }
        let pause = started.elapsed() / 16;
        std::thread::sleep(pause.clamp(Duration::from_micros(200), Duration::from_millis(50)));
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn sh(script: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn input_and_output_may_be_larger_than_a_pipe() {
        let input = vec![b'x'; 1 << 20];
        let output = run(&mut sh("cat; echo no >&2; exit 3"), &input, Duration::MAX).unwrap();
        assert!(output.stdout == input);
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(3), &b"no\n"[..]));
    }

    #[test]
    fn a_program_past_its_limit_is_asked_to_end() {
        let dir = tempfile::tempdir().unwrap();
        let mut command = sh("trap 'echo > tidied; exit' TERM; echo; while :; do sleep 0.01; done");
        command.current_dir(dir.path()).stdout(std::process::Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();

        assert!(ask_to_end(&child));
        child.wait().unwrap();
        assert!(dir.path().join("tidied").exists());
    }

    #[test]
    fn a_program_that_hangs_is_an_error() {
        let error = run(&mut sh("exec sleep 600"), b"", Duration::ZERO).unwrap_err();
        assert_eq!(error.io_kind(), Some(io::ErrorKind::TimedOut));
    }
}
