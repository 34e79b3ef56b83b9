//! One session, one log: through exits, crashes, resumes and lost state.

use serde_json::json;

use crate::support::{Sandbox, read, remove};

#[test]
fn three_turns_and_an_exit_leave_one_readable_log() {
    let home = Sandbox::new();
    home.git_init();
    let mut session = home.start_session("4f0c1a7e");
    session.user_says("Add a rate limit to /login, five tries a minute");
    session.claude_edits("src/login.rs");
    session.claude_runs("git commit -am 'Limit logins'", "[main 3fa91c2] Limit logins", true);
    session.claude_says("Added a token bucket.");
    session.stop_hook();
    assert!(session.checkpoint_text().contains("> Added a token bucket."));
    home.pass_minutes(20);
    session.user_says("Make it hold across restarts");
    session.claude_plans(&[("Start Redis in the tests", "pending")]);
    session.claude_runs("cargo test", "error: connection refused", false);
    home.write("src/limits.rs", "");
    session.claude_edits("src/limits.rs");
    session.claude_says("The counters are in Redis now. Should I start a server in the tests?");
    session.stop_hook();
    session.exit();

    assert!(home.checkpoints().is_empty());
    assert!(home.logs()[0].ends_with("session/2026/03/2026-03-04-session-01.md"));
    let log = home.only_log();
    assert!(log.contains("\nauto-saved: true\n") && log.contains("\nconsumed:\n  - file: "));
    let shown = home.wrapup(&["show", "--json"]).json();
    let expected = include_str!("../../fixtures/logs/rate-limit.md");
    let head = home.git(&["rev-parse", "--short=7", "HEAD"]);
    assert_eq!(shown["markdown"].as_str().unwrap(), expected.replace("HEAD", &head));
}

#[test]
fn a_checkpoint_closes_after_its_turns_or_its_minutes() {
    let home = Sandbox::new();
    home.write(".wrapup.toml", "[checkpoint]\nmessages = 2\nminutes = 10\n");
    let mut session = home.start_session("a");
    let mut counts = Vec::new();
    for minutes in [0, 0, 0, 11, 9] {
        home.pass_minutes(minutes);
        session.chat("continue", "Going on.");
        counts.push(home.checkpoints().len());
    }
    assert_eq!(counts, [1, 1, 2, 3, 3]);
    session.exit();
    assert_eq!(session.log().matches("\n### ").count(), 5);
}

#[test]
fn a_stop_with_nothing_new_writes_nothing() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.chat("Hello there", "Hello.");
    let checkpoint = home.checkpoints().remove(0);
    home.age_file(&checkpoint, 5);
    let before = checkpoint.metadata().unwrap().modified().unwrap();
    session.stop_hook();
    assert_eq!(checkpoint.metadata().unwrap().modified().unwrap(), before);
}

#[test]
fn a_killed_session_is_recovered_once_and_an_idle_one_is_left_alone() {
    let home = Sandbox::new();
    let (mut killed, mut idle) = (home.start_session("killed"), home.start_session("idle"));
    idle.work("Tidy the imports", "src/a.rs", "Tidied.");
    killed.user_says("Fix the rounding in invoices");
    killed.claude_edits("src/invoice.rs");
    killed.kill();
    home.pass_minutes(3 * 24 * 60);

    let next = home.start_session("next");
    assert!(
        next.banner().contains("recovered a crashed session (Mar 4, 1 turn)"),
        "{}",
        next.banner()
    );
    assert!(
        next.context().contains("Fix the rounding in invoices")
            && next.context().contains("cut off")
    );
    let log = home.only_log();
    assert!(log.contains("auto-recovered: true") && log.contains("date: 2026-03-04"));
    assert!(
        log.contains(&format!("\n<!-- recovery-of: {}:2026-03-04 -->\n# Session", killed.token))
    );
    assert!(!home.start_session("later").banner().contains("recovered"));

    idle.chat("And the exports", "Those too.");
    idle.exit();
    assert!(idle.log().contains("Tidy the imports") && idle.log().contains("And the exports"));
}

