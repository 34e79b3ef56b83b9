//! What `install` opens in a client's sandbox, and what a hook does with a request from inside it.
//! The real sandboxes are in `tests/client/test_sandboxes.py`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use wrapup::features::relay;

use super::{parse, settings_file};
use crate::support::{CommandOutput, Sandbox, Session, files_under, read};

fn drafts(home: &Sandbox) -> PathBuf {
    home.home.join(".wrapup").join("drafts")
}

fn leave_request(home: &Sandbox, id: &str, cwd: &Path, args: &[&str], body: &str) {
    let request = json!({"format": 1, "cwd": cwd, "args": args, "body": body});
    home.write(drafts(home).join(format!("request-{id}.json")), request.to_string());
}

/// What the model is told after a command that printed `output`.
fn after_command(session: &Session<'_>, output: &str) -> Value {
    let fields = json!({"tool_name": "Bash", "tool_response": {"stdout": output}});
    session.hook("wrapup-stop", "PostToolUse", fields)["hookSpecificOutput"].take()
}

fn sandbox_findings(home: &Sandbox) -> Vec<String> {
    let report: Value = serde_json::from_str(&home.wrapup(&["doctor", "--json"]).stdout).unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    let in_words = |it: &Value| format!("{} {}", it["status"], it["message"]).replace('"', "");
    findings.filter(|finding| finding["check"] == "sandbox").map(in_words).collect()
}

#[test]
fn only_the_drafts_are_opened_and_a_task_can_be_ticked_unasked() {
    let home = Sandbox::new();
    home.wrapup(&["install"]).ok();
    let settings = parse(&settings_file(&home));
    assert_eq!(settings["sandbox"], json!({"filesystem": {"allowWrite": ["~/.wrapup/drafts"]}}));
    assert!(drafts(&home).is_dir());
    for rule in ["Bash(wrapup tasks:*)", "PowerShell(wrapup tasks:*)"] {
        assert!(settings["permissions"]["allow"].as_array().unwrap().contains(&rule.into()));
    }
}

#[test]
fn codexs_config_gains_one_root_and_gets_every_byte_back() {
    for before in [
        None,
        Some(""),
        Some("\u{FEFF}# mine\r\nmodel = 'a'\r\n\r\n[tui]\r\nx = 1 # why\r\n"),
        Some("[sandbox_workspace_write]\n"),
        Some("[sandbox_workspace_write]\nwritable_roots = []\n"),
        Some("[sandbox_workspace_write]\nwritable_roots = [\n  '/srv', # data\n]\n"),
        Some("sandbox_workspace_write.network_access = true\n"),
        Some("sandbox_workspace_write = { writable_roots = ['/srv'] }\n"),
    ] {
        let home = Sandbox::new();
        let file = home.home.join(".codex/config.toml");
        before.inspect(|text| drop(home.write(&file, text)));

        home.wrapup(&["install", "--client", "codex"]).ok();

        let config: toml::Table = read(&file).trim_start_matches('\u{FEFF}').parse().unwrap();
        let roots = config["sandbox_workspace_write"]["writable_roots"].as_array().unwrap();
        assert_eq!(roots.last().unwrap().as_str(), drafts(&home).to_str());
        let again = home.wrapup(&["install", "--client", "codex", "--json"]).json();
        assert_eq!(again["changed"], false);

        home.wrapup(&["uninstall", "--client", "codex"]).ok();

        assert_eq!(std::fs::read_to_string(&file).ok().as_deref(), before);
    }
}

#[test]
fn a_codex_config_that_does_not_parse_stops_the_install() {
    let home = Sandbox::new();
    let file = home.write(home.home.join(".codex/config.toml"), "a = 1\nb = \n");
    let error = home.wrapup(&["install", "--client", "codex"]).fails(1);
    assert!(error.contains("config.toml") && error.contains("line 2 is not valid"), "{error}");
    assert_eq!(files_under(&home.home.join(".codex")), [file]);
}

