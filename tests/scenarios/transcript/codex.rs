//! Codex: scripts, goals, and sessions that span several files.

use std::path::PathBuf;

use RequestKind::*;
use chrono::{DateTime, Utc};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use wrapup::facts::model::Outcome;
use wrapup::transcript;

use super::faults::env_of;
use super::*;

/// A rollout file. Its clock counts seconds from a morning in the past.
struct Rollout {
    id: String,
    clock: i64,
    ordinal: usize,
    rows: Vec<Value>,
}

fn time(clock: i64) -> DateTime<Utc> {
    DateTime::from_timestamp(1_772_614_800 + clock, 0).unwrap()
}

fn id_at(clock: i64) -> String {
    let millis = format!("{:012x}", time(clock).timestamp_millis());
    format!("{}-{}-7000-8000-000000000000", &millis[..8], &millis[8..])
}

impl Rollout {
    fn new(clock: i64, header: Value) -> Self {
        let id = header["id"].as_str().map_or_else(|| id_at(clock), str::to_owned);
        let mut rollout = Self { id: id.clone(), clock, ordinal: 0, rows: Vec::new() };
        rollout.add("session_meta", with(with(header, "id", id), "cwd", "/work/app"));
        rollout
    }

    fn add(&mut self, kind: &str, payload: Value) {
        let (at, ordinal) = (time(self.clock), self.ordinal);
        self.rows
            .push(json!({"timestamp": at, "ordinal": ordinal, "type": kind, "payload": payload}));
        (self.clock, self.ordinal) = (self.clock + 1, ordinal + 1);
    }

    fn begin(&mut self, prompt: &str) {
        self.add("event_msg", json!({"type": "task_started", "turn_id": id_at(self.clock)}));
        self.add("event_msg", json!({"type": "user_message", "message": prompt}));
    }

    fn message(&mut self, role: &str, text: &str) {
        let phase = (role == "assistant").then_some("final_answer");
        let content = json!([{"text": text}]);
        self.add(
            "response_item",
            json!({"type": "message", "role": role, "phase": phase, "content": content}),
        );
    }

    fn finish(&mut self, reply: &str) {
        self.message("assistant", reply);
        self.add("event_msg", json!({"type": "task_complete"}));
    }

    fn turn(&mut self, prompt: &str, file: &str) {
        self.begin(prompt);
        let changes = json!({format!("/work/app/{file}"): {"type": "add"}});
        self.add(
            "event_msg",
            json!({"type": "patch_apply_end", "call_id": file, "changes": changes}),
        );
        self.finish("Done.");
    }

    fn script(&mut self, source: &str, event: Option<Value>, printed: &[&str]) {
        let call = format!("call{}", self.ordinal);
        self.add(
            "response_item",
            json!({"type": "custom_tool_call", "name": "exec", "call_id": call, "input": source}),
        );
        event.into_iter().for_each(|event| self.add("event_msg", event));
        let output: Vec<_> = printed.iter().map(|text| json!({"text": text})).collect();
        self.add(
            "response_item",
            json!({"type": "custom_tool_call_output", "call_id": call, "output": output}),
        );
    }

    fn save(&self, home: &Sandbox, suffix: &str) -> PathBuf {
        let name = format!("rollout-2026-03-04T09-00-00-{}{suffix}", self.id);
        let mut bytes = jsonl(&self.rows).into_bytes();
        if suffix.ends_with(".zst") {
            bytes = compress_to_vec(&bytes[..], CompressionLevel::Fastest);
        }
        home.write(home.home.join(".codex/sessions/2026/03/04").join(name), bytes)
    }
}

fn sessions(home: &Sandbox) -> Vec<PathBuf> {
    let mut found = transcript::all(&env_of(home), &mut Vec::new());
    found.sort_by_key(|found| found.session_id.clone());
    found.into_iter().map(|found| found.path).collect()
}

#[test]
fn a_scripts_commands_come_from_their_events_or_else_from_its_source() {
    let home = Sandbox::new();
    let mut rollout = Rollout::new(0, json!({}));
    let run = |command: &str| format!("text(await tools.exec_command({{cmd: {command:?}}}));\n");
    let done = "Script completed\nOutput:\n";
    rollout.begin("Check it and commit");
    let printed = [done, r#"{"exit_code":1,"output":""}"#, "[main 3fa91c2] Add it\n"];
    rollout.script(&(run("cargo test") + &run("git commit -m 'Add it'")), None, &printed);
    rollout.script(&run("npm test"), None, &["Script failed\n", "SyntaxError"]);
    let item = json!({"type": "CommandExecution", "id": "e1", "command": ["sh", "-c", "cargo build"], "exit_code": 0});
    rollout.script(
        &run("cargo build"),
        Some(json!({"type": "item_completed", "item": item})),
        &[done],
    );
    rollout.finish("Done.");
    let path = rollout.save(&home, ".jsonl");

    let turn = &whole(&path).turns[0];

    let checks = turn.commands.iter().filter(|it| !it.text.starts_with("git"));
    let checks: Vec<_> = checks.map(|it| (&*it.text, it.outcome, it.runs)).collect();
    assert_eq!(checks, [("cargo test", Outcome::Failed, 1), ("cargo build", Outcome::Passed, 1)]);
    assert_eq!(turn.commits[0].sha, "3fa91c2");
    assert_pieces_agree(&path, &[1, 97]);
}

#[test]
fn a_fork_has_only_its_own_turns_and_a_subagent_is_part_of_its_parent() {
    let home = Sandbox::new();
    let mut parent = Rollout::new(0, json!({}));
    parent.turn("First", "a.rs");
    let fork_of = |parent: &Rollout, source: Value, prompt, file| {
        let mut fork = Rollout::new(10, json!({"forked_from_id": parent.id, "source": source}));
        fork.rows
            .extend(parent.rows.iter().map(|row| with(row.clone(), "timestamp", json!(time(10)))));
        fork.turn(prompt, file);
        fork
    };
    let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}});
    let mut subagent = fork_of(&parent, source, "Delegated", "c.rs");
    subagent.id = subagent.id.replace("8000", "8001");
    let subagent = subagent.save(&home, ".jsonl");
    let fork = fork_of(&parent, json!("cli"), "Another way", "b.rs").save(&home, ".jsonl");
    assert_eq!(sessions(&home), [fork.clone(), subagent]);
    let parent = parent.save(&home, ".jsonl");

    assert_eq!(sessions(&home), [parent.clone(), fork.clone()]);
    assert_eq!(requests(&whole(&fork)), [(Typed, "Another way")]);
    let facts = whole(&parent);
    assert_eq!(
        (requests(&facts), shown(&facts.turns[0])),
        (vec![(Typed, "First")], vec!["a.rs", "c.rs"])
    );
    let mut follower = Follower::new(Client::Codex);
    while !follower.read_some(&parent, 1) {}
    assert_eq!(follower.facts().0, facts.turns);
}

