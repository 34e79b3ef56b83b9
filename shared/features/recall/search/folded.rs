//! Text without letter case or accents, which still knows where each part came from.

use unicode_normalization::char::decompose_compatible;

#[derive(Default)]
pub struct Folded {
    pub bytes: Vec<u8>,
    /// After each character whose length changed: the offset here, and in the source.
    shifts: Vec<(usize, usize)>,
}

impl Folded {
    pub fn of(source: &[u8]) -> Self {
        let mut folded = Self::default();
        folded.fill(source);
        folded
    }

    /// Folds another text into the same buffers. Bytes that are not UTF-8 pass through.
    pub fn fill(&mut self, source: &[u8]) {
        self.bytes.clear();
        self.shifts.clear();
        let mut at = 0;
        while at < source.len() {
            let ascii = &source[at..at + ascii_length(&source[at..])];
            self.bytes.extend(ascii.iter().map(u8::to_ascii_lowercase));
            at += ascii.len();
            while source.get(at).is_some_and(|byte| !byte.is_ascii()) {
                at = self.push_character(source, at);
            }
        }
    }

    /// Returns where the next character starts.
    fn push_character(&mut self, source: &[u8], at: usize) -> usize {
        let (end, before) = (at + source[at].leading_ones() as usize, self.bytes.len());
        let text = source.get(at..end).and_then(|bytes| std::str::from_utf8(bytes).ok());
        let Some(character) = text.and_then(|text| text.chars().next()) else {
            self.bytes.push(source[at]);
            return at + 1;
        };
        // The dots, dashes, quotes and arrows of every log have nothing to fold.
        if matches!(character, '·' | '×' | '\u{2010}'..='\u{2027}' | '→') {
            self.bytes.extend(&source[at..end]);
            return end;
        }
        decompose_compatible(character, |part| part.to_lowercase().for_each(|c| self.push(c)));
        if self.bytes.len() - before != end - at {
            self.shifts.push((self.bytes.len(), end));
        }
        end
    }

    fn push(&mut self, lower: char) {
        let mut buffer = [0; 4];
        let plain = match lower {
            '\u{300}'..='\u{36F}' => "",
            'ß' => "ss",
            'æ' => "ae",
            'œ' => "oe",
            'ø' => "o",
            'ł' => "l",
            'đ' => "d",
            'ı' => "i",
            'ς' => "σ",
            other => other.encode_utf8(&mut buffer),
        };
        self.bytes.extend(plain.as_bytes());
    }

    pub fn source_offset(&self, at: usize) -> usize {
        let passed = self.shifts.partition_point(|(here, _)| *here <= at);
        self.shifts[..passed].last().map_or(at, |(here, source)| source + (at - here))
    }
}

fn ascii_length(bytes: &[u8]) -> usize {
    let is_ascii = |chunk: &&[u8; 32]| chunk.iter().fold(0, |all, byte| all | byte) < 0x80;
    let whole = bytes.as_chunks::<32>().0.iter().take_while(is_ascii).count() * 32;
    whole + bytes[whole..].iter().take_while(|byte| byte.is_ascii()).count()
}
