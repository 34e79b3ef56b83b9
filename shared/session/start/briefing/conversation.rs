//! A session's conversation, fitted to a number of characters.
//!
//! Quotes are let in by [`Need`], each at a length that is worth reading. What room is left
//! lengthens them all alike. So a long session loses whole quotes, and none becomes a stub.

use std::cmp::Reverse;

use super::length;
use super::quotes::{self, Need, Quote};
use crate::base::text::count;
use crate::log::Document;

/// The lengths that are tried, in percent of a quote's usual one.
const SCALES: [usize; 14] = [400, 350, 300, 260, 230, 200, 180, 160, 140, 125, 110, 100, 75, 50];

pub(super) struct Conversation {
    /// Oldest first.
    quotes: Vec<Quote>,
}

/// Some of a conversation's quotes, by their places in it, in order.
type Choice = Vec<usize>;

impl Conversation {
    pub(crate) fn of(log: &Document) -> Self {
        Self { quotes: quotes::of(log) }
    }

    /// The room that holds its ending and all that the user said.
    pub(crate) fn needed_room(&self) -> usize {
        length(&self.lines(&self.up_to(Need::UserWords), 100))
    }

    /// The lines, oldest first, in at most `room` characters.
    pub(crate) fn fitted(&self, room: usize) -> Vec<String> {
        // Where even the ending is too long for the room, it is shortened rather than left out.
        let ending = self.up_to(Need::Ending);
        let mut tight = SCALES.into_iter().filter(|scale| *scale <= 100);
        let least = tight.find(|scale| length(&self.lines(&ending, *scale)) <= room).unwrap_or(50);
        let chosen = self.chosen(room, least);
        let mut tries = SCALES.into_iter().map(|scale| self.lines(&chosen, scale));
        tries.find(|lines| length(lines) <= room).unwrap_or_default()
    }

    fn up_to(&self, need: Need) -> Choice {
        (0..self.quotes.len()).filter(|at| self.quotes[*at].need <= need).collect()
    }

    /// The quotes that fit at this scale.
    fn chosen(&self, room: usize, scale: usize) -> Choice {
        let lengths: Vec<usize> = self.quotes.iter().map(|it| length(&[it.line(scale)])).collect();
        let mut by_need = Vec::from_iter(0..self.quotes.len());
        by_need.sort_by_key(|&at| {
            let Quote { need, turn, .. } = self.quotes[at];
            // The newest first, but a request before what was added to it.
            (need, Reverse(turn), Reverse((need != Need::UserWords).then_some(at)))
        });
        let mut chosen = Choice::new();
        for group in by_need.chunk_by(|a, b| self.quotes[*a].need == self.quotes[*b].need) {
            for &at in group {
                let Quote { need, turn, .. } = self.quotes[at];
                // A reply is no use without its request.
                if need > Need::UserWords && chosen.iter().all(|it| self.quotes[*it].turn != turn) {
                    continue;
                }
                let place = chosen.partition_point(|earlier| *earlier < at);
                chosen.insert(place, at);
                let taken =
                    self.with_gaps(&chosen).map(|(gap, at)| length(gap.as_slice()) + lengths[at]);
                if taken.sum::<usize>() > room {
                    chosen.remove(place);
                    // An older message would be misread without the ones that follow it.
                    if need == Need::UserWords {
                        break;
                    }
                }
            }
        }
        chosen
    }

    fn lines(&self, chosen: &[usize], scale: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for (gap, at) in self.with_gaps(chosen) {
            lines.extend(gap);
            lines.push(self.quotes[at].line(scale));
        }
        lines
    }

    /// Each place, with a line for the turns that are left out before it.
    fn with_gaps(&self, chosen: &[usize]) -> impl Iterator<Item = (Option<String>, usize)> {
        let mut next_turn = 0;
        chosen.iter().map(move |&at| {
            let turn = self.quotes[at].turn;
            let left_out = turn.saturating_sub(std::mem::replace(&mut next_turn, turn + 1));
            ((left_out > 0).then(|| format!("({} left out)", count(left_out, "turn"))), at)
        })
    }
}
