//! The transcript reader and the facts drawn from it, through the library.

mod clients;
mod codex;
mod commits;
mod corpus;
mod drift;
mod faults;
mod gemini;
mod hooks;
mod housekeeping;
mod learnt;
mod outcomes;
mod pieces;
mod requests;
mod turns;
mod work;

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};
use wrapup::base::client::Client;
use wrapup::config::Config;
use wrapup::facts::model::{RequestKind, SessionState, Turn};
use wrapup::facts::{Cursor, FullRead, Rules, read_full};

use crate::support::{Sandbox, Session, files_under};

fn rules() -> Rules {
    Rules::new(&Config::default())
}

fn whole(path: &Path) -> FullRead {
    read_full(path, &rules()).unwrap()
}

/// The facts of a session that `play` acts out.
fn facts_of(play: impl FnOnce(&mut Session)) -> FullRead {
    facts_under(&rules(), play)
}

fn facts_under(rules: &Rules, play: impl FnOnce(&mut Session)) -> FullRead {
    let home = Sandbox::new();
    let mut session = home.session("s1");
    play(&mut session);
    read_full(&session.transcript, rules).unwrap()
}

fn shown(turn: &Turn) -> Vec<&str> {
    turn.files.iter().map(|file| file.shown.as_str()).collect()
}

/// The turns that a log would show, as the kind and the text of their requests.
fn requests(facts: &FullRead) -> Vec<(RequestKind, &str)> {
    let turns = facts.turns.iter().filter(|turn| !turn.housekeeping);
    turns.map(|turn| (turn.request.kind, turn.request.text.as_str())).collect()
}

fn jsonl(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn user_row(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": content.into()}})
}

fn text_row(message: &str, text: &str, stop_reason: Option<&str>) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    json!({"type": "assistant", "message": {"id": message, "content": content, "stop_reason": stop_reason}})
}

fn with(mut row: Value, key: &str, value: impl Into<Value>) -> Value {
    row[key] = value.into();
    row
}

pub fn subagent_file(session: &Session, agent: &str) -> std::path::PathBuf {
    session.transcript.with_extension("").join(format!("subagents/agent-{agent}.jsonl"))
}

/// A subagent edits a file, and writes that to its own transcript.
pub fn subagent_edits(home: &Sandbox, session: &Session, agent: &str, file: &str) {
    let mut subagent = home.session(&format!("{agent}-{file}"));
    subagent.transcript = subagent_file(session, agent);
    subagent.claude_edits(file);
}

/// Reads as the hooks do: a piece at a time, with the cursor stored as JSON in between.
struct Follower {
    cursor: Cursor,
    closed: Vec<Turn>,
    rules: Rules,
}

impl Follower {
    fn new(client: Client) -> Self {
        Self { cursor: Cursor::new(client), closed: Vec::new(), rules: rules() }
    }

    /// Reads about that many bytes, and says whether that was all.
    fn read_some(&mut self, path: &Path, bytes: u64) -> bool {
        assert!(self.cursor.fits(path).unwrap());
        let before = self.cursor.open_turn();
        let (until, closed) = (self.cursor.offset().saturating_add(bytes), self.closed.len());
        let sink = &mut |turn| self.closed.push(turn);
        let (progress, _) =
            self.cursor.advance(path, &self.rules, &Default::default(), until, sink).unwrap();
        let stored: Cursor = serde_json::from_str(&self.stored()).unwrap();
        assert_eq!(stored, self.cursor);
        self.cursor = stored;
        if let Some(before) = before {
            let after = self.closed.get(closed).cloned().or(self.cursor.open_turn()).unwrap();
            assert!(after == before || after.rev > before.rev, "{before:#?} became {after:#?}");
        }
        progress.at_end
    }

    fn read(&mut self, path: &Path) -> Turn {
        assert!(self.read_some(path, u64::MAX));
        self.cursor.open_turn().unwrap_or_default()
    }

    fn stored(&self) -> String {
        serde_json::to_string(&self.cursor).unwrap()
    }

    fn facts(&self) -> (Vec<Turn>, SessionState) {
        let turns = self.closed.iter().cloned().chain(self.cursor.open_turn());
        (turns.collect(), self.cursor.state())
    }
}

/// Checks that a transcript gives the same facts whole, in small budgets, and as it grows by the
/// given numbers of bytes.
fn assert_pieces_agree(path: &Path, sizes: &[usize]) {
    let whole = whole(path);
    let expected = (whole.turns, whole.state);
    let mut sizes = sizes.iter().copied().cycle();
    let dir = tempfile::tempdir().unwrap();
    let copy = dir.path().join(path.file_name().unwrap());
    let mut bytes = std::fs::read(path).unwrap();
    if !bytes.ends_with(b"\n") {
        bytes.push(b'\n');
    }

    let has_subagents = !files_under(&path.with_extension("")).is_empty()
        || path
            .parent()
            .unwrap()
            .read_dir()
            .unwrap()
            .flatten()
            .any(|entry| entry.file_name().to_string_lossy().starts_with("agent-"));
    if has_subagents {
        let mut follower = Follower::new(whole.client);
        while !follower.read_some(path, sizes.next().unwrap() as u64) {}
        assert_eq!(follower.facts(), expected, "{}", path.display());
        return;
    }

    let (mut follower, mut rest) = (Follower::new(whole.client), &bytes[..]);
    let mut file = std::fs::File::create(&copy).unwrap();
    while !rest.is_empty() {
        let piece = rest.split_off(..sizes.next().unwrap().min(rest.len())).unwrap();
        file.write_all(piece).unwrap();
        while !follower.read_some(&copy, sizes.next().unwrap() as u64) {}
    }
    assert_eq!(follower.facts(), expected, "{}", path.display());
}
