//! The part of an item that shows best why it was found. Pure.

use std::ops::Range;

use serde::Serialize;

use super::folded::Folded;
use super::query::Query;
use crate::base::text::{head, printable, tail};

#[derive(Debug, Serialize)]
pub struct Excerpt {
    /// On one line.
    pub text: String,
    /// Byte ranges of `text`, in order and apart.
    pub matches: Vec<Range<usize>>,
}

impl Excerpt {
    /// At most `room` characters, around the place that has the most weight of different terms.
    pub fn of(text: &str, query: &Query, weights: &[f32], room: usize) -> Self {
        let text = printable(text);
        let found = spans(&text, query);
        let lead = room / 5;
        let worth = |first: usize| {
            let reach = found[first].1.start + room - lead;
            let near = || found[first..].iter().take_while(|(_, span)| span.end <= reach);
            let has = |(term, _): &(usize, &f32)| near().any(|(other, _)| other == term);
            weights.iter().enumerate().filter(has).map(|(_, weight)| weight).sum::<f32>()
        };
        let best = (0..found.len()).rev().max_by(|a, b| worth(*a).total_cmp(&worth(*b)));
        let (before, rest) = text.split_at(best.map_or(0, |best| found[best].1.start));
        let spare = room.saturating_sub(rest.chars().take(room).count());
        let before = tail(before, spare.max(lead));
        let text = head(&(before.into_owned() + rest), room).into_owned();
        let mut matches: Vec<Range<usize>> = Vec::new();
        for (_, span) in spans(&text, query) {
            match matches.last_mut() {
                Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                _ => matches.push(span),
            }
        }
        Self { text, matches }
    }
}

/// Each match with the number of its term, in order.
fn spans(text: &str, query: &Query) -> Vec<(usize, Range<usize>)> {
    const MOST_OF_A_TERM: usize = 100;
    let (folded, mut spans) = (Folded::of(text.as_bytes()), Vec::new());
    for (number, term) in query.terms.iter().enumerate() {
        let matches = term.matches(text.as_bytes(), &folded).take(MOST_OF_A_TERM);
        spans.extend(matches.map(|found| {
            let Range { start, end } = found.span;
            (number, text.floor_char_boundary(start)..text.ceil_char_boundary(end))
        }));
    }
    spans.sort_by_key(|(_, span)| span.start);
    spans
}
