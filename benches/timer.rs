//! `timer PROGRAM ARG…` runs a program, then adds a line to standard error: its nanoseconds from
//! spawn to exit, and its peak memory in KiB.
//!
//! Linux starts a child's peak at its parent's size, so the parent has to be this small.

#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn main() -> std::io::Result<std::process::ExitCode> {
    use std::process::{Command, ExitCode};

    let mut arguments = std::env::args_os().skip(1);
    let mut command = Command::new(arguments.next().ok_or(std::io::ErrorKind::InvalidInput)?);
    command.args(arguments);
    // A first spawn pays for this program's own page faults.
    Command::new("/bin/true").status()?;

    let started = std::time::Instant::now();
    let status = command.status()?;
    let elapsed = started.elapsed();

    eprintln!("\n{} {}", elapsed.as_nanos(), peak_kib_of_children()?);
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
#[expect(unsafe_code, reason = "the standard library has no getrusage")]
fn peak_kib_of_children() -> std::io::Result<i64> {
    const RUSAGE_CHILDREN: i32 = -1;
    const RU_MAXRSS: usize = 4;
    unsafe extern "C" {
        // `struct rusage` is 18 longs, and the call writes nothing else.
        safe fn getrusage(who: i32, usage: &mut [i64; 18]) -> i32;
    }
    let mut usage = [0; 18];
    match getrusage(RUSAGE_CHILDREN, &mut usage) {
        0 => Ok(usage[RU_MAXRSS]),
        _ => Err(std::io::Error::last_os_error()),
    }
}

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
fn main() -> Result<(), &'static str> {
    Err("the benchmark needs 64-bit Linux")
}
