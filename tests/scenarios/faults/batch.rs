//! A sweep's new logs wait for the disk together, and without their sessions' locks.

use std::process::Command;

use serde_json::Value;
use wrapup::base::files::name_of;

use super::strace::{inject, last_trace, paused_after, traced, was_injected};
use super::{assert_each_once, turn};
use crate::support::{CommandOutput, Sandbox, Session, files_under, read};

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

fn temporaries(home: &Sandbox) -> usize {
    files_under(&home.store()).iter().filter(|path| name_of(path).ends_with("-tmp")).count()
}

/// Sweeps, with `meanwhile` after the logs are staged and before any has its name.
fn overtaken_by(home: &Sandbox, meanwhile: impl FnOnce()) -> Value {
    let report = paused_after(home, &sweep(home), ("/fadvise", 1), meanwhile).json();
    assert_eq!(temporaries(home), 0);
    report
}

#[test]
#[ignore = "needs strace"]
fn a_log_is_synced_before_its_name_and_its_folder_once_before_the_verdicts() {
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
    assert_eq!((folder.len(), verdicts.len()), (1, 3), "{trace}");
    for temporary in tokens.map(|token| format!("/.{token}.")) {
        let [synced, named] = ["fsync(", "rename"].map(|call| calls(call, &temporary)[0]);
        assert!([synced, named, folder[0], verdicts[0]].is_sorted(), "{trace}");
    }
}

#[test]
#[ignore = "needs strace"]
fn a_folder_that_cannot_be_synced_fails_every_log_in_it_until_the_next_sweep() {
    let home = Sandbox::new();
    let _sessions = ["a", "b"].map(|id| unseen(&home, id));
    let mut options = inject("fsync", "error=EIO", 1);
    options.push(format!("--trace-path={}/session/2026/03", home.store().display()));

    let ran = CommandOutput::of(&mut traced(&home, &sweep(&home), &options), "");

    assert!(was_injected(&home));
    assert_eq!(ran.fails(1).matches("cannot sync").count(), 2);
    let again = CommandOutput::of(&mut traced(&home, &sweep(&home), &["--trace=fsync".into()]), "");
    assert_eq!(again.json()["skipped"]["saved"], 2);
    assert!(last_trace(&home).contains("session/2026/03>"));
    assert_each_once(&home, &["Work of a", "Work of b"].map(turn), "a failed sync");
}

#[test]
#[ignore = "needs strace"]
fn a_session_that_is_forgotten_while_its_log_waits_gets_none() {
    let home = Sandbox::new();
    let [forgotten, kept] = ["a", "b"].map(|id| unseen(&home, id));
    let forget = || drop(home.wrapup(&["forget", "--yes", &forgotten.token]).ok());
    assert_eq!(overtaken_by(&home, forget)["skipped"]["excluded"], 1);
    assert_eq!(home.only_log(), kept.log());
}

#[test]
#[ignore = "needs strace"]
fn a_log_whose_number_is_taken_while_it_waits_gets_another() {
    let home = Sandbox::new();
    let swept = unseen(&home, "a");
    let report = overtaken_by(&home, || {
        let mut live = home.start_session("live");
        live.work("Work of today", "b.rs", "Done.");
        live.exit();
    });
    assert_eq!(report["recovered"][0]["token"], swept.token);
    assert!(swept.log().contains("(Session 2)"));
    assert_each_once(&home, &["Work of a", "Work of today"].map(turn), "a taken number");
}

#[test]
#[ignore = "needs strace"]
fn a_session_that_is_resumed_while_its_log_waits_is_not_doubled() {
    for (days, ends_first) in [(1, false), (1, true), (29, false), (29, true)] {
        let home = Sandbox::new();
        let mut session = unseen(&home, "a");
        home.pass_minutes(days * 24 * 60);
        overtaken_by(&home, || {
            session.resume();
            session.work("More work", "b.rs", "Done.");
            if ends_first {
                session.exit();
            }
        });
        if !ends_first {
            session.exit();
        }
        let situation = format!("after {days} days, ended first: {ends_first}");
        assert_each_once(&home, &["Work of a", "More work"].map(turn), &situation);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_session_that_is_recovered_by_hand_while_its_log_waits_is_not_doubled() {
    let home = Sandbox::new();
    let _sessions = ["first", "second"].map(|id| unseen(&home, id));
    overtaken_by(&home, || drop(home.wrapup(&["recover", "--uuid", "second", "--auto"]).ok()));
    assert_each_once(&home, &["Work of first", "Work of second"].map(turn), "by hand");
}

#[test]
#[ignore = "needs strace"]
fn the_next_sweep_removes_the_batch_that_a_kill_left() {
    let home = Sandbox::new();
    let _sessions = ["a", "b"].map(|id| unseen(&home, id));
    CommandOutput::of(&mut traced(&home, &sweep(&home), &inject("/fadvise", "signal=KILL", 1)), "");
    assert_eq!((temporaries(&home), home.logs().len()), (2, 0));

    CommandOutput::of(&mut sweep(&home), "").ok();

    assert_eq!(temporaries(&home), 0);
    assert_each_once(&home, &["Work of a", "Work of b"].map(turn), "a kill");
}

#[test]
#[ignore = "needs strace"]
fn a_fork_waits_for_a_parent_that_starts_over_in_another_thread() {
    let home = Sandbox::new();
    // The parent fills the first batch, and is long enough to be slow to start over.
    (1..64).for_each(|id| drop(unseen(&home, &format!("s{id}"))));
    let mut parent = unseen(&home, "parent");
    (0..200).for_each(|_| parent.claude_edits("a.rs"));
    let mut fork = home.session("fork");
    fork.append(read(&parent.transcript).replace("\"parent\"", "\"fork\""));
    fork.user_says("Work of the fork");
    fork.claude_edits("b.rs");
    home.pass_minutes(1);
    let name = home.store().join("session/2026/03/2026-03-04-session-64.md");

    overtaken_by(&home, || drop(home.write(&name, "My own notes.\n")));

    assert_each_once(&home, &["Work of parent", "Work of the fork"].map(turn), "a fork");
}

#[test]
fn several_batches_keep_the_order_the_max_and_to_a_low_limit_on_open_files() {
    let home = Sandbox::new();
    let tokens: Vec<_> =
        (0..300).map(|id| unseen(&home, &format!("s{id}")).token.clone()).collect();
    let script = "ulimit -n 64 && export RAYON_NUM_THREADS=2 && exec wrapup sweep --json --idle-min 0 --max 290";

    let report = CommandOutput::of(home.command("sh").args(["-c", script]), "").json();

    let recovered = report["recovered"].as_array().unwrap();
    assert_eq!((recovered.len(), home.logs().len()), (290, 290));
    for (place, session) in recovered.iter().enumerate() {
        assert_eq!(session["token"], tokens[place]);
        assert!(session["log"].as_str().unwrap().ends_with(&format!("-{:02}.md", place + 1)));
    }
}
