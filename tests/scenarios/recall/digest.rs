use chrono::TimeDelta;

use super::foreign_log;
use crate::capture::true_now::{commit, git, repository, writes};
use crate::support::Sandbox;

fn session_on(home: &Sandbox, id: &str, branch: &str, request: &str, reply: &str) {
    let mut session = home.start_session(id);
    session.branch = branch.into();
    session.user_says(request);
    writes(&mut session, home, &format!("{id}.rs"));
    session.claude_says(reply);
    session.stop_hook();
    session.exit();
}

fn digest(home: &Sandbox, arguments: &[&str]) -> String {
    home.wrapup(&[&["digest"], arguments].concat()).ok()
}

#[test]
fn a_digest_has_the_period_alone() {
    let home = Sandbox::new();
    foreign_log(&home, "2026-03-01", "## Summary\nLong ago.");
    let mut session = home.start_session("a");
    session.work("Add a rate limit to the login route", "a.rs", "Added a token bucket.");
    for (subject, days) in [("1111111] Limit <b>logins", 3), ("3fa91c2] Test the limit", 1)] {
        session.user_says("Commit it");
        session.claude_plans(&[("Start Redis", "pending")]);
        session.claude_runs("git commit -am x", &format!("[main {subject}"), true);
        session.claude_says("Committed. Shall I push?");
        session.stop_hook();
        home.pass(TimeDelta::days(days));
    }
    session.exit();

    let periods = [&[][..], &["--since", "2w", "--until", "2026-03-05"], &["--since", "today"]];
    insta::assert_snapshot!(periods.map(|period| digest(&home, period)).join("=====\n"));
}

#[test]
fn a_note_stands_for_a_session_only_where_there_is_no_reply() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("Limit the logins to five", "a.rs", "Added a token bucket.");
    home.wrapup(&["note", "--session", "a", "Staging resets on Mondays"]).ok();
    home.wrapup(&["note", "--session", "a", "--section", "question", "Nothing open"]).ok();
    session.exit();
    home.wrapup(&["note", "Called the shop"]).ok();

    let text = digest(&home, &[]);
    assert!(
        text.contains(": Added a token bucket.") && text.contains(": Called the shop"),
        "{text}"
    );
    assert!(!text.contains("Staging") && !text.contains("Asked"), "{text}");
}

#[test]
fn what_is_open_is_checked_against_git() {
    let home = repository();
    git(&home, &["checkout", "-qb", "limits"]);
    session_on(&home, "a", "limits", "Limit the logins to five", "It is in. Shall I commit?");
    let before = digest(&home, &[]);
    assert!(before.contains("- Not committed: `a.rs`\n- Asked: Shall I commit?"), "{before}");

    commit(&home, "Limit by hand");
    let committed = digest(&home, &[]);
    assert!(
        committed.contains("Asked (1 commit since)") && !committed.contains("Not committed"),
        "{committed}"
    );

    git(&home, &["checkout", "-q", "main"]);
    git(&home, &["merge", "-q", "--no-ff", "-m", "Merge branch 'limits'", "limits"]);
    let merged = digest(&home, &[]);
    assert!(merged.contains("merged into main") && !merged.contains("Asked"), "{merged}");
}

#[test]
fn a_busy_week_fits_two_screens_and_one_branch_has_its_detail() {
    let home = Sandbox::new();
    let summary = "The limit now holds for every route, and across restarts. ".repeat(4);
    for number in 0..90 {
        let text = format!(
            "---\ndate: 2026-03-0{}\nbranch: topic-{}\ntitle: Session {number}\n---\n## Summary\n{summary}",
            number % 3 + 1,
            number % 30
        );
        home.write(
            home.store().join(format!("session/2026-03-01-session-{}.md", number + 10)),
            text,
        );
    }

    let week = digest(&home, &["--since", "7d"]);
    assert!(week.lines().count() <= 100 && week.matches("`topic-").count() == 30, "{week}");
    let branch = digest(&home, &["--since", "7d", "--branch", "topic-4"]);
    assert_eq!((branch.matches("topic-").count(), branch.matches("**Session").count()), (1, 3));
    let json = home.wrapup(&["digest", "--since", "7d", "--json"]).json();
    assert_eq!(json["projects"][0]["done"].as_array().unwrap().len(), 90);
}
