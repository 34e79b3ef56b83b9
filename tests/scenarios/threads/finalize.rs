//! The automatic snapshot: who leaves one, and each skip rule from both sides.

use super::*;

/// How many snapshots ending the session adds.
fn added_by_exit(home: &Sandbox, session: &mut Session<'_>) -> usize {
    let before = snapshots(home).len();
    session.exit();
    snapshots(home).len() - before
}

#[test]
fn the_snapshot_has_the_last_request_the_next_step_the_open_items_and_a_link() {
    let home = Sandbox::new();
    paused_thread(&home, "printer");
    let mut session = home.start_session("b");
    session.wrapup(&["resume"], "").ok();
    session.user_says("Narrow the\n## layout");
    session.claude_edits("label.rs");
    session.claude_plans(&[("Task printer", "completed"), ("Test accents", "pending")]);
    session.claude_says("Narrowed.");
    session.stop_hook();
    session.exit();

    let snapshot = last_snapshot(&home);
    let link = format!("`wrapup show {}`", session.token);
    assert_has(
        &snapshot,
        &[
            "trigger: auto-finalize",
            "## Where I Stopped\n\nAuto-finalized at session end. ",
            "“Narrow the ## layout”",
            "## Resume With\n\nTest accents\n",
            "- [x] Task printer\n- [ ] Test accents\n",
            &link,
        ],
    );
    assert!(home.wrapup(&["show", &session.token]).ok().contains("Narrowed."));
    assert_has(&home.wrapup(&["resume"]).ok(), &["Stopped at printer.", "Open tasks (1)"]);
}

#[test]
fn a_crashed_session_leaves_its_snapshot_before_the_next_start_names_the_thread() {
    let home = Sandbox::new();
    paused_thread(&home, "printer");
    let mut session = home.start_session("b");
    session.wrapup(&["resume"], "").ok();
    session.user_says("Move the lexer");
    session.claude_edits("lexer.rs");
    session.kill();
    let next = home.start_session("c");
    assert!(next.context().contains("Finish the request “Move the lexer”."));
    assert_eq!(snapshots(&home).len(), 2);
}

fn resume_with(home: &Sandbox) -> Value {
    home.wrapup(&["threads", "--json"]).json()[0]["resume_with"].clone()
}

/// A session in the middle of a turn that has changed a file.
fn at_work<'a>(home: &'a Sandbox, request: &str) -> Session<'a> {
    let mut session = home.start_session(request);
    session.user_says(request);
    session.claude_edits("a.rs");
    home.pass_minutes(60);
    session
}

#[test]
fn work_from_before_the_last_pause_is_no_part_of_the_thread() {
    let home = Sandbox::new();
    let mut unrelated = at_work(&home, "Move the lexer");
    paused_thread(&home, "printer");
    unrelated.kill();
    assert!(home.start_session("next").banner().contains("recovered a crashed session"));
    assert_eq!((snapshots(&home).len(), resume_with(&home)), (1, "Step after printer.".into()));
}

#[test]
fn the_latest_work_sets_the_step_in_whichever_order_sessions_close() {
    for order in [[0, 1], [1, 0]] {
        let home = Sandbox::new();
        paused_thread(&home, "printer");
        let mut sessions = [at_work(&home, "The earlier"), at_work(&home, "The later")];
        sessions.iter_mut().for_each(|session| drop(session.wrapup(&["resume"], "").ok()));
        for at in order {
            sessions[at].kill();
            home.wrapup(&["recover", "--orphans"]).ok();
            home.pass_minutes(60);
        }
        assert_eq!(snapshots(&home).len(), 3);
        assert_eq!(resume_with(&home), "Finish the request “The later”.", "{order:?}");
    }
}

#[test]
fn a_pause_that_named_no_step_does_not_outlast_the_next_request() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("Print the barcode", "a.rs", "It prints.");
    skill(&mut session, "pause", &["pause", "printer"], "");
    session.work("Wrap the names", "a.rs", "Wrapped.");
    session.exit();
    assert_eq!(resume_with(&home), "Go on from “Wrap the names”.");
}

