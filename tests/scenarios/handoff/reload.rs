//! The newest entry comes back after `/clear`, once, in the client that saved it.

use super::*;
use crate::support::Session;

fn hand_off(session: &mut Session, body: &str) -> CommandOutput {
    session.wrapup(&["checkpoint", "save", "fix-login", "--body", "-"], body)
}

#[test]
fn the_next_clear_of_that_client_alone_reloads_the_newest_entry() {
    let home = Sandbox::new();
    let (mut ours, mut other) = (home.start_session("a1"), home.start_session("b1"));
    hand_off(&mut ours, "the older step").ok();
    assert!(hand_off(&mut ours, "the newest step").ok().contains("/clear"));

    other.clear("b2");
    assert!(!other.banner().contains("reloaded"));
    assert!(!home.start_session("c1").banner().contains("reloaded"));
    ours.clear("a2");
    assert!(ours.context().contains("newest step") && !ours.context().contains("older step"));
    assert!(ours.banner().contains("/clear") && ours.banner().contains("fix_login"));
    assert_eq!(ours.wrapup(&["checkpoint", "save", "--json"], "").json()["label"], "fix_login");
    ours.clear("a3");
    ours.clear("a4");
    assert!(!ours.banner().contains("reloaded"));
}

#[test]
fn a_compaction_is_announced_once_and_leaves_the_flag_armed() {
    let home = Sandbox::new();
    let mut session = home.start_session("a1");
    hand_off(&mut session, "the next step").ok();
    session.start_hook("compact");
    assert!(
        session.banner().contains("compact")
            && session.context().contains("checkpoint show fix_login")
    );
    assert!(!session.context().contains("the next step"));
    session.start_hook("compact");
    assert!(!session.banner().contains("compact"));
    session.clear("a2");
    assert!(session.context().contains("the next step"));
}

#[test]
fn a_stale_flag_expires() {
    let home = Sandbox::new();
    let mut session = home.start_session("a1");
    hand_off(&mut session, "the next step").ok();
    home.pass_minutes(25 * 60);
    session.clear("a2");
    assert!(!session.banner().contains("reloaded"));
}

#[test]
fn a_long_entry_fits_the_clients_limit_and_keeps_the_worktree_step() {
    let home = Sandbox::new();
    home.git_init();
    let mut session = home.session_in("a1", add_worktree(&home));
    session.start_hook("startup");
    hand_off(&mut session, &"📅 ".repeat(20_000)).ok();
    session.clear("a2");
    assert!(session.context().encode_utf16().count() < 10_000);
    assert!(session.context().contains("EnterWorktree path="));
    assert!(session.context().contains("wrapup checkpoint show fix_login --newest"));
}

#[test]
fn failing_to_arm_is_only_a_warning() {
    let home = Sandbox::new();
    let mut session = home.start_session("a1");
    home.write(home.wrapup_home.join("state/reload"), "in the way");
    let ran = hand_off(&mut session, "the next step");
    assert!(ran.code == 0 && ran.stderr.contains("not armed"), "{ran:?}");
    assert!(original(&home).contains("the next step"));
}
