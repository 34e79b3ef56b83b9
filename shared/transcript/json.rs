//! JSON that is read only as far as it is needed, and never fails on a field of the wrong type.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::event::Time;

/// A parsed part takes far more memory than its JSON, and no real message has this many.
const MAX_PARTS: usize = 10_000;

/// Any value, unparsed. A missing field is empty.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Raw<'a>(pub &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Raw<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

impl<'a> Raw<'a> {
    /// The string; empty for any other value.
    pub fn text(self) -> Cow<'a, str> {
        let Some(inner) = self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
            return Cow::Borrowed("");
        };
        if memchr::memchr(b'\\', inner.as_bytes()).is_none() {
            return Cow::Borrowed(inner);
        }
        let mended = |_| serde_json::from_str(&mend_surrogates(self.0));
        Cow::Owned(serde_json::from_str(self.0).or_else(mended).unwrap_or_default())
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

    pub fn time(self) -> Option<Time> {
        Some(chrono::DateTime::parse_from_rfc3339(&self.text()).ok()?.to_utc())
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
        let parsed = self.0.starts_with('{').then(|| serde_json::from_str(self.0).ok());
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
        let parsed = self.0.starts_with('[').then(|| serde_json::from_str(self.0).ok());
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

macro_rules! ignore {
    ($($method:ident($($value:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $value)?) -> Result<Self::Value, E> {
            Ok(Any::Other)
        }
    )*};
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for AnyVisitor<'a, T> {
    type Value = Any<'a, T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    ignore!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Any::Text(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Any::Text(Cow::Owned(text.to_owned())))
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

/// The JSON with U+FFFD for each half of a surrogate pair that lacks its other half.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = Cow::Borrowed(json);
    let mut from = 0;
    while let Some(found) = json.as_bytes().get(from..).and_then(|rest| memchr::memchr(b'\\', rest))
    {
        let at = from + found;
        from = at + 2;
        match unit(at) {
            Some(0xD800..=0xDBFF) if matches!(unit(at + 6), Some(0xDC00..=0xDFFF)) => from += 10,
            Some(0xD800..=0xDFFF) => mended.to_mut().replace_range(at + 2..at + 6, "fffd"),
            _ => {}
        }
    }
    mended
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unpaired_surrogates_are_replaced() {
        let text = Raw(r#""\udc88 \ud83d\ude00 \\udc88 \ud83d""#).text();
        assert_eq!(text, "\u{FFFD} 😀 \\udc88 \u{FFFD}");
    }
}