#[test]
fn geminis_files_follow_its_home_and_all_go_again() {
    let home = Sandbox::new();
    let moved = home.home.join("moved");
    home.set_var("GEMINI_CLI_HOME", &moved);
    home.wrapup(&["install", "--client", "gemini"]).ok();
    assert!(moved.join(".agents/skills/wrapup/SKILL.md").is_file());
    assert_eq!(parse(&moved.join(".gemini/settings.json"))["context"], Value::Null);
    let policy: toml::Table = read(&moved.join(".gemini/policies/wrapup.toml")).parse().unwrap();
    assert_eq!(policy["rule"].as_array().unwrap().len(), 3);

    home.wrapup(&["uninstall", "--client", "gemini"]).ok();
    assert_eq!(
        [files_under(&moved), files_under(&home.home.join(".gemini"))].concat(),
        [""; 0].map(PathBuf::from)
    );
}

#[test]
fn doctor_finds_a_sandbox_that_is_shut_or_too_open() {
    let home = Sandbox::new();
    home.wrapup(&["install"]).ok();
    assert!(sandbox_findings(&home).is_empty());
    let set_sandbox = |sandbox: Value| {
        let mut settings = parse(&settings_file(&home));
        settings["sandbox"] = sandbox;
        home.write(settings_file(&home), settings.to_string());
    };

    set_sandbox(json!({"enabled": true}));
    assert!(sandbox_findings(&home)[0].starts_with("warning skills cannot save"));
    home.wrapup(&["doctor", "--fix"]).ok();
    assert_eq!(sandbox_findings(&home), ["ok claude's skills save through ~/.wrapup/drafts"]);

    set_sandbox(json!({"enabled": true, "filesystem": {"allowWrite": [home.wrapup_home]}}));
    assert!(sandbox_findings(&home)[1].contains("config.toml, and through that"));
}

#[test]
fn the_hook_after_a_command_saves_once_and_reports() {
    let home = Sandbox::new();
    let mut session = home.start_session("ours");
    session.work("Fix the rounding", "a.rs", "Done.");
    let args = ["save", "--body", "unread.md"];
    let id = format!("1-{}", session.token);
    leave_request(&home, &id, &home.project, &args, "## Key Decisions\n- Round half up\n");
    assert_eq!(after_command(&home.start_session("other"), ""), Value::Null);

    let reply = after_command(&session, "");

    assert_eq!(reply["hookEventName"], "PostToolUse");
    assert!(reply["additionalContext"].as_str().unwrap().contains("with its summary"), "{reply}");
    assert!(home.only_log().contains("Round half up"));
    assert_eq!(after_command(&session, ""), Value::Null);
}

#[test]
fn a_request_without_a_session_goes_to_the_call_that_printed_it() {
    let home = Sandbox::new();
    let session = home.start_session("ours");
    leave_request(&home, "1-any", &home.project, &["note", "Use tabs"], "");
    assert_eq!(after_command(&session, "request-1-any.json"), Value::Null);
    assert!(sandbox_findings(&home)[0].contains("no hook carried out 1 sandboxed save"));
    assert!(after_command(&session, "(request 1-any)").to_string().contains("Noted"));
}

#[test]
fn a_request_that_no_hook_took_is_saved_when_the_session_ends() {
    let home = Sandbox::new();
    let mut session = home.start_session("ours");
    session.work("Fix the rounding", "a.rs", "Done.");
    leave_request(&home, &format!("1-{}", session.token), &home.project, &["note", "Half up"], "");
    session.exit();
    assert!(home.only_log().contains("Half up"));
}

