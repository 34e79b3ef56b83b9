//! JSON that is read only as far as it is needed, and never fails on a field of the wrong type.

mod scanner;
mod strings;
#[cfg(test)]
mod tests;
mod wire;

use std::borrow::Cow;

use chrono::{DateTime, Datelike, NaiveDate, Utc};

pub use scanner::{Malformed, Scanner, split_value};
pub use strings::mend_surrogates;
pub(super) use wire::wire;
pub use wire::{Any, Fields, Key, Parsed, Parts};

/// Any value, unparsed. A missing field is empty.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Raw<'a>(pub &'a str);

impl<'a> Raw<'a> {
    #[inline(always)]
    fn next(scanner: &mut Scanner<'a>) -> scanner::Result<Self> {
        let mut value = Self::default();
        scanner.apart(|scanner| value.read(scanner)).map(|()| value)
    }

    /// Whether it is this string, which needs no escapes.
    pub fn is(self, text: &str) -> bool {
        self.word() == text
    }

    /// The string; empty for any other value.
    #[inline(never)]
    pub fn text(self) -> Cow<'a, str> {
        strings::unescape(self.word())
    }

    /// The string as it is spelled, to match against names that need no escapes.
    pub fn word(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    #[inline(never)]
    pub fn string(self) -> String {
        self.text().into_owned()
    }

    /// The string, unless it is empty.
    pub fn some(self) -> Option<String> {
        (!self.word().is_empty()).then(|| self.string())
    }

    /// Like [`Self::some`], but in the room that `slot` has.
    pub fn store_in(self, slot: &mut Option<String>) {
        match slot {
            _ if self.word().is_empty() => *slot = None,
            Some(old) => self.text().as_ref().clone_into(old),
            None => *slot = Some(self.string()),
        }
    }

    /// The same for a field that seldom changes from row to row.
    #[inline(never)]
    pub fn keep_in(self, slot: &mut Option<String>) {
        if slot.as_deref() != Some(&strings::unescape(self.word())) {
            self.store_in(slot);
        }
    }

    /// A string or a number, as text.
    pub fn scalar(self) -> Option<String> {
        self.some().or_else(|| self.number().map(|number| number.to_string()))
    }

    pub fn number(self) -> Option<i64> {
        self.0.parse().ok()
    }

    /// A time whose year has four digits in any zone, as it must in a log.
    pub fn time(self) -> Option<DateTime<Utc>> {
        let time = usual_time(self.0.as_bytes()).or_else(|| {
            let text = self.text();
            // The second way also takes `+0000` for a zone.
            Some(DateTime::parse_from_rfc3339(&text).or_else(|_| text.parse()).ok()?.to_utc())
        });
        time.filter(|time| (1..9999).contains(&time.naive_utc().year()))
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
    pub fn object<T: Fields<'a> + Default>(self) -> T {
        let mut object = T::default();
        if object.fill(self.0).is_err() {
            object = T::default();
        }
        object
    }

    /// An object's keys and values, in the order written.
    pub fn entries(self) -> Vec<(Self, Self)> {
        self.parts(|scanner, entries| {
            scanner.members(|scanner| {
                let (key, mut value) = (Self(scanner.key()?), Self::default());
                value.read_member(scanner).map(|()| entries.push((key, value)))
            })
        })
    }

    /// One field. It costs a pass over the object, so a struct suits large or common ones.
    pub fn get(self, key: &str) -> Self {
        if !self.is_present() {
            return Self("");
        }
        let mut entries = self.entries().into_iter();
        entries.rfind(|(name, _)| name.text() == key).map_or(Self(""), |(_, value)| value)
    }

    pub fn items(self) -> Vec<Self> {
        self.parts(|scanner, items| scanner.items(|it| Self::next(it).map(|it| items.push(it))))
    }

    /// What `read` collects; nothing, if the value is not of its kind or is torn.
    fn parts<T>(
        self,
        read: impl FnOnce(&mut Scanner<'a>, &mut Vec<T>) -> scanner::Result<()>,
    ) -> Vec<T> {
        let mut parts = Vec::new();
        Scanner::whole(self.0, |scanner| read(scanner, &mut parts)).map_or(Vec::new(), |()| parts)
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

/// Every row has a time in this one form, which needs no general parser.
fn usual_time(json: &[u8]) -> Option<DateTime<Utc>> {
    const FORM: &[u8; 26] = br#""0000-00-00T00:00:00.000Z""#;
    let json: &[u8; 26] = json.try_into().ok()?;
    let fits = |at: usize| json[at].wrapping_sub(FORM[at]) <= if FORM[at] == b'0' { 9 } else { 0 };
    (0..FORM.len()).fold(true, |all, at| all & fits(at)).then_some(())?;
    let number = |at: usize, digits: usize| {
        json[at..at + digits].iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'))
    };
    let day = NaiveDate::from_ymd_opt(number(1, 4).cast_signed(), number(6, 2), number(9, 2))?;
    Some(
        day.and_hms_milli_opt(number(12, 2), number(15, 2), number(18, 2), number(21, 3))?
            .and_utc(),
    )
}