#[test]
fn a_client_that_moved_on_without_ending_its_session_has_it_recovered() {
    let home = Sandbox::new();
    let mut session = home.start_session("first");
    session.work("Rename the module", "src/a.rs", "Renamed.");
    session.switch_to("second");
    session.start_hook("clear");
    assert!(home.only_log().contains("Rename the module"));
    assert!(session.context().contains("Rename the module"));
}

#[test]
fn a_resumed_session_adds_to_its_log_and_keeps_what_people_wrote() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("First request", "a.rs", "First reply.");
    session.exit();
    let path = home.logs().remove(0);
    let edited =
        read(&path).replace("date:", "reviewer: ana\ndate:") + "\n## My Notes\n\nAsk Bo.\n";
    let moved = home.write(
        path.with_file_name("../../kept/login.md"),
        format!("\u{FEFF}{}", edited.replace('\n', "\r\n")),
    );
    remove(&path);

    home.pass_minutes(2 * 24 * 60);
    session.resume();
    assert_eq!(session.context(), format!("wrapup session token: {}", session.token));
    session.work("Second request", "b.rs", "Second reply.");
    session.exit();

    let log = read(&moved);
    assert!(home.logs().is_empty() && log.starts_with('\u{FEFF}'));
    for kept in [
        "reviewer: ana\r\n",
        "Ask Bo.\r\n",
        "### 09:00 First request",
        "### Mar 6, 09:00 Second request",
    ] {
        assert_eq!(log.matches(kept).count(), 1, "{kept}\n{log}");
    }
    assert_eq!((log.matches("First reply.").count(), log.matches("Second reply.").count()), (1, 2));
}

#[test]
fn a_recapped_or_newer_log_is_left_alone_and_a_new_one_links_to_it() {
    for change in
        ["recapped: 2026-03-04\nformat: 1", "format: 2", "format: 1\nbroken: [", "tool: other"]
    {
        let home = Sandbox::new();
        let mut session = home.start_session("a");
        session.work("First request", "a.rs", "Done.");
        session.exit();
        let first = home.write(&home.logs()[0], home.only_log().replace("format: 1", change));
        let before = read(&first);
        session.resume();
        session.work("Second request", "b.rs", "Done.");
        session.exit();

        assert_eq!(read(&first), before);
        let second = read(&home.logs()[1]);
        assert!(second.contains("2026-03-04-session-01.md") && second.contains("Second request"));
        assert!(!second.contains("### 09:00 First request"), "{change}\n{second}");
    }
}

#[test]
fn a_log_saved_in_a_legacy_encoding_is_left_alone_and_not_repeated() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("First request", "a.rs", "Done.");
    session.exit();
    let latin = [home.only_log().as_bytes(), b"\nCaf\xE9\n"].concat();
    let first = home.write(&home.logs()[0], &latin);
    session.resume();
    session.work("Second request", "b.rs", "Done.");
    session.exit();
    let second = read(&home.logs()[1]);
    assert!(second.matches("\n### ").count() == 1 && second.contains("session-01.md"), "{second}");
    assert_eq!(std::fs::read(first).unwrap(), latin);
}

#[test]
fn deleting_the_state_at_any_time_loses_and_doubles_nothing() {
    let home = Sandbox::new();
    home.configure("[checkpoint]\nmessages = 2");
    let mut session = home.start_session("a");
    for turn in 1..=5 {
        session.user_says(&format!("Request {turn}"));
        session.claude_runs("cargo test", "test result: ok. 1 passed; 0 failed", true);
        session.claude_says("Done.");
        session.stop_hook();
        if turn == 3 {
            session.end_hook("other");
        }
        remove(&home.wrapup_home.join("state"));
    }
    session.exit();
    let log = home.only_log();
    (1..=5).for_each(|turn| {
        assert_eq!(log.matches(&format!("0 Request {turn}\n")).count(), 1, "{log}")
    });
    assert!(log.contains("`cargo test` ×5"), "{log}");
    session.end_hook("other");
    assert_eq!(home.only_log(), log);
}

