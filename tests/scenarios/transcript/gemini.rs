//! Gemini: compression, plans, the tracker, subagents, and what a resume leaves.

use std::path::PathBuf;

use RequestKind::*;
use wrapup::facts::model::DecisionKind;
use wrapup::transcript;

use super::faults::env_of;
use super::*;

const ID: &str = "f7633853-6663-4dbb-bbf4-6159afa29df8";
const FILE: &str = "session-2026-03-04T09-00-f7633853.jsonl";

/// Writes a chat file. Each message gets an id, and a time that counts seconds from `start`.
fn save(home: &Sandbox, name: &str, start: usize, rows: &[Value]) -> PathBuf {
    let stamp = |(second, row): (usize, &Value)| match row.get("type") {
        None => row.clone(),
        Some(_) => {
            let row = with(row.clone(), "timestamp", format!("2026-03-04T09:00:{second:02}Z"));
            with(row, "id", format!("{name}{second}"))
        }
    };
    let header = json!({"sessionId": ID, "projectHash": "0"});
    let rows: Vec<_> = [header].into_iter().chain((start..).zip(rows).map(stamp)).collect();
    home.write(home.home.join(".gemini/tmp/app/chats").join(name), jsonl(&rows))
}

fn user(text: &str) -> Value {
    json!({"type": "user", "content": [{"text": text}]})
}

fn says(text: &str) -> Value {
    json!({"type": "gemini", "content": text, "model": "m"})
}

fn calls(name: &str, args: Value, output: &str) -> Value {
    let result = json!([{"functionResponse": {"response": {"output": output}}}]);
    let call = json!({"name": name, "args": args, "status": "success", "result": result});
    with(says(""), "toolCalls", json!([call]))
}

#[test]
fn a_compression_adds_no_turn_and_replaces_no_reply() {
    let copy = |text| json!({"type": "gemini", "content": [{"text": text}]});
    for summary in ["<state_snapshot>So far</state_snapshot>", "So far"] {
        let home = Sandbox::new();
        let rows = [
            user("One"),
            says("First."),
            user("Two"),
            says("Second."),
            user(summary),
            copy("Got it. Thanks for the additional context!"),
            user("Two"),
            copy("Second."),
            json!({"$patch": {"removeIds": []}}),
            user("Two"),
            says("Again."),
        ];
        let path = save(&home, FILE, 0, &rows);

        let facts = whole(&path);

        assert_eq!(requests(&facts), [(Typed, "One"), (Typed, "Two"), (Typed, "Two")]);
        let replies: Vec<_> = facts.turns.iter().flat_map(|turn| &turn.replies).collect();
        assert_eq!(replies, ["First.", "Second.", "Again."]);
        assert_pieces_agree(&path, &[1, 97]);
    }
}

#[test]
fn a_compression_spares_a_prompt_that_got_no_answer() {
    let taken = json!([{"text": "Got it. Thanks for the additional context!"}]);
    let summary = user("<state_snapshot>So far</state_snapshot>");
    let rows = [user("One"), summary, json!({"type": "gemini", "content": taken})];
    assert_eq!(requests(&whole(&save(&Sandbox::new(), FILE, 0, &rows))), [(Typed, "One")]);
}

#[test]
fn plans_tasks_and_subagents_are_read() {
    let home = Sandbox::new();
    let plan = "/home/dev/.gemini/tmp/app/plans/limit.md";
    let rejected = "Plan rejected. User feedback: Use Redis\n\nThe plan is stored at: x";
    let edit = json!({"file_path": plan, "old_string": "memory", "new_string": "Redis"});
    let rows = [
        user("Plan it"),
        calls("write_file", json!({"file_path": plan, "content": "# Limit\nIn memory"}), ""),
        calls("exit_plan_mode", json!({}), rejected),
        calls("replace", edit, ""),
        calls("exit_plan_mode", json!({}), "Plan approved."),
        calls("tracker_create_task", json!({"title": "Code"}), "Created task a1: Code"),
        calls("tracker_create_task", json!({"title": "Docs"}), "Created task b2: Docs"),
        calls("tracker_update_task", json!({"id": "a1", "status": "closed"}), "Updated"),
        says("Done."),
    ];
    let path = save(&home, FILE, 0, &rows);
    let delegated = [user("Write it"), calls("write_file", json!({"file_path": "/app/a.rs"}), "")];
    save(&home, &format!("{ID}/b.jsonl"), 6, &delegated);

    let facts = whole(&path);

    assert_eq!(requests(&facts), [(Typed, "Plan it")]);
    let summary = facts.summary();
    assert_eq!(summary.feedback, ["Use Redis"]);
    let approved =
        DecisionKind::PlanApproved { title: "Limit".into(), plan: "# Limit\nIn Redis".into() };
    assert_eq!(facts.turns[0].decisions[1].kind, approved);
    assert_eq!(summary.open_todos.iter().map(|it| &*it.text).collect::<Vec<_>>(), ["Docs"]);
    assert!(summary.files_changed.contains(&"/app/a.rs".to_owned()));
}

#[test]
fn the_empty_file_that_a_resume_leaves_is_not_the_session() {
    let home = Sandbox::new();
    let path = save(&home, FILE, 0, &[user("One"), says("First.")]);
    home.age_file(&path, 1);
    save(&home, &FILE.replace("T09", "T10"), 0, &[user("<session_context></session_context>")]);

    assert_eq!(transcript::all(&env_of(&home), &mut Vec::new()).len(), 1);
    assert_eq!(transcript::locate(&env_of(&home), Client::Gemini, ID, None), Some(path));
}
