//! Wire structs, in which every field may be missing or of any type.
//!
//! A struct tries its keys in the order declared, each with a branch of its own, and starts again
//! until the object ends. Any order reads the same, and the one that the client writes reads soonest.

use super::Raw;
use super::scanner::{Malformed, Result, Scanner, word_of};

/// A parsed part takes far more memory than its JSON, and no real message has this many.
const MAX_PARTS: usize = 10_000;
const MAX_KEY: usize = 32;

pub trait Fields<'a> {
    /// Takes the fields of the object that comes next.
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<()>;

    /// Takes the fields of a text that is one object.
    fn fill(&mut self, json: &'a str) -> Result<()> {
        Scanner::whole(json, |scanner| self.read(scanner))
    }
}

pub trait Parsed<'a> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<()>;

    /// Takes the value after a key.
    #[inline(always)]
    fn read_member(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        scanner.apart(|scanner| scanner.rest_of_member(|scanner| self.read(scanner)))
    }
}

impl<'a> Parsed<'a> for Raw<'a> {
    #[inline(always)]
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        scanner.value().map(|value| *self = Raw(value))
    }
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
    #[inline(always)]
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        *self = match scanner.peek() {
            Some(b'{') => Self::Object(T::default()),
            Some(b'"') => Self::Text(Raw::next(scanner)?),
            _ => Raw::next(scanner).map(|_| Self::Other)?,
        };
        match self {
            Self::Object(object) => object.read(scanner),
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
    #[inline(always)]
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

/// A key's JSON, spelled at compile time from a field's name. No client escapes a key.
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

    /// Whether a text that starts with this word may start with the key.
    #[inline(always)]
    pub const fn may_start(&self, word: u64) -> bool {
        let unused = size_of::<u64>().saturating_sub(self.json().len());
        (word ^ word_of(&self.0)) << (8 * unused) == 0
    }
}

/// Declares a wire struct. A field is [`Raw`] unless it has a type, and `= "key"` names its key.
/// One that starts with `_` is unused: a common key is skipped faster if it is declared.
macro_rules! wire {
    ($name:ident, $case:tt { $($field:ident $(= $key:literal)? $(: $kind:ty)?),* $(,)? }) => {
        #[derive(Default)]
        struct $name<'a> {
            $($field: wire!(@kind 'a $($kind)?),)*
        }

        impl<'a> $crate::transcript::json::Fields<'a> for $name<'a> {
            #[inline(always)]
            fn read(
                &mut self,
                scanner: &mut $crate::transcript::json::Scanner<'a>,
            ) -> Result<(), $crate::transcript::json::Malformed> {
                use $crate::transcript::json::{Key, Parsed, Raw};
                scanner.apart(move |scanner| scanner.members(|scanner| {
                    let (mut word, mut is_unknown) = (scanner.next_word(), true);
                    $({
                        const KEY: &Key = &wire!(@key $case $field $($key)?);
                        if KEY.may_start(word) && scanner.take_key(const { KEY.json() }) {
                            self.$field.read_member(scanner)?;
                            (word, is_unknown) = (scanner.next_word(), false);
                        }
                    })*
                    // Nothing reads the word that follows the last key.
                    let _ = word;
                    if is_unknown {
                        scanner.key()?;
                        Raw::default().read_member(scanner)?;
                    }
                    Ok(())
                }))
            }
        }
    };
    (@kind $life:lifetime) => { $crate::transcript::json::Raw<$life> };
    (@kind $life:lifetime $kind:ty) => { $kind };
    (@key "camelCase" $field:ident) => { Key::new(stringify!($field), true) };
    (@key "snake_case" $field:ident) => { Key::new(stringify!($field), false) };
    (@key $case:tt $field:ident $key:literal) => { Key::new($key, false) };
}
pub(in crate::transcript) use wire;
