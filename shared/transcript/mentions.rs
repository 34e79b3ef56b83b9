//! Finds the rows that hold some texts, for what a log does not keep, such as a line of code.

use std::path::Path;

use super::event::Time;
use super::json::Raw;
use super::lines::{Line, Lines};
use super::source::Source;
use super::subagents;

/// The time of each row that holds all the texts, subagents' rows included. A file that cannot be
/// read has none.
pub(crate) fn times_of_rows_with(transcript: &Path, texts: &[&str]) -> Vec<Time> {
    // A call's arguments may be JSON inside a JSON string.
    let spellings: Vec<_> = texts.iter().map(|it| [escaped(it), escaped(&escaped(it))]).collect();
    let holds_all = |row: &str| spellings.iter().all(|both| both.iter().any(|it| row.contains(it)));
    let delegated = subagents::of_claude(transcript).files.into_iter().map(|file| file.path);
    let mut times = Vec::new();
    for source in delegated.chain([transcript.to_owned()]).flat_map(|path| Source::open(&path)) {
        let mut lines = Lines::new(source, 0);
        while let Ok(Some(line)) = lines.next() {
            let Line::Complete(bytes) = line else { continue };
            let row = std::str::from_utf8(bytes).ok().filter(|row| holds_all(row));
            times.extend(row.and_then(|row| Raw(row).get("timestamp").time()));
        }
    }
    times
}

fn escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
