//! A start is told of the work, not just of the last closed session.

use super::true_now::{commit, git, repository, writes};
use crate::support::{Sandbox, remove};

fn session_on(home: &Sandbox, branch: &str, request: &str) {
    let mut session = home.start_session(&format!("{request} at {}", home.now()));
    session.branch = branch.into();
    session.work(request, "a.rs", "Done.");
    session.exit();
    home.pass_minutes(1);
}

#[test]
fn a_session_that_is_still_open_is_briefed_and_left_untouched() {
    let home = repository();
    session_on(&home, "main", "Fix the older typo");
    let mut open = home.start_session("open");
    open.user_says("Move the tables to Postgres");
    writes(&mut open, &home, "b.sql");
    open.claude_says("The keys are still missing.");
    open.stop_hook();
    let checkpoint = open.checkpoint_text();

    let next = home.start_session("next");
    insta::assert_snapshot!(format!("{}\n\n{}", next.briefed_line(), next.context()));
    assert_eq!((open.checkpoint_text(), home.logs().len()), (checkpoint, 1));

    session_on(&home, "main", "Fix the newer typo");
    home.write("mine.txt", "not the session's");
    let told = home.wrapup(&["brief"]).ok();
    let beside = told.lines().find(|line| line.starts_with("Also at work in this checkout"));
    assert!(beside.is_some_and(|line| line.ends_with("not committed: b.sql")), "{told}");
}

#[test]
fn an_open_session_is_nudged_once_it_has_been_quiet() {
    let home = Sandbox::new();
    let mut open = home.start_session("open");
    open.work("Move the tables to Postgres", "b.sql", "Done.");
    assert_eq!(home.start_session("early").banner(), "");
    home.pass_minutes(11);
    assert!(home.start_session("due").banner().contains("still open, with no summary → /wrapup"));
    assert_eq!(home.start_session("again").banner(), "");
}

#[test]
fn a_branch_keeps_its_goal_behind_any_number_of_other_sessions() {
    let home = repository();
    git(&home, &["branch", "tides"]);
    session_on(&home, "tides", "Build the tide cache from scratch");
    (1..=9).for_each(|step| session_on(&home, "tides", &format!("Take step {step} of the cache")));
    let log =
        crate::support::read(&home.logs()[0]).replace("tides", "main").replace("the tide", "a");
    for number in 1..=40 {
        let other = log.replace("session_token: ", &format!("session_token: x{number}"));
        let name = format!("session/2026/04/2026-04-01-session-{number:02}.md");
        home.write(home.store().join(name), other.replace("2026-03-04", "2026-04-01"));
    }
    home.set_clock("2026-04-02T09:00:00Z");
    git(&home, &["checkout", "-q", "tides"]);
    let told = home.wrapup(&["brief"]).ok();
    insta::assert_snapshot!(home.masked(&told));

    remove(&home.wrapup_home.join("state"));
    assert_eq!(home.wrapup(&["brief"]).ok(), told);
    let listed = |args: &[&str]| home.wrapup(args).json().as_array().unwrap().len();
    assert_eq!(listed(&["list", "--json", "--branch"]), 10);
    assert_eq!(listed(&["list", "--json", "--branch", "main"]), 40);
}

#[test]
fn on_the_default_branch_a_chain_of_clears_is_one_piece_of_work() {
    let home = repository();
    let mut mine = home.start_session("one");
    mine.work("Port the importer to the new schema", "a.rs", "The reader is ported.");
    session_on(&home, "main", "Fix an unrelated typo");
    mine.clear("two");
    mine.work("Go on with the writer", "b.rs", "The writer is ported.");
    mine.clear("three");
    let told = mine.context();
    assert!(told.contains("Port the importer") && told.contains("The writer is ported."), "{told}");
    assert!(!told.contains("unrelated"), "{told}");
}

#[test]
fn a_session_that_went_on_after_its_log_was_committed_is_briefed_whole() {
    let home = repository();
    home.wrapup(&["init", "--logs", "docs/log"]).ok();
    let mut session = home.start_session("a");
    session.work("Port the importer", "a.rs", "It is ported.");
    session.wrapup(&["save", "--body", "-"], "## What We Worked On\nThe old ids stay.\n").ok();
    commit(&home, "Port it");
    session.chat("Is it pushed?", "Not yet.");
    session.exit();
    let told = home.wrapup(&["brief"]).ok();
    for part in ["Port the importer", "The old ids stay.", "Not yet.", "clean now"] {
        assert!(told.contains(part), "{told}");
    }
    assert!(home.logs().len() == 2 && !told.contains("Earlier sessions"), "{told}");
}

#[test]
fn a_branch_fits_one_screen() {
    let home = repository();
    git(&home, &["checkout", "-qb", "tides"]);
    let mut first = home.start_session("first");
    first.branch = "tides".into();
    first.user_says("Build a cache for the tide tables, so that the page loads offline");
    writes(&mut first, &home, "cache.rs");
    first.claude_runs("gh pr create --fill", "https://github.com/acme/tides/pull/7", true);
    let body = "## Key Decisions\n- One file a port\n## Action Items\n- [ ] Expire old tables\n";
    first.wrapup(&["save", "--body", "-"], body).ok();
    first.exit();
    commit(&home, "Cache the tables");
    let mut second = home.start_session("second");
    second.branch = "tides".into();
    second.user_says("Tidy the ignore file");
    writes(&mut second, &home, ".gitignore");
    second.claude_says("Done. Shall I commit?");
    second.exit();

    let shown = home.masked(&home.wrapup(&["branch"]).ok());
    insta::assert_snapshot!(shown.replace(&home.git(&["rev-parse", "--short", "HEAD"]), "[sha]"));
    assert_eq!(home.wrapup(&["branch", "--json"]).json()["now"]["uncommitted"][0], ".gitignore");
    assert!(home.wrapup(&["branch", "nothing"]).fails(1).contains("no session is stored"));
}
