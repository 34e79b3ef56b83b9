//! Logs from transcripts: by hand, by the sweep, on a schedule and across machines.

#[cfg(feature = "http")]
mod alert;
mod by_hand;
mod corpus;
#[cfg(feature = "http")]
mod model;
#[cfg(unix)]
mod publish;
#[cfg(unix)]
pub mod schedule;
#[cfg(feature = "http")]
pub mod server;
mod sweep;
mod sync;
mod sync_projects;

use serde_json::Value;

use crate::support::{Sandbox, Session};

const BANNER: &str = "[RECOVERED -- UNVERIFIED]";

/// A turn that edits a file, and that no hook sees.
fn unseen_work(session: &mut Session, prompt: &str) {
    session.user_says(prompt);
    session.claude_edits("src/app.rs");
    session.claude_says("That is done.");
}

/// A session from before wrapup was installed, which ended two hours ago.
fn past_session<'a>(home: &'a Sandbox, id: &str, prompt: &str) -> Session<'a> {
    let mut session = home.session(id);
    unseen_work(&mut session, prompt);
    session.kill();
    home.pass_minutes(120);
    session
}

#[track_caller]
fn sweep(home: &Sandbox, flags: &[&str]) -> Value {
    home.wrapup(&[&["sweep", "--json"], flags].concat()).json()
}

fn recovered(report: &Value) -> usize {
    report["recovered"].as_array().unwrap().len()
}

fn ledger_path(home: &Sandbox) -> std::path::PathBuf {
    home.wrapup_home.join("state/sweep-ledger.jsonl")
}

/// What the ledger last said of a session.
fn verdict(home: &Sandbox, session: &Session) -> Value {
    let ledger = crate::support::read(&ledger_path(home));
    let mut entries = ledger.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let is_own = |entry: &Value| {
        entry["path"].as_str().is_some_and(|path| session.transcript == std::path::Path::new(path))
    };
    entries.rfind(is_own).unwrap_or_default()["verdict"].clone()
}

/// A bare repository in the sandbox's home.
pub fn bare_remote(home: &Sandbox) -> String {
    let remote = home.home.join("remote.git").display().to_string();
    home.git(&["init", "-q", "--bare", "-b", "main", &remote]);
    remote
}

#[cfg(unix)]
pub fn script(path: std::path::PathBuf, body: &str) {
    // Written by a child, since a program cannot run while another test's fork holds it open.
    let mut write = std::process::Command::new("/bin/sh");
    write.args(["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$0\" && chmod 755 \"$0\""]);
    assert!(write.arg(path).arg(body).status().unwrap().success());
}
