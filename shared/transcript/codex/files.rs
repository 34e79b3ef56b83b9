//! How Codex spreads one session over files.
//!
//! A thread starts in `rollout-TIME-THREAD.jsonl`. Editing an earlier prompt goes on in
//! `rollout-TIME-THREAD_FILE.jsonl`. A subagent is a thread of its own, whose header names its parent.
//! An old file is compressed to `.jsonl.zst`. The ids are UUIDs of version 7, which sort by time.

use std::io::Read;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use crate::base::files;
use crate::transcript::event::Time;
use crate::transcript::folders::{ListedFile, Listing, is_uuid};
use crate::transcript::json::Raw;
use crate::transcript::source::Source;

/// The ids come first in a header, before the model's instructions.
const HEADER_START: u64 = 4096;
const MAX_INDEX: u64 = 64 << 20;
/// Files lie in a folder for their local date, which may differ from the date in UTC.
const DAY: TimeDelta = TimeDelta::days(1);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::transcript) struct Name<'a> {
    pub thread: &'a str,
    /// Empty for the thread's first file.
    pub file: &'a str,
    is_plain: bool,
}

impl<'a> Name<'a> {
    pub(crate) fn of(name: &'a str) -> Option<Self> {
        let plain = name.strip_suffix(".zst").unwrap_or(name);
        let stem = plain.strip_prefix("rollout-")?.strip_suffix(".jsonl")?;
        let (stem, file) = stem.split_once('_').unwrap_or((stem, ""));
        let thread = stem.get(stem.len().checked_sub(36)?..).filter(|id| is_uuid(id))?;
        Some(Self { thread, file, is_plain: plain == name })
    }
}

pub(super) fn time_of_id(id: &str) -> Option<Time> {
    let digits = [id.get(..8)?, id.get(9..13)?].concat();
    let millis = i64::from_str_radix(&digits, 16).ok()?;
    Time::from_timestamp_millis(millis).filter(|_| is_uuid(id) && id.get(14..15) == Some("7"))
}

/// The other files of a session.
#[derive(Default)]
pub(in crate::transcript) struct Relatives {
    /// The thread's earlier files, oldest first.
    pub earlier: Vec<PathBuf>,
    pub subagents: Listing,
}

impl Relatives {
    pub(crate) fn of(path: &Path) -> Self {
        let name = path.file_name().and_then(|name| Name::of(name.to_str()?));
        let Some((own, changed)) = name.zip(files::modified(path)) else { return Self::default() };
        let Some(began) = time_of_id(own.thread) else { return Self::default() };
        let changed = changed.to_utc();

        let meanwhile = |name: &str| {
            let started = Name::of(name).and_then(|name| time_of_id(name.thread));
            started.is_some_and(|started| (began..=changed).contains(&started))
        };
        let mut listing = Listing::default();
        for folder in folders(path, began - DAY, changed + DAY) {
            listing.walk(&folder, 0..=0, &meanwhile);
        }
        let mut listed = std::mem::take(&mut listing.files);
        listed.sort_by(|a, b| Name::of(&a.name).cmp(&Name::of(&b.name)));

        let (mut earlier, mut family) = (Vec::new(), vec![own.thread.to_owned()]);
        for file in listed {
            let Some(name) = Name::of(&file.name) else { continue };
            if name.thread == own.thread {
                earlier.extend((name.file < own.file).then_some(file.path));
            } else if parent_thread(&file).is_some_and(|parent| family.contains(&parent)) {
                family.push(name.thread.to_owned());
                // How far it was read is noted under its name, which compression must not change.
                let name = file.name.trim_end_matches(".zst").to_owned();
                listing.files.push(ListedFile { name, ..file });
            }
        }
        Self { earlier, subagents: listing }
    }
}

/// The file's own folder, and those of the days between two times.
fn folders(path: &Path, from: Time, to: Time) -> Vec<PathBuf> {
    let mut folders = vec![files::parent_of(path).to_owned()];
    if let Some(root) = path.ancestors().nth(4).filter(|root| root.ends_with("sessions")) {
        let days = from.date_naive().iter_days().take_while(|day| *day <= to.date_naive());
        folders.extend(days.map(|day| root.join(day.format("%Y/%m/%d").to_string())));
    }
    folders.sort();
    folders.dedup();
    folders
}

/// The thread that a subagent works for.
pub(in crate::transcript) fn parent_thread(file: &ListedFile) -> Option<String> {
    let mut start = Vec::new();
    Source::open(&file.path).ok()?.take(HEADER_START).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start);
    let header = start.lines().next().filter(|header| header.contains("\"subagent\":"))?;
    let (_, id) = header.split_once("\"parent_thread_id\":")?;
    id.split('"').nth(1).map(str::to_owned)
}

/// The thread's latest name in `session_index.jsonl`, which lies in Codex's home.
pub(in crate::transcript) fn title(path: &Path) -> Option<String> {
    let thread = Name::of(path.file_name()?.to_str()?)?.thread;
    let is_root =
        |folder: &&Path| folder.ends_with("sessions") || folder.ends_with("archived_sessions");
    let index = path.ancestors().find(is_root)?.with_file_name("session_index.jsonl");
    let index = files::read_text(&index, MAX_INDEX).ok()?;
    let rows = index.lines().rev().filter(|line| line.contains(thread)).map(Raw);
    rows.filter(|row| row.get("id").word() == thread).find_map(|row| row.get("thread_name").some())
}
