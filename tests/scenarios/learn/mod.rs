//! Reviewed learnings.

pub mod case;
mod checks;
mod exports;
mod file;
mod gate;
mod init;
mod paths;
mod propose;
#[cfg(target_os = "linux")]
pub mod review;
