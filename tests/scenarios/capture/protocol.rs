//! A hook never hurts the session.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{CommandOutput, Sandbox, files_under, remove};

const HOOKS: [&str; 3] = ["wrapup-stop", "wrapup-session-start", "wrapup-session-end"];

#[test]
fn any_input_and_any_arguments_give_exit_0_and_at_most_one_object() {
    let home = Sandbox::new();
    let deep = "[".repeat(100_000);
    let inputs = [
        "",
        "not json",
        "[]",
        "{}",
        "{\"session_id\":",
        r#"{"session_id":"","cwd":"","transcript_path":null}"#,
        r#"{"session_id":7}"#,
        &deep,
    ];
    for (hook, input) in HOOKS.iter().flat_map(|hook| inputs.map(|input| (hook, input))) {
        let ran = CommandOutput::of(home.command(hook).arg("--no-such-flag"), input);
        assert_eq!(
            (ran.code, ran.stdout.as_str(), ran.stderr.as_str()),
            (0, "", ""),
            "{hook} {input}"
        );
    }
    assert!(!home.wrapup_home.join("stores").exists(), "nothing is filed under a blank id");
}

#[test]
fn a_hook_acts_on_a_payload_that_comes_in_pieces_and_is_never_closed() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("Hello");
    let payload = session.payload(
        "Stop",
        json!({"last_assistant_message": "Braces } and \" quotes SURROGATE", "cwd": 3}),
    );
    let payload = format!("\u{FEFF}{}", payload.replace("SURROGATE", "\\udc88"));
    let mut child = session.command("wrapup-stop").stdin(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    payload.as_bytes().chunks(7).for_each(|piece| stdin.write_all(piece).unwrap());
    assert_eq!(CommandOutput::wait(child).ok(), "");
    assert!(session.checkpoint_text().contains("> Braces } and \" quotes \u{FFFD}"));

    let mut silent = session.command("wrapup-stop").stdin(Stdio::piped()).spawn().unwrap();
    let _open = silent.stdin.take();
    assert_eq!(CommandOutput::wait(silent).ok(), "");
}

#[test]
fn a_store_that_cannot_be_written_is_reported_once_and_capture_heals() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    let store = home.store();
    let obstacle = home.write(store.join("checkpoint"), "a file where a folder should be");
    session.user_says("Not lost");
    session.claude_says("Indeed.");
    assert_eq!(session.stop_hook(), Value::Null);
    let line =
        home.wrapup_with_input(&["status", "--line"], session.payload("Status", json!({}))).ok();
    assert!(line.contains("capture is failing"), "{line}");
    remove(&obstacle);

    let next = home.start_session("b");
    assert!(
        next.banner().contains("a hook failed") && next.banner().contains("checkpoint"),
        "{}",
        next.banner()
    );
    assert_eq!(home.start_session("c").banner(), "");
    session.exit();
    assert!(session.log().contains("Not lost"));
}

#[test]
fn the_token_is_given_even_when_nothing_can_be_stored() {
    let home = Sandbox::new();
    home.write(&home.wrapup_home, "a file where the folder should be");
    let mut session = home.start_session("a");
    assert!(session.context().contains(&session.token));
    session.user_says("Hello");
    assert!(session.stop_hook()["systemMessage"].as_str().unwrap().contains("cannot open"));
}

#[test]
fn damaged_state_costs_nothing() {
    for garbage in ["", "{\"torn\":", "\0\0\0"] {
        let home = Sandbox::new();
        let mut session = home.start_session("a");
        session.chat("One", "Reply one.");
        files_under(&home.wrapup_home.join("state"))
            .iter()
            .for_each(|path| drop(home.write(path, garbage)));
        session.chat("Two", "Reply two.");
        session.exit();
        assert_eq!(session.log().matches("\n### ").count(), 2);
    }
}

#[test]
fn a_held_lock_is_not_waited_for_and_the_next_hook_catches_up() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    let lock =
        wrapup::store::Lock::session(&home.env(), &session.token, wrapup::store::LockWait::Command)
            .unwrap();
    session.chat("While locked", "Still here.");
    assert!(home.checkpoints().is_empty());
    drop(lock);
    session.exit();
    assert!(session.log().contains("While locked"));
}

#[test]
fn the_error_log_stays_small() {
    let home = Sandbox::new();
    let env = &home.env();
    (0..400).for_each(|_| wrapup::store::state::errors::record(env, &"x".repeat(1000)).unwrap());
    assert!(wrapup::store::state::errors::path(env).metadata().unwrap().len() <= 64 << 10);
}

#[test]
fn disabled_hooks_and_excluded_folders_store_nothing() {
    for exclude in [false, true] {
        let home = Sandbox::new();
        if exclude {
            home.configure("exclude = ['~/project']");
        } else {
            home.set_var("WRAPUP_DISABLE", "1");
        }
        let mut session = home.start_session("a");
        session.work("Private work", "a.rs", "Done.");
        session.exit();
        assert!(!home.wrapup_home.join("stores").exists());
    }
}

#[test]
fn a_start_registered_by_both_plugin_and_settings_speaks_once() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    assert!(session.context().contains("token"));
    home.set_var("CLAUDE_PLUGIN_ROOT", "plugin");
    session.start_hook("startup");
    assert_eq!(session.greeting, Value::Null);
    session.start_hook("compact");
    assert!(session.context().contains("token"));
}

#[test]
fn gemini_gets_an_object_even_when_there_is_nothing_to_say() {
    let home = Sandbox::new();
    assert_eq!(
        CommandOutput::of(home.command("wrapup-stop").args(["--client", "gemini"]), "{}").ok(),
        "{}\n"
    );
}
