//! Every request begins a turn, and only requests do.

use RequestKind::*;
use wrapup::facts::model::{DecisionKind, Ending};

use super::*;

/// A session in which these rows follow an answered question, and the model then edits a file.
fn after_a_question(rows: &[Value]) -> FullRead {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    session.user_says("Where is it set?");
    session.row(text_row("m1", "In the config.", Some("end_turn")));
    rows.iter().for_each(|row| session.row(row.clone()));
    session.claude_edits("a.rs");
    session.claude_says("Done.");
    assert_pieces_agree(&session.transcript, &[1, 211]);
    whole(&session.transcript)
}

fn meta(text: &str) -> Value {
    with(user_row(text), "isMeta", true)
}

fn from(origin: Value, text: &str) -> Value {
    with(meta(text), "origin", origin)
}

fn paste(text: &str) -> String {
    format!("\n\n<pasted_content id=\"0a1b\">\n{text}\n</pasted_content id=\"0a1b\">\n")
}

#[test]
fn work_is_filed_under_the_request_that_began_it() {
    let image = json!({"type": "image", "source": {"data": "AAAA"}});
    let fired = json!({"type": "system", "subtype": "scheduled_task_fire"});
    let channel = "<channel source=\"chat\" user=\"ann\">\nDo it\n</channel>";
    let peer = "Another Claude session sent a message:\n<cross-session-message from=\"b\">\nDo it\n\
        </cross-session-message>\n\nThis came from another Claude session.";
    let goal =
        "A session-scoped Stop hook is now active with condition: \"Do it\". Briefly say so.";
    let lead = "<teammate-message teammate_id=\"team-lead\">Do it</teammate-message>";
    let placeholder = json!({"type": "text", "text": "[Image #1]"});
    for (rows, expected) in [
        (vec![user_row(json!([image])), meta("[Image: source: a.png]")], (Image, "")),
        (vec![user_row(json!([placeholder, image]))], (Image, "")),
        (vec![user_row(paste("Do it"))], (Pasted, "Do it")),
        (vec![with(meta("Do it"), "scheduledTaskId", "f2")], (Scheduled, "Do it")),
        (vec![fired, meta("Do it")], (Scheduled, "Do it")),
        (vec![meta(goal)], (Goal, "Do it")),
        (vec![from(json!({"kind": "channel"}), channel)], (Channel, "Do it")),
        (vec![user_row(channel)], (Channel, "Do it")),
        (vec![from(json!({"kind": "peer"}), peer)], (Peer, "Do it")),
        (vec![user_row(lead)], (Peer, "Do it")),
        (
            vec![from(json!({"kind": "pager"}), "<page id=\"1\">Do it</page>")],
            (Unrecognized, "Do it"),
        ),
        (vec![json!({"type": "voice-note", "content": "Do it"})], (Unrecognized, "Do it")),
        (vec![user_row(json!([{"type": "document"}]))], (Unrecognized, "")),
    ] {
        let facts = after_a_question(&rows);
        assert_eq!(requests(&facts), [(Typed, "Where is it set?"), expected], "{rows:?}");
        assert_eq!((shown(&facts.turns[0]), shown(&facts.turns[1])), (vec![], vec!["a.rs"]));
    }
}

#[test]
fn a_notice_wakes_the_open_turn() {
    let teammate = "Another Claude session sent a message:\n<teammate-message teammate_id=\"b\">\n\
        {\"type\":\"idle_notification\"}\n</teammate-message>";
    for row in [
        user_row(teammate),
        from(json!({"kind": "peer", "senderTaskId": "a1"}), "I found it"),
        from(json!({"kind": "task-notification"}), "It ended"),
        meta("Stop hook feedback:\nThe goal is not met"),
        meta("Continue from where you left off."),
    ] {
        let facts = after_a_question(&[json!({"type": "unheard-of"}), row]);
        assert_eq!(requests(&facts), [(Typed, "Where is it set?")]);
    }
}

