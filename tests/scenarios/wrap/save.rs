//! `wrapup save`, `checkpoint reset` and the optional note at a checkpoint's close.

use serde_json::{Value, json};

use super::{foreign_checkpoint, vault};
use crate::support::{CommandOutput, Sandbox, files_under, read};

const SUMMARY: &str = "# summary\nCapped the retries at 3.\n### DECISIONS\n- Back off by 2×\n## Next steps\n- Tune the cap\n## Open loops\nNone\n";

fn is_wrapped(log: &str) -> bool {
    log.contains("synthesized_from_checkpoints: true") && !log.contains("\nauto-")
}

#[test]
fn fix_then_wrap_up_keeps_the_fix_and_the_goodbye_adds_nothing() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("Fix the retry loop, then wrap up");
    session.claude_edits("src/retry.rs");
    let report = session.wrapup(&["save", "--body", "-"], SUMMARY).ok();
    let log = session.log();
    assert!(report.contains("Saved") && report.contains("session-01.md"), "{report}");
    assert!(is_wrapped(&log) && home.checkpoints().is_empty());
    for part in [
        "Changed `src/retry.rs`",
        "Capped the retries at 3.",
        "## Key Decisions\n\n- Back off by 2×",
        "- [ ] Tune the cap",
    ] {
        assert!(log.contains(part), "{part}\n{log}");
    }

    session.claude_says(&report);
    session.stop_hook();
    session.chat("thanks, bye", "Goodbye!");
    session.exit();
    assert_eq!(session.log(), log);
    home.pass_minutes(60);
    assert_eq!(home.start_session("b").banner(), "");
}

#[test]
fn real_work_after_a_wrap_up_joins_the_same_log() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("First piece", "a.rs", "Done.");
    session.user_runs_command("wrapup", "");
    session.wrapup(&["save", "--body", "-"], SUMMARY).ok();
    session.claude_says("Saved.");
    session.stop_hook();
    session.work("One more thing", "b.rs", "Also done.");
    session.exit();
    let log = session.log();
    assert!(log.contains("auto-saved: true") && log.contains("Capped the retries"));
    assert_eq!(log.matches("\n### ").count(), 2, "{log}");
}

#[test]
fn saving_twice_repeats_nothing() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("A piece", "a.rs", "Done.");
    (0..2).for_each(|_| drop(session.wrapup(&["save", "--body", "-"], SUMMARY).ok()));
    assert_eq!(session.log().matches("Capped the retries").count(), 1);
    assert_eq!(session.log().matches("Tune the cap").count(), 1);
}

#[test]
fn save_works_with_no_body_with_no_checkpoints_and_with_neither() {
    let home = Sandbox::new();
    assert!(
        home.wrapup(&["save", "--session", home.known("idle")]).ok().contains("Nothing to save")
    );
    home.wrapup_with_input(
        &["save", "--session", home.known("hookless"), "--body", "-"],
        "Only prose.",
    )
    .ok();
    assert!(home.only_log().contains("## What We Worked On\n\nOnly prose."));

    let mut session = home.start_session("a");
    session.work("A piece", "a.rs", "Done.");
    session.exit();
    home.wrapup(&["save", "--session", &session.token]).ok();
    assert!(is_wrapped(&session.log()));
}

#[test]
#[cfg(unix)]
fn a_heredoc_is_the_body_even_without_the_flag() {
    let home = Sandbox::new();
    home.known("a");
    let script = "wrapup save --session a <<'EOF'\nNot to be lost.\nEOF";
    CommandOutput::of(home.command("sh").args(["-c", script]), "").ok();
    assert!(home.only_log().contains("Not to be lost."));
}

#[test]
fn save_never_guesses_the_session() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.work("A piece", "a.rs", "Done.");
    assert!(home.wrapup(&["save"]).fails(2).contains("--session"));
    assert!(
        home.wrapup(&["save", "--session", &session.token[..8]]).fails(2).contains(&session.token)
    );
    let under_codex =
        CommandOutput::of(session.command("wrapup").arg("save").env("CODEX_THREAD_ID", "x"), "");
    assert!(under_codex.fails(2).contains("--session") && home.logs().is_empty());
}

