//! Transcripts that are damaged, huge, moved or full of rows that nobody typed.

use std::collections::HashMap;
use std::fs;

use crate::support::encodings::{Charset, Encoding};
use serde_json::json;
use wrapup::Env;
use wrapup::base::client::Client;
use wrapup::facts::read_full;
use wrapup::transcript;

use super::*;
use crate::support::read;

pub fn env_of(home: &Sandbox) -> Env {
    let vars = ["HOME", "USERPROFILE", "WRAPUP_HOME"];
    let vars = HashMap::from(vars.map(|name| (name.into(), home.home.clone().into())));
    Env::new(vars, home.project.clone()).unwrap()
}

#[test]
fn a_transcript_that_moved_is_found_by_its_id_and_no_other_is_taken() {
    let home = Sandbox::new();
    let mut session = home.session_in("s1", home.project.join("worktree"));
    session.user_says("Hello");
    let stale = home.session("s1").transcript.clone();
    home.write(home.claude_dir.join("outside.jsonl"), "{}\n");
    let locate = |id| transcript::locate(&env_of(&home), Client::Claude, id, Some(&stale));

    assert_eq!(locate("s1"), Some(session.transcript.clone()));
    for id in ["s2", "s", "", "../../outside", "*"] {
        assert_eq!(locate(id), None, "{id}");
    }
}

#[test]
fn a_cursor_fits_a_file_that_grew_or_moved_but_not_one_that_shrank_or_was_replaced() {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    (0..9).for_each(|n| session.user_says(&format!("Question {n}")));
    let mut follower = Follower::new(Client::Claude);
    follower.read(&session.transcript);
    let text = read(&session.transcript);
    let fits = |text: &str| follower.cursor.fits(&home.write("moved.jsonl", text)).unwrap();

    assert!(fits(&text) && fits(&format!("{text}more")));
    assert!(!fits(&text[..text.len() - 1]));
    assert!(!fits(&text.replace("Question 0", "Question X")));
    assert!(!fits(&text.replace("Question 8", "Question X")));
}

#[test]
fn a_fork_shares_its_parents_root_and_turn_ids() {
    let home = Sandbox::new();
    let mut session = home.session("parent");
    session.user_says("continue");
    session.user_says("continue");
    let (parent, text) = (whole(&session.transcript), read(&session.transcript));
    session.transcript = home.write("fork.jsonl", text.replace("\"parent\"", "\"fork\""));
    session.id = "fork".into();
    session.claude_says("Going on.");

    let (fork, opening) =
        (whole(&session.transcript), transcript::opening(&session.transcript).unwrap());

    assert_ne!(parent.turns[0].id, parent.turns[1].id);
    assert_eq!(fork.turns[1].id, parent.turns[1].id);
    let opening = opening.unwrap();
    assert_eq!((opening.root, opening.session_id), (parent.state.root, Some("fork".into())));
    let after = |row: &str| transcript::offset_after_row(&session.transcript, row).unwrap();
    assert_eq!(after(&parent.state.through.unwrap()), Some(text.len() as u64 - 4));
    assert_eq!(after("no-such-row"), None);
}

#[test]
fn an_unpaired_surrogate_costs_one_character() {
    let facts = facts_of(|session| {
        session.user_says("before HALF after");
        session.claude_says("HALF 😀");
        let text = read(&session.transcript).replace("HALF", r"\udc88");
        fs::write(&session.transcript, text).unwrap();
    });
    assert_eq!(facts.turns[0].request.text, "before \u{FFFD} after");
    assert_eq!(facts.turns[0].replies, ["\u{FFFD} 😀"]);
    assert_eq!(facts.unreadable_lines, 0);
}

#[test]
fn a_half_written_line_waits_and_is_recorded_once() {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    session.user_says("Hello");
    let mut follower = Follower::new(Client::Claude);
    let line = format!("{}\n", text_row("m1", "Hi there.", Some("end_turn")));
    let start = fs::metadata(&session.transcript).unwrap().len();

    session.append(&line[..line.len() - 1]);
    assert!(follower.read(&session.transcript).replies.is_empty());
    assert_eq!(follower.cursor.offset(), start);

    session.append("\n");
    assert_eq!(follower.read(&session.transcript).replies, ["Hi there."]);
    assert_eq!(follower.read(&session.transcript).replies, ["Hi there."]);
}

