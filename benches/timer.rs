//! `timer PROGRAM ARG…` runs a program, then adds a line to standard error: its nanoseconds from
//! spawn to exit. A parent as large as Python would add its own cost to every spawn.

use std::process::{Command, ExitCode};

fn main() -> std::io::Result<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    let mut command = Command::new(arguments.next().ok_or(std::io::ErrorKind::InvalidInput)?);
    command.args(arguments);
    // A first spawn pays for this program's own page faults.
    Command::new("/bin/true").status()?;

    let started = std::time::Instant::now();
    let status = command.status()?;
    eprintln!("\n{}", started.elapsed().as_nanos());
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
