//! A wrap-up, a pause and a handoff give one answer between them.

use super::*;

fn hand_off(session: &mut Session<'_>, step: &str) {
    let body = format!("## Completed\n- The header\n## Next\n- [x] An old step\n- {step}\n");
    skill(session, "handoff", &["checkpoint", "save", "invoice-pdf", "--body", "-"], &body);
}

fn resume_with(home: &Sandbox) -> Value {
    home.wrapup(&["resume", "--json"]).json()["resume_with"].clone()
}

#[test]
fn a_handoff_reaches_the_next_session_on_its_branch_after_a_quit() {
    let home = Sandbox::new();
    home.git_init();
    let mut session = home.start_session("first");
    session.work("Render invoices", "a.rs", "Begun.");
    hand_off(&mut session, "Render the lines");
    session.exit();
    home.pass_minutes(120);

    let next = home.start_session("next");
    assert_has(next.context(), &["invoice_pdf", "The header", "Render the lines"]);
    assert!(!next.banner().contains("without a summary"));
    home.git(&["checkout", "-qb", "other"]);
    assert!(!home.start_session("elsewhere").context().contains("Render the lines"));
}

#[test]
fn the_step_that_was_given_last_is_the_only_one() {
    let home = Sandbox::new();
    let mut session = home.start_session("first");
    session.work("Render invoices", "a.rs", "Begun.");
    pause(&mut session, "invoices", "pause");
    home.pass_minutes(5);
    hand_off(&mut session, "Render the lines");
    assert_eq!(resume_with(&home), "Render the lines");
    let brief = home.wrapup(&["brief"]).ok();
    assert!(brief.contains("Render the lines") && !brief.contains("Step after pause"), "{brief}");

    home.pass_minutes(5);
    let summary = "## Action Items\n- [ ] Add the totals\n";
    skill(&mut session, "wrapup", &["save", "--keep-thread", "--body", "-"], summary);
    session.exit();
    assert_eq!(resume_with(&home), "Add the totals");
    let next = home.start_session("next");
    assert_has(next.banner(), &["Add the totals"]);
    assert!(!next.context().contains("Render the lines"), "{}", next.context());
}

#[test]
fn other_work_on_the_branch_adds_a_snapshot_and_leaves_the_step() {
    let home = Sandbox::new();
    paused_thread(&home, "invoices");
    let before = snapshots(&home).len();
    home.pass_minutes(5);
    let mut session = home.start_session("typo");
    session.work("Fix the typo", "README.md", "Fixed. Want me to also spell-check the docs?");
    session.exit();
    assert_eq!(snapshots(&home).len(), before + 1);
    assert_eq!(resume_with(&home), "Step after invoices.");
}

#[test]
fn a_thread_is_not_announced_in_an_unrelated_worktree() {
    let home = Sandbox::new();
    home.git_init();
    paused_thread(&home, "invoices");
    let worktree = home.home.join("hotfix");
    home.git(&["worktree", "add", "-qb", "hotfix", worktree.to_str().unwrap()]);
    let mut there = home.session_in("there", worktree);
    there.start_hook("startup");
    assert!(!there.context().contains("Active thread") && !there.banner().contains("thread"));
    assert_has(home.start_session("here").banner(), &["thread invoices"]);
}

#[test]
fn the_closing_log_has_the_decisions_of_sessions_that_kept_the_thread() {
    let home = Sandbox::new();
    paused_thread(&home, "invoices");
    home.pass_minutes(5);
    let mut middle = home.start_session("middle");
    middle.work("Go on", "a.rs", "Done.");
    let summary = "## Key Decisions\n- Totals are rounded last\n";
    skill(&mut middle, "wrapup", &["save", "--keep-thread", "--body", "-"], summary);
    middle.exit();
    let mut last = home.start_session("last");
    skill(&mut last, "wrapup", &["save", "--thread"], "");
    assert_has(&last.log(), &["Totals are rounded last"]);
}

#[test]
fn a_pause_and_a_handoff_count_as_wrapped_and_a_backfill_counts_nowhere() {
    let home = Sandbox::new();
    let mut handed = home.start_session("handed");
    handed.work("Render invoices", "a.rs", "Begun.");
    hand_off(&mut handed, "Render the lines");
    handed.exit();
    paused_thread(&home, "invoices");
    let mut unseen = home.session("unseen");
    unseen.user_says("Old work");
    unseen.claude_edits("b.rs");
    unseen.kill();
    home.wrapup(&["sweep", "--idle-min", "0"]).ok();
    let stats = home.wrapup(&["stats", "--json"]).json();
    let figures =
        ["sessions_opened", "sessions_wrapped", "backfilled"].map(|key| stats[key].as_u64());
    assert_eq!(figures, [Some(2), Some(2), Some(1)]);
}

#[test]
fn a_low_rate_is_told_once_even_while_the_nudge_rests() {
    let home = Sandbox::new();
    let mut reminders = 0;
    for number in 0..12 {
        let mut session = home.start_session(&format!("s{number}"));
        reminders += usize::from(session.banner().contains("wrap rate is low"));
        session.work("Fix a typo", "README.md", "Fixed.");
        session.exit();
        home.pass_minutes(2 * 24 * 60);
    }
    assert_eq!(reminders, 1);
}

#[test]
fn a_summary_that_says_none_is_told_what_is_open() {
    let home = Sandbox::new();
    let mut session = home.start_session("first");
    session.user_says("Fix the rounding");
    session.claude_plans(&[("Round half up", "pending")]);
    session.claude_runs("cargo test", "test rounding ... FAILED", false);
    let summary =
        "## What We Worked On\nRounding.\n## Action Items\nNone\n## Open Questions\nNone\n";
    let report = skill(&mut session, "wrapup", &["save", "--body", "-"], summary);
    assert_eq!(
        report["still_open"],
        serde_json::json!(["`cargo test` still fails", "Round half up"])
    );
}

#[test]
fn resume_tells_of_a_later_handoff_by_other_work_on_the_branch() {
    let home = Sandbox::new();
    paused_thread(&home, "invoices");
    home.pass_minutes(5);
    hand_off(&mut home.start_session("other"), "Render the lines");
    let report = home.wrapup(&["resume", "--json"]).json();
    assert_eq!(report["resume_with"], "Step after invoices.");
    assert_has(&report["warnings"].to_string(), &["Render the lines"]);
}

#[test]
fn gits_answer_at_the_end_makes_no_snapshot_after_a_pause() {
    let home = Sandbox::new();
    home.git_init();
    paused_thread(&home, "invoices");
    assert_eq!(snapshots(&home).len(), 1);
}
