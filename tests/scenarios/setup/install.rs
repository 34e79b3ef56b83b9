//! What `install` and `uninstall` do to a settings file.

use crate::support::encodings::Charset;
use serde_json::json;

use super::{client_of_version, commands, parse, repository, settings_file};
use crate::support::{Sandbox, files_under, read};

const LIVED_IN: &str = r#"{
    "zebra": 1.50, "env": {"KEY": "café \u00e9"},
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "/opt/wrapup/notify.sh"}]}],
        "SessionEnd": [ ]
    },
    "permissions": { "allow": ["Bash(ls:*)", "Skill(wrapup)"] }
}"#;

fn is_subsequence(part: &[u8], whole: &[u8]) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|byte| rest.any(|other| other == byte))
}

#[test]
fn install_only_adds_and_uninstall_gives_every_byte_back() {
    let texts = [
        LIVED_IN,
        "",
        " \n",
        "{}",
        "{\n}\n",
        r#"{"a":1}"#,
        "{\n\t\"hooks\": {},\n\t\"permissions\": {\"allow\": []}\n}\n",
    ];
    let mut samples: Vec<_> = texts.map(|text| text.as_bytes().to_vec()).into();
    samples.push(Charset::Utf8WithBom.encode(&LIVED_IN.replace('\n', "\r\n")));
    for before in samples {
        let home = Sandbox::new();
        let file = home.write(settings_file(&home), &before);

        let report = home.wrapup(&["install", "--json"]).json();

        let installed = std::fs::read(&file).unwrap();
        let text = String::from_utf8_lossy(&installed);
        assert_eq!(text.matches("wrapup-stop").count(), 2, "{text}");
        assert!(before.len() < 5 || is_subsequence(&before, &installed), "{text}");
        assert!(!before.contains(&b'\r') || !text.replace("\r\n", "").contains('\n'), "{text}");
        assert_eq!(std::fs::read(report["backup"].as_str().unwrap()).unwrap(), before);
        assert_eq!(home.wrapup(&["install", "--json"]).json()["changed"], false);
        assert_eq!(std::fs::read(&file).unwrap(), installed);

        home.wrapup(&["uninstall"]).ok();

        assert_eq!(
            std::fs::read(&file).unwrap().escape_ascii().to_string(),
            before.escape_ascii().to_string()
        );
    }
}

#[test]
fn uninstall_keeps_later_edits_and_the_logs_and_needs_no_state() {
    let home = Sandbox::new();
    let file = home.write(settings_file(&home), "{\n  \"model\": \"a\"\n}\n");
    home.wrapup(&["install"]).ok();
    let mut settings = parse(&file);
    let own = json!({"type": "command", "command": "say wrapup"});
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(own.clone());
    home.write(&file, settings.to_string());
    let log = home.write(home.wrapup_home.join("stores/p/2026-03-04-session-01.md"), "log");
    std::fs::rename(home.wrapup_home.join("state"), home.home.join("lost")).unwrap();

    home.wrapup(&["uninstall"]).ok();

    assert_eq!(parse(&file), json!({"model": "a", "hooks": {"Stop": [{"hooks": [own]}]}}));
    assert_eq!(read(&log), "log");
}

#[test]
fn with_no_settings_before_nothing_is_left_after() {
    let home = Sandbox::new();
    home.wrapup(&["install"]).ok();
    home.wrapup(&["uninstall"]).ok();
    assert!(files_under(&home.claude_dir).is_empty());
    assert!(home.wrapup(&["uninstall"]).ok().contains("Nothing to remove"));
}

