//! What cannot be read is named, and what may be readable later is waited for.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::injected::two_orphaned_files;
use super::strace::{at_every_call, at_every_call_in, inject, traced, was_injected};
use super::{assert_each_once, turn};
use crate::support::{CommandOutput, Sandbox, Session, read};
use crate::transcript::{subagent_edits, subagent_file};

const DELEGATED: &str = "- `delegated.rs`\n";

/// Returns the subagent's file.
fn delegate(home: &Sandbox, session: &mut Session) -> PathBuf {
    session.user_says("Have it done");
    session.claude_edits("own.rs");
    subagent_edits(home, session, "a", "delegated.rs");
    session.claude_says("Done.");
    subagent_file(session, "a")
}

/// Root may open any file, so the refusal is injected.
fn denied(home: &Sandbox, command: &Command, path: &Path, input: &str) -> CommandOutput {
    refused("EACCES", home, command, path, input)
}

/// Runs a command that meets this error whenever it opens `path`.
fn refused(
    error: &str,
    home: &Sandbox,
    command: &Command,
    path: &Path,
    input: &str,
) -> CommandOutput {
    let mut options = inject("openat", &format!("error={error}"), "1+");
    options.push(format!("--trace-path={}", path.display()));
    let ran = CommandOutput::of(&mut traced(home, command, &options), input);
    assert!(was_injected(home));
    ran
}

#[test]
#[ignore = "needs strace"]
fn a_sweep_loses_no_subagents_work() {
    let home = Sandbox::new();
    delegate(&home, &mut home.session("a"));
    home.pass_minutes(200);
    at_every_call_in(&home, "sweep with a subagent", |home, trial| {
        trial.run(home, home.command("wrapup").arg("sweep"), "");
        home.wrapup(&["sweep"]).ok();
        assert_each_once(home, &[DELEGATED], &trial.name);
    });
}

#[test]
#[ignore = "needs strace"]
fn session_end_loses_no_subagents_work() {
    at_every_call("SessionEnd with a subagent", |home, trial| {
        let mut session = home.start_session("a");
        delegate(home, &mut session);
        let payload = session.payload("SessionEnd", json!({}));
        trial.run(home, &mut session.command("wrapup-session-end"), &payload);
        session.kill();
        home.start_session("next");
        assert_each_once(home, &[&turn("Have it done"), DELEGATED], &trial.name);
    });
}

#[test]
#[ignore = "needs strace"]
fn a_locked_subagents_file_is_named_and_stops_no_log() {
    let home = Sandbox::new();
    let mut live = home.start_session("a");
    let file = delegate(&home, &mut live);
    denied(
        &home,
        &live.command("wrapup-session-end"),
        &file,
        &live.payload("SessionEnd", json!({})),
    )
    .ok();
    assert!(live.log().contains("own.rs"));
    assert!(home.start_session("next").banner().contains("a subagent's work is left out"));

    let file = delegate(&home, &mut home.session("b"));
    home.pass_minutes(200);
    let swept = denied(&home, home.command("wrapup").args(["sweep", "--json"]), &file, "").json();
    assert_eq!(swept["recovered"].as_array().unwrap().len(), 1);
    assert!(swept["warnings"][0].as_str().unwrap().contains(file.to_str().unwrap()), "{swept}");
}

#[test]
#[ignore = "needs strace"]
fn a_subagents_file_on_a_bad_disk_is_given_up_in_the_end() {
    let home = Sandbox::new();
    let file = delegate(&home, &mut home.session("a"));
    home.pass_minutes(200);
    let failing =
        |args: &[&str]| refused("EIO", &home, home.command("wrapup").args(args), &file, "");
    assert!(failing(&["recover", "--latest"]).ok().contains("own.rs"));
    assert_eq!([(); 3].map(|()| failing(&["sweep"]).code), [1, 1, 0]);
    assert!(home.only_log().contains("own.rs"));

    let mut live = home.start_session("b");
    let file = delegate(&home, &mut live);
    let payload = live.payload("SessionEnd", json!({}));
    refused("EIO", &home, &live.command("wrapup-session-end"), &file, &payload).ok();
    live.kill();
    let next = home.session("next");
    let payload = next.payload("SessionStart", json!({}));
    refused("EIO", &home, &next.command("wrapup-session-start"), &file, &payload).ok();
    assert!(!home.wrapup_home.join("state/v1/sessions").join(&live.token).exists());
}

