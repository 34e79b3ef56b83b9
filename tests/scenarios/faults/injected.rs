//! A kill and an error at each file-system call, then a clean run: all is kept, and once.

use serde_json::{Value, json};

use super::strace::{at_every_call, inject, traced};
use super::{assert_each_once, turn};
use crate::support::{Ran, Sandbox, Session, read};
use crate::wrap::{foreign_checkpoint, vault};

/// A session with a log from before, two checkpoints, and a turn that no hook has seen.
fn busy_session(home: &Sandbox, has_log: bool) -> Session<'_> {
    home.configure("[checkpoint]\nmessages = 1");
    let mut session = home.start_session("a");
    session.work("One", "a.rs", "Done.");
    if has_log {
        session.exit();
        session.resume();
    }
    session.work("Two", "b.rs", "Done.");
    session.user_says("Three");
    session.claude_edits("c.rs");
    session
}

fn assert_all_kept(home: &Sandbox, situation: &str) {
    assert_each_once(
        home,
        &[turn("One"), turn("Two"), turn("Three"), "- `c.rs`\n".to_owned()],
        situation,
    );
    assert_eq!(home.logs().len(), 1, "{situation}");
}

#[test]
#[ignore = "needs strace"]
fn stop() {
    at_every_call("Stop", |home, trial| {
        let mut session = busy_session(home, false);
        trial.run(home, &mut session.command("wrapup-stop"), &session.payload("Stop", json!({})));
        session.exit();
        assert_all_kept(home, &trial.name);
    });
}

#[test]
#[ignore = "needs strace"]
fn session_end() {
    for has_log in [false, true] {
        at_every_call(
            if has_log { "SessionEnd after a resume" } else { "SessionEnd" },
            |home, trial| {
                let mut session = busy_session(home, has_log);
                trial.run(
                    home,
                    &mut session.command("wrapup-session-end"),
                    &session.payload("SessionEnd", json!({})),
                );
                session.kill();
                home.start_session("next");
                assert_all_kept(home, &trial.name);
            },
        );
    }
}

#[test]
#[ignore = "needs strace"]
fn session_start() {
    at_every_call("SessionStart", |home, trial| {
        busy_session(home, false).kill();
        let next = home.session("next");
        trial.run(
            home,
            &mut next.command("wrapup-session-start"),
            &next.payload("SessionStart", json!({})),
        );
        home.start_session("later");
        assert_all_kept(home, &trial.name);
    });
}

#[test]
#[ignore = "needs strace"]
fn save() {
    at_every_call("save", |home, trial| {
        home.write("onebrain.yml", "");
        home.wrapup(&["init"]).ok();
        let note = home.write("01-projects/shed.md", "# Shed\n");
        let (mut session, body) =
            (busy_session(home, false), "My summary.\n## Action Items\n- Paint the shed");
        trial.run(home, session.command("wrapup").args(["save", "--body", "-"]), body);
        session.wrapup(&["save", "--body", "-"], body).ok();
        assert_all_kept(home, &trial.name);
        assert_each_once(home, &["My summary.\n"], &trial.name);
        assert_eq!(read(&note).matches("Paint the shed").count(), 1, "{}", trial.name);
    });
}

fn two_orphaned_files(home: &Sandbox) {
    foreign_checkpoint(home, "2026-03-01-0123456789abcdef-checkpoint-01", "Beans", 100);
    foreign_checkpoint(home, "2026-03-02-0123456789abcdef-checkpoint-01", "Leeks", 100);
}

#[test]
#[ignore = "needs strace"]
fn orphan_recovery() {
    at_every_call("recover --orphans", |home, trial| {
        home.wrapup(&["init", "--logs", "07-logs"]).ok();
        two_orphaned_files(home);
        trial.run(home, home.command("wrapup").args(["recover", "--orphans"]), "");
        home.wrapup(&["recover", "--orphans"]).ok();
        assert_each_once(home, &["- Beans\n", "- Leeks\n"], &trial.name);
    });
}