#[test]
fn a_request_cannot_reach_beyond_its_sessions_project() {
    let home = Sandbox::new();
    let elsewhere = home.home.join("elsewhere");
    let plan = home.write(elsewhere.join("plan.md"), "# Secret plan\n");
    let mut other = home.session_in("other-session", elsewhere.clone());
    other.start_hook("startup");
    other.work("Other work", "b.rs", "Done.");
    let session = home.start_session("ours");
    let (id, folder) = (format!("1-{}", session.token), elsewhere.to_str().unwrap());
    for args in [
        &["uninstall"][..],
        &["sync"],
        &["-C", folder, "note", "x"],
        &["note", "x", &format!("-C{folder}")],
        &["note", "x", "--session", &other.token],
        &["note", "x", "--session=other-session"],
        &["recover", "--auto", "--uuid", "other-session"],
        &["checkpoint", "save", "tides", "--serena", folder],
        &["checkpoint", "save", "tides", "--plan", plan.to_str().unwrap()],
        &["tasks", "done", "--all", "x"],
    ] {
        leave_request(&home, &id, &home.project, args, "");
        let reply = after_command(&session, "").to_string();
        assert!(reply.contains("can only save to its own project"), "{args:?}: {reply}");
    }

    leave_request(&home, &id, &elsewhere, &["checkpoint", "save", "tides"], "");
    after_command(&session, "");
    assert!(home.store().join("labelled/tides.md").is_file());
}

#[test]
fn geminis_hook_runs_the_typed_line_only_if_the_sandbox_printed_its_checksum() {
    let home = Sandbox::new();
    let mut session = home.start_session("ours");
    session.work("Fix the rounding", "a.rs", "Done.");
    let draft = home.write(home.home.join(".gemini/tmp/p/.wrapup/drafts/note.md"), "Half up");
    let args = ["note", "--session", &session.token, "--body", draft.to_str().unwrap()];
    let after = |line: &str, read: &str| {
        let printed = relay::checksum(&home.env(), &args.map(String::from), read);
        let payload = json!({
            "hook_event_name": "AfterTool", "session_id": "ours", "cwd": home.project,
            "tool_input": {"command": line}, "tool_response": {"llmContent": printed},
        });
        let mut hook = home.command("wrapup-stop");
        CommandOutput::of(hook.arg("--client=gemini"), payload.to_string()).ok()
    };
    let words = shlex::try_join(args).unwrap();
    let line = format!("wrapup {words}");
    assert_eq!(after("cat README.md", "Half up").trim(), "{}");
    for (line, read) in [
        (&format!("echo {line}"), "Half up"),
        (&format!("{line} && ls"), "Half up"),
        (&line, "what the sandbox showed in its place"),
    ] {
        assert!(after(line, read).contains("nothing was saved"), "{line}");
    }
    assert!(after(&line, "Half up").contains("Noted"));
    assert!(!draft.exists());
    session.exit();
    assert_eq!(home.only_log().matches("Half up").count(), 1);
}

#[test]
fn doctor_finds_each_switch_that_confines_all_of_gemini() {
    let home = Sandbox::new();
    home.wrapup(&["install", "--client", "gemini"]).ok();
    let file = home.home.join(".gemini/settings.json");
    for (switch, problems) in
        [(json!("docker"), 1), (json!({"enabled": true}), 1), (json!({"enabled": false}), 0)]
    {
        let mut settings = parse(&file);
        settings["tools"] = json!({"sandbox": switch});
        home.write(&file, settings.to_string());
        assert_eq!(sandbox_findings(&home).len(), problems, "{switch}");
    }
    home.set_var("GEMINI_SANDBOX", "podman");
    assert!(sandbox_findings(&home)[0].starts_with("problem GEMINI_SANDBOX confines all"));
}

#[test]
fn a_projects_install_says_what_only_the_users_can_give() {
    for client in ["codex", "gemini"] {
        let home = Sandbox::new();
        let warned = || home.wrapup(&["install", "--client", client, "--scope", "project"]).stderr;
        let remedy = format!("`wrapup install --client {client}` does");
        assert!(warned().contains(&remedy));
        home.wrapup(&["install", "--client", client]).ok();
        assert!(!warned().contains(&remedy));
    }
}
