//! `wrapup recover` and `wrapup verify`.

use serde_json::{Value, json};

use super::{BANNER, past_session, unseen_work};
use crate::support::{CommandOutput, Sandbox, Session, files_under, read};

fn facts(home: &Sandbox, session: &Session) -> Value {
    home.wrapup(&["recover", "--uuid", &session.id, "--json"]).json()
}

fn verdict(home: &Sandbox, session: &Session) -> [bool; 3] {
    let facts = facts(home, session);
    ["substantive", "saved", "orphan"].map(|key| facts[key].as_bool().unwrap())
}

#[test]
fn any_transcript_is_shown_and_nothing_is_written() {
    let home = Sandbox::new();
    let mut session = home.session("abc-1");
    session.user_says("Limit login attempts to five a minute");
    session.claude_plans(&[("Add the limit", "completed"), ("Test it", "in_progress")]);
    session.claude_edits("src/login.rs");
    session.claude_runs("git commit -m 'Limit logins'", "[main 3fa91c2] Limit logins", true);
    session.claude_runs("gh pr create --fill", "https://github.com/a/b/pull/7", true);
    session.claude_runs("ssh deploy@web1.example.com systemctl restart app", "", true);
    session.claude_says("The sixth try gets a 429.");
    let path = home.write("elsewhere.jsonl", read(&session.transcript));

    let printed = home.wrapup(&["recover", "--path", "elsewhere.jsonl"]).ok();
    let facts = home.wrapup(&["recover", "--path", path.to_str().unwrap(), "--json"]).json();

    for part in
        ["The sixth try gets a 429.", "src/login.rs", "3fa91c2", "## Servers", "web1.example.com"]
    {
        assert!(printed.contains(part), "{part}: {printed}");
    }
    assert_eq!((&facts["session_id"], &facts["token"]), (&json!("abc-1"), &json!(session.token)));
    assert_eq!(facts["prompts"], json!(["Limit login attempts to five a minute"]));
    assert_eq!(facts["files_changed"], json!([home.project.join("src/login.rs")]));
    assert_eq!(facts["commits"], json!([{"sha": "3fa91c2", "subject": "Limit logins"}]));
    assert_eq!(facts["pull_requests"], json!(["https://github.com/a/b/pull/7"]));
    assert_eq!(facts["open_todos"], json!([{"text": "Test it", "status": "in_progress"}]));
    assert_eq!(files_under(&home.wrapup_home), Vec::<std::path::PathBuf>::new());
}

#[test]
fn a_file_that_is_no_transcript_is_refused_with_the_cause() {
    let home = Sandbox::new();
    home.write("notes.md", "# Notes\n");
    assert!(home.wrapup(&["recover", "--path", "notes.md"]).fails(1).contains("notes.md"));
    assert!(home.wrapup(&["recover", "--path", "gone.jsonl"]).fails(1).contains("gone.jsonl"));
    assert!(home.wrapup(&["recover"]).fails(2).contains("--latest"));
}

#[test]
fn a_unique_prefix_finds_a_session_and_latest_is_never_the_asker() {
    let home = Sandbox::new();
    past_session(&home, "aa11", "Rename the billing module please");
    past_session(&home, "aa22", "Speed up the invoice export please");
    let mut asker = home.session("bb33");
    unseen_work(&mut asker, "Recover what I did before");

    assert!(home.wrapup(&["recover", "--uuid", "AA1"]).ok().contains("Rename the billing"));
    assert!(home.wrapup(&["recover", "--uuid", "aa"]).fails(2).contains("aa11, aa22"));
    assert!(home.wrapup(&["recover", "--uuid", "zz"]).fails(1).contains("--list"));
    let latest =
        CommandOutput::of(asker.command("wrapup").args(["recover", "--latest", "--json"]), "")
            .json();
    assert_eq!(latest["session_id"], "aa22");
}

#[test]
fn only_a_change_makes_a_session_substantive() {
    let home = Sandbox::new();
    home.configure("[recover]\nwriting_commands = ['vault.sh']");
    for (number, (command, changes)) in [
        ("grep -r \"git push\" . 2>/dev/null", false),
        ("curl https://example.com/status", false),
        ("curl -X POST https://example.com/items", true),
        ("git push", true),
        ("./vault.sh get x", true),
    ]
    .into_iter()
    .enumerate()
    {
        let mut session = home.session(&format!("s{number}"));
        session.user_says("Have a look");
        session.claude_runs(command, "", true);
        assert_eq!(verdict(&home, &session), [changes, false, changes], "{command}");
    }
}

#[test]
fn a_session_is_saved_until_it_does_more_work() {
    let home = Sandbox::new();
    let saves: [fn(&mut Session); 3] = [
        |session| session.user_runs_command("scc", ""),
        |session| {
            session.user_says("Write this up");
            session.claude_edits("docs/session-logs/today.md");
        },
        |session| {
            session
                .command("wrapup")
                .args(["recover", "--auto", "--uuid", &session.id])
                .output()
                .unwrap();
        },
    ];
    for (number, save) in saves.iter().enumerate() {
        let mut session =
            past_session(&home, &format!("s{number}"), "Fix the rounding in invoices");
        assert_eq!(verdict(&home, &session), [true, false, true]);
        save(&mut session);
        if number < 2 {
            session.claude_says("Saved.");
        }
        assert_eq!(verdict(&home, &session), [true, true, false], "{number}");
        unseen_work(&mut session, "Now fix the totals");
        assert_eq!(verdict(&home, &session), [true, false, true], "{number}");
    }
}

