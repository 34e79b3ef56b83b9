//! `Learnings.md`: a title, an introduction, and lessons under `## ID` headings.
//!
//! Invariant: a lesson's text is written back as it was saved, whoever reworded it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::workspace::Workspace;
use super::{MAX_FILE_BYTES, hold, hold_file, require};
use crate::Result;
use crate::base::encoding::{Encoding, is_utf16};
use crate::base::error::if_present;
use crate::base::{files, hash, text};

pub const FILE_NAME: &str = "Learnings.md";
pub(super) const TITLE: &str = "# Learnings\n";
/// How many digits of a line's hash a lesson keeps.
pub(super) const HASH_DIGITS: usize = 12;
const MAX_LESSONS: usize = 20;
const LABELS: [&str; 5] =
    ["Scope:", "Lesson:", "Failure/limit:", "Source session:", "Export line hashes:"];

/// A field is empty if a person has removed its line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Lesson {
    pub id: String,
    pub scope: String,
    /// Its `Lesson:` line, or without one all of its text.
    pub lesson: String,
    pub failure: String,
    pub source_session: String,
    /// `LINE:HASH12, LINE:HASH12`
    pub line_hashes: String,
    #[serde(skip)]
    text: String,
}

impl Lesson {
    /// `fields` are in the order of [`LABELS`].
    pub(super) fn new(id: &str, fields: [&str; 5]) -> Self {
        let lines = LABELS.iter().zip(fields).map(|(label, value)| format!("{label} {value}"));
        Self::read(&format!("## {id}"), &Vec::from_iter(lines))
    }

    fn read(heading: &str, lines: &[impl AsRef<str>]) -> Self {
        let mut lines: Vec<&str> = lines.iter().map(AsRef::as_ref).collect();
        while lines.pop_if(|line| line.trim().is_empty()).is_some() {}
        let field = |label| lines.iter().find_map(|line| line.strip_prefix(label)).map(str::trim);
        let [scope, lesson, failure, source_session, line_hashes] =
            LABELS.map(|label| field(label).map(str::to_owned));
        Self {
            id: heading["## ".len()..].trim().to_owned(),
            scope: scope.unwrap_or_default(),
            lesson: lesson.unwrap_or_else(|| text::one_line(&lines.join(" "))),
            failure: failure.unwrap_or_default(),
            source_session: source_session.unwrap_or_default(),
            line_hashes: line_hashes.unwrap_or_default(),
            text: [heading].iter().chain(&lines).map(|line| format!("{line}\n")).collect(),
        }
    }
}

impl fmt::Display for Lesson {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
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
    pub(crate) fn read(workspace: &Workspace) -> Result<Self> {
        let (path, bytes) = Self::read_raw(workspace)?;
        let other_format =
            |cause| hold_file(&path, format_args!("{cause}; another format is never converted"));
        let (text, encoding) = decode(&bytes).map_err(other_format)?;
        let (head, lessons) = parse(&text).map_err(other_format)?;
        Ok(Self { sha256: hash::sha256(&bytes), path, lessons, text, head, encoding })
    }

    pub(crate) fn read_raw(workspace: &Workspace) -> Result<(PathBuf, Vec<u8>)> {
        let path = workspace.output(FILE_NAME)?;
        let bytes = if_present(files::read(&path, MAX_FILE_BYTES)).map_err(hold)?;
        Ok((path, bytes.unwrap_or_default()))
    }

    /// The file's bytes with these lessons in place of its own.
    pub(crate) fn render(&self, lessons: &BTreeMap<String, Lesson>) -> Result<Vec<u8>> {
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
    if lines.first().map(|line| text::one_line(line)).as_deref() != Some(TITLE.trim_end()) {
        return Err(format!("line 1 is not `{}`", TITLE.trim_end()));
    }
    let starts = headings(&lines);
    let head = match &lines[..starts.first().copied().unwrap_or(lines.len())] {
        // That blank line belongs to the first lesson.
        [head @ .., ""] if !starts.is_empty() => head,
        head => head,
    };
    let mut lessons = BTreeMap::new();
    for (index, &start) in starts.iter().enumerate() {
        let end = starts.get(index + 1).copied().unwrap_or(lines.len());
        let lesson = Lesson::read(lines[start], &lines[start + 1..end]);
        if let Some(twin) = lessons.insert(lesson.id.clone(), lesson) {
            return Err(format!("it has the id {} twice", twin.id));
        }
    }
    Ok((head.join("\n") + "\n", lessons))
}

/// The index of each `## ` line. Only a fence that is closed hides one: an open fence would
/// swallow every lesson that is added after it.
fn headings(lines: &[&str]) -> Vec<usize> {
    let starting = |mark| (0..lines.len()).filter(move |at| lines[*at].starts_with(mark));
    let fences = Vec::from_iter(starting("```"));
    let is_fenced = |at: &usize| fences.chunks_exact(2).any(|pair| (pair[0]..pair[1]).contains(at));
    starting("## ").filter(|at| !is_fenced(at)).collect()
}
