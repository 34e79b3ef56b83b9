//! The ways in which editors and shells save text.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Charset {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

impl Charset {
    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{FEFF}{text}");
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => marked.into(),
            Self::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Encoding {
    pub charset: Charset,
    pub crlf: bool,
}

impl Encoding {
    pub fn encode(self, text: &str) -> Vec<u8> {
        self.charset.encode(&text.replace('\n', if self.crlf { "\r\n" } else { "\n" }))
    }
}
