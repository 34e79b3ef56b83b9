//! What a fold makes of a log that is there already.

use std::path::Path;

use wrapup::log::session_log::Status;
use wrapup::session::Session;
use wrapup::session::Workspace;
use wrapup::session::fold::{Closing, Fold};
use wrapup::store::{Lock, LockWait, LogIndex};

use super::{foreign_checkpoint, vault};
use crate::support::{Sandbox, read};

const TOKEN: &str = "0123456789abcdef";

fn recover(home: &Sandbox) {
    home.wrapup(&["recover", "--orphans"]).ok();
}

#[test]
fn a_leftover_that_the_log_holds_is_deleted_and_changes_nothing() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("One", "a.rs", "Done.");
    let (leftover, text) = (home.checkpoints().remove(0), session.checkpoint_text());
    session.exit();
    let log = home.only_log();
    home.age_file(&home.write(leftover, text), 100);
    recover(&home);
    assert_eq!((home.only_log(), home.checkpoints().len()), (log, 0));
}

#[test]
fn saving_again_with_nothing_new_names_the_log() {
    let home = vault("");
    foreign_checkpoint(&home, &format!("2026-03-01-{TOKEN}-checkpoint-01"), "Beans", 0);
    for _ in 0..2 {
        let report = home.wrapup(&["save", "--json", "--session", TOKEN]).json();
        assert_eq!(Path::new(report["log"].as_str().unwrap()), home.logs()[0]);
    }
}

#[test]
fn a_wrap_up_stands_through_late_rows_but_not_through_a_note() {
    let home = vault("");
    let mut session = home.start_session("a");
    session.work("One", "a.rs", "Done.");
    let (earlier, text) = (home.checkpoints().remove(0), session.checkpoint_text());
    session.user_says("Fix that too, then wrap up");
    session.claude_edits("b.rs");
    session.wrapup(&["save"], "").ok();
    let is_wrapped_after_a_close = || {
        session.end_hook("other");
        assert!(home.checkpoints().is_empty());
        !home.only_log().contains("auto-saved: true")
    };

    home.write(&earlier, format!("{text}\n"));
    assert!(is_wrapped_after_a_close());
    foreign_checkpoint(&home, &format!("2026-03-04-{}-checkpoint-09", session.token), "Beans", 0);
    assert!(!is_wrapped_after_a_close());
    home.write(&earlier, format!("{text}\n\n"));
    assert!(!is_wrapped_after_a_close());
}

#[test]
fn more_work_in_the_turn_that_wrapped_up_undoes_the_wrap_up() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("Fix it, then wrap up");
    session.claude_edits("a.rs");
    session.wrapup(&["save"], "").ok();
    session.claude_edits("b.rs");
    session.exit();
    assert!(home.only_log().contains("auto-saved: true"));
}

#[test]
fn the_remark_on_a_file_that_was_left_out_goes_when_it_is_taken_in() {
    let home = vault("");
    let name = |number| format!("2026-03-01-{TOKEN}-checkpoint-0{number}");
    foreign_checkpoint(&home, &name(1), "Beans", 100);
    home.age_file(&home.write(format!("07-logs/checkpoint/{}.md", name(2)), ""), 100);
    recover(&home);
    assert!(home.only_log().contains("could not be read"));
    foreign_checkpoint(&home, &name(2), "Leeks", 100);
    recover(&home);
    let log = home.only_log();
    assert!(!log.contains("could not be read") && log.contains("\n# Session Summary"), "{log}");
}

#[test]
fn only_what_someone_added_to_the_frontmatter_becomes_a_reference() {
    for (keys, is_kept) in [
        ("tags: [checkpoint, session-log]\ntrigger: stop\nbranch: main", false),
        ("tags:\n  - Checkpoint\n  - 'session-log'", false),
        ("trigger: stop\n  by my own hand", true),
        ("time: 2026-03-01T09:00:00Z", true),
        ("pause: 01\ntime: after lunch", true),
        ("pause: 01\ntime: 2026-03-01T09:00:00Z", false),
    ] {
        let home = vault("");
        let path = format!("07-logs/checkpoint/2026-03-01-{TOKEN}-checkpoint-01.md");
        home.age_file(&home.write(path, format!("---\n{keys}\n---\nPlanted.\n")), 100);
        recover(&home);
        assert_eq!(home.only_log().contains("## References"), is_kept, "{}", home.only_log());
    }
}

#[test]
fn a_log_that_appeared_since_the_listing_is_continued_only_by_its_own_session() {
    for (first, logs) in [(TOKEN, 1), ("fedcba9876543210", 2)] {
        let home = vault("");
        let (env, index) = (home.env(), LogIndex::default());
        let space = Workspace::here(&env).unwrap();
        index.return_number(
            index.take_number(&space.store, "2026-03-01".parse().unwrap(), 0).unwrap(),
        );
        foreign_checkpoint(&home, &format!("2026-03-01-{first}-checkpoint-01"), "Beans", 100);
        recover(&home);
        foreign_checkpoint(&home, &format!("2026-03-01-{TOKEN}-checkpoint-02"), "Leeks", 100);

        let mut session = Session::of_token(&space, TOKEN, LockWait::Command).unwrap();
        session.share_index(&index);
        let log = session.fold(Closing::new(Status::Recovered)).unwrap().log.unwrap();

        assert_eq!(home.logs().len(), logs);
        assert!(!read(&log).contains("Earlier parts"));
        assert!(read(&log).contains("- Leeks") && read(&home.logs()[0]).contains("- Beans"));
    }
}

#[test]
fn a_fold_needs_only_a_lock_and_the_checkpoints() {
    let home = vault("");
    foreign_checkpoint(&home, &format!("2026-03-01-{TOKEN}-checkpoint-01"), "Beans", 100);
    let env = home.env();
    let space = Workspace::here(&env).unwrap();
    let fold = Fold {
        space: &space,
        lock: &Lock::session(&env, TOKEN, LockWait::None).unwrap(),
        token: TOKEN,
        closing: Closing::new(Status::Recovered),
        closed_by: None,
    };

    let folded = fold.run(&LogIndex::default(), space.store.checkpoints().unwrap()).unwrap();

    assert!(read(&folded.log.unwrap()).contains("- Beans") && home.checkpoints().is_empty());
}