#[test]
fn a_rebuilt_log_is_unverified_until_someone_verifies_it() {
    let home = Sandbox::new();
    past_session(&home, "one", "Fix the rounding in invoices");
    for _ in 0..2 {
        home.wrapup(&["recover", "--latest", "--auto"]).ok();
    }
    let log = home.only_log();
    assert!(
        log.contains(&format!("(Session 1)\n\n{BANNER}\n")) && log.contains("scope: general"),
        "{log}"
    );
    assert!(home.checkpoints().is_empty());
    assert!(home.wrapup(&["list", "--unverified"]).ok().contains("rounding"));

    home.wrapup(&["verify", home.logs()[0].to_str().unwrap()]).ok();

    assert_eq!(home.only_log(), log.replace(&format!("{BANNER}\n\n"), ""));
    assert!(!home.wrapup(&["list", "--unverified"]).ok().contains("rounding"));
}

#[test]
fn a_reviewed_log_has_the_prose_and_no_banner() {
    for swept_first in [false, true] {
        let home = Sandbox::new();
        past_session(&home, "one", "Fix the rounding in invoices");
        if swept_first {
            home.wrapup(&["sweep"]).ok();
        }
        let body = "## Decisions\n- Round half to even\n";
        home.wrapup_with_input(&["recover", "--uuid", "one", "--auto", "--body", "-"], body).ok();
        let log = home.only_log();
        assert!(
            log.contains("Round half to even")
                && log.contains("src/app.rs")
                && !log.contains(BANNER)
                && !log.contains("auto-recovered"),
            "{log}"
        );
    }
}

#[test]
fn a_log_of_what_the_hooks_captured_needs_no_verifying() {
    let home = Sandbox::new();
    let mut session = home.start_session("one");
    session.work("Fix the rounding in invoices", "src/app.rs", "Fixed.");
    session.kill();
    home.wrapup(&["recover", "--uuid", "one", "--auto"]).ok();
    let log = home.only_log();
    assert!(log.contains("Fix the rounding") && !log.contains(BANNER), "{log}");
}

#[test]
fn a_scope_goes_into_the_frontmatter_and_can_have_its_own_folder() {
    let home = Sandbox::new();
    home.configure(
        "[recover]\nclients = ['Acme']\n[recover.scope_folders]\n'client:acme' = '~/acme-logs'",
    );
    let session = past_session(&home, "one", "Fix the ACME invoices today please");
    home.wrapup(&["sweep"]).ok();

    assert!(home.logs()[0].starts_with(home.home.join("acme-logs/session")));
    assert!(home.only_log().contains("scope: \"client:Acme\""));
    assert_eq!(facts(&home, &session)["scope"], "client:Acme");
    assert_eq!(verdict(&home, &session), [true, true, false]);

    let unverified = || home.wrapup(&["list", "--unverified"]).ok();
    assert!(unverified().contains(&session.token));
    for show in [&["show"][..], &["show", "one"], &["show", &session.token]] {
        assert!(home.wrapup(show).ok().contains(BANNER), "{show:?}");
    }
    assert_eq!(home.wrapup(&["stats", "--json"]).json()["backfilled"], 1);
    home.wrapup(&["verify", &session.token]).ok();
    assert!(unverified().contains("No unverified logs"));
}

#[test]
fn the_list_tells_this_projects_sessions_apart() {
    let home = Sandbox::new();
    past_session(&home, "saved", "Rename the billing module please");
    home.wrapup(&["sweep"]).ok();
    past_session(&home, "lost", "Speed up the invoice export please");
    unseen_work(&mut home.session_in("foreign", home.home.join("other")), "Something else");

    let list = home.wrapup(&["recover", "--list", "--json"]).json();

    let rows = list
        .as_array()
        .unwrap()
        .iter()
        .map(|row| (row["session_id"].clone(), row["state"].clone()));
    assert_eq!(json!(rows.collect::<Vec<_>>()), json!([["lost", "orphan"], ["saved", "saved"]]));
    assert!(home.wrapup(&["recover", "--list"]).ok().contains("Speed up the invoice export"));
}

#[test]
fn a_session_in_a_scopes_folder_keeps_its_one_log_when_it_is_resumed() {
    let home = Sandbox::new();
    home.configure(
        "[recover]\nclients = ['Acme']\n[recover.scope_folders]\n'client:acme' = '~/acme-logs'",
    );
    let mut session = past_session(&home, "one", "Fix the ACME invoices today please");
    home.wrapup(&["sweep"]).ok();

    session.resume();
    session.work("Round the totals as well", "src/total.rs", "Rounded.");
    session.exit();

    assert!(home.logs()[0].starts_with(home.home.join("acme-logs/session")));
    assert_eq!(home.only_log().matches("\n### ").count(), 2);
}