#[test]
fn settings_that_the_client_would_ignore_are_refused_with_the_cause() {
    for (text, cause) in [
        ("{\n  \"a\": 1,\n}", "trailing comma at line 3"),
        ("{\n  \"a\": [", "EOF while parsing a list at line 2"),
        ("{\n  // why\n  \"a\": 1\n}", "a comment at line 2"),
        ("[]", "not a JSON object"),
        (r#"{"hooks": []}"#, "`hooks` is not an object"),
        (r#"{"hooks": {"Stop": {}}}"#, "`hooks.Stop` is not a list"),
    ] {
        let home = Sandbox::new();
        let file = home.write(settings_file(&home), text);
        let error = home.wrapup(&["install"]).fails(1);
        assert!(error.contains(cause) && error.contains("settings.json"), "{error}");
        assert_eq!((read(&file).as_str(), files_under(&home.claude_dir).len()), (text, 1));
    }
}

#[test]
fn stale_doubled_and_narrowed_entries_become_one_that_works() {
    let home = Sandbox::new();
    let hook = |command| json!({"type": "command", "command": command});
    let stale = json!({"hooks": {
        "Stop": [{"hooks": [hook("say done"), hook("/gone/1.0/wrapup-stop")]}, {"hooks": [hook("wrapup-stop")]}],
        "SessionStart": [{"matcher": "startup", "hooks": [hook("wrapup-session-start")]}],
        "SessionEnd": [{"hooks": [hook("\"/old place/wrapup-session-end\"")]}],
    }});
    let file = home.write(settings_file(&home), format!("{stale:#}"));

    home.wrapup(&["install"]).ok();

    let stop = commands(&file, "Stop");
    assert_eq!((stop.len(), stop[0].as_str()), (2, "say done"));
    assert!(std::path::Path::new(stop[1].trim_matches('\'')).is_file());
    assert!(!read(&file).contains("startup") && !read(&file).contains("old place"));
    assert_eq!(commands(&file, "SessionStart").len(), 1);
    // Without a time-out, the client cancels SessionEnd after 1.5 s.
    assert_eq!(parse(&file)["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"], 10);
}

#[test]
fn a_dry_run_shows_the_diff_and_writes_nothing() {
    let home = Sandbox::new();
    let before = files_under(&home.home);
    let shown = home.wrapup(&["install", "--dry-run"]).ok();
    assert!(shown.contains("+    \"SessionEnd\": ["), "{shown}");
    assert_eq!(files_under(&home.home), before);
}

#[test]
fn events_are_registered_only_for_a_client_that_knows_them() {
    let home = Sandbox::new();
    let events = || home.wrapup(&["install", "--json"]).json()["events"].clone();
    let all =
        json!(["SessionStart", "Stop", "StopFailure", "Interrupt", "SessionEnd", "PostToolUse"]);
    assert_eq!(events(), json!(["SessionStart", "Stop", "SessionEnd", "PostToolUse"]));
    client_of_version(&home, "2.2.0");
    assert_eq!(events(), all);
    client_of_version(&home, "unknown");
    assert_eq!(events(), all);
    client_of_version(&home, "2.1.100");
    assert_eq!(
        events(),
        json!(["SessionStart", "Stop", "StopFailure", "SessionEnd", "PostToolUse"])
    );
    assert!(!read(&settings_file(&home)).contains("Interrupt"));
}

#[test]
fn the_config_folder_that_the_environment_names_is_the_only_one_used() {
    let home = Sandbox::new();
    home.set_var("CLAUDE_CONFIG_DIR", home.home.join("work"));
    home.wrapup(&["install"]).ok();
    assert_eq!(commands(&home.home.join("work/settings.json"), "Stop").len(), 1);
    assert!(files_under(&home.claude_dir).is_empty());
}

#[test]
#[cfg_attr(windows, ignore = "hooks have another form there")]
fn the_example_settings_are_what_a_project_install_writes() {
    let home = Sandbox::new();
    client_of_version(&home, "2.1.358");
    home.write(".git/HEAD", "ref: refs/heads/main\n");
    home.write("src/lib.rs", "");
    home.wrapup(&["-C", "src", "install", "--scope", "project"]).ok();
    let (written, example) =
        (home.project.join(".claude/settings.json"), repository().join("settings.example.json"));
    if std::env::var_os("UPDATE_EXAMPLE").is_some() {
        std::fs::copy(&written, &example).unwrap();
    }
    assert_eq!(parse(&written), parse(&example), "to update: UPDATE_EXAMPLE=1 cargo test example");
}

#[test]
fn codex_and_gemini_get_their_own_events_units_and_flag() {
    let home = Sandbox::new();
    let commented = "{\n  // mine\n  \"ui\": {\"theme\": \"x\"} // too\n}\n";
    let gemini = home.write(home.home.join(".gemini/settings.json"), commented);
    let codex = home.home.join(".codex/hooks.json");

    home.wrapup(&["install", "--client", "codex"]).ok();
    home.wrapup(&["install", "--client", "gemini"]).ok();

    assert!(commands(&codex, "Stop")[0].ends_with(" --client codex"));
    assert_eq!(parse(&codex)["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"], 3);
    assert_eq!(parse(&codex).as_object().unwrap().len(), 1);
    for expected in ["\"AfterAgent\"", " --client gemini\"", "\"timeout\": 10000", ", // too\n"] {
        assert!(read(&gemini).contains(expected), "{}", read(&gemini));
    }
    home.wrapup(&["uninstall", "--client", "gemini"]).ok();
    assert_eq!(read(&gemini), commented);
    assert!(
        home.wrapup(&["install", "--client", "codex", "--scope", "local"])
            .fails(2)
            .contains("no local settings")
    );
}

#[test]
fn install_mentions_the_sessions_from_before_it() {
    let home = Sandbox::new();
    home.session("last-week").user_says("Fix the rounding");
    assert!(home.wrapup(&["install"]).ok().contains("Found 1 past session with no log"));
}