#[test]
fn checkpoints_alone_are_enough_once_the_transcript_is_gone() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("Keep this", "a.rs", "Kept.");
    session.kill();
    remove(&session.transcript);
    home.start_session("b");
    assert!(home.only_log().contains("Keep this"));
    assert!(home.wrapup(&["list"]).ok().contains("transcript gone"));
    assert!(home.wrapup(&["show", &session.token[..6]]).ok().contains("cannot be resumed"));
}

#[test]
fn a_session_shared_by_two_clients_stays_open_until_both_end() {
    let home = Sandbox::new();
    let (mut one, mut other) = (home.start_session("a"), home.session("a"));
    one.work("From the first", "a.rs", "Done.");
    other.start_hook("resume");
    other.exit();
    one.user_says("Cut off later");
    assert!(!home.start_session("b").banner().contains("recovered"));
    one.kill();
    home.start_session("c");
    assert!(home.only_log().contains("Cut off later"));
}

#[test]
fn interruptions_and_api_errors_are_checkpointed_as_such() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("Take your time");
    session.hook("wrapup-stop", "Interrupt", json!({"reason": "stop"}));
    assert!(session.checkpoint_text().contains("Interrupted."));
    session.user_says("Try again");
    session.hook("wrapup-stop", "StopFailure", json!({"last_assistant_message": "API Error: 429"}));
    let text = session.checkpoint_text();
    assert!(text.contains("Stopped by an API error.") && !text.contains("> API Error"), "{text}");
}

#[test]
fn an_unattended_session_is_captured_only_once_it_changes_something() {
    let home = Sandbox::new();
    let mut script = home.session("script");
    script.attended = false;
    script.start_hook("startup");
    script.chat("What does this do", "It greets.");
    assert!(home.checkpoints().is_empty());
    script.work("Fix it", "a.rs", "Fixed.");
    script.exit();
    assert!(script.log().contains("It greets.") && script.log().contains("unattended: true"));
}

#[test]
fn a_session_without_a_prompt_leaves_nothing() {
    let home = Sandbox::new();
    home.start_session("empty").exit();
    assert!(home.logs().is_empty() && home.checkpoints().is_empty());
    assert_eq!(home.start_session("next").banner(), "");
}

#[test]
fn a_running_session_is_listed_and_shown() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("Still going with this", "a.rs", "So far so good.");
    session.user_says("The turn that runs now");
    let listed = home.wrapup(&["list", "--json"]).json();
    assert_eq!((&listed[0]["state"], &listed[0]["turns"]), (&json!("running"), &json!(1)));
    assert!(home.wrapup(&["show"]).ok().contains("So far so good."));
    assert!(home.wrapup(&["show", "a"]).ok().contains("The turn that runs now"));
    assert!(home.wrapup(&["show", "nobody"]).fails(1).contains("no session here is named nobody"));
    assert_eq!(home.wrapup(&["status", "--json"]).json()["running"], 1);
    let line = home.wrapup_with_input(&["status", "--line"], session.payload("Status", json!({})));
    assert_eq!(line.ok(), "wrapup ✓ 0 min ago\n");
}

#[test]
#[cfg(unix)]
fn a_session_is_filed_under_its_local_date_even_if_the_zone_changes() {
    let home = Sandbox::new();
    home.set_var("TZ", "<-07>7");
    home.set_clock("2026-03-05T01:17:00Z");
    let mut session = home.start_session("a");
    session.work("Evening work", "a.rs", "Done.");
    session.end_hook("other");
    assert!(home.logs()[0].ends_with("2026-03-04-session-01.md"));
    assert!(home.only_log().contains("18:17–18:17 UTC-7"));

    home.set_var("TZ", "<+09>-9");
    home.set_clock("2025-01-01T00:00:00Z");
    session.work("After the jump", "b.rs", "Done too.");
    session.exit();
    let log = home.only_log();
    assert_eq!(log.matches("\n### ").count(), 2, "{log}");
    assert!(log.split("## What We").next().unwrap().contains("Done too."), "{log}");
}
