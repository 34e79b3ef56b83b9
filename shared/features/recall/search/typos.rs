//! Respells a word that no log has as the commonest word that is one slip away from it.

use std::collections::BTreeMap;

use memchr::memmem;
use rayon::prelude::*;
use serde::Serialize;

use super::folded::Folded;
use super::query::Query;
use super::source::Source;
use super::word::{Word, is_boundary};

/// A shorter word is one slip away from too many others, and a longer one is no word.
const LENGTHS: std::ops::RangeInclusive<usize> = 5..=30;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Correction {
    pub typed: String,
    pub found: String,
}

impl std::fmt::Display for Correction {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Nothing has “{}”. Searched for “{}” instead.", self.typed, self.found)
    }
}

/// What one text has of a word.
enum Sighting {
    Itself,
    Near(String),
}

pub(crate) fn corrections<'a>(
    query: &Query,
    sources: impl ParallelIterator<Item = &'a Source>,
) -> Vec<Correction> {
    let is_correctable = |word: &&Word| {
        LENGTHS.contains(&word.typed().len())
            && word.typed().bytes().all(|b| b.is_ascii_alphabetic())
    };
    let mut words: Vec<&Word> = query.words().filter(is_correctable).collect();
    words.sort_by_key(|word| word.typed());
    words.dedup_by_key(|word| word.typed());
    if words.is_empty() {
        return Vec::new();
    }
    // The search has already warned of the files that cannot be read.
    let look = |bytes: Vec<u8>| {
        let folded = Folded::of(&bytes);
        words.iter().map(|word| sightings(word, &bytes, &folded)).collect::<Vec<_>>()
    };
    let by_file: Vec<_> = sources.filter_map(|source| source.bytes().ok()).map(look).collect();
    let correct = |(at, word): (usize, &&Word)| {
        let found = commonest(by_file.iter().flat_map(|file| &file[at]))?;
        Some(Correction { typed: word.typed().to_owned(), found })
    };
    words.iter().enumerate().filter_map(correct).collect()
}

/// None if the word itself was seen.
fn commonest<'a>(sightings: impl Iterator<Item = &'a Sighting>) -> Option<String> {
    let mut counts = BTreeMap::new();
    for sighting in sightings {
        let Sighting::Near(word) = sighting else { return None };
        *counts.entry(word).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(word, _)| word.clone())
}

fn sightings(word: &Word, source: &[u8], folded: &Folded) -> Vec<Sighting> {
    let (text, typed) = (&folded.bytes, word.typed());
    if memmem::find_iter(text, word.stem()).any(|at| word.at(source, folded, at).is_some()) {
        return vec![Sighting::Itself];
    }
    // One slip leaves whole either what precedes the middle letter or what follows it.
    let (before, after) = (&typed[..typed.len() / 2], &typed[typed.len() / 2 + 1..]);
    let is_edge = |at: &usize| is_boundary(source, folded, *at);
    let lengths = || typed.len() - 1..=typed.len() + 1;
    let starts = memmem::find_iter(text, before).filter(is_edge);
    let ends = memmem::find_iter(text, after).map(|at| at + after.len()).filter(is_edge);
    let from_start = starts.flat_map(|start| lengths().map(move |length| start..start + length));
    let from_end =
        ends.flat_map(|end| lengths().map(move |length| end.saturating_sub(length)..end));
    let mut near: Vec<&str> = (from_start.chain(from_end))
        .filter(|span| is_edge(&span.start) && is_edge(&span.end))
        .filter_map(|span| text.get(span).filter(|it| it.iter().all(u8::is_ascii_alphabetic)))
        .filter_map(|bytes| std::str::from_utf8(bytes).ok())
        .collect();
    near.sort_unstable();
    near.dedup();
    near.retain(|other| strsim::osa_distance(typed, other) == 1);
    near.into_iter().map(|other| Sighting::Near(other.to_owned())).collect()
}
