//! Text as people save it: with or without a BOM, with LF or CRLF, in UTF-8 or UTF-16.

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Charset {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

/// How a file was saved, so that it can be written back the same way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Encoding {
    pub charset: Charset,
    pub crlf: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("line {0} is not UTF-8")]
    NotUtf8(usize),
    #[error("it is not valid UTF-16")]
    NotUtf16,
    #[error("line {0} holds a NUL byte, so this is not UTF-8 text")]
    Binary(usize),
}

impl Charset {
    /// Decodes by the BOM, and leaves line ends as they are.
    pub fn decode(bytes: &[u8]) -> Result<(String, Self), DecodeError> {
        let (text, charset) = match bytes {
            [0xFF, 0xFE, rest @ ..] => (utf16(rest, u16::from_le_bytes)?, Self::Utf16Le),
            [0xFE, 0xFF, rest @ ..] => (utf16(rest, u16::from_be_bytes)?, Self::Utf16Be),
            [0xEF, 0xBB, 0xBF, rest @ ..] => (utf8(rest)?, Self::Utf8WithBom),
            _ => (utf8(bytes)?, Self::Utf8),
        };
        match memchr::memchr(0, text.as_bytes()) {
            Some(at) => Err(DecodeError::Binary(line_of(text.as_bytes(), at))),
            None => Ok((text, charset)),
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = || std::iter::once(0xFEFF).chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.as_bytes().to_vec(),
            Self::Utf8WithBom => [UTF8_BOM, text.as_bytes()].concat(),
            Self::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

impl Encoding {
    /// Decodes to text with LF line ends.
    pub fn decode(bytes: &[u8]) -> Result<(String, Self), DecodeError> {
        let (text, charset) = Charset::decode(bytes)?;
        if memchr::memchr(b'\r', text.as_bytes()).is_none() {
            return Ok((text, Self { charset, crlf: false }));
        }
        let crlf = text.matches("\r\n").count() * 2 > text.matches('\n').count();
        Ok((text.replace("\r\n", "\n").replace('\r', "\n"), Self { charset, crlf }))
    }

    /// For a file that will not be written back: bytes that do not decode read as U+FFFD, and
    /// there is no encoding then.
    pub fn decode_leniently(bytes: &[u8]) -> (String, Option<Self>) {
        match Self::decode(bytes) {
            Ok((text, encoding)) => (text, Some(encoding)),
            Err(_) => (String::from_utf8_lossy(bytes).replace("\r\n", "\n"), None),
        }
    }

    /// Encodes text that has LF line ends.
    pub fn encode(self, text: &str) -> Vec<u8> {
        if self.crlf {
            self.charset.encode(&text.replace('\n', "\r\n"))
        } else {
            self.charset.encode(text)
        }
    }

    /// Like [`Self::encode`], without a copy in the usual case.
    pub(crate) fn encode_owned(self, text: String) -> Vec<u8> {
        if self == Self::default() { text.into_bytes() } else { self.encode(&text) }
    }
}

fn line_of(bytes: &[u8], offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &bytes[..offset]).count() + 1
}

fn utf8(bytes: &[u8]) -> Result<String, DecodeError> {
    let text = simdutf8::compat::from_utf8(bytes);
    text.map(str::to_owned)
        .map_err(|error| DecodeError::NotUtf8(line_of(bytes, error.valid_up_to())))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, DecodeError> {
    let (pairs, []) = bytes.as_chunks::<2>() else { return Err(DecodeError::NotUtf16) };
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<_, _>>()
        .map_err(|_| DecodeError::NotUtf16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_as_the_same_text_and_is_remembered() {
        for charset in [Charset::Utf8, Charset::Utf8WithBom, Charset::Utf16Le, Charset::Utf16Be] {
            for crlf in [false, true] {
                let encoding = Encoding { charset, crlf };
                let decoded = Encoding::decode(&encoding.encode("café\n日本 📅\n"));
                assert_eq!(decoded, Ok(("café\n日本 📅\n".to_owned(), encoding)));
            }
        }
    }

    #[test]
    fn other_bytes_are_refused_with_their_line() {
        assert_eq!(Encoding::decode(b"a\ncaf\xE9"), Err(DecodeError::NotUtf8(2)));
        assert_eq!(Encoding::decode(b"a\0b"), Err(DecodeError::Binary(1)));
    }
}
