//! What was asked for, as terms, and where a text has them. Pure.

use std::ops::Range;

use memchr::memmem::Finder;

use super::folded::Folded;
use super::typos::Correction;
use super::word::Word;
use crate::base::text::is_unspaced;
use crate::{Error, Result};

const MAX_TERMS: usize = 64;
/// How much punctuation and space may stand between the words of a phrase.
const MAX_GAP: usize = 12;

/// Words that carry a question, and say nothing of its subject.
const FILLERS: &str = "a about after an and any are as at be because been before but by can could \
    did do does for from had has have how i if in instead into is it its me my no not of on or our \
    out s should so that the their them then there these they this to too up us was we were what \
    when where which who why will with would you";

#[derive(Debug)]
pub struct Query {
    pub terms: Vec<Term>,
}

/// A word, or several in a row: a phrase, a path, an identifier.
#[derive(Debug)]
pub struct Term {
    text: String,
    words: Vec<Word>,
    first: Finder<'static>,
    /// A quoted phrase, which every result must have.
    pub required: bool,
}

pub struct Match {
    /// In the source text.
    pub span: Range<usize>,
    /// 1 for the word in any of its forms, less for a part of a longer word.
    pub quality: f32,
}

impl Query {
    /// An argument with a space in it was quoted in a shell, and is a phrase too.
    pub fn parse(arguments: &[String]) -> Result<Self> {
        let mut terms = Vec::new();
        for argument in arguments.iter().map(|argument| argument.trim().replace(['“', '”'], "\""))
        {
            let is_one_phrase = !argument.contains('"') && argument.contains(char::is_whitespace);
            for (index, part) in argument.split('"').enumerate() {
                if is_one_phrase || index % 2 == 1 {
                    terms.extend(Term::new(part, true));
                } else {
                    terms.extend(part.split_whitespace().filter_map(|word| Term::new(word, false)));
                }
            }
        }
        Self::of(terms)
    }

    pub fn any_of<'a>(words: impl Iterator<Item = &'a str>) -> Option<Self> {
        Self::of(words.filter_map(|word| Term::new(word, false)).take(MAX_TERMS).collect()).ok()
    }

    fn of(mut terms: Vec<Term>) -> Result<Self> {
        if terms.len() > MAX_TERMS {
            return Err(Error::usage(format!("a search takes {MAX_TERMS} words at most"), ""));
        }
        if !terms.iter().all(Term::is_filler) {
            terms.retain(|term| !term.is_filler());
        }
        let mut seen = std::collections::HashSet::new();
        terms.retain(|term| {
            let stems: Vec<Vec<u8>> = term.words.iter().map(|word| word.stem().to_vec()).collect();
            seen.insert((stems, term.required))
        });
        if terms.is_empty() {
            return Err(Error::usage("there is nothing to search for", "give a word or two"));
        }
        Ok(Self { terms })
    }

    /// The same with its phrases taken apart, if it has any. A script that is written without
    /// spaces comes apart into pairs of characters.
    pub fn loosened(&self) -> Option<Self> {
        let mut parts: Vec<String> = Vec::new();
        for word in self.terms.iter().flat_map(|term| term.text.split_whitespace()) {
            let characters: Vec<char> = word.chars().collect();
            if characters.len() > 2 && characters.iter().any(|c| is_unspaced(*c)) {
                let runs = characters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b));
                let pairs = runs.flat_map(|run| {
                    run.windows(if is_unspaced(run[0]) { run.len().min(2) } else { run.len() })
                });
                parts.extend(pairs.map(String::from_iter));
            } else {
                parts.push(word.to_owned());
            }
        }
        Self::any_of(parts.iter().map(String::as_str)).filter(|_| parts.len() > self.terms.len())
    }

    /// Its words, folded.
    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.terms.iter().flat_map(|term| &term.words)
    }

    /// The same with some words respelt.
    pub fn corrected(&self, corrections: &[Correction]) -> Option<Self> {
        let respell = |word: &Word| {
            let correction = corrections.iter().find(|it| it.typed == word.typed());
            correction.map_or(word.typed(), |it| &it.found).to_owned()
        };
        let term = |term: &Term| {
            let words: Vec<String> = term.words.iter().map(respell).collect();
            Term::new(&words.join(" "), term.required)
        };
        Self::of(self.terms.iter().filter_map(term).collect()).ok()
    }

    /// How much of each term a text has.
    pub fn frequencies(&self, source: &[u8], folded: &Folded) -> Vec<f32> {
        // More of one word adds next to nothing to a score.
        const ENOUGH: usize = 24;
        let sum = |term: &Term| {
            term.matches(source, folded).take(ENOUGH).map(|found| found.quality).sum()
        };
        self.terms.iter().map(sum).collect()
    }

    pub fn is_met_by(&self, frequencies: &[f32]) -> bool {
        frequencies.iter().any(|found| *found > 0.0)
            && self
                .terms
                .iter()
                .zip(frequencies)
                .all(|(term, found)| !term.required || *found > 0.0)
    }
}

