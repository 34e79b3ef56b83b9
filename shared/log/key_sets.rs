//! Which frontmatter keys a fold carries over, which it keeps as content, and which hold free text.

use std::borrow::Cow;

use super::escape::{bold, code};
use super::{Document, FileKind, Frontmatter, Heading, Item};
use crate::base::frontmatter::RawFrontmatter;

/// The keys that describe the session. Checkpoints carry them, and a log takes the latest.
const SESSION_KEYS: &str = "client session_id root through forked_from continued_from title branch \
    checkout worktree started ended changed unattended put_aside";
/// Keys that describe a checkpoint or a snapshot as a file, and mean nothing in a log.
const FILE_KEYS: &str = "date session_token checkpoint pause task_slug trigger format merged";
const FILE_TAGS: &str = "tags checkpoint pause session-log";
/// The keys that wrapup goes by. A pattern for secrets could match a token, a hash or a date.
const STRUCTURAL_KEYS: &str = "tags date time session_token session checkpoint pause trigger format \
    client session_id root through forked_from continued_from continues started ended consumed \
    task_slug pause_slug recapped";

fn is_among(keys: &str, key: &str) -> bool {
    keys.split(' ').any(|listed| listed.eq_ignore_ascii_case(key))
}

impl Document {
    /// Takes over what a later checkpoint says of the session.
    pub fn describe_as(&mut self, later: &Frontmatter) {
        let (own, later) = (&mut self.front.raw, &later.raw);
        for key in SESSION_KEYS.split(' ') {
            let times = || own.time(key).zip(later.time(key));
            let is_settled = match key {
                "changed" => own.flag(key),
                "started" => times().is_some_and(|(own, other)| own <= other),
                "ended" => times().is_some_and(|(own, other)| own >= other),
                _ => false,
            };
            if !is_settled {
                own.copy(key, later);
            }
        }
    }

    /// What a checkpoint or a snapshot adds to the log of `token`. Whatever someone added to its
    /// frontmatter is content too, and so is text that a missing `---` left inside it.
    pub fn content_for(&self, token: &str) -> Cow<'_, Self> {
        let is_standard = |key: &str, raw: &str| match key {
            "tags" => raw
                .split(|c: char| c.is_whitespace() || ":,[]'\"".contains(c))
                .all(|word| matches!(word, "" | "-") || is_among(FILE_TAGS, word)),
            _ if raw.contains('\n') => false,
            "time" => {
                self.front.has_number(FileKind::Snapshot) && self.front.snapshot_time().is_some()
            }
            _ => is_among(SESSION_KEYS, key) || (is_among(FILE_KEYS, key) && !raw.contains(" #")),
        };
        let mut content = Cow::Borrowed(self);
        for (key, raw) in self.front.raw.entries().map(|(key, raw)| (key, raw.trim())) {
            if !raw.is_empty() && !is_standard(key, raw) {
                content.to_mut().push(Heading::References, Item::plain(format!("- {}", code(raw))));
            }
        }
        // A thread's snapshots come from other sessions, and do not describe this one.
        if self.front.token().is_some_and(|other| other != token) {
            content.to_mut().front = Frontmatter::default();
        }
        content
    }

    /// Passes the frontmatter's free text through `clean`, and keeps it valid YAML.
    pub fn clean_frontmatter(&mut self, clean: impl Fn(&str) -> String) {
        let (original, front) = (self.front.raw.clone(), &mut self.front.raw);
        for (key, raw) in original.entries().filter(|(key, _)| !is_among(STRUCTURAL_KEYS, key)) {
            let text = original.get(key).unwrap_or_default();
            if matches!(text.as_str(), "true" | "false") {
                continue;
            }
            let (clean_text, clean_raw) = (clean(&text), clean(raw));
            let (entry, _) =
                RawFrontmatter::split(&format!("---\n{}\n---\n", clean_raw.trim_end()));
            let is_scalar = !raw.trim_end().contains('\n') && !text.starts_with(['[', '{']);
            if clean_text != text && is_scalar {
                front.set_text(key, &clean_text);
            } else if clean_raw != raw && entry.has(key) && entry.is_valid() {
                front.copy(key, &entry);
            } else if clean_raw != raw && !key.is_empty() {
                front
                    .set_text(key, clean_raw.split_once(':').map_or("", |(_, value)| value.trim()));
            }
        }
        // A header that does not start with the title would say that a person gave it another.
        if let Some((old, new)) = original.get("title").zip(front.get("title")) {
            for item in &mut self.preamble {
                if let Some(rest) = item.text.strip_prefix(&bold(&old)) {
                    item.rewrite(bold(&new) + rest);
                }
            }
        }
    }
}