#[test]
fn an_unknown_row_is_no_request_in_mid_turn_or_unanswered() {
    let facts = facts_of(|session| {
        session.user_runs_command("review", "12");
        session.user_says("<local-command-stdout>Started</local-command-stdout>");
        session.row(meta("How to review"));
        session.claude_runs("ls", "a.txt", true);
        session.row(json!({"type": "unheard-of", "content": "Aside"}));
        session.row(text_row("m1", "Reviewed.", Some("end_turn")));
        session.row(meta("Never answered"));
        session.chat("Next", "Done.");
    });
    assert_eq!(requests(&facts), [(SlashCommand, "/review 12"), (Typed, "Next")]);
}

#[test]
fn a_message_that_arrives_in_mid_turn_is_not_the_users_follow_up() {
    let facts = facts_of(|session| {
        session.user_says("Start");
        session.claude_edits("a.rs");
        for operation in ["enqueue", "remove"] {
            session
                .row(json!({"type": "queue-operation", "operation": operation, "content": "Ping"}));
        }
        let queued =
            json!({"type": "queued_command", "prompt": "Ping", "origin": {"kind": "channel"}});
        session.row(json!({"type": "attachment", "attachment": queued}));
        session.claude_says("Pong.");
    });
    assert_eq!(requests(&facts), [(Typed, "Start"), (Channel, "Ping")]);
    assert_eq!((facts.turns[0].follow_ups.len(), facts.turns[0].ending), (0, Ending::Finished));
}

#[test]
fn a_paste_is_kept_apart_from_the_words_and_private_tags_cover_it() {
    let facts = facts_of(|session| {
        session.chat(&format!("{}Why does this crash?", paste("  trace 1\ntrace 2")), "Because.");
        session.chat(&format!("Keep <private>{}</private> out", paste("hush")), "Yes.");
    });
    assert_eq!(facts.turns[0].request.text, "Why does this crash?");
    assert_eq!(facts.turns[0].pastes, ["  trace 1\ntrace 2"]);
    assert!(!format!("{facts:?}").contains("hush"));
}

#[test]
fn notes_and_free_text_are_kept_and_a_skipped_question_decides_nothing() {
    let facts = facts_of(|session| {
        session.user_says("Add a limit");
        let call = session
            .claude_starts("AskUserQuestion", json!({"questions": [{"question": "Which?"}]}));
        let detail = json!({
            "answers": {"A?": "Redis", "B?": "[No preference]", "C?": "Yes"},
            "annotations": {"A?": {"notes": "if free"}, "C?": {"unanswered": "skipped"}, "D?": {"notes": "later"}},
            "response": "Ask Ann",
        });
        session.tool_returns(&call, "Answered", true, detail);
    });
    let answer = |question: &str, answer: &str| DecisionKind::Answer {
        question: question.into(),
        answer: answer.into(),
    };
    let decided: Vec<_> = facts.turns[0].decisions.iter().map(|it| it.kind.clone()).collect();
    assert_eq!(
        decided,
        [answer("A?", "Redis — if free"), answer("D?", "later"), answer("Which?", "Ask Ann")]
    );
}

#[test]
fn three_typed_turns_are_worth_a_log_though_the_client_calls_them_unattended() {
    for (turns, logs) in [(2, 0), (3, 1)] {
        let home = Sandbox::new();
        let mut session = home.session("s1");
        session.attended = false;
        session.start_hook("startup");
        for turn in 0..turns {
            session.chat(&format!("Question {turn}"), "An answer.");
            session.stop_hook();
        }
        session.exit();
        assert_eq!(home.logs().len(), logs);
        assert!(
            logs == 0
                || session.log().contains("Question 0") && !session.log().contains("unattended")
        );
    }
}

#[test]
fn a_past_conversation_is_recovered_from_a_copy_in_the_current_folder() {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    session.cwd = "/home/someone/elsewhere".into();
    (0..3).for_each(|turn| session.chat(&format!("Question {turn}"), "An answer."));
    home.write("copy.jsonl", crate::support::read(&session.transcript));

    let printed = home.wrapup(&["recover", "--path", "copy.jsonl", "--json"]).ok();

    let facts: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!((&facts["prompts"][2], &facts["orphan"]), (&json!("Question 2"), &json!(true)));
}