#[test]
#[ignore = "needs strace"]
fn init() {
    at_every_call("init", |home, trial| {
        home.write("logs/session/2026/03/2026-03-04-session-01.md", "# Taken\n");
        let mut session = busy_session(home, true);
        trial.run(home, home.command("wrapup").args(["init", "--logs", "logs"]), "");
        home.wrapup(&["init", "--logs", "logs"]).ok();
        session.exit();
        assert_each_once(
            home,
            &[turn("One"), turn("Two"), turn("Three"), "# Taken".to_owned()],
            &trial.name,
        );
    });
}

fn recover_with(home: &Sandbox, options: &[String]) -> std::process::Child {
    Ran::start(
        &mut traced(home, home.command("wrapup").args(["recover", "--orphans", "--json"]), options),
        "",
    )
}

fn reasons(child: std::process::Child) -> Vec<Value> {
    let report: Value = serde_json::from_str(&Ran::wait(child).stdout).unwrap();
    report["skipped"].as_array().unwrap().iter().map(|file| file["reason"].clone()).collect()
}

#[test]
#[ignore = "needs strace"]
fn an_owner_that_wakes_during_recovery_and_writes_under_the_next_day_stops_it() {
    let home = vault("");
    two_orphaned_files(&home);
    // The first sync is that of the staged log.
    let recovery = recover_with(&home, &inject("fsync", "delay_enter=3s", 1));
    while crate::support::files_under(&home.project.join("07-logs/session")).is_empty() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    foreign_checkpoint(&home, "2026-03-03-0123456789abcdef-checkpoint-01", "Awake", 0);
    assert_eq!(reasons(recovery), ["concurrent_during_recovery"; 3]);
    assert!(crate::support::files_under(&home.project.join("07-logs/session")).is_empty());
}

#[test]
#[ignore = "needs strace"]
fn a_log_that_does_not_read_back_is_discarded_and_a_failed_delete_costs_one_file() {
    let home = vault("");
    two_orphaned_files(&home);
    // The write claims a byte that it never wrote.
    assert_eq!(reasons(recover_with(&home, &inject("write", "retval=1", 1))), ["log_removed"; 2]);
    assert!(home.logs().is_empty() && home.checkpoints().len() == 2);
    assert_eq!(
        reasons(recover_with(&home, &inject("unlink,unlinkat", "error=EACCES", 1))),
        ["delete_failed"]
    );
    assert!(home.logs().len() == 1 && home.checkpoints().len() == 1);
}

#[test]
#[ignore = "needs strace"]
fn a_checkpoint_that_changes_just_before_its_delete_is_kept_and_folded_next_time() {
    let home = vault("");
    two_orphaned_files(&home);
    // The second sync is that of the published log's folder.
    let recovery = recover_with(&home, &inject("fsync", "delay_enter=3s", 2));
    while home.logs().is_empty() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    foreign_checkpoint(&home, "2026-03-02-0123456789abcdef-checkpoint-01", "Onions", 100);
    assert_eq!(reasons(recovery), ["concurrent_during_recovery"]);
    home.wrapup(&["recover", "--orphans"]).ok();
    assert_each_once(&home, &["- Beans\n", "- Leeks\n", "- Onions\n"], "a late change");
}

#[test]
#[ignore = "needs strace"]
fn a_disk_that_stays_full_or_read_only_hurts_no_hook_and_loses_nothing() {
    for fault in
        [inject("fsync,ftruncate", "error=ENOSPC", "1+"), inject("%file", "error=EROFS", "30+")]
    {
        let home = Sandbox::new();
        let mut session = busy_session(&home, true);
        for (hook, event) in [("wrapup-stop", "Stop"), ("wrapup-session-end", "SessionEnd")] {
            Ran::of(
                &mut traced(&home, &session.command(hook), &fault),
                session.payload(event, json!({})),
            )
            .ok();
        }
        session.kill();
        home.start_session("next");
        assert_all_kept(&home, &fault[1]);
    }
}
