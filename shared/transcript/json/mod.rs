//! Lenient JSON: a field that is missing or of an unexpected type reads as empty, and never costs
//! its row.
//!
//! Wire structs derive `Deserialize`, and give each field one of two types. [`Raw`] steps over a
//! value and parses it on demand. [`Any`] parses a nested object in the same pass as its row.

mod any;

use std::borrow::Cow;
use std::fmt;

use chrono::{DateTime, Datelike, Utc};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

pub(super) use any::Any;

/// Any value, as its JSON. A missing field is empty.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Raw<'a>(pub &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Raw<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(json).map(|value| Self(value.get()))
    }
}

impl<'a> Raw<'a> {
    /// The string as it is spelled, to match against names, which have no escapes.
    pub(crate) fn word(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    /// The string; empty for any other value.
    pub(crate) fn string(self) -> String {
        self.some().unwrap_or_default()
    }

    /// The string, unless it is empty.
    pub(crate) fn some(self) -> Option<String> {
        (!self.word().is_empty()).then(|| serde_json::from_str(self.0).ok())?
    }

    /// A string or a number, as text.
    pub(crate) fn scalar(self) -> Option<String> {
        self.some().or_else(|| self.number().map(|number| number.to_string()))
    }

    pub(crate) fn number(self) -> Option<i64> {
        self.0.parse().ok()
    }

    /// A time whose year has four digits in any zone, as it must in a log.
    pub(crate) fn time(self) -> Option<DateTime<Utc>> {
        let text = self.word();
        // The second way also takes `+0000` for a zone.
        let time = DateTime::parse_from_rfc3339(text).or_else(|_| text.parse()).ok()?.to_utc();
        (1..9999).contains(&time.year()).then_some(time)
    }

    pub(crate) fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub(crate) fn is_present(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub(crate) fn or(self, other: Self) -> Self {
        if self.is_present() { self } else { other }
    }

    /// An object's fields; all are missing for any other value.
    pub(crate) fn object<T: Deserialize<'a> + Default>(self) -> T {
        self.parse_if('{')
    }

    pub(crate) fn items(self) -> Vec<Self> {
        self.parse_if('[')
    }

    /// An object's keys and values, in the order written.
    pub(crate) fn entries(self) -> Vec<(String, Self)> {
        self.object::<Entries>().0
    }

    /// One field. It costs a pass over the object, so a struct suits large or common ones.
    pub(crate) fn get(self, key: &str) -> Self {
        let entry = self.entries().into_iter().find(|(name, _)| name == key);
        entry.map_or(Self(""), |(_, value)| value)
    }

    /// The strings of a list.
    pub(crate) fn strings(self) -> Vec<String> {
        self.items().into_iter().filter_map(Self::some).collect()
    }

    /// The text of a string, or of a list of `{"text": …}` parts.
    pub(crate) fn prose(self) -> String {
        if !self.0.starts_with('[') {
            return self.string();
        }
        let parts = self.items().into_iter().filter_map(|part| part.get("text").or(part).some());
        parts.collect::<Vec<_>>().join("\n")
    }

    fn parse_if<T: Deserialize<'a> + Default>(self, opening: char) -> T {
        let parsed = self.0.starts_with(opening).then(|| serde_json::from_str(self.0).ok());
        parsed.flatten().unwrap_or_default()
    }
}

#[derive(Default)]
struct Entries<'a>(Vec<(String, Raw<'a>)>);

impl<'a> Deserialize<'a> for Entries<'a> {
    fn deserialize<D: Deserializer<'a>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// The first value of a text, and what follows it.
pub(super) fn split_value(text: &str) -> Option<(&str, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let (value, rest) = text.split_at(values.byte_offset());
    Some((value.trim_start(), rest))
}

/// The JSON with U+FFFD for each half of a surrogate pair that lacks its other half. JavaScript
/// writes one when it cuts a string inside an emoji, and serde_json refuses it.
pub(crate) fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let (mut mended, mut pair_end) = (Cow::Borrowed(json), 0);
    for at in memchr::memmem::find_iter(json.as_bytes(), b"\\u") {
        let is_escaped =
            json[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
        match (unit(at), unit(at + 6)) {
            _ if is_escaped || at < pair_end => {}
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => pair_end = at + 12,
            (Some(0xD800..0xE000), _) => mended.to_mut().replace_range(at + 2..at + 6, "fffd"),
            _ => {}
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default, Deserialize)]
    #[serde(default, bound = "'de: 'a")]
    struct Nest<'a> {
        name: Raw<'a>,
        inner: Any<Box<Nest<'a>>>,
    }

    #[test]
    fn a_field_of_any_type_leaves_the_others_readable() {
        for odd in ["null", "true", "-1", "1", "1.5", r#""a""#, "[[1],{}]", r#"{"name":[]}"#] {
            let json = format!(r#"{{"inner":{odd},"new":{odd},"name":"a\nb"}}"#);
            assert_eq!(Raw(&json).object::<Nest>().name.string(), "a\nb", "{odd}");
        }
    }

    #[test]
    fn a_list_is_no_object() {
        assert!(!Raw(r#"["a"]"#).object::<Nest>().name.is_present());
        let nest: Nest = Raw(r#"{"inner":[["a"],{"name":"b"}]}"#).object();
        let names = nest.inner.parts().iter().filter_map(Any::object).map(|it| it.name.word());
        assert_eq!(names.collect::<Vec<_>>(), ["b"]);
    }

    #[test]
    fn deep_nesting_is_stepped_over() {
        let json = "[".repeat(100_000) + &"]".repeat(100_000);
        assert_eq!(Raw(&format!(r#"{{"name":{json}}}"#)).object::<Nest>().name.0, json);
    }

    #[test]
    fn only_unpaired_surrogates_are_replaced() {
        let json = r#""\udc88 \ud83d\ude00 \\udc88 \\\uDC88 \ud83d\u00e9\/ \ud83d""#;
        let text = "\u{FFFD} 😀 \\udc88 \\\u{FFFD} \u{FFFD}é/ \u{FFFD}";
        assert_eq!(Raw(&mend_surrogates(json)).string(), text);
    }

    #[test]
    fn a_time_may_spell_its_zone_without_a_colon() {
        let time = Raw(r#""2026-03-04T10:12:00+0100""#).time().unwrap();
        assert_eq!(time.to_rfc3339(), "2026-03-04T09:12:00+00:00");
    }

    #[test]
    fn a_time_that_a_log_could_not_spell_is_no_time() {
        for time in ["-6-3-4T0:0:0Z", "+12026-03-04T00:00:00Z", "9999-12-31T23:59:59.000Z"] {
            assert_eq!(Raw(&format!("\"{time}\"")).time(), None, "{time}");
        }
    }
}
