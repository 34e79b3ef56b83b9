//! One word of a query, and the forms of it that count. The endings are English; a word of any
//! other language is found as it is typed, and at the start of longer words.

use super::folded::Folded;

const ENDINGS: [&str; 17] = [
    "", "s", "e", "es", "ed", "ing", "ings", "er", "ers", "ion", "ions", "ation", "ations", "ly",
    "y", "ies", "ied",
];
/// Shorter stems than these are too often the start, or the middle, of an unrelated word.
const STARTS_WORDS: usize = 4;
const INSIDE_WORDS: usize = 5;
const LONGEST_ENDING: usize = 40;

#[derive(Debug)]
pub struct Word {
    typed: String,
    stem: String,
    /// The stem lost a `y`, as in "retry" and "retries".
    lost_y: bool,
    /// The stem lost only an `s`, which may be the word's own, as in "cors" and "redis".
    lost_s: bool,
}

impl Word {
    /// Takes a word that is folded already.
    pub fn new(word: &str) -> Self {
        let without = |ending: &str, least: usize| {
            word.strip_suffix(ending).filter(|stem| stem.len() >= least)
        };
        let after_consonant = |stem: &&str| !stem.ends_with(['a', 'e', 'i', 'o', 'u']);
        let y_stem = without("ies", 2)
            .or_else(|| without("ied", 2))
            .or_else(|| without("y", 2))
            .filter(after_consonant);
        let hisses = |stem: &&str| stem.ends_with(['x', 's', 'z', 'h']) && !stem.ends_with("as");
        let stem = y_stem
            .or_else(|| without("ations", 5).or_else(|| without("ation", 5)))
            .or_else(|| without("ing", 3).or_else(|| without("ed", 3)).map(undoubled))
            .or_else(|| without("es", 4).or_else(|| without("es", 3).filter(hisses)))
            .or_else(|| without("s", 2).filter(|stem| is_singular(stem)))
            .or_else(|| without("e", 4));
        Self {
            typed: word.to_owned(),
            stem: stem.unwrap_or(word).to_owned(),
            lost_y: y_stem.is_some(),
            lost_s: stem.is_some() && stem == word.strip_suffix('s'),
        }
    }

    pub fn typed(&self) -> &str {
        &self.typed
    }

    pub fn stem(&self) -> &[u8] {
        self.stem.as_bytes()
    }

    /// Where this word ends and how well it fits, if the text has it at `start`.
    pub fn at(&self, source: &[u8], folded: &Folded, start: usize) -> Option<(usize, f32)> {
        let stem_end = start + self.stem.len();
        if folded.bytes.get(start..stem_end)? != self.stem() {
            return None;
        }
        let starts_word = is_boundary(source, folded, start);
        if !starts_word && self.stem.len() < INSIDE_WORDS {
            return None;
        }
        let is_as_typed = folded.bytes[start..].starts_with(self.typed.as_bytes());
        let first = if is_as_typed { start + self.typed.len() } else { stem_end };
        let last = folded.bytes.len().min(stem_end + LONGEST_ENDING);
        let end = (first..last).find(|at| is_boundary(source, folded, *at)).unwrap_or(last);
        let ending = &folded.bytes[stem_end..end];
        let shortest_start = if self.lost_s && !is_as_typed { INSIDE_WORDS } else { STARTS_WORDS };
        let fit = if (is_as_typed && end == first) || self.takes(ending) {
            1.0
        } else if self.stem.len() >= shortest_start && !self.lost_y {
            0.5
        } else {
            return None;
        };
        Some((end, if starts_word { fit } else { fit * 0.5 }))
    }

    fn takes(&self, ending: &[u8]) -> bool {
        if self.lost_y {
            return matches!(ending, b"y" | b"ys" | b"ie" | b"ies" | b"ied" | b"ying" | b"ier");
        }
        if self.lost_s && matches!(ending, b"e" | b"es") {
            return false;
        }
        let usual = &ENDINGS[..if self.stem.len() < 3 { 2 } else { ENDINGS.len() }];
        let single = ending.strip_prefix(&self.stem()[self.stem.len() - 1..]);
        usual.iter().any(|known| ending == known.as_bytes() || single == Some(known.as_bytes()))
    }
}

/// Not what is left of "class", "status" or "has".
fn is_singular(stem: &str) -> bool {
    !stem.ends_with('s')
        && !stem.ends_with("tu")
        && (stem.len() > 2 || !stem.ends_with(['a', 'i', 'u']))
}

fn undoubled(stem: &str) -> &str {
    match stem.as_bytes() {
        [_, _, .., a, b] if a == b && a.is_ascii_alphabetic() => &stem[..stem.len() - 1],
        _ => stem,
    }
}

/// Whether a word, or a part of an identifier, begins or ends here.
pub(crate) fn is_boundary(source: &[u8], folded: &Folded, at: usize) -> bool {
    let pair = |bytes: &[u8], at: usize| Some((*bytes.get(at.checked_sub(1)?)?, *bytes.get(at)?));
    let Some((before, after)) = pair(&folded.bytes, at) else { return true };
    if before.is_ascii_digit() && after.is_ascii_digit() {
        return false;
    }
    if !before.is_ascii_alphabetic() || !after.is_ascii_alphabetic() {
        return true;
    }
    let at = folded.source_offset(at);
    let ends_acronym = || {
        source.get(at + 1).is_some_and(u8::is_ascii_lowercase)
            && source.get(at + 2).is_some_and(u8::is_ascii_lowercase)
    };
    pair(source, at).is_some_and(|(before, after)| {
        after.is_ascii_uppercase() && (before.is_ascii_lowercase() || ends_acronym())
    })
}
