//! Getting things back out of the logs, and taking things out of them.

#[cfg(unix)]
mod continuation;
mod digest;
mod forget;
mod redact;
mod report;
mod search;
mod tasks;
mod why;

use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Sandbox, files_under};

/// A whole session of one turn, which edits a file.
fn past_session(home: &Sandbox, id: &str, prompt: &str, file: &str, reply: &str) -> String {
    let mut session = home.start_session(id);
    session.work(prompt, file, reply);
    session.exit();
    session.token.clone()
}

/// A log as OneBrain writes one.
fn foreign_log(home: &Sandbox, date: &str, body: &str) -> PathBuf {
    let text = format!(
        "---\ntags: [session-log]\ndate: {date}\n---\n\n# Session Summary : {date}\n\n{body}\n"
    );
    home.write(home.store().join(format!("session/old/{date}-session-01.md")), text)
}

/// One field of each entry of a list, as text.
fn each(list: &Value, pointer: &str) -> Vec<String> {
    let field = |entry: &Value| entry.pointer(pointer).unwrap().as_str().unwrap_or("").to_owned();
    list.as_array().unwrap().iter().map(field).collect()
}

/// The files that hold this text, but for transcripts.
fn files_with(home: &Sandbox, text: &str) -> Vec<PathBuf> {
    let holds = |path: &PathBuf| {
        String::from_utf8_lossy(&std::fs::read(path).unwrap()).replace('\0', "").contains(text)
    };
    let is_ours = |path: &PathBuf| {
        !path.starts_with(home.home.join("bin"))
            && path.extension().is_none_or(|end| end != "jsonl")
    };
    files_under(&home.home).into_iter().filter(is_ours).filter(holds).collect()
}
