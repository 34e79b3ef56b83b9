//! Wire structs, in which every field may be missing or of any type.
//!
//! They are filled in place, and all by one loop: the code that serde derives for each was too large
//! to stay in the processor's cache from one row to the next.

use super::Raw;
use super::scanner::{Malformed, Result, Scanner};

/// A parsed part takes far more memory than its JSON, and no real message has this many.
const MAX_PARTS: usize = 10_000;
const MAX_KEY: usize = 32;

pub trait Fields<'a> {
    /// The field for a key's JSON, which is matched as it is spelled: no client escapes a key.
    fn field(&mut self, key: &[u8]) -> Option<Field<'_, 'a>>;

    /// Takes the fields of a text that is one object.
    fn fill(&mut self, json: &'a str) -> Result<()>
    where
        Self: Sized,
    {
        Scanner::whole(json, |scanner| fill(self, scanner))
    }
}

pub enum Field<'f, 'a> {
    Raw(&'f mut Raw<'a>),
    Parsed(&'f mut dyn Parsed<'a>),
}

pub trait Parsed<'a> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<()>;
}

#[inline(never)]
fn fill<'a>(object: &mut dyn Fields<'a>, scanner: &mut Scanner<'a>) -> Result<()> {
    scanner.members(|key, scanner| match object.field(key) {
        Some(Field::Raw(field)) => scanner.value().map(|value| *field = Raw(value)),
        Some(Field::Parsed(field)) => field.read(scanner),
        None => scanner.skip().map(drop),
    })
}

/// A value that is parsed as `T`, if it is an object, in the same pass as the row around it.
#[derive(Default)]
pub enum Any<'a, T> {
    Text(Raw<'a>),
    Object(T),
    #[default]
    Other,
}

impl<'a, T: Fields<'a> + Default> Parsed<'a> for Any<'a, T> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        *self = match scanner.peek() {
            Some(b'{') => Self::Object(T::default()),
            Some(b'"') => Self::Text(Raw::next(scanner)?),
            _ => Raw::next(scanner).map(|_| Self::Other)?,
        };
        match self {
            Self::Object(object) => fill(object, scanner),
            _ => Ok(()),
        }
    }
}

/// A list of such values, or one alone. Most lists have one, which needs no allocation.
#[derive(Default)]
pub struct Parts<'a, T> {
    first: Any<'a, T>,
    rest: Vec<Any<'a, T>>,
}

impl<'a, T> Parts<'a, T> {
    pub fn iter(&self) -> impl Iterator<Item = &Any<'a, T>> {
        std::iter::once(&self.first).chain(&self.rest)
    }
}

impl<'a, T: Fields<'a> + Default> Parsed<'a> for Parts<'a, T> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        *self = Self::default();
        if scanner.peek() != Some(b'[') {
            return self.first.read(scanner);
        }
        let mut places = 0..MAX_PARTS;
        scanner.items(|scanner| match places.next().ok_or(Malformed)? {
            0 => self.first.read(scanner),
            place => {
                self.rest.push(Any::Other);
                self.rest[place - 1].read(scanner)
            }
        })
    }
}

/// A key's JSON, spelled at compile time from a field's name.
pub struct Key([u8; MAX_KEY], usize);

impl Key {
    pub const fn new(field: &str, camel_case: bool) -> Self {
        let mut rest = match field.as_bytes() {
            [b'r', b'#', name @ ..] | name => name,
        };
        let mut key = Self([b'"'; MAX_KEY], 1);
        loop {
            (key.0[key.1], rest) = match rest {
                [b'_', letter, rest @ ..] if camel_case => (letter.to_ascii_uppercase(), rest),
                [letter, rest @ ..] => (*letter, rest),
                [] => return key,
            };
            key.1 += 1;
        }
    }

    pub const fn json(&self) -> &[u8] {
        self.0.split_at(self.1 + 1).0
    }
}

/// Declares a wire struct. A field is [`Raw`] unless it has a type, and `= "key"` names its key.
macro_rules! wire {
    ($name:ident, $case:tt { $($field:ident $(= $key:literal)? $(: $kind:ty)?),* $(,)? }) => {
        #[derive(Default)]
        struct $name<'a> {
            $($field: wire!(@kind 'a $($kind)?),)*
        }

        impl<'a> $crate::transcript::json::Fields<'a> for $name<'a> {
            fn field(&mut self, key: &[u8]) -> Option<$crate::transcript::json::Field<'_, 'a>> {
                use $crate::transcript::json::{Field, Key};
                $({
                    const KEY: &Key = &wire!(@key $case $field $($key)?);
                    if key == const { KEY.json() } {
                        return Some(wire!(@field &mut self.$field $(, $kind)?));
                    }
                })*
                None
            }
        }
    };
    (@kind $life:lifetime) => { $crate::transcript::json::Raw<$life> };
    (@kind $life:lifetime $kind:ty) => { $kind };
    (@key "camelCase" $field:ident) => { Key::new(stringify!($field), true) };
    (@key "snake_case" $field:ident) => { Key::new(stringify!($field), false) };
    (@key $case:tt $field:ident $key:literal) => { Key::new($key, false) };
    (@field $place:expr) => { Field::Raw($place) };
    (@field $place:expr, $kind:ty) => { Field::Parsed($place) };
}
pub(in crate::transcript) use wire;
