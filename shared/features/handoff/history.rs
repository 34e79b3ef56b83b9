//! A label's document: a title, then entries under `## TIMESTAMP`, the newest first. Pure.
//!
//! Whatever others wrote is kept: an entry without our comment as it is, and text that comes before
//! the first entry in its place.

use chrono::{DateTime, FixedOffset};
use serde::Serialize;

use crate::base::frontmatter::RawFrontmatter;
use crate::log::{FORMAT, escape};
use crate::session::Workspace;

const MARK: &str = "<!-- wrapup-entry ";
const LINK_MARK: &str = "<!-- wrapup-archive -->";

/// A document that grows past this is brought down to half of it.
const MAX_BYTES: usize = 32 << 10;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct HandoffEntry {
    pub time: DateTime<FixedOffset>,
    /// Absent from an entry that another tool wrote.
    pub id: Option<String>,
    /// The token of the session that saved it.
    pub token: Option<String>,
    /// All of it, from the heading on.
    pub text: String,
}

impl HandoffEntry {
    /// `content` must have passed through [`disarm`].
    pub fn new(time: DateTime<FixedOffset>, id: &str, token: Option<&str>, content: &str) -> Self {
        let heading = time.to_rfc3339_opts(chrono::SecondsFormat::Secs, false);
        let session = token.map(|token| format!(" token={token}")).unwrap_or_default();
        let text = format!("## {heading}\n{MARK}format={FORMAT} id={id}{session} -->\n\n{content}");
        Self::parsed(time_of(&format!("## {heading}")).unwrap_or(time), &text)
    }

    fn parsed(time: DateTime<FixedOffset>, text: &str) -> Self {
        let [id, token] = ["id", "token"].map(|key| attribute(text, key).map(str::to_owned));
        Self { time, id, token, text: text.trim_end().to_owned() }
    }

    /// The value of a header line such as `**Plan**: …`.
    pub fn field(&self, name: &str) -> Option<&str> {
        let prefix = format!("**{name}**:");
        let mut header = self.text.lines().skip(1).take_while(|line| !line.starts_with('#'));
        header
            .find_map(|line| line.strip_prefix(&prefix))
            .map(|value| value.trim().trim_matches(['`', ' ']))
    }

    pub fn branch(&self) -> Option<&str> {
        let mut words = self.field("Git")?.split_whitespace();
        words.next().filter(|branch| *branch != "detached" && words.next() == Some("@"))
    }

    /// The name that its branch has now.
    pub fn branch_now(&self, space: &Workspace<'_>) -> Option<String> {
        Some(space.renames().name_now(escape::unescape(self.branch()?), self.time.timestamp()))
    }

    /// Whether it was saved on this branch. None if it names no branch.
    pub fn is_on(&self, space: &Workspace<'_>, branch: &str) -> Option<bool> {
        self.branch_now(space).map(|own| own == branch)
    }

    /// What follows the heading and the header's fields.
    pub fn body(&self) -> String {
        let is_field = |line: &&str| line.starts_with("**") && line.contains("**: ");
        let lines = self.text[self.frame_length()..].lines().skip_while(is_field);
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The text without our comment, for a reader.
    pub fn readable(&self) -> String {
        self.text.lines().filter(|line| !line.starts_with(MARK)).collect::<Vec<_>>().join("\n")
    }

    /// How many bytes of `text` are its heading and our comment, which hold the document together.
    pub fn frame_length(&self) -> usize {
        let is_frame = |(at, line): &(usize, &str)| {
            *at == 0 || line.trim().is_empty() || line.starts_with(MARK)
        };
        let frame = self.text.split_inclusive('\n').enumerate().take_while(is_frame);
        frame.map(|(_, line)| line.len()).sum()
    }

    pub fn is(&self, other: &Self) -> bool {
        if self.id.is_some() { self.id == other.id } else { self.text == other.text }
    }
}

fn attribute<'a>(entry: &'a str, key: &str) -> Option<&'a str> {
    let comment = entry.lines().skip(1).find(|line| !line.trim().is_empty())?.strip_prefix(MARK)?;
    comment.split(' ').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
}

fn time_of(line: &str) -> Option<DateTime<FixedOffset>> {
    DateTime::parse_from_rfc3339(line.strip_prefix("## ")?.trim()).ok()
}

