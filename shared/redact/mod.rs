//! Removes secrets from text where it enters.
//!
//! Invariant: only the secret goes, and redacting twice changes nothing more, so a whole stored
//! document may be redacted again.
//!
//! The built-in rules use no regular expression, because compiling one costs a large part of a
//! hook. They are a table of [`prefixes`], a [`named`] value, a [`random`] string, the passwords of
//! some [`commands`], [`positional`] passwords, and [`blocks`].

mod blocks;
mod commands;
mod named;
mod names;
mod positional;
mod prefixes;
mod random;
#[cfg(test)]
mod tests;
mod values;
mod words;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;

use crate::base::text::canonical;
use crate::config;

/// What stands in a secret's place.
pub const MARK: &str = "[REDACTED]";

/// A mark can uncover a second secret that was glued to the first, so a change is followed by
/// another pass. After so many a secret takes the rest of its line, which keeps the time linear.
const EXACT_PASSES: usize = 8;
const MAX_PASSES: usize = 32;
/// The fewest characters that a key with a prefix has.
const SHORTEST_KEY: usize = 15;

#[derive(Debug, Clone)]
pub struct Redactor {
    enabled: bool,
    patterns: Vec<Pattern>,
}

struct Found {
    span: Range<usize>,
    kind: &'static str,
}

impl Redactor {
    pub fn new(config: &config::Redact) -> Self {
        // A pasted pattern may have split accents or no-break spaces, and the text the usual ones.
        let spellings = config.patterns.iter().flat_map(|it| [it.clone(), canonical(it).into()]);
        let mut sources: Vec<String> = spellings.collect();
        sources.dedup();
        let pattern = |source| Pattern { source, regex: OnceLock::new() };
        Self { enabled: config.enabled, patterns: sources.into_iter().map(pattern).collect() }
    }

    /// The text with each secret replaced by [`MARK`]; borrowed when there is none.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        if !self.enabled {
            return text;
        }
        for pass in 0..MAX_PASSES {
            let mut secrets = self.secrets(&text);
            if secrets.is_empty() {
                break;
            }
            if pass >= EXACT_PASSES {
                widen_to_line_ends(&text, &mut secrets);
            }
            text = Cow::Owned(replace(&text, &secrets));
        }
        text
    }

    /// The same for what the user typed, where a `<private>` that is never closed hides the rest.
    pub fn redact_typed(&self, text: &str) -> String {
        match blocks::private_spans(text).1.filter(|_| self.enabled) {
            Some(start) => self.redact(&text[..start]).into_owned() + MARK,
            None => self.redact(text).into_owned(),
        }
    }

    /// The kind of the first secret in the text, whether or not redaction is enabled.
    pub fn find(&self, text: &str) -> Option<&'static str> {
        self.secrets(text).first().map(|found| found.kind)
    }

    /// Whether a slug or a label was made from a secret, whose case and separators it has lost.
    /// Only the user's patterns see other separators: to the rules, `bearer_tokens` is a name.
    pub fn matches_name(&self, name: &str) -> bool {
        let mut secrets = Vec::new();
        for name in [name, &name.to_uppercase()] {
            secrets.extend(self.secrets(name));
            for respelled in ["-", "_", " "].map(|separator| name.replace(['-', '_'], separator)) {
                self.patterns.iter().for_each(|pattern| pattern.find_all(&respelled, &mut secrets));
            }
        }
        !secrets.is_empty()
    }

    /// In order of their starts; a user's pattern may overlap another secret.
    fn secrets(&self, text: &str) -> Vec<Found> {
        let mut secrets = built_in(text);
        for pattern in &self.patterns {
            pattern.find_all(text, &mut secrets);
        }
        secrets.sort_by_key(|found| found.span.start);
        secrets
    }
}

fn built_in(text: &str) -> Vec<Found> {
    let mut secrets = Vec::new();
    let of = |kind| move |span| Found { span, kind };
    secrets.extend(blocks::private_spans(text).0.into_iter().map(of("private span")));
    secrets.extend(blocks::private_keys(text).map(of("private key")));
    let is_in_key =
        |byte| words::is_token(byte) || matches!(byte, b'+' | b'/' | b'=' | b'.' | b':');
    for run in words::runs(text, is_in_key).filter(|run| run.len() >= SHORTEST_KEY) {
        prefixes::find(text, run.clone(), &mut secrets);
        secrets.extend(random::find(text, run).map(of("random string")));
    }
    let logins = memchr::memchr_iter(b'@', text.as_bytes()).filter_map(|at| named::login(text, at));
    secrets.extend(logins.map(of("password in a URL")));
    let colons = memchr::memchr_iter(b':', text.as_bytes());
    secrets.extend(colons.filter_map(|at| positional::last_field(text, at)).map(of("password")));
    let (mut taken, mut read) = (0, HashMap::new());
    for word in words::words(text) {
        if word.start >= taken {
            let before = secrets.len();
            let of_command = commands::find(text, word.clone(), &mut read).into_iter();
            let of_call = positional::arguments(text, word.clone());
            secrets.extend(of_command.chain(of_call).map(of("password")));
            secrets.extend(named::find(text, word).map(of("named secret")));
            // No word within a secret is a name, or a long one would be read over and over.
            let long = secrets[before..].iter().filter(|found| found.span.len() > 256);
            taken = long.map(|found| found.span.end).max().unwrap_or(taken);
        }
    }
    secrets.retain(|found| !found.span.is_empty());
    secrets
}

fn widen_to_line_ends(text: &str, secrets: &mut [Found]) {
    let mut line_end = 0;
    for Found { span, .. } in secrets {
        if span.end > line_end {
            line_end = text[span.end..].find(['\r', '\n']).map_or(text.len(), |at| span.end + at);
        }
        span.end = line_end;
    }
}

fn replace(text: &str, secrets: &[Found]) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut copied = 0;
    for Found { span, .. } in secrets {
        if span.start >= copied {
            clean.push_str(&text[copied..span.start]);
            clean.push_str(MARK);
        }
        copied = copied.max(span.end);
    }
    clean + &text[copied..]
}

/// One of the user's own patterns, compiled when a text first might match it.
#[derive(Debug, Clone)]
struct Pattern {
    source: String,
    regex: OnceLock<Result<Regex, regex::Error>>,
}

impl Pattern {
    fn compiled(&self) -> &Result<Regex, regex::Error> {
        self.regex.get_or_init(|| Regex::new(&self.source))
    }

    /// Text that every match holds; empty when that is not plain to see.
    fn literal(&self) -> &str {
        if self.source.contains('|') {
            return "";
        }
        let source = self.source.strip_prefix(r"\b").unwrap_or(&self.source);
        let rest =
            source.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-=:/@".contains(c));
        let last_is_optional = rest.trim_start_matches('+').starts_with(['?', '*', '{']);
        &source[..(source.len() - rest.len()).saturating_sub(usize::from(last_is_optional))]
    }

    fn find_all(&self, text: &str, secrets: &mut Vec<Found>) {
        if text.is_empty() || !text.contains(self.literal()) {
            return;
        }
        let Ok(regex) = self.compiled() else { return };
        // Searching between the marks keeps a pattern such as `[A-Z]{8}` from eating them.
        let mut offset = 0;
        for piece in text.split(MARK) {
            secrets.extend(regex.find_iter(piece).filter(|hit| !hit.is_empty()).map(|hit| Found {
                span: offset + hit.start()..offset + hit.end(),
                kind: "custom pattern",
            }));
            offset += piece.len() + MARK.len();
        }
    }
}
