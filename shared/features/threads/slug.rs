//! A thread's name. Whatever parses is safe in a file name, in frontmatter and in a command.

use std::fmt;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::base::text::{head, one_line};
use crate::{Error, Result};

const MAX_BYTES: usize = 120;
const SUGGESTED_WORDS: usize = 4;
const SUGGESTED_CHARS: usize = 28;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Slug(String);

impl Slug {
    /// Letter case and Unicode form make no difference, since some file systems ignore them.
    pub fn parse(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| text.len() <= MAX_BYTES)?;
        let slug: String = one_line(text).replace(' ', "-").to_lowercase().nfc().collect();
        let is_allowed = |c: char| {
            c.is_alphanumeric()
                || "-_.".contains(c)
                || unicode_normalization::char::is_combining_mark(c)
        };
        let is_valid = slug.starts_with(char::is_alphanumeric)
            && slug.chars().all(is_allowed)
            && !slug.contains("..");
        is_valid.then_some(Self(slug))
    }

    /// A slug from the command line.
    pub fn given(text: &str) -> Result<Self> {
        Self::parse(text).ok_or_else(|| {
            Error::usage(
                format!("\"{}\" cannot name a thread", head(&one_line(text), 60)),
                format!("use letters, digits and hyphens, up to {MAX_BYTES} bytes: label-printer"),
            )
        })
    }

    /// The first words of a title.
    pub(super) fn suggested_by(title: &str) -> Option<Self> {
        let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let joined = words.take(SUGGESTED_WORDS).collect::<Vec<_>>().join("-");
        Self::parse(joined.chars().take(SUGGESTED_CHARS).collect::<String>().trim_end_matches('-'))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Slug {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_are_one_slug() {
        assert_eq!(Slug::parse(" Cafe\u{301} Menu "), Slug::parse("café-menu"));
        assert_eq!(Slug::parse("v1.2_port").unwrap().as_str(), "v1.2_port");
    }

    #[test]
    fn nothing_that_could_be_a_path_or_an_option_is_a_slug() {
        let long = "a".repeat(MAX_BYTES + 1);
        for text in ["", "..", "../a", "a/b", "a\\b", "/a", "c:a", "-a", "_active", "a\0", &long] {
            assert_eq!(Slug::parse(text), None, "{text}");
        }
        assert!(Slug::parse(&long[1..]).is_some());
    }
}
