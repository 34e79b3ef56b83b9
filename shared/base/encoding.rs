//! Text as people save it: UTF-8 or UTF-16, with or without a BOM, with LF or CRLF.
//!
//! A rewritten file keeps its line ends and its BOM, but is always UTF-8.

use encoding_rs::UTF_8;

/// What to keep when a file is written back.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Encoding {
    pub bom: bool,
    pub crlf: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("line {0} is not {1}")]
    Malformed(usize, &'static str),
    #[error("line {0} holds a NUL byte, so this is not UTF-8 text")]
    Binary(usize),
}

impl Encoding {
    /// Decodes to text with LF line ends.
    pub fn decode(bytes: &[u8]) -> Result<(String, Self), DecodeError> {
        let (text, encoding) = Self::decode_verbatim(bytes)?;
        if !text.contains('\r') {
            return Ok((text, encoding));
        }
        let crlf = text.matches("\r\n").count() * 2 > text.matches('\n').count();
        Ok((text.replace("\r\n", "\n").replace('\r', "\n"), Self { crlf, ..encoding }))
    }

    /// Decodes, and leaves each line's end in the text.
    pub fn decode_verbatim(bytes: &[u8]) -> Result<(String, Self), DecodeError> {
        let (text, charset, is_malformed) = UTF_8.decode(bytes);
        let line_of = |sign| text.lines().take_while(|line| !line.contains(sign)).count() + 1;
        if is_malformed {
            return Err(DecodeError::Malformed(line_of('\u{FFFD}'), charset.name()));
        }
        if text.contains('\0') {
            return Err(DecodeError::Binary(line_of('\0')));
        }
        let bom = encoding_rs::Encoding::for_bom(bytes).is_some();
        Ok((text.into_owned(), Self { bom, crlf: false }))
    }

    /// For a file that will not be written back: bytes that do not decode read as U+FFFD, and
    /// there is no encoding then.
    pub fn decode_leniently(bytes: &[u8]) -> (String, Option<Self>) {
        match Self::decode(bytes) {
            Ok((text, encoding)) => (text, Some(encoding)),
            Err(_) => (UTF_8.decode(bytes).0.replace("\r\n", "\n"), None),
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let bom = if self.bom { "\u{FEFF}" } else { "" };
        if self.crlf { [bom, &text.replace('\n', "\r\n")].concat() } else { [bom, text].concat() }
            .into_bytes()
    }
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some_and(|(charset, _)| charset != UTF_8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewritten_file_is_utf8_with_its_bom_and_line_ends() {
        let rewritten = |bytes: &[u8]| {
            let (text, encoding) = Encoding::decode(bytes).unwrap();
            assert_eq!(text, "é\n");
            String::from_utf8(encoding.encode(&text)).unwrap()
        };
        for saved in ["é\n", "é\r\n", "\u{FEFF}é\n", "\u{FEFF}é\r\n"] {
            assert_eq!(rewritten(saved.as_bytes()), saved);
        }
        assert_eq!(rewritten(b"\xFF\xFE\xE9\0\r\0\n\0"), "\u{FEFF}é\r\n");
        assert_eq!(rewritten(b"\xFE\xFF\0\xE9\0\n"), "\u{FEFF}é\n");
    }

    #[test]
    fn other_bytes_are_refused_with_their_line() {
        assert_eq!(Encoding::decode(b"a\ncaf\xE9"), Err(DecodeError::Malformed(2, "UTF-8")));
        assert_eq!(Encoding::decode(b"\xFF\xFEa"), Err(DecodeError::Malformed(1, "UTF-16LE")));
        assert_eq!(Encoding::decode(b"a\0b"), Err(DecodeError::Binary(1)));
    }
}
