//! Pause threads, notes and wrap discipline.

mod carried;
mod closing;
mod discipline;
mod finalize;
#[cfg(target_os = "linux")]
mod killed;
mod next_step;
mod notes;
mod pausing;

use std::path::PathBuf;

use serde_json::Value;
use wrapup::base::files::name_of;

use crate::support::{Sandbox, Session, files_under, read};

fn pointer(home: &Sandbox) -> PathBuf {
    home.store().join("pause/_active.md")
}

/// The snapshots of every thread, by name.
fn snapshots(home: &Sandbox) -> Vec<PathBuf> {
    let is_snapshot = |name: String| wrapup::store::names::split(&name, "pause").is_some();
    files_under(&home.home).into_iter().filter(|path| is_snapshot(name_of(path))).collect()
}

fn last_snapshot(home: &Sandbox) -> String {
    read(snapshots(home).last().unwrap())
}

/// A body in which every item has the word `tag`.
fn body(tag: &str) -> String {
    format!(
        "## Where I Stopped\nStopped at {tag}.\n## Resume With\nStep after {tag}.\n## What We Worked On\nWorked on {tag}.\n\
         ## Key Decisions\n- Decided {tag}\n## Action Items\n- [ ] Task {tag}\n## Open Questions\n- Why {tag}?\n"
    )
}

/// Runs one of wrapup's skills as a turn of its own.
fn skill(session: &mut Session<'_>, name: &str, args: &[&str], input: &str) -> Value {
    session.user_runs_command(name, "");
    let report = session.wrapup(&[args, &["--json"]].concat(), input).json();
    session.claude_says("Done as asked.");
    session.stop_hook();
    report
}

fn pause(session: &mut Session<'_>, slug: &str, tag: &str) -> Value {
    skill(session, "pause", &["pause", slug, "--body", "-"], &body(tag))
}

/// A thread with one snapshot, from a session that has ended.
fn paused_thread(home: &Sandbox, slug: &str) {
    let mut session = home.start_session(&format!("first of {slug}"));
    session.work("Begin the work", "a.rs", "Begun.");
    pause(&mut session, slug, slug);
    session.exit();
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part}\n{text}"));
}