impl Term {
    fn new(text: &str, required: bool) -> Option<Self> {
        let folded = String::from_utf8_lossy(&Folded::of(text.as_bytes()).bytes).into_owned();
        let separates = |c: char| {
            (c.is_ascii() && !c.is_alphanumeric() && !"+#".contains(c)) || is_wide_punctuation(c)
        };
        let mut words: Vec<&str> = folded.split(separates).filter(|w| !w.is_empty()).collect();
        if words.len() > 1 && !required && words.last() == Some(&"s") {
            words.pop();
        }
        if words.is_empty() {
            words.extend(Some(folded.trim()).filter(|signs| !signs.is_empty()));
        }
        let words: Vec<Word> = words.into_iter().map(Word::new).collect();
        let first = Finder::new(words.first()?.stem()).into_owned();
        Some(Self { text: text.to_owned(), words, first, required })
    }

    fn is_filler(&self) -> bool {
        let word = self.text.trim_matches(|c: char| c.is_ascii_punctuation());
        !self.required && FILLERS.split(' ').any(|filler| filler.eq_ignore_ascii_case(word))
    }

    pub fn matches<'a>(
        &'a self,
        source: &'a [u8],
        folded: &'a Folded,
    ) -> impl Iterator<Item = Match> + 'a {
        self.first.find_iter(&folded.bytes).filter_map(move |start| {
            let (mut end, mut quality) = (start, 1.0_f32);
            for (index, word) in self.words.iter().enumerate() {
                let gap = if index == 0 { 0 } else { gap_length(&folded.bytes[end..]) };
                let (word_end, fit) = word.at(source, folded, end + gap)?;
                (end, quality) = (word_end, quality.min(fit));
            }
            Some(Match { span: folded.source_offset(start)..folded.source_offset(end), quality })
        })
    }
}

fn is_wide_punctuation(character: char) -> bool {
    matches!(character, '\u{2010}'..='\u{2027}' | '、' | '。' | '「' | '」' | '¿' | '¡')
}

fn gap_length(bytes: &[u8]) -> usize {
    let near = bytes[..bytes.len().min(MAX_GAP)].utf8_chunks().next().map_or("", |c| c.valid());
    let separates =
        |c: char| (c.is_ascii() && !c.is_alphanumeric() && c != '#') || is_wide_punctuation(c);
    near.len() - near.trim_start_matches(separates).len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn found(asked: &str, text: &str) -> Vec<String> {
        let Ok(query) = Query::parse(&[asked.to_owned()]) else { return Vec::new() };
        let folded = Folded::of(text.as_bytes());
        let matches = query.terms.iter().flat_map(|term| term.matches(text.as_bytes(), &folded));
        matches.map(|found| String::from_utf8_lossy(&text.as_bytes()[found.span]).into()).collect()
    }

    #[test]
    fn a_word_is_found_however_it_is_written() {
        for (asked, text, expected) in [
            ("cafe", "Élan · le CAFÉ noir", "CAFÉ"),
            ("café", "un cafe\u{301}!", "cafe\u{301}"),
            ("STRASSE", "die Straße", "Straße"),
            ("ПРИВЕТ", "ну привет", "привет"),
            ("設定", "この設定を変更", "設定"),
            ("ガイド", "ｶﾞｲﾄﾞを読む", "ｶﾞｲﾄﾞ"),
            ("retries", "one retry", "retry"),
            ("tries", "a try, a tree", "try"),
            ("indexes", "the index", "index"),
            ("caches", "a cache", "cache"),
            ("statuses", "its status", "status"),
            ("apis", "the API", "API"),
            ("stopping", "it stops", "stops"),
            ("limit", "`newRateLimitError`", "Limit"),
            ("server", "HTTPServer", "Server"),
            ("rate_limit", "RateLimit", "RateLimit"),
            ("src/limits.rs", "`app/src/limits.rs`", "src/limits.rs"),
            ("ignore", ".gitignore", "ignore"),
            ("token bucket", "a **token**\n> bucket; a token, no bucket", "token**\n> bucket"),
            ("c++", "in C++ or C", "C++"),
            ("ci", "decide on CI in a city", "CI"),
            ("notes", "not a note", "note"),
            ("rate", "generate a rate", "rate"),
            ("cors", "the core, two cores and CORS", "CORS"),
            ("redis", "redirect to Redis", "Redis"),
            ("=>", "a => b", "=>"),
        ] {
            assert_eq!(found(asked, text), [expected], "{asked}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_word_of_a_text_is_found(words in prop::collection::vec("[a-zA-Z0-9éÉßİ日本ｶ한ﬁ]{1,9}", 1..6)) {
            for word in &words {
                prop_assert!(!found(word, &words.join(" ")).is_empty(), "{word}");
            }
        }
    }
}