#[test]
#[ignore = "needs strace"]
fn a_session_is_not_called_trivial_while_a_subagents_file_is_locked() {
    let home = Sandbox::new();
    let mut session = home.session("a");
    session.user_says("Have it done");
    subagent_edits(&home, &session, "a", "delegated.rs");
    home.pass_minutes(200);
    denied(&home, home.command("wrapup").arg("sweep"), &subagent_file(&session, "a"), "").fails(1);
    home.wrapup(&["sweep"]).ok();
    assert!(home.only_log().contains(DELEGATED));
}

#[test]
#[ignore = "needs strace"]
fn among_many_subagents_a_locked_one_is_read_later_and_only_once() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    let stop_while_locked = |session: &Session| {
        let payload = session.payload("Stop", json!({}));
        denied(&home, &session.command("wrapup-stop"), &subagent_file(session, "0"), &payload).ok();
    };
    session.user_says("First");
    for agent in 0..40 {
        subagent_edits(&home, &session, &agent.to_string(), &format!("{agent}.rs"));
    }
    stop_while_locked(&session);
    session.stop_hook();
    session.user_says("Second");
    subagent_edits(&home, &session, "0", "late.rs");
    stop_while_locked(&session);
    session.exit();
    let log = session.log();
    let second = log.rsplit_once(" Second\n").unwrap().1.split("\n## ").next().unwrap();
    assert!(
        log.contains("- `0.rs`") && second.contains("late.rs") && !second.contains("0.rs"),
        "{log}"
    );
}

#[test]
#[ignore = "needs strace"]
fn sweep_and_recover_name_a_folder_of_transcripts_that_they_cannot_list() {
    let home = Sandbox::new();
    let mut session = home.session("a");
    delegate(&home, &mut session);
    home.pass_minutes(200);
    for folder in session.transcript.ancestors().skip(1).take(2) {
        let named = format!("missed: cannot read {}: Permission denied", folder.display());
        for line in ["sweep", "recover --list", "recover --latest", "recover --uuid a"] {
            let said =
                denied(&home, home.command("wrapup").args(line.split(' ')), folder, "").stderr;
            assert!(said.contains(&named), "{line}: {said}");
        }
    }
    assert_eq!(home.wrapup(&["sweep"]).stderr, "");
    assert_eq!(home.logs().len(), 1);
}

#[test]
#[ignore = "needs strace"]
fn a_hook_keeps_to_what_the_user_excludes_and_redacts() {
    for (folder, logs) in [("open", 1), ("private", 0)] {
        at_every_call(&format!("Stop in the {folder} folder"), |home, trial| {
            home.configure("exclude = ['~/private']\n[redact]\npatterns = ['ACME-[0-9]+']");
            home.write(home.home.join(folder).join("a.rs"), "");
            let mut session = home.session_in("a", home.home.join(folder));
            session.start_hook("startup");
            session.user_says("Use ACME-123");
            session.claude_edits("a.rs");
            trial.run(
                home,
                &mut session.command("wrapup-stop"),
                &session.payload("Stop", json!({})),
            );
            session.exit();
            assert_each_once(home, &[turn("Use [REDACTED]")][..logs], &trial.name);
            assert_eq!(home.logs().len(), logs, "{}", trial.name);
        });
    }
}

