//! Steps through JSON, and over what is not asked for.
//!
//! Nine tenths of a transcript are strings that nobody reads. serde_json checks each escape in them,
//! and this only looks for their ends, which is ten times quicker. In a value that it steps over, it
//! checks just enough to notice a torn row.

use super::strings;

#[derive(Debug, thiserror::Error)]
#[error("not JSON")]
pub struct Malformed;

pub type Result<T> = std::result::Result<T, Malformed>;

/// The first value of a text, and what follows it.
pub fn split_value(json: &str) -> Option<(&str, &str)> {
    let mut scanner = Scanner { json, at: 0 };
    Some((scanner.value().ok()?, &json[scanner.at..]))
}

pub struct Scanner<'a> {
    json: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    /// Has `read` take a text that is one value.
    pub fn whole(json: &'a str, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut scanner = Self { json, at: 0 };
        read(&mut scanner)?;
        scanner.peek().map_or(Ok(()), |_| Err(Malformed))
    }

    /// Has `read` go on in a function of its own. The offset goes there and back by value, so that
    /// neither side has to keep it in memory.
    #[inline(always)]
    pub fn apart(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        #[inline(never)]
        fn run<'a>(
            json: &'a str,
            at: usize,
            read: impl FnOnce(&mut Scanner<'a>) -> Result<()>,
        ) -> Result<usize> {
            let mut scanner = Scanner { json, at };
            read(&mut scanner).map(|()| scanner.at)
        }
        run(self.json, self.at, read).map(|at| self.at = at)
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        self.json.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// The next byte that is no white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        match *self.json.as_bytes().get(self.at)? {
            byte @ b'!'.. => Some(byte),
            _ => {
                self.at += space_length(self.rest());
                self.rest().first().copied()
            }
        }
    }

    /// Steps over `byte`, if it comes next.
    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.json.as_bytes().get(self.at) == Some(&byte) || self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    /// Steps over the next value, and gives its JSON.
    #[inline(always)]
    pub fn value(&mut self) -> Result<&'a str> {
        let (first, start) = (self.peek(), self.at);
        match first {
            Some(b'"') => self.skip_string(),
            Some(b'{' | b'[') => self.apart(Self::skip_any),
            _ => self.skip_scalar(),
        }?;
        self.json.get(start..self.at).ok_or(Malformed)
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<()> {
        self.take(byte).then_some(()).ok_or(Malformed)
    }

    /// Has `read` take each item of the list that comes next.
    #[inline(always)]
    pub fn items(&mut self, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(b'[')?;
        let mut goes_on = self.peek() != Some(b']');
        while goes_on {
            read(self)?;
            goes_on = self.take(b',');
        }
        self.expect(b']')
    }

    /// Calls `read` until the object that comes next ends. Each call takes at least one key, and
    /// after each the [`Self::rest_of_member`].
    #[inline(always)]
    pub fn members(&mut self, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(b'{')?;
        while !self.take(b'}') {
            read(self)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn next_word(&self) -> u64 {
        word_of(self.rest())
    }

    /// Steps over this key's JSON, if it comes next.
    #[inline(always)]
    pub fn take_key(&mut self, key: &[u8]) -> bool {
        let is_next = self.rest().starts_with(key);
        if is_next {
            self.at += key.len();
        }
        is_next
    }

    /// Steps over any key, and gives its JSON.
    #[inline(always)]
    pub fn key(&mut self) -> Result<&'a str> {
        if self.peek() == Some(b'"') { self.value() } else { Err(Malformed) }
    }

    /// After a key, has `read` take its value. Stops before the next key, or the closing brace.
    #[inline(always)]
    pub fn rest_of_member(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(b':')?;
        read(self)?;
        let next = if self.take(b',') { b'"' } else { b'}' };
        (self.peek() == Some(next)).then_some(()).ok_or(Malformed)
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Result<()> {
        self.at = strings::end_of(self.json.as_bytes(), self.at).ok_or(Malformed)?;
        Ok(())
    }

    /// Steps over a number, `true`, `false` or `null`.
    #[inline(always)]
    fn skip_scalar(&mut self) -> Result<()> {
        let is_part = |byte: &&u8| IS_IN_SCALAR[usize::from(**byte)];
        let length = self.rest().iter().take_while(is_part).count();
        self.at += length;
        (length > 0).then_some(()).ok_or(Malformed)
    }

    #[inline(always)]
    fn skip_any(&mut self) -> Result<()> {
        let mut open = 0_usize;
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
            while open > 0 {
                let next = self.peek();
                self.at += 1;
                match next {
                    Some(b':' | b',') => break,
                    Some(b'}' | b']') => open -= 1,
                    _ => return Err(Malformed),
                }
            }
            if open == 0 {
                return Ok(());
            }
        }
    }
}

#[cold]
fn space_length(json: &[u8]) -> usize {
    json.len() - json.trim_ascii_start().len()
}

/// The first eight bytes as a number, which tells most keys apart. Missing ones are zero.
#[inline(always)]
pub const fn word_of(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => short_word_of(bytes),
    }
}

#[inline(never)]
const fn short_word_of(mut bytes: &[u8]) -> u64 {
    let mut word = 0;
    while let [earlier @ .., last] = bytes {
        (word, bytes) = (word << 8 | *last as u64, earlier);
    }
    word
}

static IS_IN_SCALAR: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
        byte += 1;
    }
    table
};
