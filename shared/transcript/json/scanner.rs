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
    let mut scanner = Scanner { json, at: 0, ends: strings::Ends::default() };
    Some((scanner.value().ok()?, &json[scanner.at..]))
}

pub struct Scanner<'a> {
    json: &'a str,
    at: usize,
    ends: strings::Ends,
}

impl<'a> Scanner<'a> {
    /// Has `read` take a text that is one value.
    pub fn whole(json: &'a str, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut scanner = Self { json, at: 0, ends: strings::Ends::default() };
        read(&mut scanner)?;
        scanner.peek().map_or(Ok(()), |_| Err(Malformed))
    }

    /// The next byte that is no white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        match *self.json.as_bytes().get(self.at)? {
            byte @ b'!'.. => Some(byte),
            _ => self.after_space(),
        }
    }

    #[cold]
    fn after_space(&mut self) -> Option<u8> {
        let rest = self.json.as_bytes()[self.at..].trim_ascii_start();
        self.at = self.json.len() - rest.len();
        rest.first().copied()
    }

    /// Steps over `byte`, if it comes next.
    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    /// Steps over the next value, and gives its JSON.
    #[inline(always)]
    pub fn value(&mut self) -> Result<&'a str> {
        let start = self.skip()?;
        self.json.get(start..self.at).ok_or(Malformed)
    }

    /// Steps over the next value, and gives its start.
    #[inline(always)]
    pub fn skip(&mut self) -> Result<usize> {
        let (first, start) = (self.peek(), self.at);
        match first {
            Some(b'"') => self.skip_string(),
            Some(b'{' | b'[') => self.skip_any(),
            _ => self.skip_scalar(),
        }
        .map(|()| start)
    }

    /// Has `read` take each item of the list that comes next.
    pub fn items(&mut self, read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.nested(*b"[]", read)
    }

    /// Has `read` take each value of the object that comes next. It is given the key's JSON.
    pub fn members(
        &mut self,
        mut read: impl FnMut(&'a [u8], &mut Self) -> Result<()>,
    ) -> Result<()> {
        self.nested(*b"{}", |scanner| {
            scanner.peek().filter(|next| *next == b'"').ok_or(Malformed)?;
            let start = scanner.at;
            scanner.skip_string()?;
            let key = scanner.json.as_bytes().get(start..scanner.at).ok_or(Malformed)?;
            if scanner.take(b':') { read(key, scanner) } else { Err(Malformed) }
        })
    }

    #[inline(always)]
    fn nested(
        &mut self,
        [opener, closer]: [u8; 2],
        mut read: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if !self.take(opener) {
            return Err(Malformed);
        }
        let mut goes_on = self.peek() != Some(closer);
        while goes_on {
            read(self)?;
            goes_on = self.take(b',');
        }
        self.take(closer).then_some(()).ok_or(Malformed)
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Result<()> {
        self.at = self.ends.of(self.json.as_bytes(), self.at).ok_or(Malformed)?;
        Ok(())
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

    #[inline(never)]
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