#[test]
#[ignore = "needs strace"]
fn a_config_on_a_failing_disk_holds_capture_back_until_it_can_be_read() {
    let home = Sandbox::new();
    home.configure("[redact]\npatterns = ['ACME-[0-9]+']");
    let mut session = home.start_session("a");
    session.user_says("One ACME-12");
    let (stop, payload) = (session.command("wrapup-stop"), session.payload("Stop", json!({})));
    refused("EIO", &home, &stop, &home.wrapup_home.join("config.toml"), &payload).ok();
    assert_eq!(home.checkpoints().len(), 0);
    session.stop_hook();
    assert!(session.checkpoint_text().contains("One [REDACTED]"));
}

#[test]
fn a_sweep_tells_of_the_lines_that_it_skipped() {
    let home = Sandbox::new();
    let mut session = home.session("a");
    delegate(&home, &mut session);
    session.append("{\"type\":\"user\",\"mess\n");
    home.pass_minutes(200);
    let said = home.wrapup(&["sweep"]).stderr;
    assert!(said.contains("a.jsonl: skipped 1 line that could not be read"), "{said}");
    assert!(home.only_log().contains(DELEGATED));
}

#[test]
#[ignore = "needs strace"]
fn redact_names_an_open_sessions_state_that_it_cannot_read() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("Use ACME-123", "a.rs", "Done.");
    home.configure("[redact]\npatterns = ['ACME-[0-9]+']");
    let state = home.wrapup_home.join("state/v1/sessions").join(&session.token);
    let ran = denied(&home, home.command("wrapup").arg("redact"), &state, "");
    assert!(ran.fails(1).contains(state.to_str().unwrap()));
    assert!(read(&state).contains("ACME-123"));
    let log = home.write(home.store().join("session/2026/03/2026-03-01-session-01.md"), "ACME-1\n");
    denied(&home, home.command("wrapup").arg("redact"), state.parent().unwrap(), "").fails(1);
    assert_eq!(read(&log), "[REDACTED]\n");
    home.wrapup(&["redact"]).ok();
    assert!(!read(&state).contains("ACME-123"));
}

#[test]
fn redact_and_forget_name_a_memory_that_they_cannot_look_into() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("One", "a.rs", "Done.");
    let config = home.write(home.home.join(".basic-memory/config.json"), "{");
    home.wrapup(&["redact"]).ok();
    home.write(&config, "{}");
    session.wrapup(&["checkpoint", "save", "upload", "--body", "-"], "Half way.").ok();
    home.write(home.wrapup_home.join("state/v1/sessions/@eaDir/junk"), "");
    home.configure("[memories]\nserena = 'required'");
    home.set_var("BASIC_MEMORY_HOME", &home.home);
    home.wrapup(&["redact"]).ok();
    home.unset_var("BASIC_MEMORY_HOME");
    home.write(&config, "{");
    let named =
        format!("Basic Memory was not searched: {}: it is not valid JSON", config.display());
    assert!(home.wrapup(&["redact"]).fails(1).contains(&named));
    assert!(home.wrapup(&["forget", "--yes", &session.token]).ok().contains(&named));
}

#[test]
fn doctor_says_why_its_recovery_failed() {
    let home = Sandbox::new();
    home.wrapup(&["init", "--logs", "07-logs"]).ok();
    two_orphaned_files(&home);
    home.write(home.store().join("session/2026"), "");
    let said = home.wrapup(&["doctor", "--fix"]).stderr;
    assert!(said.contains("session/2026") && said.contains("Not a directory"), "{said}");
}

#[test]
#[ignore = "needs strace"]
fn the_latest_session_comes_with_a_warning_if_a_later_one_may_be_hidden() {
    let home = Sandbox::new();
    let mut session = home.session("a");
    delegate(&home, &mut session);
    let hidden = session.transcript.parent().unwrap().with_file_name("hidden");
    std::fs::create_dir(&hidden).unwrap();
    let ran = denied(&home, home.command("wrapup").args(["recover", "--latest"]), &hidden, "");
    assert!(ran.stdout.contains(DELEGATED), "{}", ran.stdout);
    let named = format!("missed: cannot read {}: Permission denied", hidden.display());
    assert!(ran.stderr.contains(&named), "{}", ran.stderr);
}
