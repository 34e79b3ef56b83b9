//! What a search and a viewer need to tell a log's content from its layout.

use chrono::NaiveDate;

use super::item::RECOVERY_MARKER;
use super::session_log::TITLE;
use super::turn::{ASKED, after_time};
use super::{Item, Kind};

impl Item {
    /// Whether this is the line that every log has for a title.
    pub fn is_title(&self) -> bool {
        self.text.lines().any(|line| line.starts_with(TITLE))
            && self.text.lines().all(|line| line.starts_with(TITLE) || line.starts_with("<!--"))
    }

    /// How many bytes at its start are the title line and recovery markers, which wrapup goes by.
    pub fn title_length(&self) -> usize {
        let is_ours = |line: &&str| line.starts_with(TITLE) || line.starts_with(RECOVERY_MARKER);
        self.text.split_inclusive('\n').take_while(is_ours).map(str::len).sum()
    }

    /// Its Markdown, without what is said twice or is the same in every log.
    pub fn searchable(&self) -> &str {
        match self.kind() {
            Some(Kind::Header) => self.text.split(" · ").next().unwrap_or_default(),
            // A heading that was cut short comes again in full.
            Some(Kind::Turn) => (self.text.split_once("\n\n"))
                .and_then(|(_, rest)| rest.strip_prefix(ASKED))
                .unwrap_or_else(|| after_time(&self.text)),
            _ => self.content(),
        }
    }
}

/// Whether a line of HTML opens or closes a fold, and can do nothing else.
pub fn is_fold_tag(line: &str) -> bool {
    fold_label(line).is_some()
}

/// The label of a line that opens a fold; empty for the line that closes one.
pub fn fold_label(line: &str) -> Option<&str> {
    let line = line.trim_end();
    let label = || line.strip_prefix("<details><summary>")?.strip_suffix("</summary>");
    if line == "</details>" { Some("") } else { label().filter(|it| !it.contains(['<', '>', '&'])) }
}

/// A text's body, and the day of its last activity if its frontmatter has one in the usual form.
/// It is for ordering thousands of files, so it reads far less than `Frontmatter` does.
pub fn body_and_day(bytes: &[u8]) -> (&[u8], Option<NaiveDate>) {
    let (mut day, mut start) = (None, 0);
    for end in memchr::memchr_iter(b'\n', bytes) {
        let line = bytes[start..end].trim_ascii_end();
        match (start, line == b"---") {
            (0, false) => break,
            (1.., true) => {
                let text = day.and_then(|day| std::str::from_utf8(day).ok());
                return (&bytes[end..], text.and_then(|text| text.parse().ok()));
            }
            _ => {}
        }
        let dated = || line.strip_prefix(b"date: ").filter(|_| day.is_none());
        day =
            line.strip_prefix(b"ended: ").or_else(dated).and_then(|value| value.get(..10)).or(day);
        start = end + 1;
    }
    (bytes, None)
}
