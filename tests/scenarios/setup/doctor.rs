//! Each way in which capture can be broken is found, with its remedy.

use serde_json::{Value, json};

use super::{parse, settings_file};
use crate::support::{CommandOutput, Sandbox, files_under, read};

fn installed() -> Sandbox {
    let home = Sandbox::new();
    home.wrapup(&["install"]).ok();
    home.age_file(&settings_file(&home), 1);
    home
}

fn edit_settings(home: &Sandbox, edit: impl FnOnce(&mut Value)) {
    let mut settings = parse(&settings_file(home));
    edit(&mut settings);
    home.write(settings_file(home), settings.to_string());
}

/// Every finding that is not ok, as `status check: message`, after checking the exit status.
#[track_caller]
fn troubles(home: &Sandbox) -> String {
    let ran = home.wrapup(&["doctor", "--json"]);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let findings =
        report["findings"].as_array().unwrap().iter().filter(|finding| finding["status"] != "ok");
    let line = |finding: &Value| {
        let [status, check, message, _remedy] =
            ["status", "check", "message", "remedy"].map(|key| finding[key].as_str().unwrap());
        format!("{status} {check}: {message}\n")
    };
    let lines: String = findings.map(line).collect();
    assert_eq!(
        ran.code,
        i32::from(lines.lines().any(|line| line.starts_with("problem"))),
        "{lines}"
    );
    lines
}

#[track_caller]
fn assert_found(home: &Sandbox, expected: &[&str]) {
    let found = troubles(home);
    assert!(expected.iter().all(|text| found.contains(text)), "{found}");
}

#[track_caller]
fn assert_fixed(home: &Sandbox) {
    assert!(home.wrapup(&["doctor", "--fix"]).ok().contains("fixed"));
    assert_eq!(troubles(home), "");
}

#[test]
fn looking_changes_nothing_and_fix_installs() {
    let home = Sandbox::new();
    let before = files_under(&home.home);
    assert_eq!(troubles(&home), "problem hooks: not registered with any client\n");
    assert_eq!(files_under(&home.home), before);
    assert_fixed(&home);
}

#[test]
fn a_missing_event_a_double_and_a_dead_path_are_mended() {
    let home = installed();
    edit_settings(&home, |settings| {
        let hooks = &mut settings["hooks"];
        hooks["SessionStart"] = json!([]);
        hooks["Stop"] = json!([hooks["Stop"][0], hooks["Stop"][0]]);
        hooks["SessionEnd"][0]["hooks"][0]["command"] = "/gone/wrapup-session-end".into();
    });
    assert_found(
        &home,
        &[
            "SessionStart is missing",
            "Stop is there 2 times",
            "/gone/wrapup-session-end is missing",
        ],
    );
    assert_fixed(&home);
}

#[cfg(unix)]
#[test]
fn a_hook_of_another_version_is_replaced() {
    let home = installed();
    let old = home.home.join("old/wrapup-stop");
    super::script(&home, &old, "#!/bin/sh\necho wrapup-stop 0.0.1\n");
    edit_settings(&home, |settings| {
        settings["hooks"]["Stop"][0]["hooks"][0]["command"] = json!(old)
    });
    assert_found(&home, &["problem programs", "is version 0.0.1"]);
    assert_fixed(&home);
}

#[test]
fn a_switch_that_the_user_turned_off_is_named_and_left_off() {
    let home = installed();
    edit_settings(&home, |settings| settings["disableAllHooks"] = true.into());
    home.wrapup(&["doctor", "--fix"]).fails(1);
    assert_found(&home, &["problem hooks: turned off by `disableAllHooks`"]);
    home.write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    assert_eq!(troubles(&home), "");

    home.wrapup(&["install", "--client", "codex"]).ok();
    home.write(home.home.join(".codex/config.toml"), "[features]\nhooks = false\n");
    home.set_var("WRAPUP_DISABLE", "1");
    assert_found(&home, &["`features.hooks`", "WRAPUP_DISABLE"]);
}

#[test]
fn a_second_registration_is_pointed_out() {
    let home = installed();
    edit_settings(&home, |settings| settings["enabledPlugins"] = json!({"wrapup@wrapup": true}));
    assert_found(&home, &["warning hooks: registered more than once", "the plugin"]);
}

#[test]
fn broken_settings_config_and_store_are_each_named() {
    let home = installed();
    home.write(settings_file(&home), read(&settings_file(&home)) + ",");
    home.configure("breifing = 'off'\n");
    home.write(home.wrapup_home.join("state/errors.log"), "2026-01-01T00:00:00Z long ago\n");
    assert_found(&home, &["problem settings", "did you mean `briefing`"]);
    assert!(!troubles(&home).contains("long ago"));

    CommandOutput::of(&mut home.command("wrapup-stop"), "{ cut short").ok();
    let logs = std::path::PathBuf::from(
        home.wrapup(&["status", "--json"]).json()["store"].as_str().unwrap(),
    );
    home.write(logs.join("session"), "a file in the folder's place");
    assert_found(&home, &["problem store", "warning errors: 1 hook failure"]);
}

#[test]
fn a_turn_that_no_hook_saw_is_a_problem_unless_it_is_from_before_the_install() {
    let home = installed();
    let mut session = home.start_session("monday");
    session.work("Fix the rounding", "src/invoice.rs", "Fixed.");
    session.user_says("This turn still runs");
    assert!(home.wrapup(&["doctor"]).ok().contains("ago) is kept"));

    session.claude_says("No Stop follows this.");
    assert_found(&home, &["problem capture", "monday.jsonl"]);
    home.pass_minutes(5);
    home.age_file(&settings_file(&home), 0);
    assert_eq!(troubles(&home), "");
}

#[test]
fn stale_checkpoints_are_folded_by_fix() {
    let home = installed();
    let mut session = home.start_session("monday");
    session.work("Fix the rounding", "src/invoice.rs", "Fixed.");
    session.kill();
    assert_found(&home, &["warning checkpoints: left by 1 ended session"]);
    assert_fixed(&home);
    assert!(home.only_log().contains("Fix the rounding"));
}

#[test]
fn an_active_thread_without_snapshots_is_pointed_out() {
    let home = installed();
    home.write(home.store().join("pause/_active.md"), "billing\n");
    assert_found(&home, &["warning thread", "billing"]);
}
