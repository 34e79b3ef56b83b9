//! Twice is the same as once: races, kills and failing disks.

#[cfg(target_os = "linux")]
mod commands;
#[cfg(target_os = "linux")]
mod disks;
#[cfg(target_os = "linux")]
mod file_systems;
#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod injected;
#[cfg(target_os = "linux")]
mod interrupted;
#[cfg(unix)]
mod links;
mod races;
#[cfg(target_os = "linux")]
mod remotes;
#[cfg(target_os = "linux")]
pub mod strace;
#[cfg(target_os = "linux")]
mod sweeps;
mod time;
#[cfg(target_os = "linux")]
mod unread;

use wrapup::base::files::name_of;

use crate::support::{Sandbox, read};

/// Checks that the logs hold each text once between them, and that no checkpoint is left.
#[track_caller]
fn assert_each_once(home: &Sandbox, texts: &[impl AsRef<str>], situation: &str) {
    let logs: String = home.logs().iter().map(|path| read(path)).collect();
    for text in texts.iter().map(AsRef::as_ref) {
        assert_eq!(logs.matches(text).count(), 1, "{situation}: {text:?}\n{logs}");
    }
    let left = crate::support::files_under(&home.home);
    let left: Vec<_> = left.iter().filter(|path| name_of(path).contains("-checkpoint-")).collect();
    assert!(left.is_empty(), "{situation}: {left:?}");
}

/// The end of the heading of the turn that asked this.
fn turn(request: &str) -> String {
    format!(" {request}\n<!-- wrapup turn ")
}
