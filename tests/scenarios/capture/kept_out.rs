//! What the user kept out or took out stays out, by every route.

use serde_json::json;

use crate::support::{Sandbox, Session, files_under, read, remove};

#[track_caller]
fn assert_no_trace(home: &Sandbox) {
    let has_it = |path: &_| String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("HUSH");
    let holders: Vec<_> = files_under(&home.wrapup_home).into_iter().filter(has_it).collect();
    assert!(holders.is_empty(), "{holders:?}");
}

/// Tries each command that reads past transcripts.
#[track_caller]
fn assert_no_backfill(home: &Sandbox, session: &Session) {
    home.age_file(&session.transcript, 600);
    home.wrapup(&["sweep", "--all"]).ok();
    home.wrapup(&["recover", session.transcript.to_str().unwrap(), "--auto"]);
    assert_no_trace(home);
}

fn fork<'a>(home: &'a Sandbox, parent: &Session) -> Session<'a> {
    let mut fork = home.session("the-fork");
    fork.append(read(&parent.transcript).replace(&parent.id, &fork.id));
    fork.start_hook("fork");
    fork.work("Go on alone", "fork.rs", "Went on.");
    fork.exit();
    fork
}

fn secret_work(session: &mut Session) {
    session.user_says("Draft the HUSH letter");
    session.claude_plans(&[("Post HUSH", "pending")]);
    session.claude_edits("HUSH.txt");
    session.claude_runs("cargo test HUSH", "error: HUSH", false);
    session.claude_says("Send HUSH now?");
    session.stop_hook();
}

#[test]
fn disabled_turns_stay_out_and_those_around_them_are_kept() {
    for is_killed in [false, true] {
        let home = Sandbox::new();
        let mut session = home.start_session("the-parent");
        session.work("Do ALPHA", "a.rs", "Did it.");
        session.exit();

        home.set_var("WRAPUP_DISABLE", "1");
        session.resume();
        secret_work(&mut session);
        assert!(session.wrapup(&["note", "HUSH"], "").fails(1).contains("WRAPUP_DISABLE"));
        session.user_says("A HUSH that no Stop follows");
        if is_killed {
            session.kill()
        } else {
            session.exit()
        }
        home.unset_var("WRAPUP_DISABLE");
        assert_no_backfill(&home, &session);
        assert!(fork(&home, &session).log().contains("Go on alone"));

        session.resume();
        session.append(json!({"type": "ai-title", "aiTitle": "HUSH"}).to_string() + "\n");
        session.work("yes", "b.rs", "Did BRAVO.");
        assert_no_trace(&home);
        session.exit();
        assert!(session.log().contains("ALPHA") && session.log().contains("BRAVO"));

        remove(&home.wrapup_home.join("state"));
        remove(&home.wrapup_home.join("stores"));
        assert_no_backfill(&home, &session);
        assert!(session.log().contains("ALPHA") && session.log().contains("BRAVO"));
    }
}

#[test]
fn a_disabled_session_that_is_killed_in_its_first_turn_stays_out_of_a_fork() {
    let home = Sandbox::new();
    home.set_var("WRAPUP_DISABLE", "1");
    let mut session = home.start_session("the-parent");
    session.user_says("Draft the HUSH letter");
    session.claude_edits("HUSH.txt");
    session.kill();
    home.unset_var("WRAPUP_DISABLE");
    assert!(fork(&home, &session).log().contains("Go on alone"));
    assert_no_backfill(&home, &session);
}

#[test]
fn private_removes_what_was_stored_and_keeps_out_what_follows() {
    let home = Sandbox::new();
    let mut session = home.start_session("the-parent");
    secret_work(&mut session);
    session.wrapup(&["checkpoint", "save", "letter", "--body", "-"], "HUSH is half done").ok();
    session.wrapup(&["save", "--body", "-"], "Wrote HUSH").ok();
    session.user_runs_command("private", "");
    session.claude_says("It is dropped.");
    assert!(session.stop_hook()["systemMessage"].as_str().unwrap().contains("is private"));
    assert!(home.logs().is_empty() && home.checkpoints().is_empty());

    secret_work(&mut session);
    session.wrapup(&["note", "HUSH"], "").fails(1);
    session.exit();
    assert_no_backfill(&home, &session);
    session.resume();
    assert!(session.banner().contains("is private"));
    assert!(fork(&home, &session).log().contains("Go on alone"));
    assert_no_trace(&home);
}

#[test]
fn private_is_seen_by_the_next_reader_if_no_hook_followed_it() {
    let home = Sandbox::new();
    let (mut killed, mut unhooked) = (home.start_session("killed"), home.session("unhooked"));
    secret_work(&mut killed);
    unhooked.user_says("Draft the HUSH letter");
    unhooked.claude_edits("HUSH.txt");
    for session in [&mut killed, &mut unhooked] {
        session.user_runs_command("wrapup:private", "");
    }
    killed.kill();
    let next = home.start_session("next");
    assert!(!next.context().contains("HUSH") && next.banner().is_empty(), "{}", next.banner());
    assert_no_backfill(&home, &unhooked);
}

#[test]
fn only_the_person_can_make_a_session_private() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("/private/tmp is full, and $private is a PHP variable");
    session.claude_uses("Skill", json!({"skill": "private"}), "/private", true);
    session.claude_says("/private");
    session.chat("$private = 5 fails", "Fixed.");
    session.exit();
    assert!(session.log().contains("is full") && session.log().contains("Fixed."));
}

#[test]
fn a_forgotten_session_stays_out_without_its_marker_in_the_store_or_its_transcript() {
    let home = Sandbox::new();
    let mut session = home.start_session("the-parent");
    secret_work(&mut session);
    session.exit();
    home.wrapup(&["forget", &session.token, "--yes"]).ok();
    remove(&home.store().join("forgotten"));
    assert_no_backfill(&home, &session);

    let mut fork = home.session("the-fork");
    fork.append(read(&session.transcript).replace(&session.id, &fork.id));
    remove(&session.transcript);
    fork.start_hook("fork");
    fork.work("Go on alone", "fork.rs", "Went on.");
    fork.exit();
    assert!(fork.log().contains("Go on alone"));
    assert_no_trace(&home);
}

#[test]
fn a_name_that_no_session_has_is_refused_and_the_draft_is_kept() {
    let home = Sandbox::new();
    let mut session = home.start_session("5f0c1d2e-aaaa-bbbb-cccc-0123456789ab");
    session.work("Do ALPHA", "a.rs", "Did it.");
    let draft = home.write(home.home.join(".wrapup/drafts/wrapup-x.md"), "Did it all.");
    let (token, id) = (session.token.as_str(), session.id.as_str());
    let slip = format!("{}{}", &token[..15], if token.ends_with('0') { 1 } else { 0 });
    for (wrong, likely) in
        [(&*slip, token), (&id[..8], id), (&id[1..], id), ("${CLAUDE_SESSION_ID}", token)]
    {
        let save = ["save", "--session", wrong, "--body", draft.to_str().unwrap()];
        assert!(home.wrapup(&save).fails(2).contains(&format!("--session {likely}`")), "{wrong}");
    }
    assert!(draft.exists() && home.logs().is_empty());
}
