//! JSON that is read only as far as it is needed, and never fails on a field of the wrong type.

mod scanner;
mod strings;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use chrono::{DateTime, Utc};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

pub use scanner::{Malformed, parse, split_value};
pub use strings::mend_surrogates;

/// A parsed part takes far more memory than its JSON, and no real message has this many.
const MAX_PARTS: usize = 10_000;

/// Any value, unparsed. A missing field is empty.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Raw<'a>(pub &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Raw<'a> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct("Raw", RawVisitor)
    }
}

struct RawVisitor;

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value's JSON")
    }

    fn visit_borrowed_str<E>(self, json: &'de str) -> Result<Self::Value, E> {
        Ok(Raw(json))
    }
}

impl<'a> Raw<'a> {
    /// Whether it is this string, which needs no escapes.
    pub fn is(self, text: &str) -> bool {
        self.0.len() == text.len() + 2
            && self.0.strip_prefix('"').is_some_and(|rest| rest.starts_with(text))
    }

    /// The string; empty for any other value.
    pub fn text(self) -> Cow<'a, str> {
        let inner = self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        strings::unescape(inner.unwrap_or_default())
    }

    pub fn string(self) -> String {
        self.text().into_owned()
    }

    /// The string, unless it is empty.
    pub fn some(self) -> Option<String> {
        Some(self.string()).filter(|text| !text.is_empty())
    }

    /// A string or a number, as text.
    pub fn scalar(self) -> Option<String> {
        self.some().or_else(|| self.number().map(|number| number.to_string()))
    }

    pub fn number(self) -> Option<i64> {
        self.0.parse().ok()
    }

    pub fn time(self) -> Option<DateTime<Utc>> {
        let text = self.text();
        // The second way also takes `+0000` for a zone.
        Some(DateTime::parse_from_rfc3339(&text).or_else(|_| text.parse()).ok()?.to_utc())
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_present(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_present() { self } else { other }
    }

    /// An object's fields; all are missing for any other value.
    pub fn object<T: Deserialize<'a> + Default>(self) -> T {
        let parsed = self.0.starts_with('{').then(|| parse(self.0).ok());
        parsed.flatten().unwrap_or_default()
    }

    /// An object's keys and values, in the order written.
    pub fn entries(self) -> Vec<(Self, Self)> {
        let mut entries: Vec<_> = self.object::<BTreeMap<Self, Self>>().into_iter().collect();
        entries.sort_by_key(|(_, value)| value.0.as_ptr());
        entries
    }

    /// One field. It costs a pass over the object, so a struct suits large or common ones.
    pub fn get(self, key: &str) -> Self {
        let mut entries = self.object::<BTreeMap<Self, Self>>().into_iter();
        entries.find(|(name, _)| name.text() == key).map_or(Self(""), |(_, value)| value)
    }

    pub fn items(self) -> Vec<Self> {
        let parsed = self.0.starts_with('[').then(|| parse(self.0).ok());
        parsed.flatten().unwrap_or_default()
    }

    /// The text of a string, or of a list of `{"text": …}` parts.
    pub fn prose(self) -> String {
        if !self.0.starts_with('[') {
            return self.string();
        }
        let parts = self.items().into_iter().filter_map(|part| part.get("text").or(part).some());
        parts.collect::<Vec<_>>().join("\n")
    }
}

/// A value whose objects are parsed as `T` in the same pass as the row around it.
#[derive(Default)]
pub enum Any<'a, T> {
    Text(Cow<'a, str>),
    List(Vec<Self>),
    Object(T),
    #[default]
    Other,
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Any<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyVisitor(PhantomData))
    }
}

struct AnyVisitor<'a, T>(PhantomData<Any<'a, T>>);

impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for AnyVisitor<'a, T> {
    type Value = Any<'a, T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Any::Other)
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Any::Text(Cow::Borrowed(text)))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        self.visit_string(text.to_owned())
    }

    fn visit_string<E>(self, text: String) -> Result<Self::Value, E> {
        Ok(Any::Text(Cow::Owned(text)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = sequence.next_element()? {
            if items.len() == MAX_PARTS {
                return Err(A::Error::custom("too many parts"));
            }
            items.push(item);
        }
        Ok(Any::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Any::Object)
    }
}

/// Declares a wire struct in which every field may be missing or of any type.
macro_rules! wire {
    ($name:ident, $case:literal { $($(#[$meta:meta])* $field:ident $(: $kind:ty)?),* $(,)? }) => {
        #[derive(Default, serde::Deserialize)]
        #[serde(default, rename_all = $case, bound(deserialize = "'de: 'a"))]
        struct $name<'a> {
            $($(#[$meta])* $field: $crate::transcript::json::wire!(@kind 'a $($kind)?),)*
        }
    };
    (@kind $life:lifetime) => { $crate::transcript::json::Raw<$life> };
    (@kind $life:lifetime $kind:ty) => { $kind };
}
pub(super) use wire;
