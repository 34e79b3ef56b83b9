//! Edits a JSON text in place.
//!
//! Invariant: bytes outside the edited member never change, and removing what was appended gives
//! the text back. Only an empty container's inner white space is not restored by that alone.
//! Places are JSON pointers, such as `/hooks/Stop/0`.
//!
//! jsonc-parser cannot stand in for this: it spreads a one-line object over several lines for good.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Serialize;
use serde::de::{DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::value::RawValue;

#[derive(Debug, Clone)]
pub struct Json {
    text: String,
    /// The text with its comments blanked, so that offsets agree.
    bare: String,
}

struct Member {
    /// The key, or the index in an array.
    name: String,
    /// Where the key starts, or the element.
    start: usize,
    value: Range<usize>,
}

impl Json {
    pub fn parse(text: String, allow_comments: bool) -> serde_json::Result<Self> {
        let bare = without_comments(&text);
        let checked = if allow_comments { &bare } else { &text };
        // Unlike a `Value`, a raw one accepts all that the clients do, but its errors are vaguer.
        serde_json::from_str::<&RawValue>(checked)
            .map_err(|vague| serde_json::from_str::<Value>(checked).err().unwrap_or(vague))?;
        Ok(Self { text, bare })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn raw(&self, pointer: &str) -> Option<&str> {
        Some(&self.text[self.find(pointer)?])
    }

    pub fn get<T: DeserializeOwned>(&self, pointer: &str) -> Option<T> {
        serde_json::from_str(&self.bare[self.find(pointer)?]).ok()
    }

    /// The pointer of each member of a container.
    pub fn children(&self, pointer: &str) -> Vec<String> {
        let members = self.find(pointer).map(|range| self.members(range)).unwrap_or_default();
        members.iter().map(|member| format!("{pointer}/{}", member.name)).collect()
    }

    /// Whether this is a container with nothing in it, not even a comment.
    pub fn is_empty(&self, pointer: &str) -> bool {
        let inside = |raw: &str| raw.starts_with(['{', '[']) && raw[1..].trim_start().len() == 1;
        self.raw(pointer).is_some_and(inside)
    }

    pub fn replace(&mut self, pointer: &str, raw: &str) {
        if let Some(range) = self.find(pointer) {
            self.splice(range, raw);
        }
    }

    /// Adds a last member, laid out like its neighbours. `key` is `None` in an array.
    pub fn append(&mut self, pointer: &str, key: Option<&str>, value: &impl Serialize) {
        let Some(range) = self.find(pointer) else { return };
        let last = self.members(range.clone()).pop();
        let outer = self.line_start(range.start);
        let whole_on_one_line = !self.text.trim().contains('\n') && !self.is_empty("");
        let end = self.text[..range.end - 1].trim_end().len();
        let lead = match &last {
            Some(last) if self.text[range.start..last.start].contains('\n') => {
                self.line_start(last.start)
            }
            // After a comment, only a new line is safe.
            Some(last) if end == last.value.end => {
                if self.text[range.clone()].contains(' ') { " " } else { "" }.to_owned()
            }
            None if whole_on_one_line => String::new(),
            _ => format!("{outer}{}", self.indent_unit()),
        };
        let name = key.map(|key| format!("\"{key}\": ")).unwrap_or_default();
        let member = format!("{lead}{name}{}", self.render(value, &lead));
        match last {
            Some(last) => {
                self.splice(end..end, &member);
                self.splice(last.value.end..last.value.end, ",");
            }
            None if lead.is_empty() => self.splice(end..end, &member),
            None => self.splice(end..range.end - 1, &format!("{member}{outer}")),
        }
    }

    pub fn remove(&mut self, pointer: &str) {
        let Some((parent, name)) = pointer.rsplit_once('/') else { return };
        let Some(range) = self.find(parent) else { return };
        let members = self.members(range);
        let Some(at) = members.iter().rposition(|member| member.name == name) else { return };
        let (start, end) = (members[at].start, members[at].value.end);
        let comma_after = |from: usize| from + self.bare[from..].find(',').unwrap_or_default();
        // A `//` comment before the member still needs a line end after it.
        let before = self.text[..start].trim_end().len();
        let ends_line = self.text[end..].trim_start_matches([',', ' ']).starts_with(['\r', '\n']);
        let follows_comment = self.bare[..before].ends_with(' ');
        let from = if follows_comment && !ends_line { start } else { before };
        // Later text first, so that the earlier offsets hold.
        let is_last = at + 1 == members.len();
        let own_comma = (!is_last).then(|| comma_after(end));
        let previous = members[..at].last().filter(|_| is_last);
        let previous_comma = previous.map(|previous| comma_after(previous.value.end));
        let comma = |at: usize| at..at + 1;
        let cuts = [own_comma.map(comma), Some(from..end), previous_comma.map(comma)];
        for range in cuts.into_iter().flatten() {
            self.splice(range, "");
        }
    }

    fn splice(&mut self, range: Range<usize>, with: &str) {
        self.text.replace_range(range, with);
        self.bare = without_comments(&self.text);
    }

    /// Of two members with one key, the last counts, as it does for the clients.
    fn find(&self, pointer: &str) -> Option<Range<usize>> {
        let root = self.bare.len() - self.bare.trim_start().len()..self.bare.trim_end().len();
        pointer.split('/').skip(1).try_fold(root, |range, name| {
            Some(self.members(range).into_iter().rfind(|member| member.name == name)?.value)
        })
    }

    fn members(&self, container: Range<usize>) -> Vec<Member> {
        let mut parser = serde_json::Deserializer::from_str(&self.bare[container.clone()]);
        let mut previous_end = container.start + 1;
        let locate = |(name, raw): (String, &RawValue)| {
            let gap = &self.bare[previous_end..];
            let start =
                self.bare.len() - gap.trim_start_matches([',', ' ', '\t', '\r', '\n']).len();
            let at = raw.get().as_ptr().addr() - self.bare.as_ptr().addr();
            previous_end = at + raw.get().len();
            Member { name, start, value: at..previous_end }
        };
        parser.deserialize_any(RawMembers).unwrap_or_default().into_iter().map(locate).collect()
    }

    /// A line end, then the indentation of the line that holds `offset`.
    fn line_start(&self, offset: usize) -> String {
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        format!("{line_end}{}", indentation(line))
    }

    fn indent_unit(&self) -> &str {
        let members = self.bare.lines().filter(|line| line.trim_start().starts_with('"'));
        members.map(indentation).find(|indent| !indent.is_empty()).unwrap_or("  ")
    }

    fn render(&self, value: &impl Serialize, lead: &str) -> String {
        if !lead.contains('\n') {
            return serde_json::to_string(value).unwrap_or_default();
        }
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.indent_unit().as_bytes());
        // Writing plain data to memory cannot fail.
        let _ = value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter));
        String::from_utf8_lossy(&bytes).replace('\n', lead)
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn without_comments(text: &str) -> String {
    static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/"#).expect("a valid pattern")
    });
    let blank = |found: &Captures<'_>| match &found[0] {
        string if string.starts_with('"') => string.to_owned(),
        comment => comment.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect(),
    };
    STRING_OR_COMMENT.replace_all(text, blank).into_owned()
}

