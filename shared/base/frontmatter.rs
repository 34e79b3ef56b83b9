//! Frontmatter as entries of raw text, so that a key nobody sets keeps its exact lines.
//!
//! Scalars are read as text: as YAML, a token like `12e4` or a number like `01` would change.

use std::fmt;

use chrono::{DateTime, Local, NaiveDate, SecondsFormat};
use serde::de::DeserializeOwned;

use super::text::{no_dataview, printable};
use super::yaml;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct RawFrontmatter {
    entries: Vec<KeyLines>,
}

#[derive(Debug, Clone, PartialEq)]
struct KeyLines {
    /// In lower case; empty for lines before the first key.
    key: String,
    /// The key's line and those under it, each with its line end.
    raw: String,
}

impl RawFrontmatter {
    /// The frontmatter of a text, and the body after it. With no closing `---`, all is body.
    pub fn split(text: &str) -> (Self, &str) {
        let start = text.trim_start_matches(['\n', ' ', '\t']);
        let mut lines = start.split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else {
            return (Self::default(), text);
        };
        let (mut front, mut length) = (Self::default(), opening.len());
        for line in lines {
            length += line.len();
            if line.trim_end() == "---" {
                return (front, &start[length..]);
            }
            match (key_of(line), front.entries.last_mut()) {
                (None, Some(entry)) => entry.raw.push_str(line),
                (key, _) => front
                    .entries
                    .push(KeyLines { key: key.unwrap_or_default(), raw: line.to_owned() }),
            }
        }
        (Self::default(), text)
    }

    fn entry(&self, key: &str) -> Option<&KeyLines> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.entry(key).is_some()
    }

    /// A scalar's text, unless it is missing, empty or null.
    pub fn get(&self, key: &str) -> Option<String> {
        let (_, value) = self.entry(key)?.raw.split_once(':')?;
        let value = value.trim();
        let text = if value.starts_with(['"', '\'', '|', '>', '#']) || value.contains('\n') {
            serde_json::from_str(value)
                .ok()
                .or_else(|| self.parsed::<Option<String>>(key)?.ok()?)?
        } else {
            let plain = value.split(" #").next().unwrap_or_default().trim_end();
            Some(plain).filter(|plain| !matches!(*plain, "null" | "~"))?.to_owned()
        };
        Some(text).filter(|text| !text.is_empty())
    }

    pub fn flag(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| matches!(value.to_lowercase().as_str(), "true" | "yes"))
    }

    pub fn date(&self, key: &str) -> Option<NaiveDate> {
        self.get(key)?.get(..10)?.parse().ok()
    }

    pub fn time(&self, key: &str) -> Option<DateTime<Local>> {
        self.get(key)?.parse().ok()
    }

    /// A key's value as YAML, or why it is not valid.
    pub fn parsed<T: DeserializeOwned>(&self, key: &str) -> Option<Result<T, String>> {
        let (_, value) = self.entry(key)?.raw.split_once(':')?;
        #[derive(serde::Deserialize)]
        struct Holder<T> {
            value: T,
        }
        Some(yaml::parse::<Holder<T>>(&format!("value:{value}")).map(|holder| holder.value))
    }

    /// Whether the whole is valid YAML with each key once.
    pub fn is_valid(&self) -> bool {
        let text: String = self.entries.iter().map(|entry| entry.raw.as_str()).collect();
        yaml::parse::<std::collections::BTreeMap<String, serde::de::IgnoredAny>>(&text).is_ok()
    }

    /// Each key in lower case, with its lines as written.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().map(|entry| (entry.key.as_str(), entry.raw.as_str()))
    }

    /// Sets a key to a value that needs no quotes: a number, a date, a flag or YAML of our own.
    pub fn set(&mut self, key: &str, value: impl fmt::Display) {
        let value = value.to_string();
        let gap = if value.is_empty() || value.starts_with('\n') { "" } else { " " };
        self.put(KeyLines { key: key.to_owned(), raw: format!("{key}:{gap}{value}\n") });
    }

    /// Sets a key to any text.
    pub fn set_text(&mut self, key: &str, text: &str) {
        let text = no_dataview(printable(text).into_owned());
        let plain = text.len() > 5
            && text.contains(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_/".contains(c))
            && !text.starts_with('-');
        self.set(key, if plain { text } else { serde_json::Value::from(text).to_string() });
    }

    pub fn set_time(&mut self, key: &str, time: DateTime<Local>) {
        self.set(key, time.to_rfc3339_opts(SecondsFormat::Secs, false));
    }

    /// Sets a key to `true`, or removes it.
    pub fn set_flag(&mut self, key: &str, on: bool) {
        if on { self.set(key, true) } else { self.remove(key) }
    }

    /// Takes over a key as another frontmatter has it, if it does.
    pub fn copy(&mut self, key: &str, from: &Self) {
        if let Some(entry) = from.entry(key) {
            self.put(entry.clone());
        }
    }

    pub fn remove(&mut self, key: &str) {
        self.entries.retain(|entry| entry.key != key);
    }

    fn put(&mut self, new: KeyLines) {
        match self.entries.iter_mut().find(|entry| entry.key == new.key) {
            Some(entry) => *entry = new,
            None => self.entries.push(new),
        }
    }
}

impl fmt::Display for RawFrontmatter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.entries.is_empty() {
            return Ok(());
        }
        out.write_str("---\n")?;
        self.entries.iter().try_for_each(|entry| out.write_str(&entry.raw))?;
        out.write_str("---\n")
    }
}

fn key_of(line: &str) -> Option<String> {
    let (key, _) = line.split_once(':').filter(|_| !line.starts_with([' ', '\t', '-', '#']))?;
    Some(key.trim().trim_matches(['"', '\'']).to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_are_text_however_they_are_quoted() {
        let text = "\n---\nSession_Token: 12e4 # old\n'session': \"01\"\ntitle: 'it''s\n  long'\ngone: ~\n---\nbody";
        let (front, body) = RawFrontmatter::split(text);
        assert_eq!(front.get("session_token").as_deref(), Some("12e4"));
        assert_eq!(front.get("session").as_deref(), Some("01"));
        assert_eq!(front.get("title").as_deref(), Some("it's long"));
        assert_eq!((front.get("gone"), body), (None, "body"));
    }

    #[test]
    fn any_text_comes_back_and_stays_valid_yaml() {
        for text in [
            "a: b # c",
            "---",
            "\"quoted\"\nrecapped: true",
            "false",
            "123456",
            "日本語",
            "fix/login",
        ] {
            let mut front = RawFrontmatter::default();
            front.set_text("title", text);
            let (read, _) = RawFrontmatter::split(&front.to_string());
            assert!(read.is_valid() && !read.has("recapped"), "{front}");
            assert_eq!(read.get("title").as_deref(), Some(text));
        }
    }
}
