//! The name of a piece of work. Spellings that differ in case, accents or separators are one label.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::base::text::among;
use crate::{Error, Result};

/// Leaves room in a file name for an archive's suffix.
const MAX_BYTES: usize = 120;
/// Where a label made from a heading or a title is cut.
const DERIVED_CHARS: usize = 48;
/// How alike two spellings are, from 0 to 1, when one looks like a typo of the other.
const NEAR: f64 = 0.8;
const ARCHIVE: &str = "_checkpoint_archive_";

/// Words that say nothing about the work, and names that a memory or Windows keeps for itself.
const GENERIC: &str = "a am an and at aux backup changes checkpoint checkpoints con context continue \
    current default dev develop draft full handoff head implementation label last latest limit \
    main master memory misc my new next note notes now nul of overview plan plans pm prn progress \
    readme save session state status stuff summary t task tasks temp test the this tmp today todo \
    trunk untitled update utc wip work z";

/// A name in snake_case, which is safe as a file name and as a shell word.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Label(String);

impl Label {
    /// The label that the user typed.
    pub fn given(text: &str) -> Result<Self> {
        let label = Self::spelled(text);
        let problem = if label.0.len() > MAX_BYTES {
            format!("the label is longer than {MAX_BYTES} bytes")
        } else if label.is_archive() {
            format!("`{label}` is the name of an archive")
        } else if label.is_generic() {
            format!("`{}` does not say what the work is", crate::base::text::head(text, 60))
        } else {
            return Ok(label);
        };
        Err(Error::usage(problem, "name the work in a few words, such as `login-rate-limit`"))
    }

    /// A label from the start of a heading or a title, if that names the work.
    pub fn derived(text: &str) -> Option<Self> {
        let Self(whole) = Self::spelled(text);
        let end = whole.char_indices().nth(DERIVED_CHARS).map_or(whole.len(), |(at, _)| at);
        let mut start = &whole[..whole.floor_char_boundary(end.min(MAX_BYTES))];
        if start.len() < whole.len() && !whole[start.len()..].starts_with('_') {
            start = start.rsplit_once('_').map_or(start, |(words, _)| words);
        }
        Self::given(start).ok()
    }

    /// Any text in a label's spelling, with no judgment of it.
    pub fn spelled(text: &str) -> Self {
        let text: String = text.nfkc().filter(|c| !matches!(c, '\'' | '’')).collect();
        let is_letter = |c: char| c.is_alphanumeric() || is_combining_mark(c);
        // `FixLogin` has two words, but `GitHub login` has no more than that.
        let one_word = text.chars().all(is_letter);
        let (mut name, mut previous) = (String::new(), ' ');
        for c in text.chars() {
            let hump = one_word && previous.is_lowercase() && c.is_uppercase();
            if is_letter(c) {
                name.extend((!name.is_empty() && (hump || !is_letter(previous))).then_some('_'));
                name.extend(c.to_lowercase());
            }
            previous = c;
        }
        Self(name)
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// What all spellings of one label share. `v1_2` and `v12` stay apart.
    fn key(&self) -> String {
        // Through upper case, as a Title Case file name has been: `ß` and `ss` are then one.
        let folded = self.0.to_uppercase().to_lowercase();
        let mut key = String::new();
        for word in folded.split('_') {
            if key.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
                key.push('_');
            }
            key.extend(word.nfd().filter(|c| !matches!(c, '\u{300}'..='\u{36F}')));
        }
        key
    }

    pub fn is(&self, other: &Self) -> bool {
        self.key() == other.key()
    }

    /// Whether this looks like a slip for `other`: a typo, or its words reordered or added to.
    pub fn is_near(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|label| label.0.split('_').collect::<BTreeSet<_>>());
        let shared = ours.intersection(&theirs).count();
        let contained = shared >= 2 && shared == ours.len().min(theirs.len());
        let similar = strsim::normalized_damerau_levenshtein(&self.key(), &other.key()) >= NEAR;
        !self.is(other) && (contained || similar)
    }

    pub fn archive(&self, number: u32) -> Self {
        Self(format!("{self}{ARCHIVE}{number}"))
    }

    /// The label and the number that this is an archive of.
    pub fn archived(&self) -> Option<(Self, u32)> {
        let (name, number) = self.0.rsplit_once(ARCHIVE)?;
        Some((Self(name.to_owned()), number.parse().ok()?))
    }

    pub fn is_archive(&self) -> bool {
        self.archived().is_some()
    }

    fn is_generic(&self) -> bool {
        let mut words = self.0.split(|c: char| c == '_' || c.is_numeric());
        words.all(|word| word.is_empty() || among(word, GENERIC))
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_are_one_label() {
        let label = Label::spelled("fix_login");
        for text in ["Fix Login", "fix-login", "FixLogin", " FIX  LOGIN! ", "../fix/login"] {
            assert_eq!(Label::given(text).unwrap(), label, "{text}");
        }
        assert!(label.is(&Label::spelled("fixlogin")) && label.is(&Label::spelled("fíx lógin")));
        assert_eq!(Label::spelled("Cafe\u{301} GitHub").name(), "café_github");
        assert!(!Label::spelled("api v1.2").is(&Label::spelled("api v12")));
    }

    #[test]
    fn a_time_or_a_generic_word_is_no_label() {
        let times = ["2026-03-04T16:20:05Z", "checkpoint_20260304", "4 pm"];
        let words = [
            "",
            "!!",
            "WIP",
            "Implementation Plan",
            "Memory",
            "context-limit",
            "x checkpoint archive 2",
        ];
        for text in times.iter().chain(&words) {
            assert!(Label::given(text).is_err() && Label::derived(text).is_none(), "{text}");
        }
        for text in ["issue 42", "plan cache", "ログイン修正"] {
            assert!(Label::given(text).is_ok(), "{text}");
        }
    }

    #[test]
    fn a_long_title_is_cut_at_a_word() {
        let title = "Add a rate limit to the login route, five tries for every minute";
        assert_eq!(
            Label::derived(title).unwrap().name(),
            "add_a_rate_limit_to_the_login_route_five_tries"
        );
        assert_eq!(Label::derived(&"語".repeat(99)).unwrap().name(), "語".repeat(40));
    }

    #[test]
    fn slips_are_near_and_other_work_is_not() {
        let near = |text| Label::spelled("fix_login").is_near(&Label::spelled(text));
        assert_eq!(["fix_logni", "login fix", "fix login bug"].map(near), [true; 3]);
        assert_eq!(["Fix Login", "fix_billing", "login_page"].map(near), [false; 3]);
    }
}