#[test]
fn in_git_a_session_belongs_by_resuming_or_by_a_change_on_the_threads_branch() {
    let home = Sandbox::new();
    home.git_init();
    paused_thread(&home, "printer");
    let added = |id: &str, branch: &str, resumes: bool, changes: bool| {
        let mut session = home.start_session(id);
        session.branch = branch.into();
        if resumes {
            skill(&mut session, "unpause", &["resume"], "");
        }
        if changes {
            session.work("Change it", "a.rs", "Changed.")
        } else {
            session.chat("Why so?", "Because.")
        }
        added_by_exit(&home, &mut session)
    };
    assert_eq!(added("reads", "main", false, false), 0);
    assert_eq!(added("works elsewhere", "side", false, true), 0);
    assert_eq!(added("resumes elsewhere", "side", true, false), 1);
    assert!(last_snapshot(&home).contains("With\n\nStep after printer."), "talk keeps the step");
    assert_eq!(added("still elsewhere", "side", false, true), 0);
    assert_eq!(added("works", "main", false, true), 1);
    assert_eq!(added("moves it", "side", true, true), 1);
    assert_eq!(added("left behind", "main", false, true), 0);
}

#[test]
fn outside_git_any_change_belongs_and_another_tools_orphan_does_not() {
    let home = Sandbox::new();
    paused_thread(&home, "printer");
    let mut session = home.start_session("b");
    session.branch = "anything".into();
    session.work("Change it", "a.rs", "Changed.");
    assert_eq!(added_by_exit(&home, &mut session), 1);

    let orphan = home.store().join("checkpoint/2026-02-11-k3x9qa-checkpoint-01.md");
    home.age_file(&home.write(&orphan, "## What We Worked On\n\nThe garden.\n"), 600);
    home.wrapup(&["save", "--session", home.known("c")]).ok();
    assert!(!orphan.exists() && snapshots(&home).len() == 2);
}

#[test]
fn a_session_without_a_checkpoint_is_skipped() {
    for (talks, expected) in [(false, 0), (true, 1)] {
        let home = Sandbox::new();
        paused_thread(&home, "printer");
        let mut session = home.start_session("b");
        skill(&mut session, "unpause", &["resume"], "");
        if talks {
            session.chat("What is left?", "The names.");
        }
        assert_eq!(added_by_exit(&home, &mut session), expected);
    }
}

#[test]
fn its_own_latest_snapshot_is_enough_unless_a_checkpoint_or_anothers_snapshot_is_newer() {
    for (afterwards, expected) in [("nothing", 0), ("a turn", 1), ("another pause", 1)] {
        let home = Sandbox::new();
        let mut session = home.start_session("a");
        session.work("Begin", "a.rs", "Begun.");
        pause(&mut session, "printer", "one");
        match afterwards {
            "a turn" => session.chat("One more thing", "Noted."),
            "another pause" => drop(pause(&mut home.start_session("b"), "printer", "two")),
            _ => {}
        }
        assert_eq!(added_by_exit(&home, &mut session), expected, "{afterwards}");
    }
}

#[test]
fn a_thread_without_snapshots_takes_only_work_that_is_newer_than_its_pointer() {
    for (pointer_age, expected) in [(4, 0), (6, 1)] {
        let home = Sandbox::new();
        let mut session = home.start_session("a");
        session.work("Change it", "a.rs", "Changed.");
        home.age_file(&home.checkpoints()[0], 5);
        home.age_file(&home.write(pointer(&home), "printer\n"), pointer_age);
        assert_eq!(added_by_exit(&home, &mut session), expected);
    }
}

#[test]
fn a_snapshot_that_cannot_be_written_costs_no_log_and_is_told() {
    let home = Sandbox::new();
    paused_thread(&home, "printer");
    let env = home.env();
    let project = wrapup::session::Workspace::here(&env).unwrap().project.id;
    let what = format!("the threads of {project}");
    let _held = wrapup::store::Lock::named(&env, &what, wrapup::store::LockWait::None).unwrap();
    let mut session = home.start_session("b");
    session.work("Change it", "a.rs", "Changed at last.");
    assert_eq!(added_by_exit(&home, &mut session), 0);
    assert!(session.log().contains("Changed at last."));
    assert!(home.start_session("c").banner().contains("got no snapshot"));
}
