//! A serde deserializer that steps over what is not asked for.
//!
//! Nine tenths of a transcript are strings that nobody reads. serde_json checks each escape in them,
//! and this only looks for their ends, which is ten times quicker. In a value that it steps over, it
//! checks just enough to notice a torn row.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::strings;

/// Of values that are parsed. Those that are stepped over may nest to any depth.
const MAX_DEPTH: usize = 128;

#[derive(Debug, thiserror::Error)]
#[error("not JSON")]
pub struct Malformed;

pub type Result<T> = std::result::Result<T, Malformed>;

impl de::Error for Malformed {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

/// Parses a text that is one value.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    let mut scanner = Scanner::new(json);
    let value = T::deserialize(&mut scanner)?;
    scanner.peek().map_or(Ok(value), |_| Err(Malformed))
}

/// The first value of a text, and what follows it.
pub fn split_value(json: &str) -> Option<(&str, &str)> {
    let mut scanner = Scanner::new(json);
    Some((scanner.skip_value().ok()?, &json[scanner.at..]))
}

struct Scanner<'a> {
    json: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Scanner<'a> {
    fn new(json: &'a str) -> Self {
        Self { json, at: 0, depth: 0 }
    }

    /// The next byte that is no white space.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.json.as_bytes().get(self.at)? {
                byte if byte > b' ' || !byte.is_ascii_whitespace() => return Some(byte),
                _ => self.at += 1,
            }
        }
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Result<()> {
        self.peek().filter(|next| *next == byte).ok_or(Malformed)?;
        self.at += 1;
        Ok(())
    }

    #[inline]
    fn skip_string(&mut self) -> Result<()> {
        self.at = strings::end_of(self.json.as_bytes(), self.at).ok_or(Malformed)?;
        Ok(())
    }

    /// The string that starts here, without its quotes and still escaped.
    #[inline]
    fn string(&mut self) -> Result<&'a str> {
        let start = self.at + 1;
        self.skip_string()?;
        Ok(&self.json[start..self.at - 1])
    }

    /// Steps over a number, `true`, `false` or `null`.
    #[inline]
    fn skip_scalar(&mut self) -> Result<()> {
        let is_part =
            |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
        let length = self.json.as_bytes()[self.at..].iter().take_while(is_part).count();
        self.at += length;
        (length > 0).then_some(()).ok_or(Malformed)
    }

    fn skip_value(&mut self) -> Result<&'a str> {
        self.peek();
        let (start, mut open) = (self.at, 0_usize);
        loop {
            match self.peek().ok_or(Malformed)? {
                b'"' => self.skip_string()?,
                b'{' | b'[' => {
                    (self.at, open) = (self.at + 1, open + 1);
                    if !matches!(self.peek(), Some(b'}' | b']')) {
                        continue;
                    }
                }
                _ => self.skip_scalar()?,
            }
            while open > 0 && matches!(self.peek(), Some(b'}' | b']')) {
                (self.at, open) = (self.at + 1, open - 1);
            }
            if open == 0 {
                return Ok(&self.json[start..self.at]);
            }
            self.peek().filter(|byte| matches!(byte, b':' | b',')).ok_or(Malformed)?;
            self.at += 1;
        }
    }

    /// Has `visit` read the parts of the list or object that starts here and ends with `closer`.
    fn nested<T>(
        &mut self,
        closer: u8,
        visit: impl FnOnce(Parts<'_, 'a>) -> Result<T>,
    ) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(Malformed);
        }
        (self.at, self.depth) = (self.at + 1, self.depth + 1);
        let value = visit(Parts { scanner: self, closer, is_first: true })?;
        self.depth -= 1;
        self.expect(closer).map(|()| value)
    }
}

impl<'a> Deserializer<'a> for &mut Scanner<'a> {
    type Error = Malformed;

    /// A number or a boolean counts as nothing: those are read through [`super::Raw`].
    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.peek().ok_or(Malformed)? {
            b'"' => match strings::unescape(self.string()?) {
                Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
                Cow::Owned(text) => visitor.visit_string(text),
            },
            b'{' => self.nested(b'}', |parts| visitor.visit_map(parts)),
            b'[' => self.nested(b']', |parts| visitor.visit_seq(parts)),
            _ => self.skip_scalar().and_then(|()| visitor.visit_unit()),
        }
    }

    /// A field's name is matched as it is spelled, since no client escapes one.
    #[inline]
    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.string()?)
    }

    /// This is how [`super::Raw`] asks for a value's JSON.
    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.skip_value()?)
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.skip_value().and_then(|_| visitor.visit_unit())
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct seq tuple tuple_struct map struct enum
    }
}

struct Parts<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    closer: u8,
    is_first: bool,
}

impl Parts<'_, '_> {
    #[inline]
    fn has_next(&mut self) -> Result<bool> {
        if self.scanner.peek() == Some(self.closer) {
            return Ok(false);
        }
        if !std::mem::take(&mut self.is_first) {
            self.scanner.expect(b',')?;
        }
        Ok(true)
    }
}

impl<'a> SeqAccess<'a> for Parts<'_, 'a> {
    type Error = Malformed;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.has_next()?.then(|| seed.deserialize(&mut *self.scanner)).transpose()
    }
}

impl<'a> MapAccess<'a> for Parts<'_, 'a> {
    type Error = Malformed;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        match (self.has_next()?, self.scanner.peek()) {
            (false, _) => Ok(None),
            (true, Some(b'"')) => seed.deserialize(&mut *self.scanner).map(Some),
            (true, _) => Err(Malformed),
        }
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        self.scanner.expect(b':')?;
        seed.deserialize(&mut *self.scanner)
    }
}