/// Indents or breaks whatever in `text` would be read as the start of an entry or as our link.
pub fn disarm(text: &str) -> String {
    let line = |line: &str| {
        let indent = if time_of(line).is_some() || line.starts_with(MARK) { " " } else { "" };
        let stop = if line.trim_end().ends_with(LINK_MARK) { "." } else { "" };
        format!("{indent}{line}{stop}\n")
    };
    text.lines().map(line).collect()
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct History {
    pub front: RawFrontmatter,
    /// The title, and anything else before the first entry.
    pub head: String,
    pub entries: Vec<HandoffEntry>,
    /// The line that links to the next older document.
    pub earlier: Option<String>,
}

impl History {
    pub fn parse(text: &str) -> Self {
        let (front, body) = RawFrontmatter::split(text);
        let mut history = Self { front, ..Self::default() };
        let mut parts: Vec<(DateTime<FixedOffset>, String)> = Vec::new();
        for line in body.split_inclusive('\n') {
            if history.earlier.is_none() && line.trim_end().ends_with(LINK_MARK) {
                history.earlier = Some(line.trim_end().to_owned());
                continue;
            }
            parts.extend(time_of(line).map(|time| (time, String::new())));
            parts.last_mut().map_or(&mut history.head, |(_, text)| text).push_str(line);
        }
        history.head = history.head.trim_matches('\n').to_owned();
        history.entries =
            parts.iter().map(|(time, text)| HandoffEntry::parsed(*time, text)).collect();
        history
    }

    pub fn render(&self) -> String {
        let entries = self.entries.iter().map(|entry| entry.text.clone());
        let front = self.front.to_string().trim_end().to_owned();
        paragraphs(
            [front, self.head.clone()].into_iter().chain(entries).chain(self.earlier.clone()),
        )
    }

    /// The text for a reader: no frontmatter and none of our comments.
    pub fn readable(&self) -> String {
        let earlier =
            self.earlier.as_ref().map(|line| line.replace(LINK_MARK, "").trim_end().to_owned());
        paragraphs(
            [self.head.clone()]
                .into_iter()
                .chain(self.entries.iter().map(HandoffEntry::readable))
                .chain(earlier),
        )
    }

    /// The highest format among the entries, if this version does not know it.
    pub fn newer_format(&self) -> Option<u32> {
        let format = |entry: &HandoffEntry| attribute(&entry.text, "format")?.parse().ok();
        self.entries.iter().filter_map(format).max().filter(|format| *format > FORMAT)
    }

    pub fn ensure_title(&mut self, name: &str) {
        if !self.head.starts_with("# ") {
            self.head = format!("# {name}\n\n{}", self.head).trim_end().to_owned();
        }
    }

    pub fn holds(&self, entry: &HandoffEntry) -> bool {
        self.entries.iter().any(|held| held.is(entry))
    }

    /// Puts an entry on top, but below those that are known to have been saved `later`.
    pub fn add(&mut self, entry: &HandoffEntry, later: &[HandoffEntry]) {
        let last_later = self.entries.iter().rposition(|held| later.iter().any(|e| e.is(held)));
        self.entries.insert(last_later.map_or(0, |at| at + 1), entry.clone());
    }

    /// Takes out the oldest entries of a document that has grown too long. The newest always stays.
    pub fn take_overflow(&mut self) -> Vec<HandoffEntry> {
        let mut total = 0;
        let sums: Vec<usize> = (self.entries.iter())
            .map(|entry| {
                total += entry.text.len();
                total
            })
            .collect();
        if total <= MAX_BYTES {
            return Vec::new();
        }
        self.entries.split_off(sums.partition_point(|sum| *sum <= MAX_BYTES / 2).max(1))
    }

    pub fn link_earlier(&mut self, link: &str) {
        self.earlier = Some(format!("Earlier entries: {link} {LINK_MARK}"));
    }
}

fn paragraphs(parts: impl Iterator<Item = String>) -> String {
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn entry(id: &str, content: &str) -> HandoffEntry {
        HandoffEntry::new(
            "2026-03-04T16:20:05.5+01:00".parse().unwrap(),
            id,
            Some("t0"),
            &disarm(content),
        )
    }

    #[test]
    fn what_others_wrote_is_kept_in_its_place() {
        let theirs = "---\ntitle: X\n---\n\n# X\n\nAbout this.\n\n\
                      ## 2026-01-01T00:00:00Z\n\n**Git**: cache @ 1a2b3c4, 0\n\n## Next\n- a\n";
        let mut history = History::parse(theirs);
        assert_eq!(history.render(), theirs);
        assert_eq!(history.entries[0].branch(), Some("cache"));
        let ours = entry("1", "new");
        history.add(&ours, &[]);
        assert_eq!(
            history.render(),
            theirs.replace("## 2026-01", &format!("{}\n\n## 2026-01", ours.text))
        );
    }

    #[test]
    fn a_branch_is_read_across_no_break_spaces() {
        let typed = entry("1", "**Git**:\u{A0}fix@2\u{A0}@\u{A0}1a2b3c4, 0");
        assert_eq!(typed.branch(), Some("fix@2"));
        assert_eq!(entry("2", "**Git**: no repository").branch(), None);
    }

    #[test]
    fn a_late_entry_goes_below_those_saved_after_it() {
        let mut history =
            History { entries: vec![entry("3", ""), entry("1", "")], ..History::default() };
        history.add(&entry("2", ""), &[entry("3", "")]);
        assert_eq!(history.entries, ["3", "2", "1"].map(|id| entry(id, "")));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_text_changes_the_structure(bodies in prop::collection::vec(
            "(## 2026-01-01T00:00:00Z|---|```|# T|<!-- wrapup-entry format=9 id=x -->|<!-- wrapup-archive -->|\n|\n| |é){0,12}",
            1..5,
        )) {
            let entries = bodies.iter().enumerate().map(|(id, body)| entry(&id.to_string(), body)).collect();
            let history = History { head: "# x".to_owned(), entries, ..History::default() };
            prop_assert_eq!(history.newer_format(), None);
            prop_assert_eq!(History::parse(&history.render()), history);
        }
    }
}
