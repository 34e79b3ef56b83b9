//! What a line of Markdown is: a bullet, or part of a code fence, where nothing has a meaning.

#[derive(Debug, Clone, Copy)]
pub(super) struct Fence {
    pub indent: usize,
    sign: char,
    length: usize,
}

impl Fence {
    pub(crate) fn opened_by(line: &str) -> Option<Self> {
        let text = line.trim_start_matches(' ');
        let sign = text.chars().next().filter(|sign| matches!(sign, '`' | '~'))?;
        let info = text.trim_start_matches(sign);
        let length = text.len() - info.len();
        (length >= 3 && !(sign == '`' && info.contains('`'))).then_some(Self {
            indent: line.len() - text.len(),
            sign,
            length,
        })
    }

    pub(crate) fn is_closed_by(self, line: &str) -> bool {
        let text = line.trim();
        text.len() >= self.length
            && text.chars().all(|c| c == self.sign)
            && indent(line) < self.indent + 4
    }

    pub(crate) fn closing_line(self) -> String {
        " ".repeat(self.indent) + &self.sign.to_string().repeat(self.length)
    }
}

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Follows the fences of a text, line by line.
#[derive(Default)]
pub(super) struct Fences {
    pub open: Option<Fence>,
}

impl Fences {
    /// Takes the next line, and says whether a fence was open before it.
    pub(crate) fn inside(&mut self, line: &str) -> bool {
        let was_open = self.open;
        self.open = match was_open {
            Some(fence) => Some(fence).filter(|fence| !fence.is_closed_by(line)),
            None => Fence::opened_by(line),
        };
        was_open.is_some()
    }
}

/// What follows the sign of a bullet.
pub(super) fn bullet_content(text: &str) -> Option<&str> {
    let after_number = &text[text.bytes().take_while(u8::is_ascii_digit).count()..];
    let signs: &[char] =
        if after_number.len() < text.len() { &['.', ')'] } else { &['-', '*', '+'] };
    after_number.strip_prefix(signs)?.strip_prefix([' ', '\t'])
}
