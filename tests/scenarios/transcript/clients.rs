//! Codex and Gemini sessions give the same kinds of facts as Claude Code's.

use std::path::PathBuf;

use wrapup::facts::model::{Ending, Outcome};
use wrapup::transcript;

use super::faults::env_of;
use super::*;
use crate::support::read;

const CODEX_ID: &str = "019e56c6-7526-7d03-9fd0-d8067191edf9";
const GEMINI_ID: &str = "f7633853-6663-4dbb-bbf4-6159afa29df8";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/transcripts").join(name)
}

fn commands(turn: &Turn) -> Vec<(&str, Outcome, u32)> {
    turn.commands.iter().map(|it| (it.text.as_str(), it.outcome, it.runs)).collect()
}

#[test]
fn a_codex_session_is_read_from_its_events_and_calls() {
    let facts = whole(&fixture("codex.jsonl"));
    let [first, stopped, script] = &facts.turns[..] else { panic!("{facts:#?}") };
    assert_eq!(facts.client, Client::Codex);
    assert_eq!(first.request.text, "Limit logins to five a minute");
    assert_eq!(first.follow_ups, ["Keep it in memory"]);
    assert_eq!(first.replies, ["The limit is in, but a test fails."]);
    assert_eq!(shown(first), ["src/login.rs"]);
    assert_eq!(
        commands(first),
        [("cargo build", Outcome::Passed, 1), ("cargo test", Outcome::Failed, 1)]
    );
    assert_eq!(facts.summary().open_todos[0].text, "Fix the test");
    assert_eq!(
        (stopped.ending, &script.replaces),
        (Ending::Interrupted, &vec![stopped.id.clone()])
    );
    assert_eq!((shown(script), script.commits.len()), (vec!["src/limits.rs", "my docs/a.md"], 1));
    assert_eq!(facts.state.branch.as_deref(), Some("rate-limit"));
    assert_pieces_agree(&fixture("codex.jsonl"), &[1, 97, 411]);
}

#[test]
fn an_early_codex_session_has_no_envelopes_and_no_events() {
    let facts = whole(&fixture("codex-bare.jsonl"));
    assert_eq!(facts.summary().prompts, ["continue", "continue"]);
    assert_ne!(facts.turns[0].id, facts.turns[1].id);
    assert_eq!(shown(&facts.turns[0]), ["a.txt"]);
    assert_eq!(commands(&facts.turns[0]), [("cargo test", Outcome::Failed, 1)]);
    assert_eq!(facts.state.cwd.as_deref(), Some("/work/app"));
}

#[test]
fn a_gemini_message_that_is_written_again_counts_once() {
    let facts = whole(&fixture("gemini.jsonl"));
    let [first, rewound, last] = &facts.turns[..] else { panic!("{facts:#?}") };
    assert_eq!(facts.client, Client::Gemini);
    assert_eq!(first.request.text, "Limit logins to five a minute");
    assert_eq!((shown(first), first.replies.len()), (vec!["src/login.rs"], 1));
    assert_eq!(commands(first), [("cargo test", Outcome::Failed, 1)]);
    assert_eq!(last.replaces, std::slice::from_ref(&rewound.id));
    assert_eq!((last.ending, last.rejected.len()), (Ending::Interrupted, 1));
    assert_eq!(facts.state.title.as_deref(), Some("Login limit"));
    assert_pieces_agree(&fixture("gemini.jsonl"), &[1, 97, 411]);
}

#[test]
fn a_gemini_document_is_read_whole_and_anew_when_it_changes() {
    let home = Sandbox::new();
    let text = read(&fixture("gemini-document.json"));
    let path = home.write("session.json", &text);
    let mut follower = Follower::new(Client::Gemini);

    let turn = follower.read(&path);

    assert_eq!((shown(&turn), &*turn.replies[0]), (vec!["notes.md"], "Written."));
    assert_eq!(follower.read(&path), whole(&path).turns[0]);
    let through = follower.cursor.state().through.unwrap();
    assert_eq!(transcript::offset_after_row(&path, &through).unwrap(), Some(text.len() as u64));
    home.write("session.json", text.replace("Written.", "Written, and more."));
    assert!(!follower.cursor.fits(&path).unwrap());
}

#[test]
fn each_clients_transcripts_are_listed_found_and_opened() {
    let home = Sandbox::new();
    let rollout =
        format!(".codex/sessions/2026/03/04/rollout-2026-03-04T09-00-00-{CODEX_ID}.jsonl");
    let codex = home.write(home.home.join(rollout), read(&fixture("codex.jsonl")));
    let chat = home.home.join(".gemini/tmp/app/chats/session-2026-03-04T09-00-f7633853.jsonl");
    let gemini = home.write(chat, read(&fixture("gemini.jsonl")));
    home.write(home.home.join(".gemini/tmp/app/.project_root"), "/work/app\n");
    let env = env_of(&home);

    let found = transcript::all(&env, &mut Vec::new());

    assert_eq!(found.len(), 2);
    for (client, id, path) in
        [(Client::Codex, CODEX_ID, codex), (Client::Gemini, GEMINI_ID, gemini)]
    {
        assert!(
            found.iter().any(|it| (it.client, &*it.session_id, &it.path) == (client, id, &path))
        );
        assert_eq!(transcript::locate(&env, client, id, None).as_ref(), Some(&path));
        assert_eq!(transcript::locate(&env, client, &id[..20], None), None);
        let (opening, state) = (transcript::opening(&path).unwrap().unwrap(), whole(&path).state);
        assert_eq!((opening.client, opening.session_id.as_deref()), (client, Some(id)));
        assert_eq!((opening.root, opening.cwd.as_deref()), (state.root, Some("/work/app")));
        assert_eq!(state.cwd.as_deref(), Some("/work/app"));
        assert!(transcript::offset_after_row(&path, &state.through.unwrap()).unwrap().is_some());
    }
}
