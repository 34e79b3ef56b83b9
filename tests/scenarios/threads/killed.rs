//! A kill and an error at each file-system call, then a clean run: nothing is lost or doubled.

use serde_json::json;

use super::*;
use crate::faults::strace::at_every_call;

fn working_on_a_thread(home: &Sandbox) -> Session<'_> {
    for tag in ["one", "two"] {
        home.wrapup_with_input(&["pause", "printer", "--body", "-"], body(tag)).ok();
    }
    let mut session = home.start_session("a");
    session.work("Narrow the label", "a.rs", "Narrowed.");
    session
}

#[test]
#[ignore = "needs strace"]
fn closing_a_thread() {
    for crashes in [false, true] {
        at_every_call("save --thread", |home, trial| {
            let mut session = working_on_a_thread(home);
            trial.run(home, session.command("wrapup").args(["save", "--thread"]), "");
            if crashes {
                session.kill();
                session = home.start_session("next");
            }
            session.wrapup(&["save", "--thread"], "").ok();

            let logs: String = home.logs().iter().map(|log| read(log)).collect();
            for text in ["Decided one", "Decided two", "Narrow the label\n<!-- wrapup turn"] {
                assert_eq!(logs.matches(text).count(), 1, "{}: {text}\n{logs}", trial.name);
            }
            assert!(snapshots(home).is_empty() && !pointer(home).exists(), "{}", trial.name);
        });
    }
}

#[test]
#[ignore = "needs strace"]
fn finalizing() {
    at_every_call("SessionEnd in a thread", |home, trial| {
        let mut session = working_on_a_thread(home);
        let payload = session.payload("SessionEnd", json!({}));
        trial.run(home, &mut session.command("wrapup-session-end"), &payload);
        session.kill();
        let next = home.start_session("next");
        let logs: String = home.logs().iter().map(|log| read(log)).collect();
        assert!(logs.contains("Narrowed."), "{}: {}", trial.name, next.banner());
        let was_told = next.banner().contains("got no snapshot");
        let added = snapshots(home).len() - 2;
        assert!(added == 1 || (added == 0 && was_told), "{}: {added}", trial.name);
    });
}

#[test]
#[ignore = "needs strace"]
fn pausing() {
    at_every_call("pause", |home, trial| {
        let mut session = working_on_a_thread(home);
        let args = ["pause", "gate", "--body", "-"];
        trial.run(home, session.command("wrapup").args(args), &body("three"));
        session.wrapup(&args, &body("three")).ok();
        assert_eq!(
            (snapshots(home).len(), &*read(&pointer(home))),
            (3, "gate\n"),
            "{}",
            trial.name
        );
    });
}