#[test]
fn a_line_of_15_mb_is_read_and_a_longer_one_costs_only_itself() {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    session.user_says("Write the data");
    session.claude_uses("Write", json!({"file_path": "data.txt", "content": "BIG"}), "ok", true);
    let text = read(&session.transcript).replace("BIG", &"x".repeat(15_000_000));
    fs::write(&session.transcript, text + &"y".repeat(21 << 20) + "\n").unwrap();
    session.claude_says("Written.");
    let mut follower = Follower::new(Client::Claude);

    let progress = follower
        .cursor
        .advance(&session.transcript, &rules(), &Default::default(), u64::MAX, &mut |_| {})
        .map(|read| read.0);

    assert_eq!(progress.unwrap().oversize_lines, 1);
    let turn = follower.cursor.open_turn().unwrap();
    assert_eq!((shown(&turn), &turn.replies[..]), (vec!["data.txt"], &["Written.".into()][..]));
}

#[test]
fn a_long_text_is_cut_between_characters_and_the_cut_is_marked() {
    let fits = "日".repeat((256 << 10) / 3);
    let facts = facts_of(|session| {
        session.user_says(&fits);
        session.claude_says(&format!("{fits}本"));
    });
    assert_eq!(facts.turns[0].request.text, fits);
    assert_eq!(facts.turns[0].replies, [format!("{fits}… [cut at 256 KiB]")]);
}

#[test]
fn unknown_rows_and_odd_fields_are_skipped_and_damaged_lines_are_counted() {
    let facts = facts_of(|session| {
        session.append("{\"type\":\"from-the-future\",\"message\":7}\n\n");
        session.row(with(user_row(json!([null, 3, {"type": "text", "text": "One"}])), "cwd", 5));
        session.row(json!({"type": "assistant", "message": null, "timestamp": []}));
        let call = session.claude_starts("Bash", json!({"command": "cargo test"}));
        session.tool_returns(&call, "", true, json!([1]));
        session.claude_starts("Edit", json!("not an object"));
        session.append(b"not json \xFF\n[1]\n{\"type\":\"user\",\"mess");
        session.append(format!("{{\"parentUuid\":null,{}\n", &user_row("Two").to_string()[1..]));
        session.append(format!("{}{}\n", user_row("Three"), user_row("Four")));
    });
    assert_eq!(facts.summary().prompts, ["One", "Two", "Three", "Four"]);
    assert_eq!((facts.turns[0].commands.len(), facts.unreadable_lines), (1, 3));
}

#[test]
fn rows_that_nobody_typed_are_no_prompts() {
    let facts = facts_of(|session| {
        session.user_runs_command("review", "12");
        session.row(with(user_row("Base directory for this skill"), "isMeta", true));
        session.claude_runs("ls", "a.txt", true);
        session.claude_says("Reviewing in the background.");
        session.user_says("<task-notification>done</task-notification>");
        session.row(with(user_row("A summary"), "isCompactSummary", true));
        session.row(with(user_row("Go on"), "origin", json!({"kind": "auto-continuation"})));
        session.row(with(user_row("A subagent's brief"), "isSidechain", true));
        session.row(with(user_row("A copy"), "type", "api-request-blob"));
        session.claude_says("It is fine.");
        session.user_says("Operation stopped by hook: busy");
    });
    let [turn] = &facts.turns[..] else { panic!("{facts:#?}") };
    assert_eq!(turn.request.text, "/review 12");
    assert_eq!(turn.replies, ["Reviewing in the background.", "It is fine."]);
}

#[test]
fn a_prompt_after_a_rewind_names_the_turns_it_replaces_and_a_retry_does_not() {
    let facts = facts_of(|session| {
        session.row(with(user_row("Start"), "uuid", "start"));
        session.row(with(text_row("m1", "Started.", Some("end_turn")), "uuid", "fork"));
        session.row(with(user_row("Use tabs"), "parentUuid", "fork"));
        session.user_says("And rename it");
        session.row(with(user_row("Use spaces"), "parentUuid", "fork"));
        session.row(with(text_row("m2", "Spaces.", Some("end_turn")), "parentUuid", "fork"));
        session.user_says("Now the tests");
    });
    let turns = &facts.turns;
    assert_eq!(turns[3].replaces, [turns[1].id.as_str(), &turns[2].id]);
    assert_eq!(turns[3].replies, ["Spaces."]);
    assert!(turns[4].replaces.is_empty());
}

#[test]
fn rows_that_are_written_again_are_not_told_again() {
    let facts = facts_of(|session| {
        session.user_says("One");
        session.claude_runs("cargo test", "", true);
        session.claude_says("Done.");
        session.append(read(&session.transcript));
        session.user_says("Two");
    });
    assert_eq!(facts.summary().prompts, ["One", "Two"]);
    assert_eq!((facts.turns[0].replies.len(), facts.turns[0].commands[0].runs), (1, 1));
}

