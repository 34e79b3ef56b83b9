//! Transcripts that lag, move, shrink, are replaced or are forked.

use serde_json::json;

use crate::support::{Sandbox, read, remove};

#[test]
fn a_reply_taken_from_the_payload_is_not_doubled_when_its_row_lands() {
    let home = Sandbox::new();
    home.configure("[checkpoint]\nmessages = 1");
    let mut session = home.start_session("a");
    session.user_says("First");
    session.hook("wrapup-stop", "Stop", json!({"last_assistant_message": "Late reply."}));
    assert!(session.checkpoint_text().contains("> Late reply."));
    session.claude_says("Late reply.");
    session.chat("Second", "Prompt reply.");
    assert!(!read(&home.checkpoints()[1]).contains("Late reply."));
    session.exit();
    assert_eq!(session.log().matches("Late reply.").count(), 1);
}

#[test]
fn a_half_written_line_is_recorded_once_it_is_whole() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.chat("First", "One.");
    let row = json!({"type": "user", "uuid": "half", "message": {"role": "user", "content": "Half written"}}).to_string();
    session.append(&row[..40]);
    session.stop_hook();
    session.append(format!("{}\n", &row[40..]));
    session.claude_says("Two.");
    session.exit();
    let is_its_heading = |line: &&str| line.starts_with("###") && line.contains("Half written");
    assert_eq!(session.log().lines().filter(is_its_heading).count(), 1);
}

#[test]
fn a_transcript_that_moved_is_found_by_its_id() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.chat("Before the move", "One.");
    session.user_says("After the move");
    home.write(home.claude_dir.join("projects/worktree/a.jsonl"), read(&session.transcript));
    home.write(
        home.claude_dir.join("projects/worktree/b.jsonl"),
        read(&session.transcript).replace("move", "other"),
    );
    remove(&session.transcript);
    session.exit();
    let log = session.log();
    assert!(
        log.matches("\n### ").count() == 2
            && log.contains("After the move")
            && !log.contains("the other")
    );
}

#[test]
fn a_transcript_that_shrank_or_was_replaced_doubles_nothing() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.chat("One", "Reply one.");
    let shorter = read(&session.transcript);
    session.chat("Two", "Reply two.");
    home.write(&session.transcript, shorter);
    session.chat("Three", "Reply three.");
    home.write(&session.transcript, "");
    session.chat(&"Four ".repeat(400), "Reply four.");
    session.exit();
    let log = session.log();
    assert_eq!(log.matches("\n### ").count(), 4, "{log}");
    ["one", "two", "three"]
        .iter()
        .for_each(|word| assert_eq!(log.matches(&format!("Reply {word}.")).count(), 1));
}

#[test]
fn a_fork_does_not_repeat_its_parent_whether_that_runs_or_has_ended() {
    for parent_ends in [false, true] {
        let home = Sandbox::new();
        let mut parent = home.start_session("parent");
        parent.work("Shared request", "a.rs", "Shared reply.");
        if parent_ends {
            parent.exit();
        }
        let mut fork = home.session("fork");
        fork.append(read(&parent.transcript).replace("\"parent\"", "\"fork\""));
        fork.start_hook("fork");
        fork.chat("Only in the fork", "Forked.");
        fork.exit();
        let log = fork.log();
        assert!(log.contains("Only in the fork") && !log.contains("Shared reply."), "{log}");
        assert!(
            log.contains(&format!("forked_from: {}", parent.token))
                && log.contains("changed: false"),
            "{log}"
        );
    }
}

#[test]
fn hooks_installed_in_mid_session_catch_up_on_all_of_it() {
    let home = Sandbox::new();
    let mut session = home.session("a");
    for turn in 0..40 {
        session.user_says(&format!("Request {turn}"));
        session.claude_says("Done.");
    }
    session.stop_hook();
    assert_eq!(home.checkpoints().len(), 3);
    session.exit();
    assert_eq!(session.log().matches("\n### ").count(), 40);
}

#[test]
fn a_checkpoint_that_vanished_is_captured_again() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.chat("One", "Reply one.");
    remove(&home.checkpoints()[0]);
    session.chat("Two", "Reply two.");
    assert!(session.checkpoint_text().contains("Reply one."));
}

#[test]
fn transcripts_are_looked_for_in_the_config_folder_that_the_environment_names() {
    let home = Sandbox::new();
    let elsewhere = home.home.join("work");
    home.set_var("CLAUDE_CONFIG_DIR", &elsewhere);
    let mut session = home.start_session("a");
    let usual = std::mem::replace(&mut session.transcript, elsewhere.join("projects/p/a.jsonl"));
    session.user_says("Kept elsewhere");
    session.transcript = usual;
    session.exit();
    assert!(session.log().contains("Kept elsewhere"));
    assert!(crate::support::files_under(&home.claude_dir).is_empty());
}