/// A container's members in their order, each still a slice of the text.
struct RawMembers;

impl<'de> Visitor<'de> for RawMembers {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let elements = std::iter::from_fn(|| list.next_element().transpose());
        elements.enumerate().map(|(index, raw)| Ok((index.to_string(), raw?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn removing_what_was_appended_gives_the_text_back() {
        for text in [
            r#"{"a":1}"#,
            r#"{ "a": [1, 2], "url": "http://x/*y*/" }"#,
            "{\r\n\t\"a\": {\"b\": \"\\ud800 é\"}\r\n}",
            "\n{\n    \"a\" : 1 // one, é\n    /* end */\n}\n\n",
            "{\"a\": 1 // one\n}",
            "{\n  \"a\": 1,\n  \"a\": 2\n\n}",
        ] {
            let mut json = Json::parse(text.to_owned(), true).unwrap();
            json.append("", Some("new"), &json!({"list": [1]}));
            json.append("/new/list", None, &2);
            json.append("", Some("newer"), &3);
            let mut json = Json::parse(json.text, true).unwrap();
            assert_eq!(json.get::<Value>("/new"), Some(json!({"list": [1, 2]})), "{text}");
            json.remove("/new");
            json.remove("/newer");
            assert_eq!(json.text(), text);
        }
    }

    #[test]
    fn any_member_can_go_and_comments_stay() {
        let text = "[ // first\n 1, // second\n 2, // third\n 3]";
        for (index, rest) in [[2, 3], [1, 3], [1, 2]].into_iter().enumerate() {
            let mut json = Json::parse(text.to_owned(), true).unwrap();
            json.remove(&format!("/{index}"));
            assert_eq!(json.text().matches("//").count(), 3);
            assert_eq!(Json::parse(json.text, true).unwrap().get(""), Some(rest));
        }
    }
}
