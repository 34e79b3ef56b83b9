//! The order of a sweep's writes, and a disk that fails under it.

use std::process::Command;

use super::strace::{inject, last_trace, traced, was_injected};
use super::{assert_each_once, turn};
use crate::support::{CommandOutput, Sandbox, Session};

fn unseen<'a>(home: &'a Sandbox, id: &str) -> Session<'a> {
    let mut session = home.session(id);
    session.user_says(&format!("Work of {id}"));
    session.claude_edits("a.rs");
    session.claude_says("Done.");
    session.kill();
    home.pass_minutes(1);
    session
}

fn sweep(home: &Sandbox) -> Command {
    let mut command = home.command("wrapup");
    command.args(["sweep", "--json", "--idle-min", "0"]);
    command
}

#[test]
#[ignore = "needs strace"]
fn a_log_is_synced_before_its_name_and_its_folder_before_its_verdict() {
    let home = Sandbox::new();
    let tokens = ["a", "b", "c"].map(|id| unseen(&home, id).token.clone());
    let options = ["--trace=fsync,/^rename,write", "-s500", "--successful-only"].map(String::from);
    CommandOutput::of(&mut traced(&home, &sweep(&home), &options), "").ok();

    let trace = last_trace(&home);
    let calls = |call: &str, part: &str| -> Vec<usize> {
        let lines = trace.lines().enumerate();
        lines.filter(|(_, it)| it.contains(call) && it.contains(part)).map(|(at, _)| at).collect()
    };
    let (folder, verdicts) = (calls("fsync(", "session/2026/03>"), calls("ledger", "verdict"));
    assert_eq!((folder.len(), verdicts.len()), (3, 3), "{trace}");
    for (at, temporary) in tokens.map(|token| format!("/.{token}.")).into_iter().enumerate() {
        let [synced, named] = ["fsync(", "rename"].map(|call| calls(call, &temporary)[0]);
        assert!([synced, named, folder[at], verdicts[at]].is_sorted(), "{trace}");
    }
}

#[test]
#[ignore = "needs strace"]
fn a_folder_that_cannot_be_synced_fails_its_log_until_the_next_sweep() {
    let home = Sandbox::new();
    let _sessions = ["a", "b"].map(|id| unseen(&home, id));
    let mut options = inject("fsync", "error=EIO", 1);
    options.push(format!("--trace-path={}/session/2026/03", home.store().display()));

    let ran = CommandOutput::of(&mut traced(&home, &sweep(&home), &options), "");

    assert!(was_injected(&home));
    assert_eq!(ran.fails(1).matches("cannot sync").count(), 1);
    let again = CommandOutput::of(&mut traced(&home, &sweep(&home), &["--trace=fsync".into()]), "");
    assert_eq!(again.json()["skipped"]["saved"], 1);
    assert!(last_trace(&home).contains("session/2026/03>"));
    assert_each_once(&home, &["Work of a", "Work of b"].map(turn), "a failed sync");
}

#[test]
fn many_sessions_keep_the_order_the_max_and_to_a_low_limit_on_open_files() {
    let home = Sandbox::new();
    let tokens: Vec<_> =
        (0..100).map(|id| unseen(&home, &format!("s{id}")).token.clone()).collect();
    let script = "ulimit -n 64 && export RAYON_NUM_THREADS=2 && exec wrapup sweep --json --idle-min 0 --max 90";

    let report = CommandOutput::of(home.command("sh").args(["-c", script]), "").json();

    let recovered = report["recovered"].as_array().unwrap();
    assert_eq!((recovered.len(), home.logs().len()), (90, 90));
    for (place, session) in recovered.iter().enumerate() {
        assert_eq!(session["token"], tokens[place]);
        assert!(session["log"].as_str().unwrap().ends_with(&format!("-{:02}.md", place + 1)));
    }
}
