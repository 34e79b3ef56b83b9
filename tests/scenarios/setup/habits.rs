//! `config`, `completions` and `man`.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn config_names_each_origin_and_the_key_that_was_meant() {
    let home = Sandbox::new();
    home.configure("[checkpoint]\nminutes = 5\nmesages = 3\n");
    let project_file = home.write(".wrapup.toml", "briefing = \"line\"\n");

    let report = home.wrapup(&["config", "--json"]).json();

    for expected in [
        json!({"key": "checkpoint.minutes", "value": 5, "origin": home.wrapup_home.join("config.toml")}),
        json!({"key": "checkpoint.messages", "value": 15, "origin": null}),
        json!({"key": "briefing", "value": "line", "origin": project_file}),
    ] {
        assert!(report["settings"].as_array().unwrap().contains(&expected), "{report:#}");
    }
    assert!(home.wrapup(&["config"]).stderr.contains("did you mean `checkpoint.messages`"));
}

#[test]
fn config_shows_no_url_or_secret_even_in_a_complaint() {
    let home = Sandbox::new();
    home.configure(
        "briefing = 'https://example.com/s3cret'\n[redact]\npatterns = ['s3cret']\n\
         [sweep]\nwebhook = 'https://example.com/s3cret'\n[checkpoint]\nminutes = 's3cret'\n",
    );
    for args in [&["config"][..], &["config", "--json"]] {
        let ran = home.wrapup(args);
        let shown = ran.stdout + &ran.stderr;
        assert!(shown.contains("(hidden)") && !shown.contains("s3cret"), "{shown}");
    }
}

#[test]
fn completions_and_the_manual_cover_the_commands_and_their_flags() {
    let home = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(home.wrapup(&["completions", shell]).ok().contains("dry-run"), "{shell}");
    }
    let page = home.wrapup(&["man"]).ok();
    assert!(page.contains(".SS \"wrapup install\"") && page.contains(r"\-\-dry\-run"), "{page}");
}

/// A command's arguments are only set up once it is chosen, so its summary must not stand on them.
#[test]
fn each_list_of_commands_says_what_they_do() {
    let home = Sandbox::new();
    for group in [&["learn"][..], &["checkpoint"], &["schedule"]] {
        let help = home.wrapup(&[group, &["--help"]].concat()).ok();
        let (_, list) = help.split_once("Commands:\n").unwrap();
        for line in list.lines().take_while(|line| !line.is_empty()) {
            assert!(line.split_whitespace().count() > 2, "{group:?}: {line}");
        }
    }
}

#[test]
fn a_bare_wrapup_shows_the_work_in_a_project_and_the_help_elsewhere() {
    let home = Sandbox::new();
    assert_eq!(home.wrapup(&[]).ok(), home.wrapup(&["--help"]).ok());
    let mut session = home.start_session("one");
    session.work("Fix the rounding in invoices", "a.rs", "Done.");
    session.exit();
    assert!(home.wrapup(&[]).ok().contains("Fix the rounding in invoices"));
    home.git_init();
    assert_eq!(home.wrapup(&[]).ok(), home.wrapup(&["branch"]).ok());
    home.git(&["switch", "-qc", "untouched"]);
    assert_eq!(home.wrapup(&[]).ok(), home.wrapup(&["list"]).ok());
}
