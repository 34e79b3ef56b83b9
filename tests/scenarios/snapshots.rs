//! What people read, whole: logs, the briefing, help and errors. After a change, run
//! `INSTA_UPDATE=always cargo test snapshots` and read the diff before you commit it.

use std::path::Path;

use crate::support::{Sandbox, read};

/// Two turns with a commit, a failing test, a task and an open question.
fn rate_limit_session(home: &Sandbox) {
    let mut session = home.start_session("rate-limit");
    session.user_says("Add a rate limit to /login, five tries a minute");
    session.claude_edits("src/login.rs");
    session.claude_runs("git commit -am 'Limit logins'", "[main 3fa91c2] Limit logins", true);
    session.claude_says("Added a token bucket.");
    session.stop_hook();
    home.pass_minutes(20);
    session.user_says("Make the limit hold across restarts");
    session.claude_plans(&[("Document the limit", "pending")]);
    session.claude_edits("src/limits.rs");
    session.claude_runs("cargo test", "test limits::survives_restart ... FAILED", false);
    session.claude_says("The counters are in Redis now. Should I start a server in the tests?");
    session.stop_hook();
    session.exit();
    home.pass_minutes(120);
}

#[test]
#[cfg_attr(windows, ignore = "the snapshot has Unix paths")]
fn a_log_and_the_briefing_that_follows() {
    let home = Sandbox::new();
    rate_limit_session(&home);
    insta::assert_snapshot!("log", home.masked(&home.only_log()));
    let next = home.start_session("next");
    insta::assert_snapshot!("briefing", home.masked(next.context()));
    insta::assert_snapshot!("banner", home.masked(next.banner()));
}

#[test]
#[cfg_attr(windows, ignore = "the snapshot has Unix paths")]
fn reports_on_a_log() {
    let home = Sandbox::new();
    rate_limit_session(&home);
    for command in [
        &["list"][..],
        &["show"],
        &["show", "--short"],
        &["tasks"],
        &["digest"],
        &["search", "redis"],
    ] {
        let name = if command.contains(&"--short") { "show-short" } else { command[0] };
        insta::assert_snapshot!(name, home.masked(&home.wrapup(command).ok()));
    }
}

#[test]
fn logs_of_the_other_clients() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/transcripts");
    for name in ["codex.jsonl", "codex-bare.jsonl", "gemini.jsonl", "gemini-document.json"] {
        let home = Sandbox::new();
        let copy = home.write(home.home.join(name), read(&fixtures.join(name)));
        let mut shown = home.wrapup(&["recover", "--path", copy.to_str().unwrap()]).ok();
        shown.extend(home.logs().iter().map(|log| read(log)));
        insta::assert_snapshot!(name, home.masked(&shown));
    }
}

#[test]
fn help() {
    insta::assert_snapshot!("help", Sandbox::new().wrapup(&["--help"]).ok());
}

#[test]
#[cfg_attr(windows, ignore = "the snapshot has Unix paths")]
fn errors() {
    let home = Sandbox::new();
    let mut shown = String::new();
    for command in ["show", "show nothing", "save", "recover --path gone.jsonl"] {
        let output = home.wrapup(&command.split(' ').collect::<Vec<_>>());
        shown += &format!("$ wrapup {command}\n{}[exit {}]\n\n", output.stderr, output.code);
    }
    insta::assert_snapshot!("errors", home.masked(&shown));
}
