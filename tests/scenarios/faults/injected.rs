//! A kill and an error at each file-system call, then a clean run: all is kept, and once.

use serde_json::json;

use super::strace::{at_every_call, at_every_call_in, inject, traced};
use super::{assert_each_once, turn};
use crate::support::{CommandOutput, Sandbox, Session, read, remove};
use crate::wrap::foreign_checkpoint;

/// A session with a log from before, two checkpoints, and a turn that no hook has seen.
pub(super) fn busy_session(home: &Sandbox, has_log: bool) -> Session<'_> {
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

pub(super) fn assert_all_kept(home: &Sandbox, situation: &str) {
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

#[test]
#[ignore = "needs strace"]
fn sweep_after_a_crash() {
    at_every_call("sweep after a crash", |home, trial| {
        busy_session(home, true).kill();
        home.pass_minutes(200);
        trial.run(home, home.command("wrapup").arg("sweep"), "");
        home.checkpoints().iter().for_each(|checkpoint| home.age_file(checkpoint, 100));
        home.wrapup(&["sweep"]).ok();
        assert_all_kept(home, &trial.name);
    });
}

#[test]
#[ignore = "needs strace"]
fn a_sweep_keeps_to_what_the_user_excludes_and_redacts() {
    let home = Sandbox::new();
    let private = home.home.join("private");
    home.write(private.join("a.rs"), "");
    home.configure("exclude = ['~/private']\n[redact]\npatterns = ['ACME-[0-9]+']");
    let crashed = home.start_session("a");
    for mut session in [crashed, home.session("b"), home.session_in("c", private)] {
        session.user_says(&format!("Work of {} on ACME-123", session.id));
        session.claude_edits("a.rs");
        session.kill();
    }
    home.pass_minutes(200);
    at_every_call_in(&home, "sweep with settings", |home, trial| {
        trial.run(home, home.command("wrapup").args(["sweep", "--all"]), "");
        home.checkpoints().iter().for_each(|checkpoint| home.age_file(checkpoint, 100));
        home.wrapup(&["sweep", "--all"]).ok();
        let turns = ["a", "b"].map(|id| turn(&format!("Work of {id} on [REDACTED]")));
        assert_each_once(home, &turns, &trial.name);
        assert_eq!(home.logs().len(), 2, "{}", trial.name);
    });
}

/// The log is then known only by a search of the store.
#[test]
#[ignore = "needs strace"]
fn hooks_that_have_lost_their_state() {
    for (hook, event) in [("wrapup-stop", "Stop"), ("wrapup-session-end", "SessionEnd")] {
        at_every_call(&format!("{event} with no state"), |home, trial| {
            let mut session = busy_session(home, true);
            remove(&home.wrapup_home.join("state"));
            trial.run(home, &mut session.command(hook), &session.payload(event, json!({})));
            session.exit();
            assert_all_kept(home, &trial.name);
        });
    }
}

#[test]
#[ignore = "needs strace"]
fn first_stop_of_a_fork() {
    at_every_call("Stop of a fork", |home, trial| {
        let mut parent = home.start_session("a");
        parent.work("One", "a.rs", "Done.");
        parent.exit();
        let mut fork = home.session("b");
        fork.append(read(&parent.transcript).replace("\"a\"", "\"b\""));
        fork.resume();
        fork.user_says("Two");
        fork.claude_edits("c.rs");
        trial.run(home, &mut fork.command("wrapup-stop"), &fork.payload("Stop", json!({})));
        fork.exit();
        assert_each_once(home, &[turn("One"), turn("Two")], &trial.name);
    });
}

#[test]
#[ignore = "needs strace"]
fn checkpoint_reset() {
    at_every_call("checkpoint reset", |home, trial| {
        let mut session = busy_session(home, false);
        trial.run(home, session.command("wrapup").args(["checkpoint", "reset"]), "");
        session.exit();
        assert_all_kept(home, &trial.name);
    });
}

pub(super) fn two_orphaned_files(home: &Sandbox) {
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
        assert_each_once(home, &["- Beans\n", "- Leeks\n", "- Beans\n- Leeks\n"], &trial.name);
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

#[test]
#[ignore = "needs strace"]
fn a_disk_that_stays_full_or_read_only_hurts_no_hook_and_loses_nothing() {
    for fault in
        [inject("fsync,ftruncate", "error=ENOSPC", "1+"), inject("%file", "error=EROFS", "30+")]
    {
        let home = Sandbox::new();
        let mut session = busy_session(&home, true);
        for (hook, event) in [("wrapup-stop", "Stop"), ("wrapup-session-end", "SessionEnd")] {
            CommandOutput::of(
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