#[test]
fn an_edited_prompt_goes_on_in_a_second_file_of_the_same_session() {
    let home = Sandbox::new();
    let mut first = Rollout::new(0, json!({}));
    first.turn("First", "a.rs");
    let base = json!({"thread_id": first.id, "end_ordinal_exclusive": first.ordinal});
    first.turn("Use tabs", "b.rs");
    first.save(&home, ".jsonl.zst");
    let mut second = Rollout::new(60, json!({"id": first.id, "history_base": base}));
    second.turn("Use spaces", "c.rs");
    let path = second.save(&home, &format!("_{}.jsonl", id_at(60)));

    let facts = whole(&path);

    assert_eq!(sessions(&home), std::slice::from_ref(&path));
    assert_eq!(
        transcript::locate(&env_of(&home), Client::Codex, &first.id, None),
        Some(path.clone())
    );
    assert_eq!(requests(&facts), [(Typed, "First"), (Typed, "Use tabs"), (Typed, "Use spaces")]);
    assert_eq!(facts.turns[2].replaces, [facts.turns[1].id.clone()]);
    assert_eq!(transcript::opening(&path).unwrap().unwrap().root, facts.state.root);
    let mut follower = Follower::new(Client::Codex);
    while !follower.read_some(&path, 1) {}
    assert_eq!(follower.facts().0, facts.turns);
}

#[test]
fn a_compressed_session_is_read_under_its_latest_name() {
    let home = Sandbox::new();
    let mut rollout = Rollout::new(0, json!({}));
    rollout.turn("First", "a.rs");
    let path = rollout.save(&home, ".jsonl.zst");
    let name = |id: &str, name| json!({"id": id, "thread_name": name});
    let names = [name(&rollout.id, "Old"), name(&rollout.id, "New"), name("other", "Other")];
    home.write(home.home.join(".codex/session_index.jsonl"), jsonl(&names));

    let facts = whole(&path);

    assert_eq!(sessions(&home), std::slice::from_ref(&path));
    assert_eq!((shown(&facts.turns[0]), facts.state.title.as_deref()), (vec!["a.rs"], Some("New")));
    let mut follower = Follower::new(Client::Codex);
    assert_eq!(
        [follower.read(&path), follower.read(&path)],
        [facts.turns[0].clone(), facts.turns[0].clone()]
    );
}

#[test]
fn goals_timers_and_shell_input_begin_turns_and_a_compaction_does_not() {
    let home = Sandbox::new();
    let mut rollout = Rollout::new(0, json!({}));
    rollout.begin("<heartbeat>\n<automation_id>a</automation_id><instructions>Look</instructions></heartbeat>");
    rollout.finish("Pushed.\n\n::git-push{cwd=\"/work/app\"}\n```\n::kept{a}\n```");
    let goal = json!({"status": "active", "objective": "The tests pass"});
    rollout.add("event_msg", json!({"type": "thread_goal_updated", "goal": goal}));
    rollout.add("event_msg", json!({"type": "task_started"}));
    rollout.finish("They do.");
    let attribution = json!({"turn_trigger": "goal"});
    rollout.add("event_msg", json!({"type": "task_started", "turn_attribution": attribution}));
    rollout.finish("They still do.");
    rollout.add("event_msg", json!({"type": "task_started"}));
    rollout.add(
        "response_item",
        json!({"type": "message", "role": "assistant", "content": "A summary"}),
    );
    rollout.add("event_msg", json!({"type": "task_complete"}));
    let ran = "<command>\ntouch a\n</command>\n<result>\nExit code: 0\nOutput:\n</result>";
    rollout.message("user", &format!("<user_shell_command>\n{ran}\n</user_shell_command>"));

    let facts = whole(&rollout.save(&home, ".jsonl"));

    assert_eq!(
        requests(&facts),
        [
            (Scheduled, "Look"),
            (Goal, "The tests pass"),
            (Goal, "The tests pass"),
            (ShellInput, "!touch a")
        ]
    );
    assert_eq!(facts.turns[0].replies, ["Pushed.\n\n```\n::kept{a}\n```"]);
    assert_eq!(facts.turns[2].replies, ["They still do."]);
}
