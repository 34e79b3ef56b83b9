//! Any transcript that can be read gives a log that would pass the fold's check, and no text
//! makes a valid row unreadable.

#![no_main]

use wrapup::log::{Document, evidence};
use wrapup::facts::{Rules, read_full};
use wrapup::session::document_of;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("session.jsonl");
    let read = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        read_full(&path, &Rules::new(&Default::default()))
    };
    let text = String::from_utf8_lossy(bytes);
    let row = serde_json::json!({ "a": text, "b": [text], "type": "user", "uuid": "u".repeat(99) });
    assert_eq!(read(row.to_string().as_bytes()).unwrap().unreadable_lines, 0);

    let Ok(whole) = read(bytes) else { return };
    let log = document_of(&whole, "session").to_string();
    let turns = whole.turns.iter().filter(|turn| !turn.housekeeping);
    let made: Vec<_> = turns.map(evidence::of_turn).collect();
    let reread: Vec<_> = made.iter().map(|turn| Document::parse(&turn.to_string())).collect();
    assert_eq!(Document::parse(&log).first_missing(made.iter().chain(&reread)), None, "{log}");
});
