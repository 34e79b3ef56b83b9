//! A transcript's file as lines of UTF-8, however it was saved.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use ruzstd::decoding::StreamingDecoder;

use super::lines::MAX_LINE;
use crate::base::encoding::Encoding;
use crate::base::error::IoContext;
use crate::base::files;
use crate::{Error, Result};

/// The largest file that is read in one piece: UTF-16, or one JSON document.
const MAX_DOCUMENT: u64 = 32 << 20;

pub(super) struct Source {
    /// The length of the file on disk.
    pub len: u64,
    bytes: Bytes,
}

enum Bytes {
    /// As a client appends to it.
    Plain(File),
    /// Decompressed or converted, so an offset in it is no offset in the file.
    Converted(Box<dyn Read>),
}

/// Opens a regular file, and gives its length. A pipe would wait for its writer.
pub(super) fn open_file(path: &Path) -> Result<(File, u64)> {
    let metadata = fs::metadata(path).at("read", path)?;
    if !metadata.is_file() {
        return Err(Error::bad_file(path, "it is not a regular file", "name a transcript"));
    }
    Ok((File::open(path).at("read", path)?, metadata.len()))
}

pub(super) fn bytes_at(mut file: &File, offset: u64, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(len as usize);
    file.seek(SeekFrom::Start(offset))?;
    file.take(len).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::open_at(path, 0)
    }

    /// A converted file can only be read in one go, so past its start it has nothing more.
    pub(crate) fn open_at(path: &Path, offset: u64) -> Result<Self> {
        let (mut file, len) = open_file(path)?;
        let head = bytes_at(&file, 0, 16).at("read", path)?;
        file.seek(SeekFrom::Start(offset)).at("read", path)?;
        let is_compressed = head.starts_with(&[0x28, 0xB5, 0x2F, 0xFD]);
        let is_utf16 = matches!(head[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        let bytes = if !is_compressed && !is_utf16 && !is_document(&head) {
            Bytes::Plain(file)
        } else if offset > 0 {
            Bytes::Converted(Box::new(io::empty()))
        } else if is_compressed {
            let decoder = StreamingDecoder::new(BufReader::new(file)).map_err(|cause| {
                Error::bad_file(
                    path,
                    format!("it cannot be decompressed: {cause}"),
                    "try `zstd -d`",
                )
            })?;
            Bytes::Converted(Box::new(decoder))
        } else {
            Bytes::Converted(Box::new(io::Cursor::new(as_lines(path)?)))
        };
        Ok(Self { len, bytes })
    }

    pub(crate) fn is_converted(&self) -> bool {
        matches!(self.bytes, Bytes::Converted(_))
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.bytes {
            Bytes::Plain(file) => file.read(buffer),
            Bytes::Converted(bytes) => bytes.read(buffer),
        }
    }
}

fn as_lines(path: &Path) -> Result<Vec<u8>> {
    let (text, _) = Encoding::decode_verbatim(&files::read(path, MAX_DOCUMENT)?)
        .map_err(|cause| Error::bad_file(path, cause.to_string(), "save it as UTF-8"))?;
    if !is_document(text.as_bytes()) {
        return Ok((text + "\n").into_bytes());
    }
    if let Err(cause) = serde_json::from_str::<serde::de::IgnoredAny>(&text) {
        let cause = format!("it is neither one JSON document nor a row on each line: {cause}");
        return Err(Error::bad_file(path, cause, "use the file as the client wrote it"));
    }
    if text.len() > MAX_LINE {
        return Err(files::too_large(path, MAX_LINE as u64));
    }
    Ok((text.replace('\n', " ") + "\n").into_bytes())
}

/// Whether a file that starts so is one indented JSON object, as older Gemini sessions are.
fn is_document(head: &[u8]) -> bool {
    let head = head.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(head);
    matches!(head.trim_ascii_start(), [b'{', b'\n' | b'\r', ..])
}
