//! A word that a person took out of a log stays out when the session goes on.

use crate::support::{Sandbox, Session};

/// Plays `before`, takes the word out of the log, resumes, plays `after`, and gives the log.
#[track_caller]
fn edited_between(before: impl Fn(&mut Session), after: impl Fn(&mut Session)) -> String {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("Begin");
    before(&mut session);
    session.stop_hook();
    session.exit();
    assert!(session.log().contains("zqotter7"));
    home.write(&home.logs()[0], session.log().replace("zqotter7", "xxx"));

    session.resume();
    after(&mut session);
    session.stop_hook();
    assert!(!home.wrapup(&["show"]).ok().contains("zqotter7"));
    session.exit();

    let log = session.log();
    assert!(!log.contains("zqotter7") && !log.contains("wrapup repeat"), "{log}");
    assert!(home.checkpoints().is_empty());
    log
}

fn plans(session: &mut Session) {
    session.claude_plans(&[("Rotate zqotter7", "pending"), ("Oil the hinge", "pending")]);
    session.claude_says("Planned.");
}

#[test]
fn a_todo_that_is_ticked_or_dropped_does_not_bring_it_back() {
    let ticked = [("Rotate zqotter7", "completed"), ("Oil the hinge", "completed")];
    for (list, sign) in [(&ticked[..], 'x'), (&ticked[1..], '-')] {
        let log = edited_between(plans, |session| {
            session.user_says("Go on");
            session.claude_plans(&[list, &[("Sand the door", "completed")]].concat());
            session.claude_plans(&[("Paint the fence", "pending")]);
            session.claude_says("Done.");
            session.stop_hook();
            session.user_says("And the rest");
            session.claude_plans(&[("Paint the fence", "completed")]);
            session.claude_says("Done.");
        });
        let masked = format!("[{sign}] Rotate [removed]");
        for todo in [&masked, "[x] Oil the hinge", "[x] Sand the door", "[x] Paint the fence"] {
            assert_eq!(log.matches(todo).count(), 1, "{log}");
        }
    }
}

#[test]
fn a_todo_that_goes_stale_does_not_bring_it_back() {
    let log = edited_between(plans, |session| {
        (0..9).for_each(|number| session.chat(&format!("Question {number}"), "Answered."));
    });
    assert!(log.contains("- [ ] Rotate xxx\n- [ ] Oil the hinge _(possibly stale)_\n"), "{log}");
}

#[test]
fn an_error_that_is_mended_does_not_bring_it_back() {
    let fails = |session: &mut Session| {
        session.claude_runs("cargo test", "error: bad key zqotter7", false);
        session.claude_says("It fails.");
    };
    let log = edited_between(fails, |session| {
        session.user_says("Mend it");
        session.claude_edits("a.rs");
        session.claude_runs("cargo test", "test result: ok. 1 passed", true);
        session.claude_runs("cargo clippy", "error: unused variable", false);
        session.claude_runs("cargo clippy", "Finished", true);
        session.claude_says("Mended.");
    });
    assert!(log.contains("failed earlier, then passed after changes to `a.rs`"), "{log}");
    assert!(log.contains("bad key [removed]") && log.contains("unused variable"), "{log}");
}

#[test]
fn a_chosen_option_does_not_bring_it_back() {
    let offers = |session: &mut Session| {
        session.claude_says("Two ways:\n\n1. Keep the cache\n2. Revoke zqotter7 now\n\nWhich one?");
    };
    let log = edited_between(offers, |session| session.work("2", "a.rs", "Revoked."));
    assert!(log.contains("Revoke [removed] now (your choice"), "{log}");
}

#[test]
fn the_reason_for_a_refusal_does_not_bring_it_back() {
    let is_refused = |session: &mut Session| {
        let refusal = "The user doesn't want to proceed with this tool use.";
        session.claude_runs("deploy zqotter7", refusal, false);
        session.user_says("[Request interrupted by user for tool use]");
    };
    let log = edited_between(is_refused, |session| session.chat("no, use staging instead", "OK."));
    assert!(log.contains("Refused running `deploy [removed]`: “no, use staging"), "{log}");
}

fn uses_it(session: &mut Session) {
    session.claude_runs("deploy --key zqotter7 && git push", "", true);
    session.claude_says("Deploying with zqotter7.");
}

fn is_woken(session: &mut Session) {
    session.user_says("<task-notification>\n<status>completed</status>\n</task-notification>");
    session.claude_says("The rollout has finished.");
}

#[test]
fn a_last_turn_that_goes_on_does_not_bring_it_back() {
    let log = edited_between(uses_it, |session| {
        is_woken(session);
        session.stop_hook();
        session.claude_edits("notes.md");
        session.claude_says("Noted.");
    });
    assert!(
        log.contains("Deploying with xxx.") && log.contains("Deploying with [removed]."),
        "{log}"
    );
    assert!(log.contains("The rollout has finished.") && log.contains("notes.md"), "{log}");
}

#[test]
fn nor_does_a_recovery_of_that_turn() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("Begin");
    uses_it(&mut session);
    session.exit();
    home.write(&home.logs()[0], session.log().replace("zqotter7", "xxx"));
    is_woken(&mut session);
    session.user_says("And tidy up");
    session.claude_edits("a.rs");

    home.wrapup(&["recover", "--latest", "--auto"]).ok();

    let log = session.log();
    assert!(log.contains("The rollout has finished.") && !log.contains("zqotter7"), "{log}");
}

#[test]
fn nor_does_that_turn_if_only_a_command_had_the_word() {
    let runs_it = |session: &mut Session| {
        session.claude_runs("npm install zqotter7", "", true);
        session.claude_says("Installed.");
    };
    assert!(edited_between(runs_it, is_woken).contains("The rollout has finished."));
}
