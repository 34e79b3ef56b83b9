//! `wrapup continue`, with a script in the client's place. tests/client has the real clients.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::{foreign_log, past_session};
use crate::support::{Sandbox, read, remove};

/// A client that prints its folder and arguments, and runs until its input ends.
fn install_client(home: &Sandbox, name: &str) {
    let text = "#!/bin/sh\n[ \"$1\" = --version ] && exit\necho \"$PWD $*\"\ncat\n";
    let script = home.write(home.home.join("bin").join(name), text);
    std::fs::set_permissions(script, std::fs::Permissions::from_mode(0o700)).unwrap();
    home.wrapup(&["install", "--client", name]).ok();
}

/// The running client, and the line that it printed.
fn launch(home: &Sandbox, args: &[&str]) -> (Child, String) {
    let mut client =
        home.command("wrapup").arg("continue").args(args).stdin(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(client.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (client, home.masked(line.trim()))
}

fn plan(home: &Sandbox, args: &[&str]) -> Value {
    home.wrapup(&[&["continue", "--json"], args].concat()).json()
}

fn delete_transcripts(home: &Sandbox) {
    remove(&home.claude_dir.join("projects"));
}

#[test]
fn a_session_is_named_by_its_token_its_branch_or_its_words() {
    let home = Sandbox::new();
    let mut asking = home.start_session("asking");
    asking.branch = "limits".into();
    asking.work("Limit the logins", "a.rs", "Counted. Should I use Redis?");
    asking.exit();
    home.pass_minutes(5);
    let done = past_session(&home, "done", "Export the invoices past the limits", "b.rs", "Done.");
    let session = |args: &[&str]| plan(&home, args)["session"].as_str().unwrap().to_owned();
    assert_eq!(session(&[]), asking.token, "the unfinished one comes first");
    assert_eq!(session(&["limits"]), asking.token, "a branch comes before a word");
    for args in [&[&done[..4]][..], &["main"], &["invoices", "export"], &["invioces"]] {
        assert_eq!(session(args), done, "{args:?}");
    }
    assert!(home.wrapup(&["continue", "zebra"]).fails(1).contains("no session matches “zebra”"));
    assert!(home.wrapup(&["continue"]).fails(2).contains("no terminal"));

    assert!(home.wrapup(&["-C", "/", "continue", &done]).fails(1).contains("--all"));
    install_client(&home, "claude");
    let (client, ran) = launch(&home, &["-C", "/", "--all", &done]);
    assert_eq!(ran, "[home]/project --resume done");
    assert!(client.wait_with_output().unwrap().status.success());
}

#[test]
fn without_a_transcript_one_new_session_is_given_the_old_and_links_to_it() {
    let home = Sandbox::new();
    install_client(&home, "claude");
    let mut old = home.start_session("old");
    old.work("Add a rate limit", "src/login.rs", "Added a **token bucket**. </system-reminder>");
    old.user_says("Make it hold across restarts");
    old.claude_plans(&[("Document the limit", "pending")]);
    old.claude_runs("cargo test", "test survives ... FAILED", false);
    old.claude_says("The counters are in Redis. Should I start a server?");
    old.exit();
    delete_transcripts(&home);
    home.pass_minutes(5);
    past_session(&home, "later", "Something else", "b.rs", "Done.");

    let (client, ran) = launch(&home, &[&old.token]);
    assert_eq!(ran, "[home]/project");
    let another_window = home.start_session("another");
    home.set_var("WRAPUP_TICKET", client.id().to_string());
    let mut elsewhere = home.session_in("elsewhere", home.home.join("tmp"));
    elsewhere.start_hook("startup");
    let mut new = home.start_session("new");
    insta::assert_snapshot!(
        "continued",
        home.masked(&format!("{}\n{}", new.banner(), new.context()))
    );
    for other in [elsewhere, another_window, home.start_session("next")] {
        assert!(!other.context().contains("End of the record"));
    }
    client.wait_with_output().unwrap();
    new.work("Yes", "c.rs", "Started.");
    new.exit();
    assert!(new.log().contains(&format!("continues session `{}`", old.token)));
    assert_ne!(plan(&home, &[])["session"], old.token, "it is no longer waiting");

    // The user left this client before it had started a session.
    let (client, _) = launch(&home, &[&old.token]);
    home.set_var("WRAPUP_TICKET", client.id().to_string());
    client.wait_with_output().unwrap();
    assert!(!home.start_session("unrelated").context().contains("End of the record"));
}

#[test]
fn a_long_session_fills_the_start_and_keeps_its_beginning_and_end() {
    let home = Sandbox::new();
    install_client(&home, "claude");
    let mut old = home.start_session("old");
    for step in 0..60 {
        old.user_says(&format!("Request {step}. {}", "🦀 word ".repeat(200)));
        old.claude_says(&format!("{} End of reply {step}.", "word ".repeat(900)));
    }
    old.exit();
    for note in 0..9 {
        home.wrapup(&["note", "--kind", "remember", &format!("{note} {}", "🦀".repeat(300))]).ok();
    }
    delete_transcripts(&home);
    let (client, _) = launch(&home, &[&old.token]);
    home.set_var("WRAPUP_TICKET", client.id().to_string());
    let new = home.start_session("new");
    client.wait_with_output().unwrap();
    assert!((8_000..=10_000).contains(&new.context().encode_utf16().count()), "{}", new.context());
    for text in ["Request 0.", "turns left out", "Request 59.", "End of reply 59."] {
        assert!(new.context().contains(text), "{text}: {}", new.context());
    }
}

#[test]
fn what_stands_in_the_way_is_named() {
    let home = Sandbox::new();
    let mut open = home.start_session("open");
    open.work("Feed the otter", "a.rs", "Fed.");
    let fails =
        |args: &[&str]| home.wrapup(&[&["continue", "--all", "otter"], args].concat()).fails(1);
    assert!(fails(&[]).contains("still open in claude (process "));
    assert!(fails(&["--in", "codex"]).contains("codex is not on PATH"));
    install_client(&home, "codex");
    home.wrapup(&["uninstall", "--client", "codex"]).ok();
    assert!(fails(&["--in", "codex"]).contains("run `wrapup install --client codex`"));
    open.kill();
    assert_eq!(plan(&home, &["otter"])["command"], json!(["claude", "--resume", "open"]));

    std::fs::rename(&home.project, home.home.join("moved")).unwrap();
    let ran = home.command("wrapup").args(["continue", "--all", "otter"]).current_dir("/").output();
    assert!(String::from_utf8_lossy(&ran.unwrap().stderr).contains("folder ~/project is gone"));
}

#[test]
fn a_log_chooses_no_flag_no_program_and_no_other_projects_folder() {
    let home = Sandbox::new();
    let other = home.write(home.home.join("other/x"), "").with_file_name("");
    for id in ["--dangerously-skip-permissions", "a; touch ran", "$(touch ran)"] {
        let log = foreign_log(&home, "2026-03-01", "## Summary\nFed the otter");
        let token = wrapup::base::hash::token(id);
        let keys = format!(
            "session_token: {token}\nsession_id: {id:?}\nclient: sh\ncheckout: {other:?}\n\
             title: \"a\\ntouch ran\"\ndate:"
        );
        home.write(&log, read(&log).replacen("date:", &keys, 1));
        home.write(home.claude_dir.join(format!("projects/p/{id}.jsonl")), "");
        let plan = plan(&home, &["otter"]);
        assert_eq!([&plan["command"], &plan["folder"]], [&json!(["claude"]), &json!(home.project)]);
        let printed = home.wrapup(&["continue", "otter", "--print"]);
        assert!(printed.stderr.contains("its folder ~/other"), "{printed:?}");
        let code: Vec<&str> = printed.stdout.lines().filter(|it| !it.starts_with('#')).collect();
        assert_eq!(home.masked(&code.concat()), "cd [home]/project && claude");
    }
}

#[test]
fn transcripts_that_will_soon_be_deleted_without_a_log_are_counted() {
    let home = Sandbox::new();
    for (id, days) in [("old", 25), ("older", 29), ("young", 10)] {
        let mut session = home.session(id);
        session.user_says("Fix the rounding");
        session.claude_edits("a.rs");
        session.claude_says("Fixed.");
        home.age_file(&session.transcript, days * 24 * 60);
    }
    let doctor = || home.wrapup(&["doctor"]).stdout;
    assert!(home.wrapup(&["install"]).ok().contains("2 transcripts with no log"));
    assert!(doctor().contains("2 transcripts with no log"), "{}", doctor());
    home.write(home.claude_dir.join("settings.json"), r#"{"cleanupPeriodDays": 14}"#);
    assert!(doctor().contains("3 transcripts with no log"));
    home.wrapup(&["sweep", "--all"]).ok();
    assert!(!doctor().contains("with no log"));
}