#[test]
fn a_body_reads_the_same_however_it_was_saved_and_a_draft_is_removed() {
    use crate::support::encodings::{Charset, Encoding};
    let saved = |charset, crlf| {
        let home = Sandbox::new();
        let draft = home.write(
            home.home.join(".wrapup/drafts/a.md"),
            Encoding { charset, crlf }.encode(SUMMARY),
        );
        home.wrapup(&["save", "--session", home.known("a"), "--body", "~/.wrapup/drafts/a.md"])
            .ok();
        assert!(!draft.exists());
        home.only_log()
    };
    assert_eq!(saved(Charset::Utf16Le, true), saved(Charset::Utf8, false));
    assert_eq!(saved(Charset::Utf8WithBom, true), saved(Charset::Utf8, false));

    let home = Sandbox::new();
    let latin = home.write("body.md", b"one\ncaf\xE9");
    assert!(
        home.wrapup(&["save", "--session", home.known("a"), "--body", "body.md"])
            .fails(1)
            .contains("line 2 is not UTF-8")
    );
    assert!(latin.exists() && home.logs().is_empty());
}

#[test]
fn onebrains_checkpoints_of_any_date_go_into_the_log_and_nothing_else_is_written() {
    let home = vault("");
    let token = wrapup::base::hash::token("night");
    foreign_checkpoint(&home, &format!("2026-03-03-{token}-checkpoint-01"), "Beans first", 600);
    foreign_checkpoint(&home, &format!("2026-03-04-{token}-checkpoint-01"), "Then leeks", 300);
    let report = home
        .wrapup_with_input(
            &["save", "--session", home.known("night"), "--json", "--body", "-"],
            SUMMARY,
        )
        .json();
    assert_eq!(
        (report["checkpoints"].as_array().unwrap().len(), &report["recovered"]),
        (3, &json!([]))
    );
    let log = home.only_log();
    assert!(
        log.contains("- Beans first\n- Then leeks\n")
            && log.matches("Planned the allotment.").count() == 1
    );
    assert!(
        log.contains("date: 2026-03-04") && !log.contains("recapped") && !log.contains("topics")
    );
    assert_eq!(files_under(&home.project).len(), 2);
}

#[test]
fn save_last_wraps_up_the_previous_session_and_not_this_one() {
    let home = Sandbox::new();
    let mut first = home.start_session("first");
    first.work("Yesterday's piece", "a.rs", "Done.");
    first.exit();
    let mut second = home.start_session("second");
    second.work("Today's piece", "b.rs", "Done.");
    assert!(second.wrapup(&["show", "--last"], "").ok().contains("Yesterday's piece"));
    second.wrapup(&["save", "--last", "--body", "-"], SUMMARY).ok();
    assert!(is_wrapped(&home.only_log()) && first.log().contains("Capped the retries"));
    assert!(second.checkpoint_text().contains("Today's piece"));
    assert!(second.wrapup(&["save", "--last"], "").fails(1).contains("wrapped up already"));
}

#[test]
fn repeating_save_last_leaves_the_session_before_alone() {
    let home = Sandbox::new();
    for id in ["older", "newer"] {
        let mut session = home.start_session(id);
        session.work("A piece", "a.rs", "Done.");
        session.exit();
    }
    (0..2).for_each(|_| {
        drop(home.wrapup_with_input(&["save", "--last", "--body", "-"], SUMMARY).ok())
    });
    assert_eq!(
        home.logs().iter().map(|log| is_wrapped(&read(log))).collect::<Vec<_>>(),
        [false, true]
    );
}

#[test]
fn a_note_is_asked_for_only_when_wanted_at_a_close_and_never_in_a_loop() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    let asks = |session: &mut crate::support::Session<'_>, forced: bool| {
        session.user_says("Go on with the work");
        session.claude_says("Going.");
        let answer = session.hook("wrapup-stop", "Stop", json!({"stop_hook_active": forced}));
        assert!(
            answer == Value::Null || answer["reason"].as_str().unwrap().contains("wrapup note")
        );
        answer["decision"] == "block"
    };
    home.configure("[checkpoint]\nmessages = 2");
    assert_eq!([false; 2].map(|forced| asks(&mut session, forced)), [false, false]);
    home.configure("[checkpoint]\nmessages = 2\nprose = true");
    assert_eq!(
        [false, false, false, true].map(|forced| asks(&mut session, forced)),
        [false, true, false, false]
    );

    home.configure("[checkpoint]\nmessages = 1\nprose = true");
    session.wrapup(&["save"], "").ok();
    home.pass(chrono::TimeDelta::seconds(55));
    assert!(!asks(&mut session, false));
    assert!(asks(&mut session, false), "the 60 quiet seconds are over");
    assert_eq!(session.hook("wrapup-stop", "Stop", json!({})), Value::Null);
    assert!(home.checkpoints().iter().all(|path| read(path).contains("Go on")));
}
