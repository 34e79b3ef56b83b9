//! `Learnings.md`: its one format, read strictly and written back as it was saved.
//!
//! Invariant: every line that is not blank is either kept or the cause of a hold.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::workspace::Workspace;
use super::{MAX_FILE_BYTES, hold, hold_file, require};
use crate::Result;
use crate::base::encoding::{Encoding, is_utf16};
use crate::base::error::if_present;
use crate::base::{files, hash};

pub const FILE_NAME: &str = "Learnings.md";
pub(super) const TITLE: &str = "# Learnings\n";
/// How many digits of a line's hash a lesson keeps.
pub(super) const HASH_DIGITS: usize = 12;
const MAX_LESSONS: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Lesson {
    pub id: String,
    pub scope: String,
    pub lesson: String,
    pub failure: String,
    pub source_session: String,
    /// `LINE:HASH12, LINE:HASH12`
    pub line_hashes: String,
}

impl fmt::Display for Lesson {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "## {}", self.id)?;
        writeln!(out, "Scope: {}", self.scope)?;
        writeln!(out, "Lesson: {}", self.lesson)?;
        writeln!(out, "Failure/limit: {}", self.failure)?;
        writeln!(out, "Source session: {}", self.source_session)?;
        writeln!(out, "Export line hashes: {}", self.line_hashes)
    }
}

/// The file as it was when read. A missing file is one of no bytes.
pub(super) struct Learnings {
    pub path: PathBuf,
    pub sha256: String,
    pub lessons: BTreeMap<String, Lesson>,
    /// With LF line ends.
    pub text: String,
    /// The title and any introduction.
    head: String,
    encoding: Encoding,
}

impl Learnings {
    pub fn read(workspace: &Workspace) -> Result<Self> {
        let (path, bytes) = Self::read_raw(workspace)?;
        let other_format =
            |cause| hold_file(&path, format_args!("{cause}; another format is never converted"));
        let (text, encoding) = decode(&bytes).map_err(other_format)?;
        let (head, lessons) = parse(&text).map_err(other_format)?;
        Ok(Self { sha256: hash::sha256(&bytes), path, lessons, text, head, encoding })
    }

    pub fn read_raw(workspace: &Workspace) -> Result<(PathBuf, Vec<u8>)> {
        let path = workspace.output(FILE_NAME)?;
        let bytes = if_present(files::read(&path, MAX_FILE_BYTES)).map_err(hold)?;
        Ok((path, bytes.unwrap_or_default()))
    }

    /// The file's bytes with these lessons in place of its own.
    pub fn render(&self, lessons: &BTreeMap<String, Lesson>) -> Result<Vec<u8>> {
        let count = lessons.len();
        require(
            count <= MAX_LESSONS,
            format_args!("that makes {count} lessons, and the limit is {MAX_LESSONS}; remove some"),
        )?;
        let blocks: String = lessons.values().map(|lesson| format!("\n{lesson}")).collect();
        let bytes = self.encoding.encode(&format!("{}{blocks}", self.head));
        require(
            bytes.len() as u64 <= MAX_FILE_BYTES,
            format_args!("{FILE_NAME} would pass the limit of 24 KiB; remove or shorten lessons"),
        )?;
        Ok(bytes)
    }
}

pub(super) fn is_lesson_id(id: &str) -> bool {
    id.len() <= 64
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        && id.bytes().any(|byte| byte != b'-')
}

pub(super) fn is_session_id(id: &str) -> bool {
    (1..=100).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

fn are_line_hashes(text: &str) -> bool {
    text.split(", ").all(|citation| {
        citation.split_once(':').is_some_and(|(line, hash)| {
            line.parse::<usize>().is_ok()
                && hash.len() == HASH_DIGITS
                && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    })
}

type Parsed<T> = std::result::Result<T, String>;

fn decode(bytes: &[u8]) -> Parsed<(String, Encoding)> {
    let (text, encoding) = Encoding::decode(bytes).map_err(|cause| cause.to_string())?;
    if is_utf16(bytes) {
        return Err("it is UTF-16, not UTF-8".to_owned());
    }
    if memchr::memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n')) {
        return Err("it has a line that ends in CR alone".to_owned());
    }
    Ok((text, encoding))
}

fn parse(text: &str) -> Parsed<(String, BTreeMap<String, Lesson>)> {
    let text = if text.is_empty() { TITLE } else { text };
    let lines: Vec<&str> = text.lines().collect();
    if lines.first() != Some(&TITLE.trim_end()) {
        return Err(unexpected(&lines, 1, TITLE.trim_end()));
    }
    let first_lesson = lines.iter().position(|line| line.starts_with("## "));
    let head = match &lines[..first_lesson.unwrap_or(lines.len())] {
        // That blank line belongs to the first lesson.
        [head @ .., ""] if first_lesson.is_some() => head,
        head => head,
    };
    let mut lessons = BTreeMap::new();
    let mut at = head.len();
    while let Some(blanks) = lines[at..].iter().position(|line| !line.trim().is_empty()) {
        at += blanks;
        let lesson = parse_lesson(&lines, &mut at)?;
        if let Some(twin) = lessons.insert(lesson.id.clone(), lesson) {
            return Err(format!("it has the id {} twice", twin.id));
        }
    }
    Ok((head.join("\n") + "\n", lessons))
}

/// Reads the lesson that starts at `lines[*at]`, and moves past it.
fn parse_lesson(lines: &[&str], at: &mut usize) -> Parsed<Lesson> {
    let mut field = |label: &str, shape: &str, is_valid: fn(&str) -> bool| {
        let value = lines.get(*at).and_then(|line| line.strip_prefix(label));
        *at += 1;
        let value = value.filter(|value| is_valid(value)).map(str::to_owned);
        value.ok_or_else(|| unexpected(lines, *at, &format!("{label}{shape}")))
    };
    let is_text = |text: &str| !text.is_empty();
    Ok(Lesson {
        id: field("## ", "ID", is_lesson_id)?,
        scope: field("Scope: ", "…", is_text)?,
        lesson: field("Lesson: ", "…", is_text)?,
        failure: field("Failure/limit: ", "…", is_text)?,
        source_session: field("Source session: ", "ID", is_session_id)?,
        line_hashes: field("Export line hashes: ", "LINE:HASH12, …", are_line_hashes)?,
    })
}

fn unexpected(lines: &[&str], number: usize, expected: &str) -> String {
    let is_padded = lines.get(number - 1).is_some_and(|line| line.ends_with(char::is_whitespace));
    let unseen = if is_padded { " (it ends in white space)" } else { "" };
    format!("line {number} is not `{expected}`{unseen}")
}