#[test]
fn a_subagents_work_belongs_to_the_turn_it_was_done_in_and_is_no_session() {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    session.user_says("Delegate it");
    subagent_edits(&home, &session, "a", "first.rs");
    session.user_says("And meanwhile?");
    let mut follower = Follower::new(Client::Claude);
    follower.read(&session.transcript);

    subagent_edits(&home, &session, "a", "second.rs");

    assert_eq!(shown(&follower.read(&session.transcript)), ["second.rs"]);
    assert_eq!(shown(&follower.closed[0]), ["first.rs"]);
    assert_eq!(follower.facts().0, whole(&session.transcript).turns);
    home.write(session.transcript.with_file_name("agent-old.jsonl"), "{}\n");
    let found: Vec<_> = transcript::all(&env_of(&home), &mut Vec::new())
        .into_iter()
        .map(|it| it.session_id)
        .collect();
    assert_eq!(found, ["s1"]);
}

#[test]
fn a_subagents_file_beside_the_transcript_is_read_when_its_result_names_it() {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    session.user_says("Delegate it");
    let call = session.claude_starts("Task", json!({}));
    for agent in ["ours", "other"] {
        let mut subagent = home.session(&format!("agent-{agent}"));
        subagent.claude_edits(agent);
    }
    session.tool_returns(&call, "Done.", true, json!({"agentId": "ours"}));
    assert_eq!(shown(&whole(&session.transcript).turns[0]), ["ours"]);
}

#[test]
fn a_secret_is_redacted_before_any_cut_and_never_reaches_the_cursor() {
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let home = Sandbox::new();
    let mut session = home.session("s1");
    session.user_says(&format!("{} {secret} task-list", "x".repeat((256 << 10) - 25)));
    let command = format!("cargo test {} {secret}", "y".repeat(170));
    session.claude_runs(&command, &format!("error: {} {secret}", "z".repeat(175)), false);
    session.claude_runs(
        "cargo build",
        &format!("error: {}", secret.replace('_', "_\x1b[0m")),
        false,
    );
    session.claude_plans(&[(&secret, "pending")]);
    session.claude_edits(&secret);
    session.claude_runs(
        &format!("git commit -m {secret}"),
        &format!("[main abc1234] {secret}"),
        true,
    );
    session.row(json!({"type": "queue-operation", "operation": "enqueue", "content": secret}));
    session.row(json!({"type": "custom-title", "customTitle": secret}));
    session
        .claude_starts("Bash", json!({"command": format!("curl -d x https://u:{secret}@h.test")}));
    session.claude_says(&format!("{secret} <private>hush</private>"));
    let mut follower = Follower::new(Client::Claude);

    let turn = follower.read(&session.transcript);

    assert!(turn.request.text.ends_with(" [REDACTED] task-list"));
    assert!(!follower.stored().contains("ghp_") && !follower.stored().contains("hush"));
}

#[test]
fn our_banner_is_not_captured_and_the_text_beside_it_is() {
    let banner = "wrapup session token: 1b7e44c09a2f6d31\nLast asked: \"deploy\"";
    let facts = facts_of(|session| {
        let attachment = json!({"type": "hook_additional_context", "hookEvent": "SessionStart", "content": [banner]});
        session.row(json!({"type": "attachment", "attachment": attachment}));
        session.user_says(&format!("<system-reminder>{banner}</system-reminder>\nFix the build"));
        session.user_says(&format!("<session-start-hook>{banner}</session-start-hook>Then test"));
    });
    assert_eq!(facts.summary().prompts, ["Fix the build", "Then test"]);
    assert!(!format!("{facts:?}").contains("deploy"));
}

#[test]
fn a_transcript_reads_the_same_however_it_was_saved() {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    session.user_says("Résumé 日本\nin two lines");
    session.claude_says("Voilà.");
    let (text, expected) = (read(&session.transcript), whole(&session.transcript));
    for charset in [Charset::Utf8, Charset::Utf8WithBom, Charset::Utf16Le, Charset::Utf16Be] {
        for (crlf, text) in [(true, text.replace('\n', "\n\n")), (false, text.trim_end().into())] {
            let path = home.write("saved.txt", Encoding { charset, crlf }.encode(&text));
            assert_eq!(whole(&path).turns, expected.turns, "{charset:?} {crlf}");
        }
    }
}

#[test]
fn a_file_that_is_no_transcript_is_refused_by_name() {
    let home = Sandbox::new();
    let refusal = |path: &Path| read_full(path, &rules()).unwrap_err().to_string();
    for text in ["# Notes\n", "{\"type\":\"module\"}\n", "{\n \"a\": 1\n}\n", "\0\0\0"] {
        let path = home.write("notes", text);
        assert!(refusal(&path).contains("notes: it is not a transcript"), "{text}");
        assert_eq!(transcript::opening(&path).unwrap(), None);
    }
    assert!(refusal(&home.write("chat", "{\n\"a\": 1,\n}")).contains("at line 3"));
    assert!(refusal(&home.write("empty", "")).contains("it is empty"));
    assert!(refusal(&home.project).contains("not a regular file"));
}
